import numpy as np
import pytest

from support.puzzles import CACHE_DIR, shuffled
from support.windows import random_network, score
from taquin.solvers.beams.windows.network import WindowNetwork, read_network
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import SYMMETRIES, Shape, Symmetry
from taquin.solvers.training.windows.command import main
from taquin.solvers.training.windows.symmetry import symmetrise


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(CACHE_DIR))
    monkeypatch.setattr(kernels.load("taquin.solvers.training.windows.trainer", CACHE_DIR), "_EXAMPLES_A_ROUND", 1024)

    def train(*options):
        assert main([str(tmp_path / "network.npz"), "--sides", "4", "5", "--width", "16", *options]) == 0
        return read_network(tmp_path / "network.npz")

    return train


def test_the_seed_decides_the_weights(train):
    first, again, other = (train("--rounds", "1", "--seed", seed).taps for seed in "112")
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_training_goes_on_from_a_file(train, tmp_path):
    first = train("--rounds", "1")
    further = train("--rounds", "1", "--seed", "1", "--start-from", str(tmp_path / "network.npz"))
    assert 0 < abs(further.taps - first.taps).max() < 0.01


def test_a_trained_network_scores_a_board_and_its_mirror_image_alike(train):
    network, problem = train("--rounds", "1"), shuffled(Shape(7, 7), 0)
    scores = [score(network, 7, 7, board.tiles) for board in (problem, problem.turned(Symmetry(transpose=True)))]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


@pytest.mark.parametrize("symmetry", SYMMETRIES[1:], ids=str)
def test_a_symmetric_network_values_misplaced_tiles_alike_however_they_are_turned(symmetry):
    network, shape = random_network(0), Shape(11, 11)
    symmetrise(network, zone_kinship=1)
    tiles, cells, turned = np.arange(shape.cells), np.array([48, 49, 61, 70]), np.arange(shape.cells)
    images = np.take(symmetry.cells(11, 11), cells)
    tiles[cells], turned[images] = np.roll(cells, 1), np.roll(images, 1)
    assert score(network, 11, 11, tiles) == pytest.approx(score(network, 11, 11, turned), abs=1e-3)
    assert score(network, 11, 11, tiles) != pytest.approx(score(network, 11, 11, range(shape.cells)), abs=0.1)


def test_the_gradient_is_that_of_the_losses():
    descent = kernels.load("taquin.solvers.training.windows.descent", CACHE_DIR)
    start = shuffled(Shape(6, 6), 0)
    start = start.after("U" * (start.blank // 6) + "L" * (start.blank % 6) + "DR")
    boards = [start.after(moves).tiles for moves in ("", "RRD", "U", "LD", "RDLU", "DDR")]
    potentials = np.random.default_rng(0).normal(size=(6, 2)).astype(np.float32)

    def loss(network):
        scores = np.array([score(network, 6, 6, board) for board in boards]) + potentials @ network.pulls
        error = abs(scores[1] - scores[0] + 3)
        regression = error**2 / 2 if error < 4 else 4 * error - 8
        return 0.02 * regression + np.logaddexp(0, scores[0] - scores[2:]).mean()

    network = random_network(0)
    network = network._replace(output=network.output / 4, bias=network.bias + np.float32(0.004))  # off the kinks
    gradient = WindowNetwork._make(map(np.zeros_like, network))
    example = descent.Examples(*(np.array([part]) for part in (6, np.uint16(boards), potentials, 3, True)))
    descent.add_gradient(network, gradient, descent.new_workspace(), example, np.array([0]))
    for name, slopes in gradient._asdict().items():
        nudge = 1e-4 * slopes.astype(float) / np.linalg.norm(slopes)
        higher, lower = (loss(network._replace(**{name: getattr(network, name) + way})) for way in (nudge, -nudge))
        assert (higher - lower) / 2e-4 == pytest.approx(np.linalg.norm(slopes), rel=0.02), name


@pytest.mark.parametrize(
    "options", ["--sides 9 8", "--sides 8 33", "--rounds 0", "--width 1", "--rate nan", "--start-from missing.npz"]
)
def test_bad_arguments_are_refused_before_any_work(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(["network.npz", *options.split()])
    assert list(tmp_path.iterdir()) == []
