import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from support.puzzles import distances
from taquin.protocol.metric import Metric
from taquin.protocol.pausing import complete
from taquin.solvers.beams.learned.network import read_network
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.training.network import adam, descent, self_play
from taquin.solvers.training.network.command import main
from taquin.solvers.training.network.devices import cpu
from taquin.solvers.training.network.parameters import ParameterLayout
from taquin.solvers.training.network.trainer import checkpoint_path, read_checkpoint

SHAPE = Shape(2, 4, 1)
LAYOUT = ParameterLayout(SHAPE, 64)
WIDTH = 4
COMMAND = ["4x2@4", "--units", "64", "--width", str(WIDTH), "--batch", "256", "--rate", "0.004"]
NAME = "2x4-home1.weights"
SLIDES = SHAPE._replace(metric=Metric.MULTI)
VERSION_1 = Path(__file__).parent / "version-1"  # release a33ebd3 wrote these, with --rounds 24 --games 256


KERNELS = {}


@pytest.fixture(autouse=True)
def compile_once(monkeypatch):
    """All tests here train the same size of network, so they can share its kernels."""
    for module in self_play, descent, adam:
        monkeypatch.setattr(module, "_compile", partial(first_built, module._compile))


def first_built(build, device, what, *args):
    metric = what.metric if isinstance(what, Shape) else None  # only self-play's kernel differs with it
    return KERNELS.setdefault((build, metric), build(device, what, *args))


def train(folder, *flags):
    assert main([*COMMAND, "--output", str(folder), *map(str, flags)]) == 0
    return read_checkpoint(checkpoint_path(folder / NAME), LAYOUT)


def play(network, games=300):
    player = self_play.SelfPlay(cpu(), network.shape, 64, WIDTH, games)
    lengths, solved = player.play(network, np.full(games, 200), np.random.default_rng(5))
    return lengths * solved, player.games.examples


def count_optimal(network):
    lengths, examples = play(network)
    starts = examples[:, 0, self_play.WINNER].tolist()
    truth = distances(network.shape)
    return sum(0 < length == truth[tuple(start)] for length, start in zip(lengths, starts, strict=True))


def untrained():
    return LAYOUT.quantised(LAYOUT.initial(np.random.default_rng(0)))


def test_examples_are_the_boards_of_a_solution_and_rivals_of_their_level():
    lengths, examples = play(untrained())
    truth = distances(SHAPE)
    assert (lengths > 0).sum() > 20
    for length, game in zip(lengths[lengths > 0], examples[lengths > 0], strict=True):
        path = game[:length, self_play.WINNER]
        assert truth[tuple(path[-1].tolist())] == 1
        assert ((path[1:] != path[:-1]).sum(axis=1) == 2).all()
        for level in range(1, length):
            parities = {(truth[tuple(board)] - length + level) % 2 for board in game[level].tolist()}
            assert parities == {0}


def test_training_teaches(tmp_path, capsys):
    train(tmp_path, "--rounds", 24, "--games", 256)
    assert capsys.readouterr().out == f"{tmp_path / NAME}\n"
    assert count_optimal(complete(read_network(tmp_path / NAME, SHAPE))) > max(200, 2 * count_optimal(untrained()))


def test_training_for_slides_goes_on_from_a_single_tile_network_and_resumes(tmp_path, capsys):
    flags = [*COMMAND, "--metric", "multi", "--output", str(tmp_path), "--games", "256"]
    layout, path = ParameterLayout(SLIDES, 64), tmp_path / "2x4-home1-multi.weights"
    before = layout.quantised(layout.restored(complete(read_network(VERSION_1 / NAME, SHAPE))))
    assert main([*flags, "--rounds", "8", "--start-from", str(VERSION_1 / NAME)]) == 0
    assert main([*flags, "--rounds", "24", "--resume"]) == 0
    assert read_checkpoint(checkpoint_path(path), layout)[1].rounds == 24
    assert count_optimal(complete(read_network(path, SLIDES))) > count_optimal(before) > 150

    assert main([*COMMAND, "--output", str(tmp_path), "--start-from", str(path)]) == 2
    assert "holds a network for 2x4@1-multi, not for 2x4@1" in capsys.readouterr().err


def test_examples_for_slides_are_one_slide_apart_and_their_heads_name_the_next_axis():
    layout, truth = ParameterLayout(SLIDES, 64), distances(SLIDES)
    player = self_play.SelfPlay(cpu(), SLIDES, 64, WIDTH, 100)
    rng = np.random.default_rng(0)
    lengths, solved = player.play(layout.quantised(layout.initial(rng)), np.full(100, 20), rng)
    assert solved.sum() > 20
    for length, boards, heads in zip(*(part[solved] for part in (lengths, *player.games[:2])), strict=True):
        assert truth[tuple(boards[length - 1, self_play.WINNER].tolist())] == 1
        assert ((boards[1:length] == SHAPE.home).argmax(axis=2) == heads[1:length] % SHAPE.cells).all()
        for level in range(1, length):
            before, after = (Problem(SLIDES, tuple(boards[at, self_play.WINNER].tolist())) for at in (level - 1, level))
            way = after.blank - before.blank
            slide = {4: "D", -4: "U"}.get(way) or "R" * way + "L" * -way
            assert before.after(slide) == after
            assert heads[level, self_play.WINNER] // SHAPE.cells == (slide[0] in "LR")


def test_the_weights_and_the_checkpoint_of_version_1_still_open(tmp_path):
    assert count_optimal(complete(read_network(VERSION_1 / NAME, SHAPE))) > 200
    shutil.copy(checkpoint_path(VERSION_1 / NAME), tmp_path)
    before, state = read_checkpoint(checkpoint_path(tmp_path / NAME), LAYOUT)
    assert (state.rounds, state.solved > 0.9) == (24, True)
    after, state = train(tmp_path, "--rounds", 25, "--games", 256, "--rate", 1e-6, "--resume")
    assert state.rounds == 25
    assert after.weights == pytest.approx(before.weights, abs=1e-4)


def test_a_seed_gives_one_result_even_across_an_interruption(tmp_path, monkeypatch):
    flags = "--rounds", 8, "--games", 32
    whole, _ = train(tmp_path / "whole", *flags)
    other, _ = train(tmp_path / "other", *flags, "--seed", 1)
    assert not np.array_equal(whole.weights, other.weights)

    learn, calls = descent.Descent.learn, iter(range(100))

    def interrupt_fifth_round(*args):
        if next(calls) == 4:
            raise KeyboardInterrupt
        learn(*args)

    monkeypatch.setattr(descent.Descent, "learn", interrupt_fifth_round)
    assert main([*COMMAND, "--output", str(tmp_path / "cut"), *map(str, flags)]) == 130
    resumed, state = train(tmp_path / "cut", *flags, "--resume")
    assert (state.rounds, next(calls)) == (8, 9)
    assert np.array_equal(whole.weights, resumed.weights)
    assert (tmp_path / "cut" / NAME).read_bytes() == (tmp_path / "whole" / NAME).read_bytes()


def test_a_run_that_goes_bad_leaves_the_best_weights(tmp_path):
    _, good = train(tmp_path, "--rounds", 8, "--games", 256)
    kept = (tmp_path / NAME).read_bytes()
    _, bad = train(tmp_path, "--rounds", 16, "--games", 256, "--resume", "--rate", 30)
    assert bad.latest > bad.best == good.best
    assert (tmp_path / NAME).read_bytes() == kept


def test_training_goes_on_from_a_weights_file(tmp_path):
    train(tmp_path / "first", "--rounds", 8, "--games", 64)
    path = tmp_path / "first" / NAME
    second, _ = train(tmp_path, "--rounds", 1, "--games", 64, "--rate", 1e-6, "--start-from", path)
    assert second.weights == pytest.approx(LAYOUT.restored(complete(read_network(path, SHAPE))), abs=1e-3)


def test_the_gpu_kernels_learn_what_the_cpus_do(tmp_path):
    flags = ["--rounds", "1", "--games", "1", "--seed", "3"]
    on_cpu, state = train(tmp_path / "cpu", *flags)
    command = [sys.executable, "-m", "taquin.solvers.learned.train", *COMMAND, *flags, "--device", "cuda"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}, check=True)
    simulated, _ = read_checkpoint(checkpoint_path(tmp_path / NAME), LAYOUT)
    assert state.steps == 1
    assert simulated.mean == pytest.approx(on_cpu.mean, abs=1e-4)


@pytest.mark.parametrize(
    "flags",
    [
        ["5"],
        ["1x5"],
        ["16x16"],
        ["3x3@9"],
        ["3x3", "--units", "100"],
        ["3x3", "--minutes", "nan"],
        ["3x3", "--seed=-1"],
        ["3x3", "--metric", "clicks"],
    ],
)
def test_bad_arguments(flags, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(flags)
    assert "taquin train: error" in capsys.readouterr().err


def test_bad_checkpoints(tmp_path, capsys):
    def complaint(*flags):
        assert main([*COMMAND, "--output", str(tmp_path), "--resume", *flags]) == 2
        return capsys.readouterr().err

    assert "No such file" in complaint()
    train(tmp_path, "--rounds", 1, "--games", 2)
    assert "not a checkpoint of a 2x4@1 network with 128 units" in complaint("--units", "128")
    path = checkpoint_path(tmp_path / NAME)
    for damaged in path.read_bytes()[:-100], b"", b"nonsense":
        path.write_bytes(damaged)
        assert "is damaged" in complaint()
