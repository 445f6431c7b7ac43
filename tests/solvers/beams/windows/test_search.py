from itertools import chain, repeat

import numpy as np
import pytest

from support.puzzles import CACHE_DIR, run_task, shuffled, walked
from support.windows import random_network, score
from taquin.protocol.metric import Metric
from taquin.protocol.pausing import complete
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.learned.network import MOVE
from taquin.solvers.beams.learned.state import SCORE
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.beams.windows.beam import WindowBeam
from taquin.solvers.beams.windows.evaluator import WindowEvaluator
from taquin.solvers.beams.windows.network import read_network, write_network, zones_of
from taquin.solvers.beams.windows.search import sweep
from taquin.solvers.beams.windows.task import has_windows, suits_windows
from taquin.solvers.compiled import kernels
from taquin.solvers.model.paths import letters_of
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context


def random_beam(problem, width):
    advance = kernels.load("taquin.solvers.beams.windows.levels", CACHE_DIR).advance
    return WindowBeam(advance, WindowEvaluator.of(random_network(0), problem.shape), np.zeros(2), problem, width)


@pytest.mark.parametrize("size", [(2, 3), (9, 10), (7, 32)], ids=str)
def test_the_kernel_scores_children_as_the_formula_says(size):
    beam, network = random_beam(shuffled(Shape(*size), 0), 12), random_network(0)
    beam.advance(2**30, until=6)
    while beam.status["phase"] == SCORE:
        beam.advance(1)
    state, count, errors = beam.state, beam.status["items"], []
    for child, found in zip(state.children[:count], state.scores[:count], strict=True):
        tiles = state.boards[0, child // 4, : size[0] * size[1]].tolist()
        blank = tiles.index(0)
        cell = blank + [-size[1], -1, 1, size[1]][child % 4]
        tiles[blank], tiles[cell] = tiles[cell], 0
        errors.append(found / MOVE - score(network, *size, tiles))
    assert count > 1
    assert np.ptp(errors) < 0.15


def test_three_cells_at_each_edge_have_zones_of_their_own():
    assert zones_of(1, 9).tolist() == [0, 1, 2, 3, 3, 3, 4, 5, 6]
    assert zones_of(4, 1).tolist() == [0, 7, 35, 42]


def test_a_beam_that_makes_no_progress_stops():
    problem = shuffled(Shape(8, 8), 0)
    beam = random_beam(problem, 4)
    beam.advance(2**30)
    path, is_solved = beam.finish()
    assert not is_solved
    assert beam.sound_level < len(path) < problem.manhattan
    assert not problem.after(letters_of(path)).is_solved


@pytest.mark.parametrize(
    ("shape", "ratio"),
    [(Shape(8, 8), 1.45), (Shape(10, 10), 1.47), (Shape(8, 12), 1.5), (Shape(10, 10, 44), 1.52), (Shape(20, 20), 1.5)],
    ids=str,
)
def test_solutions_are_short(shape, ratio):
    problems = [shuffled(shape, seed) for seed in range(500 // shape.cells)]
    total = sum(len(run_task(StagedBeam(width=64), problem).solutions[0].moves) for problem in problems)
    assert total < ratio * sum(problem.manhattan for problem in problems)


def test_a_variant_repeats_itself_and_differs_from_the_others():
    tasks = [StagedBeam(width=16, variant=variant) for variant in (0, 1, 2, 3, 3)]
    solutions = [run_task(task, shuffled(Shape(9, 9), 0)).solutions[0].moves for task in tasks]
    assert len(set(solutions)) == 4
    assert solutions[3] == solutions[4]


def test_on_the_largest_board_it_leaves_little_to_the_peeling():
    problem, search = shuffled(Shape(32, 32), 0), kernels.load(StagedBeam.module, CACHE_DIR)
    moves, _ = complete(sweep(search.windows.advance, Context(problem), problem, 16, 0))
    assert problem.after(moves).manhattan < problem.manhattan / 20


def test_it_uses_its_time_and_does_not_overrun_it():
    context = Context(shuffled(Shape(10, 10), 0))
    context.seconds_left = lambda: 0.2 - 1e-6 * context.expanded
    (found,) = filter(None, kernels.load(StagedBeam.module, CACHE_DIR).run(StagedBeam(), context))
    assert context.problem.is_solved_by(found.moves)
    assert -0.005 < context.seconds_left() < 0.03


def test_a_width_that_is_too_slow_for_the_time_is_narrowed():
    context = Context(shuffled(Shape(10, 10), 0))
    context.seconds_left = lambda: 0.012 if context.expanded else 1.0
    (found,) = filter(None, kernels.load(StagedBeam.module, CACHE_DIR).run(StagedBeam(width=5000), context))
    assert context.problem.is_solved_by(found.moves)
    assert context.expanded < 500 * len(found.moves)


def test_a_width_that_fits_the_memory_only_in_peeling_is_peeled():
    assert run_task(StagedBeam(width=20), shuffled(Shape(20, 20), 0), memory=200_000).solutions


def test_when_the_time_ends_at_any_pause_there_is_still_a_solution():
    problem, search = shuffled(Shape(9, 9), 0), kernels.load(StagedBeam.module, CACHE_DIR)
    for pauses in range(1, 16):
        clock = chain(repeat(100.0, pauses), repeat(0.0))
        context = Context(problem, seconds_left=lambda clock=clock: next(clock))
        (found,) = filter(None, search.run(StagedBeam(width=30), context))
        assert problem.is_solved_by(found.moves)


def test_it_serves_neither_slides_nor_strips_nor_a_tidy_board_nor_a_short_time():
    assert suits_windows(shuffled(Shape(10, 10), 0), 1)
    assert not any(
        has_windows(shape) for shape in (Shape(10, 10, 0, Metric.MULTI), Shape(3, 30), Shape(7, 7, 24), Shape(33, 33))
    )
    assert not suits_windows(walked(Shape(10, 10), 50, 0), 1)
    assert not suits_windows(shuffled(Shape(20, 20), 0), 0.01)


def test_a_network_of_the_users_own_comes_first(tmp_path, monkeypatch):
    (tmp_path / "8x8.weights").touch()
    assert has_windows(Shape(8, 8))
    monkeypatch.setenv("TAQUIN_WEIGHTS_DIR", str(tmp_path))
    assert not has_windows(Shape(8, 8))


def test_a_file_gives_back_its_network_and_a_damaged_one_is_refused(tmp_path):
    network, path = random_network(0), tmp_path / "network.npz"
    write_network(network, path)
    assert all(np.allclose(*pair, atol=1e-3) for pair in zip(network, read_network(path), strict=True))
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(WeightsError, match="damaged"):
        read_network(path)
    np.savez(path, version=2)
    with pytest.raises(WeightsError, match="version 2"):
        read_network(path)
