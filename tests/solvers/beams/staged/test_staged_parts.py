import numpy as np
import pytest

from support.puzzles import run_task, shuffled
from taquin.solvers.beams.learned.network import WeightsError
from taquin.solvers.beams.staged import features, storage
from taquin.solvers.beams.staged.corners import best_corner, every_corner
from taquin.solvers.beams.staged.drift import fit_potential
from taquin.solvers.beams.staged.layout import decode, distances_of, encode, layout_of
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.problem import Shape

PEELINGS = [
    (Shape(2, 2), Shape(1, 1)),
    (Shape(2, 9), Shape(1, 1)),
    (Shape(8, 12), Shape(7, 7)),
    (Shape(6, 9), Shape(3, 8)),
    (Shape(9, 9), Shape(4, 6)),
]


@pytest.mark.parametrize(("shape", "core"), PEELINGS, ids=str)
def test_every_tile_is_placed_once_and_those_of_the_core_last(shape, core):
    layout = layout_of(shape, core)
    order = layout.stages["cell"].tolist()
    assert sorted(order) == layout.cells.ravel()[1:].tolist()
    assert sorted(order[shape.cells - core.cells :]) == layout.cells[: core.rows, : core.cols].ravel()[1:].tolist()


@pytest.mark.parametrize(("shape", "core"), PEELINGS, ids=str)
def test_a_kernels_board_holds_the_same_tiles(shape, core):
    problem, layout = shuffled(shape, 1), layout_of(shape, core)
    board = encode(layout, np.array(problem.tiles), shape.cells - 1)
    assert tuple(decode(layout, board, shape)) == problem.tiles
    assert distances_of(shape)[board].sum() == problem.manhattan


@pytest.mark.parametrize("size", [(2, 40), (3, 3), (30, 17)])
def test_the_potential_recovers_a_bowl_from_its_slopes(size):
    row, col = np.indices(size, np.float32)
    bowl = (row - 4) ** 2 + 0.5 * (col - 9) ** 2
    assert np.ptp(fit_potential(*np.gradient(bowl)) - bowl) < 0.01 * np.ptp(bowl)


@pytest.mark.parametrize("shape", [Shape(3, 4), Shape(5, 5, 12), Shape(4, 6, 8), Shape(2, 7, 3)], ids=str)
def test_a_cornered_problems_solution_solves_the_original(shape):
    problem = shuffled(shape, 0)
    for corner in [*every_corner(problem), *(best_corner(problem, symmetry) for symmetry in shape.symmetries)]:
        assert corner.problem.shape.home == 0
        assert problem.is_solved_by(corner.solution(run_task(Fringe(), corner.problem).solutions[0].moves))


def test_weights_survive_their_file(tmp_path):
    weights = np.random.default_rng(0).normal(size=features.SIZE).astype(np.float32)
    storage.write_weights(weights, tmp_path / "score.npz")
    assert np.allclose(storage.read_weights(tmp_path / "score.npz"), weights, atol=0.002)


def test_weights_of_another_version_are_refused(tmp_path):
    np.savez(tmp_path / "score.npz", version=storage.FORMAT_VERSION + 1, weights=np.zeros(features.SIZE, np.int16))
    with pytest.raises(WeightsError, match="format version"):
        storage.read_weights(tmp_path / "score.npz")
