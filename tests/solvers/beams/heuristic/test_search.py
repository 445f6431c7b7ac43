import random

import pytest

from support.clocks import ticking
from support.heuristics import every_heuristic, run_guided
from support.puzzles import distances, run_task, shuffled, walked
from support.shapes import SMALL_SHAPES
from taquin.solvers.beams.heuristic.task import HeuristicBeam
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import OutOfMemoryError


def length(run):
    (found,) = run.solutions
    return len(found.moves)


@every_heuristic
@pytest.mark.parametrize("shape", SMALL_SHAPES, ids=str)
def test_a_beam_that_drops_nothing_is_optimal_and_a_narrow_one_is_no_shorter(heuristic, shape):
    boards = list(distances(shape).items())
    for tiles, optimal in [boards[0], boards[-1], *random.Random(0).choices(boards, k=6)]:
        problem, wide = Problem(shape, tiles), HeuristicBeam(heuristic=heuristic, width=30_000)
        assert length(run_guided(wide, problem, best_length=optimal + 4)) == optimal
        assert run_guided(wide, problem, best_length=optimal).solutions == []
        assert length(run_guided(HeuristicBeam(heuristic=heuristic, width=50), problem)) >= optimal


@pytest.mark.parametrize("seed", range(24))
def test_solves_any_shape_and_home(seed):
    rng = random.Random(seed)
    rows, cols = rng.choice([(2, 9), (3, 5), (4, 4), (4, 7), (6, 6), (2, 100), (17, 17), (100, 100)])
    shape = Shape(rows, cols, rng.randrange(rows * cols))
    for heuristic in ["manhattan", "linear-conflict"] + ["pattern-db"] * (shape.cells <= 36):
        assert length(run_guided(HeuristicBeam(heuristic=heuristic, width=200), walked(shape, 24, seed))) <= 24


def test_a_trapped_beam_ends():
    run = run_task(HeuristicBeam(heuristic="manhattan", width=3), shuffled(Shape(12, 12), 0))
    assert run.solutions == []
    assert run.context.expanded > 1000


def test_without_a_width_it_fills_the_time():
    def solve(ticks):
        task, problem = HeuristicBeam(heuristic="linear-conflict"), shuffled(Shape(4, 4), 0)
        return run_task(task, problem, seconds_left=ticking(ticks))

    short, long = solve(60), solve(600)
    assert short.solutions
    assert long.solutions
    assert long.context.expanded > 2 * short.context.expanded
    assert solve(0).solutions == []


def test_a_beam_that_runs_out_of_time_near_its_end_still_finishes():
    readings, task = iter([1e-4, 1e-4]), HeuristicBeam(heuristic="linear-conflict")
    assert run_task(task, walked(Shape(4, 4), 40, 0), seconds_left=lambda: next(readings, 0)).solutions


def test_memory_narrows_a_timed_beam_and_refuses_a_width():
    problem = shuffled(Shape(5, 5), 0)
    run = run_task(HeuristicBeam(heuristic="linear-conflict"), problem, memory=2**20)
    assert run.context.expanded < 2**20 // 4
    assert length(run) < 140
    for width in (1800, 10**7):  # room for too few levels, and for none
        with pytest.raises(OutOfMemoryError):
            run_task(HeuristicBeam(heuristic="manhattan", width=width), problem, memory=2**20)


def test_variants_take_different_ways():
    tasks = [HeuristicBeam(heuristic="linear-conflict", width=100, variant=variant) for variant in (0, 0, 1, 2, 3)]
    first, again, *others = [run_task(task, shuffled(Shape(5, 5), 0)).solutions for task in tasks]
    assert first == again
    assert any(other != first for other in others)


@pytest.mark.parametrize(
    ("heuristic", "moves", "expanded"),
    [("manhattan", 57, 24809), ("linear-conflict", 55, 23809), ("pattern-db", 57, 24681)],
)
def test_node_counts(heuristic, moves, expanded):
    run = run_guided(HeuristicBeam(heuristic=heuristic, width=500), shuffled(Shape(4, 4), 0))
    assert (length(run), run.context.expanded) == (moves, expanded)
