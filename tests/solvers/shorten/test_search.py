import random

import pytest

from support.clocks import ticking
from support.puzzles import distances, random_walk, run_task, shuffled
from support.shapes import SMALL_SHAPES
from taquin.protocol.moves import undo
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import OutOfMemoryError
from taquin.solvers.shorten.task import Shorten


def constructed(problem):
    return run_task(Fringe(), problem).solutions[0].moves


def lengths(problem, moves, **context_fields):
    """Of the solution, and of each improvement."""
    run = run_task(Shorten(moves=moves), problem, **context_fields)
    found = [len(moves), *(len(solution.moves) for solution in run.solutions)]
    assert found == sorted(set(found), reverse=True)
    return found


@pytest.mark.parametrize("shape", SMALL_SHAPES, ids=str)
def test_comes_near_the_optimum_of_small_boards(shape):
    boards = random.Random(0).choices(list(distances(shape).items()), k=10)
    problems = [Problem(shape, tiles) for tiles, _ in boards]
    total = sum(lengths(problem, constructed(problem))[-1] for problem in problems)
    assert 1 <= total / sum(optimal for _, optimal in boards) < 1.3


def test_cuts_a_long_loop():
    # Each turn round the border moves its 19 tiles on by one, and no short stretch of that can be saved.
    shape, loop = Shape(6, 6), ("R" * 5 + "D" * 5 + "L" * 5 + "U" * 5) * 19
    problem = Problem(shape, tuple(range(shape.cells))).after("DDR")
    assert lengths(problem, "LUU" + loop, seconds_left=ticking(2, 1))[-1] == 3


def test_a_solved_board_needs_no_moves():
    goal = Problem(Shape(3, 3), tuple(range(9)))
    assert lengths(goal, "") == [0]
    assert lengths(goal, "RDUL") == [4, 0]


@pytest.mark.parametrize("seed", range(16))
def test_a_sweep_that_runs_out_of_time_still_leaves_a_solution(seed):
    rng = random.Random(seed)
    rows, cols = rng.choice([(2, 9), (3, 5), (4, 4), (6, 6), (2, 100), (17, 17), (100, 100)])
    shape = Shape(rows, cols, rng.randrange(rows * cols))
    walk = random_walk(shape, 20_000, seed)
    problem = Problem(shape, tuple(range(shape.cells))).after(walk)
    assert lengths(problem, undo(walk), seconds_left=ticking(12 + seed, 1))[-1] < len(walk)


def test_reports_only_what_beats_the_best():
    problem = shuffled(Shape(5, 5), 0)
    found = lengths(problem, constructed(problem))
    assert (found[0], found[-1]) == (223, 155)
    assert lengths(problem, constructed(problem), best_length=found[-1]) == found[:1]


def test_stays_within_the_memory():
    problem = shuffled(Shape(5, 5), 0)
    with pytest.raises(OutOfMemoryError):
        lengths(problem, constructed(problem), memory=1000)
