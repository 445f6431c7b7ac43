import gzip
from pathlib import Path

import numpy as np
import pytest

from support.puzzles import CACHE_DIR, shuffled
from taquin.protocol.metric import Metric
from taquin.solvers.beams.staged.storage import read_weights
from taquin.solvers.beams.staged.task import STAGED_BEAMS
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context
from taquin.solvers.training.staged.command import main


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(CACHE_DIR))

    def train(games, seed, metric=Metric.SINGLE):
        assert main([str(tmp_path / "score.npz"), "--games", str(games), "--seed", str(seed), "--metric", metric]) == 0
        return read_weights(tmp_path / "score.npz", metric)

    return train


def test_the_seed_decides_the_weights(train):
    first, again, other = (train(2, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("metric", Metric)
def test_a_little_training_shortens_the_solutions(train, metric):
    advance = kernels.load(STAGED_BEAMS[metric].module, CACHE_DIR).advance
    selfplay = kernels.load("taquin.solvers.training.staged.self_play", CACHE_DIR)

    def total_length(weights):
        total = 0
        for problem in (shuffled(Shape(8, 8, 0, metric), seed) for seed in range(12)):
            peeling = selfplay.Peeling(advance, Context(problem), problem, Shape(4, 4), weights, 32)
            list(peeling.run())
            total += metric.length(peeling.settle_on())
        return total

    assert total_length(train(36, 0, metric)) < 0.97 * total_length(selfplay.first_weights(metric))


def test_a_score_of_version_1_still_opens(tmp_path):
    """Release a33ebd3 wrote the file, from this pattern."""
    path = tmp_path / "score.npz"
    path.write_bytes(gzip.decompress((Path(__file__).parent / "version-1" / "score.npz.gz").read_bytes()))
    weights = read_weights(path, Metric.SINGLE)
    assert np.array_equal(weights, (np.arange(len(weights)) % 17 - 8) / 4)


@pytest.mark.parametrize("argv", [["missing/score.npz"], ["."], ["a.npz", "--games", "0"], ["a.npz", "--seed", "-1"]])
def test_bad_arguments_are_refused_before_any_work(argv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(argv)
    assert list(tmp_path.iterdir()) == []
