import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from support.puzzles import CACHE_DIR
from taquin.client import InvalidParamsError
from taquin.daemon.cluster import checkpoint
from taquin.daemon.cluster.plans import proving_of, start_solve
from taquin.protocol.metric import Metric
from taquin.protocol.requests import read_solve
from taquin.solvers.idastar.tasks import WHOLE, DeepenWithoutTables
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.builder import build
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive

# Written by the first release, in the middle of a bound. Every later one must read it.
SAMPLE = Path(__file__).with_name("version-1.checkpoint")
STATE = json.loads(SAMPLE.read_text())["state"]
PARAMS = read_solve({"board": STATE["board"], "solver": "idastar", "options": {"heuristic": "linear-conflict"}})
SHORTEST = 52


@pytest.fixture(scope="module")
def loader():
    build(DeepenWithoutTables.module, CACHE_DIR)
    loaded = Loader()
    assert loaded.load_kernel(DeepenWithoutTables.module, [CACHE_DIR])
    return loaded


def resumed(saved):
    plan = SolvePlan(PARAMS)
    checkpoint.resume(plan, saved)
    return plan


def nodes_to_finish(plan, loader):
    """Those of the bound that it is in."""
    before, bound, nodes = plan.expanded, plan.state.lower_bound, 0
    for _ in drive(start_solve(plan), loader):
        if plan.state.lower_bound == bound:
            nodes = plan.expanded - before
    assert (plan.stop, plan.best_length) == ("optimal", SHORTEST)
    return nodes


def test_the_pinned_sample_is_read_and_written_back_as_it_was(tmp_path):
    saved = checkpoint.read(SAMPLE, PARAMS)
    checkpoint.write(tmp_path / "copy", checkpoint.save(resumed(saved), saved.elapsed))
    assert json.loads((tmp_path / "copy").read_text())["state"] == STATE | {
        "metric": "single",
        "alike": [],
        "locked": [],
    }


def test_finished_subtrees_are_not_searched_again_unless_the_rules_have_changed(loader):
    saved = checkpoint.read(SAMPLE, PARAMS)
    other = resumed(replace(saved, proof=saved.proof | {"rules": "other"}))
    assert (other.state.lower_bound, other.state.best.moves) == (saved.lower_bound, saved.moves)
    assert proving_of(other).proof.snapshot()["spans"] == [[WHOLE.start, WHOLE.stop, 0]]
    assert 0 < nodes_to_finish(resumed(saved), loader) < 0.8 * nodes_to_finish(other, loader)


def test_a_bound_in_one_metric_never_passes_for_one_in_the_other(tmp_path):
    in_slides = replace(PARAMS, metric=Metric.MULTI)
    plan = SolvePlan(in_slides)
    plan.state.raise_bound(20)
    checkpoint.write(path := tmp_path / "slides", checkpoint.save(plan, 1.0))
    assert checkpoint.read(path, in_slides).lower_bound == 20
    assert json.loads(path.read_text())["version"] == 2  # which a reader that knows of no metric refuses
    with pytest.raises(InvalidParamsError, match="in the metric multi"):
        checkpoint.read(path, PARAMS)
    with pytest.raises(InvalidParamsError, match="in the metric single"):
        checkpoint.read(SAMPLE, in_slides)


@pytest.mark.parametrize("rules", [{"alike": ((1, 2),)}, {"walls": frozenset([1])}])
def test_a_bound_under_some_rules_never_passes_for_one_under_others(rules):
    with pytest.raises(InvalidParamsError, match="under other rules"):
        checkpoint.read(SAMPLE, replace(PARAMS, goal=replace(PARAMS.goal, **rules)))


def test_another_board_or_goal_is_refused():
    with pytest.raises(InvalidParamsError, match="another board"):
        checkpoint.read(SAMPLE, replace(PARAMS, board=PARAMS.goal))
    with pytest.raises(InvalidParamsError, match="another goal"):
        checkpoint.read(SAMPLE, replace(PARAMS, goal=PARAMS.board))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"lower_bound": ', '"lower_bound": 1', "damaged"),
        ('"version": 1', '"version": 3', "version 3"),
        ("taquin-checkpoint", "notes", "not a checkpoint"),
        ("}}", "", "not a checkpoint"),
    ],
)
def test_a_file_that_cannot_be_believed_is_refused(tmp_path, old, new, words):
    (tmp_path / "changed").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InvalidParamsError, match=words):
        checkpoint.read(tmp_path / "changed", PARAMS)


def test_a_write_that_is_cut_short_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def die(descriptor):
        raise KeyboardInterrupt

    path = Path(shutil.copy(SAMPLE, tmp_path))
    saved = checkpoint.read(path, PARAMS)
    monkeypatch.setattr("os.fsync", die)
    with pytest.raises(KeyboardInterrupt):
        checkpoint.write(path, replace(saved, elapsed=99))
    assert checkpoint.read(path, PARAMS) == saved
