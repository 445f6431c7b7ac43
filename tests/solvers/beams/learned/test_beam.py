import itertools
import pickle
import subprocess
import sys

import pytest

from support.puzzles import CACHE_DIR, distances, run_task, shuffled, walked
from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.learned.task import LEARNED_BEAMS, SHIPPED_WEIGHTS, LearnedBeam, has_network
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import SYMMETRIES, Problem, Shape
from taquin.solvers.model.task import Context, OutOfMemoryError

FIVE = Shape(5, 5)
SHAPES = [
    Shape(rows, cols, home, metric)
    for rows, cols in itertools.combinations_with_replacement(range(2, 13), 2)
    for home in range(rows * cols)
    for metric in Metric
    if has_network(Shape(rows, cols, home, metric))
]

both_metrics = pytest.mark.parametrize("metric", Metric)


def beam_for(problem, **options):
    return LEARNED_BEAMS[problem.shape.metric](**options)


def length(problem, context_fields=None, **options):
    (found,) = run_task(beam_for(problem, **options), problem, **context_fields or {}).solutions
    return problem.shape.metric.length(found.moves)


def solve_by_beam(starts, context=None, variant=0, **options):
    advance = kernels.load(LearnedBeam.module, CACHE_DIR).advance
    beam = kernels.load("taquin.solvers.beams.learned.beam", CACHE_DIR)
    search = beam.solve_by_beam(
        advance, context or Context(walked(Shape(3, 3), 5, 0)), starts, variant=variant, **options
    )
    try:
        while True:
            assert next(search) is None
    except StopIteration as end:
        return end.value


def run_on_node_clock(problem, seconds, seconds_a_node):
    """Run a timed beam on a clock that only the search's own work moves."""
    context, now, counted = Context(problem), 0.0, 0
    context.seconds_left = lambda: seconds - now
    solutions = []
    for event in kernels.load(beam_for(problem).module, CACHE_DIR).run(beam_for(problem), context):
        now += (context.expanded - counted) * seconds_a_node(now / seconds)
        counted = context.expanded
        solutions += [event] if event else []
    return solutions, now / seconds


def test_the_task_needs_no_numpy():
    code = "import sys, taquin.solvers.beams.learned.task; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert pickle.loads(pickle.dumps(LearnedBeam(width=3))) == LearnedBeam(width=3)


def test_every_shipped_file_is_for_a_canonical_shape_and_all_are_small():
    files = list(SHIPPED_WEIGHTS.iterdir())
    assert len(files) == len(SHAPES)
    assert all(shape == min(map(shape.turned, SYMMETRIES)) for shape in SHAPES)
    assert sum(file.stat().st_size for file in files) < 15e6


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_network_solves_shuffled_boards_and_walks(shape):
    problems = [shuffled(shape, seed) for seed in range(4)] + [walked(shape, 1000, seed) for seed in range(2)]
    moves = sum(length(problem, width=200) for problem in problems)
    ratio = (1.55 if shape.rows > 4 else 2) * (0.55 if shape.metric is Metric.MULTI else 1)
    assert moves < ratio * sum(problem.manhattan for problem in problems)


@both_metrics
def test_a_beam_that_drops_nothing_is_a_breadth_first_search(untrained, metric):
    shape = untrained(Shape(2, 4, 1, metric))
    for seed in range(10):
        problem = shuffled(shape, seed)
        optimal = distances(shape)[problem.tiles]
        assert length(problem, width=20_000) == length(problem, {"best_length": optimal + 1}, width=20_000) == optimal
        assert run_task(beam_for(problem, width=20_000), problem, best_length=optimal).solutions == []


def test_boards_longer_than_one_vector(untrained):
    shape = untrained(Shape(9, 15, 67))
    for seed in range(5):
        assert length(walked(shape, 25, seed), width=500) <= 25


@both_metrics
def test_a_solved_board_and_one_a_move_away(metric):
    assert [length(walked(Shape(5, 5, 0, metric), steps, 0), width=1) for steps in (0, 1)] == [0, 1]


def test_the_longest_slide_that_a_network_can_have(untrained):
    shape = untrained(Shape(2, 127, 0, Metric.MULTI))
    assert length(Problem(shape, tuple(range(shape.cells))).after("R" * 126 + "D" + "L" * 100), width=300) == 3


@both_metrics
def test_wider_is_shorter(metric):
    problems = [shuffled(Shape(5, 5, 0, metric), seed) for seed in range(10)]
    narrow, wide = (sum(length(problem, width=width) for problem in problems) for width in (30, 1000))
    assert wide < narrow


def test_a_fixed_width_repeats_itself_and_variants_differ():
    problem = shuffled(FIVE, 0)
    runs = [run_task(LearnedBeam(width=50, variant=variant), problem) for variant in (0, 0, 1, 2, 3)]
    assert runs[0].context.generated == runs[1].context.generated > runs[0].context.expanded > 0
    assert len({run.context.generated for run in runs}) == 4


def test_only_shorter_solutions_are_reported():
    problem = shuffled(FIVE, 1)
    found = length(problem, width=100)
    assert length(problem, {"best_length": found + 1}, width=100) <= found
    hopeless = run_task(LearnedBeam(width=100), problem, best_length=problem.manhattan + 2)
    assert hopeless.solutions == []
    assert hopeless.context.expanded < 100 * found / 2


def test_the_best_length_is_read_on_every_resume():
    context = Context(shuffled(FIVE, 2))
    search = kernels.load(LearnedBeam.module, CACHE_DIR).run(LearnedBeam(width=50_000), context)
    while not context.expanded:
        next(search)
    context.best_length = context.problem.manhattan
    assert not any(search)
    assert context.expanded < 100_000


@pytest.mark.parametrize("seconds", [0.002, 0.05])
@pytest.mark.parametrize("speed", [lambda _: 1e-7, lambda _: 5e-7, lambda done: 1e-7 if done < 0.5 else 4e-7])
@both_metrics
def test_a_timed_beam_fills_its_time_and_ends_within_it(seconds, speed, metric):
    for seed in range(3):
        solutions, used = run_on_node_clock(shuffled(Shape(5, 5, 0, metric), seed), seconds, speed)
        assert len(solutions) == 1
        assert 0.6 < used <= 1


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_that_runs_out_of_time_near_its_end_still_finishes(seed):
    solutions, used = run_on_node_clock(shuffled(FIVE, seed), 0.002, lambda done: 1e-7 if done < 0.6 else 1e-3)
    assert used > 1
    assert len(solutions) == 1


def test_no_time_gives_nothing():
    assert run_task(LearnedBeam(), shuffled(FIVE, 0), seconds_left=lambda: 0).solutions == []


def test_memory_caps_a_timed_beam_and_refuses_a_fixed_width():
    problem = shuffled(FIVE, 0)
    capped = run_task(LearnedBeam(), problem, memory=100_000)
    assert capped.solutions
    assert capped.context.expanded < 100_000
    with pytest.raises(OutOfMemoryError):
        run_task(LearnedBeam(width=10_000), problem, memory=100_000)


def test_a_shape_without_a_network():
    assert not has_network(Shape(2, 50))
    with pytest.raises(WeightsError, match="no network for 2x50"):
        run_task(LearnedBeam(width=10), shuffled(Shape(2, 50), 0))


@pytest.mark.parametrize("variant", [0, 1])
def test_another_search_gets_its_nearest_start_solved(variant):
    starts = [shuffled(FIVE, seed) for seed in range(1000)]
    starts[917] = walked(FIVE, 20, 0)
    start, moves = solve_by_beam(starts, width=100, variant=variant)
    assert start == 917
    assert starts[start].is_solved_by(moves)
    assert solve_by_beam(starts, width=100, limit=lambda: starts[start].manhattan) is None


def test_another_search_has_its_work_counted_and_its_own_best_length_ignored():
    context = Context(walked(Shape(3, 3), 5, 0), best_length=5)
    assert solve_by_beam([shuffled(FIVE, 0)], context, width=50)
    assert context.expanded > 0
    context.seconds_left = lambda: 0
    assert solve_by_beam([shuffled(FIVE, 0)], context, width=None) is None
