import random

import pytest

from support.clocks import ticking
from support.puzzles import distances, random_walk, run_task, shuffled
from support.shapes import SMALL_SHAPES, SMALL_SLIDE_SHAPES
from taquin.protocol.metric import Metric
from taquin.protocol.moves import undo
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import OutOfMemoryError
from taquin.solvers.shorten.task import SHORTENINGS

both_metrics = pytest.mark.parametrize("metric", Metric)


def constructed(problem):
    return run_task(Fringe(), problem).solutions[0].moves


def lengths(problem, moves, **context_fields):
    """Of the solution, and of each improvement."""
    metric = problem.shape.metric
    run = run_task(SHORTENINGS[metric](moves=moves), problem, **context_fields)
    found = [metric.length(moves), *(metric.length(solution.moves) for solution in run.solutions)]
    assert found == sorted(set(found), reverse=True)
    return found


@pytest.mark.parametrize("shape", SMALL_SHAPES + SMALL_SLIDE_SHAPES, ids=str)
def test_comes_near_the_optimum_of_small_boards(shape):
    boards = random.Random(0).choices(list(distances(shape).items()), k=10)
    problems = [Problem(shape, tiles) for tiles, _ in boards]
    total = sum(lengths(problem, constructed(problem))[-1] for problem in problems)
    assert 1 <= total / sum(optimal for _, optimal in boards) < 1.3


@pytest.mark.parametrize(("metric", "length"), [(Metric.SINGLE, 3), (Metric.MULTI, 2)])
def test_cuts_a_long_loop(metric, length):
    # Each turn round the border moves its 19 tiles on by one, and no short stretch of that can be saved.
    shape, loop = Shape(6, 6, 0, metric), ("R" * 5 + "D" * 5 + "L" * 5 + "U" * 5) * 19
    problem = Problem(shape, tuple(range(shape.cells))).after("DDR")
    assert lengths(problem, "LUU" + loop, seconds_left=ticking(4, 1))[-1] == length


@both_metrics
def test_a_solved_board_needs_no_moves(metric):
    goal = Problem(Shape(3, 3, 0, metric), tuple(range(9)))
    assert lengths(goal, "") == [0]
    assert lengths(goal, "RDUL") == [4, 0]


@pytest.mark.parametrize("seed", range(16))
@both_metrics
def test_a_sweep_that_runs_out_of_time_still_leaves_a_solution(seed, metric):
    rng = random.Random(seed)
    rows, cols = rng.choice([(2, 9), (3, 5), (4, 4), (6, 6), (2, 100), (17, 17), (100, 100)])
    shape = Shape(rows, cols, rng.randrange(rows * cols), metric)
    walk = random_walk(shape, 20_000, seed)
    problem = Problem(shape, tuple(range(shape.cells))).after(walk)
    moves = undo(walk)[:9] + walk[-9:] + undo(walk)  # it begins with a way there and back
    length = lengths(problem, moves, seconds_left=ticking(12 + seed, 1))[-1]
    assert length < (len(walk) if metric is Metric.SINGLE else metric.length(moves))


def test_reports_only_what_beats_the_best():
    problem = shuffled(Shape(5, 5), 0)
    found = lengths(problem, constructed(problem))
    assert (found[0], found[-1]) == (223, 155)
    assert lengths(problem, constructed(problem), best_length=found[-1]) == found[:1]


def test_fewer_slides_may_move_more_tiles():
    shape = Shape(3, 3, 0, Metric.MULTI)
    problems = [shuffled(shape, seed) for seed in range(10)]
    tasks = [SHORTENINGS[shape.metric](moves=constructed(problem)) for problem in problems]
    found = [run_task(task, problem).solutions[-1].moves for task, problem in zip(tasks, problems, strict=True)]
    assert list(map(shape.metric.length, found)) == [distances(shape)[problem.tiles] for problem in problems]
    assert sum(map(len, found)) > sum(distances(Shape(3, 3))[problem.tiles] for problem in problems)


@both_metrics
def test_stays_within_the_memory(metric):
    problem = shuffled(Shape(5, 5, 0, metric), 0)
    with pytest.raises(OutOfMemoryError):
        lengths(problem, constructed(problem), memory=500)
