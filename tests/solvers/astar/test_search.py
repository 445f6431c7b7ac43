import random
import tracemalloc

import pytest

from support.clocks import ticking
from support.heuristics import every_heuristic, first_tables, run_guided
from support.puzzles import CACHE_DIR, distances, run_task, shuffled, walked
from support.shapes import SMALL_SHAPES
from taquin.solvers.astar.task import DEFAULT_WEIGHTS, AStar, Ladder
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Found, OutOfMemoryError


def samples(shape, count):
    """Problems with their optimal lengths: the goal, the farthest, and some at random."""
    boards = list(distances(shape).items())
    chosen = [boards[0], boards[-1], *random.Random(0).choices(boards, k=count)]
    return [(Problem(shape, tiles), optimal) for tiles, optimal in chosen]


def lengths(run):
    return [len(found.moves) for found in run.solutions]


@every_heuristic
@pytest.mark.parametrize("shape", SMALL_SHAPES, ids=str)
def test_astar_finds_and_proves_the_optimum(heuristic, shape):
    for problem, optimal in samples(shape, 25):
        run = run_guided(AStar(heuristic=heuristic), problem)
        assert [(len(found.moves), found.weight) for found in run.solutions] == [(optimal, None)]
        assert run.bounds == sorted(set(run.bounds))
        assert run.bounds[-1] == optimal


@every_heuristic
@pytest.mark.parametrize("shape", SMALL_SHAPES, ids=str)
def test_ladder_improves_within_its_weights_and_never_overstates_the_bound(heuristic, shape):
    for problem, optimal in samples(shape, 25):
        run = run_guided(Ladder(heuristic=heuristic, weights=(100, 7.77, 2, 1.3, 1.001, 1)), problem)
        weights = [found.weight for found in run.solutions]
        assert lengths(run) == sorted(set(lengths(run)), reverse=True)
        assert weights == sorted(set(weights), reverse=True)
        assert all(len(found.moves) <= found.weight * optimal for found in run.solutions)
        assert lengths(run)[-1] == optimal == max(run.bounds)
        assert all((optimal - bound) % 2 == 0 for bound in run.bounds)
        assert run.outcome == ()


@every_heuristic
def test_a_known_length_is_proven_or_beaten(heuristic):
    for problem, optimal in samples(Shape(3, 3), 20):
        task = Ladder(heuristic=heuristic, weights=(3,))
        proof = run_guided(task, problem, best_length=optimal)
        assert (proof.solutions, proof.bounds[-1]) == ([], optimal)
        assert lengths(run_guided(task, problem, best_length=optimal + 2)) == [optimal]


def test_a_best_length_that_falls_during_a_rung_ends_it_with_a_true_bound():
    problem = walked(Shape(4, 4), 70, 1)
    (optimal,) = lengths(run_task(AStar(heuristic="linear-conflict"), problem))
    context, events = Context(problem), []
    for event in kernels.load(AStar.module, CACHE_DIR).run(AStar(heuristic="manhattan"), context):
        events.append(event)
        if context.expanded:
            context.best_length = optimal
    assert not any(isinstance(event, Found) for event in events)
    assert max(event.length for event in events if event) == optimal


@pytest.mark.parametrize("seed", range(24))
def test_heuristics_agree_on_any_shape_and_home(seed):
    rng = random.Random(seed)
    rows, cols = rng.choice([(2, 9), (3, 5), (4, 4), (4, 7), (6, 6), (2, 100), (17, 17), (100, 100)])
    shape = Shape(rows, cols, rng.randrange(rows * cols))
    problem = walked(shape, 30, seed)
    heuristics = ["manhattan", "linear-conflict"] + ["pattern-db"] * (shape.cells <= 36)
    (optimal,) = {lengths(run_guided(AStar(heuristic=heuristic), problem))[0] for heuristic in heuristics}
    assert optimal <= 30
    assert lengths(run_task(Ladder(heuristic="linear-conflict", weights=(1.5, 1)), problem))[-1] == optimal


def test_ladder_returns_the_rungs_that_it_had_no_time_for():
    problem, task = shuffled(Shape(5, 5), 0), Ladder(heuristic="linear-conflict")
    assert run_task(task, problem, seconds_left=lambda: 0).outcome == DEFAULT_WEIGHTS
    run = run_task(task, problem, seconds_left=ticking(150))
    assert 0 < len(run.solutions) < len(DEFAULT_WEIGHTS)
    assert run.outcome == DEFAULT_WEIGHTS[len(run.solutions) :]


@pytest.mark.parametrize("side", [5, 100])
@pytest.mark.parametrize("memory", [1, 2**18, 2**24])
def test_stops_at_the_memory_limit(side, memory):
    problem, task = shuffled(Shape(side, side), 0), AStar(heuristic="manhattan")
    run_task(task, problem, seconds_left=lambda: 0)
    search = kernels.load(task.module, CACHE_DIR).run(task, Context(problem, memory=memory))
    tracemalloc.start()
    with pytest.raises(OutOfMemoryError):
        list(search)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.7 * memory < peak < 1.05 * memory + 2**19


def test_a_rung_that_fills_the_memory_gives_way_to_the_next():
    problem = shuffled(Shape(4, 4), 2)
    with pytest.raises(OutOfMemoryError):
        run_task(Ladder(heuristic="manhattan", weights=(100,)), problem, memory=2**18)
    assert run_task(Ladder(heuristic="manhattan", weights=(100, 4)), problem, memory=2**18).solutions


@pytest.mark.parametrize(
    ("heuristic", "length", "expanded"),
    [("manhattan", 57, 320668), ("linear-conflict", 57, 5548), ("pattern-db", 55, 34917)],
)
def test_node_counts(heuristic, length, expanded):
    run = run_guided(Ladder(heuristic=heuristic, weights=(3, 2, 1.5)), shuffled(Shape(4, 4), 0))
    assert (lengths(run)[-1], run.context.expanded) == (length, expanded)


def test_real_tables_prove_what_linear_conflict_does():
    problem = walked(Shape(4, 4), 60, 0)
    with_tables = run_guided(AStar(heuristic="pattern-db"), problem, tables=first_tables(problem.shape))
    without = run_task(AStar(heuristic="linear-conflict"), problem)
    assert lengths(with_tables) == lengths(without)
    assert with_tables.context.expanded < without.context.expanded
