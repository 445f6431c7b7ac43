import random

import pytest

from support.proofs import run_with_tables
from support.puzzles import distances, shuffled, walked
from support.shapes import small_shapes
from taquin.protocol.pausing import complete
from taquin.solvers.heuristics.axis_bound import axis_bound
from taquin.solvers.idastar.tasks import DeepenWithoutTables
from taquin.solvers.model.problem import Problem, Shape


def bound(problem):
    return complete(axis_bound(problem))


@pytest.mark.parametrize("shape", [*small_shapes(2, 3), *small_shapes(2, 4), *small_shapes(3, 3)], ids=str)
def test_it_never_exceeds_the_truth_and_shares_its_parity(shape):
    truth = list(distances(shape).items())
    for tiles, moves in truth[:400] + random.Random(0).choices(truth, k=400):
        problem = Problem(shape, tiles)
        assert bound(problem) in range(problem.manhattan, moves + 1, 2)


@pytest.mark.parametrize("shape", [Shape(2, 12, 5), Shape(3, 9), Shape(7, 7, 24), Shape(8, 8)], ids=str)
def test_nor_does_it_on_larger_boards(shape):
    for problem in (walked(shape, 26, seed) for seed in range(25)):
        assert bound(problem) <= run_with_tables(DeepenWithoutTables(bound=problem.manhattan), problem).outcome.bound


@pytest.mark.parametrize("shape", [Shape(7, 7), Shape(3, 30, 40), Shape(40, 40)], ids=str)
def test_it_is_no_less_than_linear_conflict(shape):
    for problem in (shuffled(shape, seed) for seed in range(5)):
        conflicts = run_with_tables(DeepenWithoutTables(bound=0), problem, best_length=1).outcome.bound
        assert bound(problem) >= conflicts >= problem.manhattan


def test_a_detour_of_the_blank_serves_a_conflict_in_only_one_of_the_rows_beside_it():
    tiles = list(range(64))
    tiles[1], tiles[2], tiles[9], tiles[10] = 2, 1, 10, 9
    problem = Problem(Shape(8, 8), tuple(tiles))
    assert (problem.manhattan, bound(problem)) == (4, 10)  # two conflicts, and the blank's step out of its column


def test_the_blank_must_walk_to_a_far_corner_and_back():
    problem = Problem(Shape(10, 10), tuple(range(100))).after("D" * 8 + "R" * 8 + "RDLU" + "L" * 8 + "U" * 8)
    assert (problem.manhattan, bound(problem)) == (4, 36)


def test_a_board_that_is_upside_down_needs_its_inversions_mended():
    problem = Problem(Shape(10, 10), tuple(range(99, -1, -1)))
    assert (problem.manhattan, bound(problem)) == (982, 2 * (99 * 98 // 2 // 9))
