import numpy as np
import pytest

from support.puzzles import CACHE_DIR, shuffled
from taquin.solvers.beams.staged.storage import read_weights
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context
from taquin.solvers.training.staged.command import main


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(CACHE_DIR))

    def train(games, seed):
        assert main([str(tmp_path / "score.npz"), "--games", str(games), "--seed", str(seed)]) == 0
        return read_weights(tmp_path / "score.npz")

    return train


def test_the_seed_decides_the_weights(train):
    assert np.array_equal(train(2, seed=1), train(2, seed=1))
    assert not np.array_equal(train(2, seed=1), train(2, seed=2))


def test_a_little_training_shortens_the_solutions(train):
    selfplay = kernels.load("taquin.solvers.training.staged.self_play", CACHE_DIR)

    def total_length(weights):
        total = 0
        for problem in (shuffled(Shape(8, 8), seed) for seed in range(12)):
            peeling = selfplay.Peeling(Context(problem), problem, Shape(4, 4), weights, 32)
            list(peeling.run())
            total += len(peeling.settle_on())
        return total

    assert total_length(train(60, seed=0)) < 0.97 * total_length(selfplay.first_weights())


@pytest.mark.parametrize("argv", [["missing/score.npz"], ["."], ["a.npz", "--games", "0"], ["a.npz", "--seed", "-1"]])
def test_bad_arguments_are_refused_before_any_work(argv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(argv)
    assert list(tmp_path.iterdir()) == []
