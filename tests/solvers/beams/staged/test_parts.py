import numpy as np
import pytest

from support.puzzles import run_task, shuffled
from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.potential import fit_potential
from taquin.solvers.beams.staged import features, storage
from taquin.solvers.beams.staged.corners import best_corner, every_corner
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


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("size", [(3, 4, 0), (5, 5, 12), (4, 6, 8), (2, 7, 3), (3, 5, 5)], ids=str)
def test_a_cornered_problems_solution_solves_the_original(size, metric):
    shape = Shape(*size, metric)
    problem = shuffled(shape, 0)
    for corner in [*every_corner(problem), *(best_corner(problem, symmetry) for symmetry in shape.symmetries)]:
        assert corner.problem.shape.home == 0
        assert problem.is_solved_by(corner.solution(run_task(Fringe(), corner.problem).solutions[0].moves))


@pytest.mark.parametrize("metric", Metric)
def test_weights_survive_their_file(tmp_path, metric):
    weights = np.random.default_rng(0).normal(size=features.SIZES[metric]).astype(np.float32)
    storage.write_weights(weights, tmp_path / "score.npz", metric)
    assert np.allclose(storage.read_weights(tmp_path / "score.npz", metric), weights, atol=0.002)


@pytest.mark.parametrize(("version", "metric"), [(9, Metric.SINGLE), (1, Metric.MULTI)])
def test_weights_of_another_version_are_refused(tmp_path, version, metric):
    np.savez(tmp_path / "score.npz", version=version, weights=np.zeros(features.SIZE, np.int16))
    with pytest.raises(WeightsError, match="format version"):
        storage.read_weights(tmp_path / "score.npz", metric)


@pytest.mark.parametrize(("home", "corners", "slides"), [(12, 8, 2), (6, 8, 2), (1, 2, 1), (0, 1, 0)])
def test_in_slides_a_far_corner_is_as_near_as_any(home, corners, slides):
    walks = [corner.walk_home for corner in every_corner(shuffled(Shape(5, 5, home, Metric.MULTI), 0))]
    assert [Metric.MULTI.length(walk) for walk in walks] == [slides] * corners
