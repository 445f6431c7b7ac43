from itertools import chain, repeat

import pytest

from support.puzzles import CACHE_DIR, distances, run_task, shuffled, walked
from support.shapes import SMALL_SHAPES, SMALL_SLIDE_SHAPES
from taquin.protocol.metric import Metric
from taquin.solvers.beams.staged.task import STAGED_BEAMS, StagedBeam, least_seconds
from taquin.solvers.compiled import kernels
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context, Found, OutOfMemoryError

both_metrics = pytest.mark.parametrize("metric", Metric)


@pytest.fixture(autouse=True)
def only_peeling(monkeypatch):
    """The window beam would take many of these boards. It has tests of its own."""
    kernels.load(StagedBeam.module, CACHE_DIR)
    monkeypatch.setattr("taquin.solvers.beams.staged.search.suits_windows", lambda *_: False)


def solve(problem, *, width=None, variant=0, **context):
    """The moves, in pieces that count one each."""
    metric = problem.shape.metric
    (found,) = run_task(STAGED_BEAMS[metric](width=width, variant=variant), problem, **context).solutions
    return metric.pieces(found.moves)


def solve_on_a_pretended_clock(problem, seconds, node_seconds):
    """Time passes only as nodes are expanded. Returns the moves, and the time that was left."""
    context, metric = Context(problem), problem.shape.metric
    context.seconds_left = lambda: seconds - node_seconds * context.expanded
    events = kernels.load(STAGED_BEAMS[metric].module, CACHE_DIR).run(STAGED_BEAMS[metric](), context)
    (found,) = [event for event in events if isinstance(event, Found)]
    assert problem.is_solved_by(found.moves)
    return metric.pieces(found.moves), context.seconds_left()


def constructive_length(problem):
    return problem.shape.metric.length(run_task(Fringe(), problem).solutions[0].moves)


@pytest.mark.parametrize("shape", SMALL_SHAPES + SMALL_SLIDE_SHAPES, ids=str)
def test_tiny_boards_are_solved_nearly_optimally(shape):
    problems = [shuffled(shape, seed) for seed in range(5)]
    walk = 2 * shape.distance(shape.home, 0)
    total = sum(len(solve(problem, width=200)) - walk for problem in problems)
    ratio = 1.1 if shape.metric is Metric.SINGLE else 1.3
    assert total <= ratio * sum(distances(shape)[problem.tiles] for problem in problems)


@pytest.mark.parametrize(
    "shape",
    [Shape(2, 30), Shape(2, 30, 11), Shape(3, 40), Shape(4, 9, 13), Shape(5, 5, 12), Shape(8, 12), Shape(13, 13, 84)],
    ids=str,
)
@pytest.mark.parametrize("width", [1, 2, 40])
@both_metrics
def test_every_shape_is_solved_at_any_width(shape, width, metric):
    problem = shuffled(shape._replace(metric=metric), width)
    assert len(solve(problem, width=width)) >= problem.lower_bound


@pytest.mark.parametrize(
    ("shape", "width", "ratio"),
    [
        (Shape(12, 12), 200, 1.7),
        (Shape(8, 14), 200, 1.7),
        (Shape(12, 12, 65), 200, 1.75),
        (Shape(40, 40), 12, 1.55),
        (Shape(12, 12, 65, Metric.MULTI), 100, 0.65),
        (Shape(30, 30, 0, Metric.MULTI), 12, 0.5),
    ],
    ids=str,
)
def test_solutions_are_short(shape, width, ratio):
    problems = [shuffled(shape, seed) for seed in range(2)]
    total = sum(len(solve(problem, width=width)) for problem in problems)
    assert total < ratio * sum(problem.manhattan for problem in problems)


@pytest.mark.parametrize("shape", [Shape(2, 100), Shape(3, 100), Shape(2, 100, 0, Metric.MULTI)], ids=str)
def test_long_strips_beat_the_constructive_method(shape):
    problem = shuffled(shape, 0)
    assert len(solve(problem, width=20)) < 0.6 * constructive_length(problem)


@pytest.mark.parametrize("steps", [0, 1, 12])
@both_metrics
def test_a_nearly_solved_large_board_is_not_stirred_up(steps, metric):
    assert len(solve(walked(Shape(30, 30, 0, metric), steps, 0), width=100)) <= steps


@pytest.mark.parametrize("shape", [Shape(11, 11), Shape(7, 13), Shape(11, 11, 60)], ids=str)
def test_a_variant_repeats_itself_and_differs_from_the_others(shape):
    problem = shuffled(shape, 0)
    solutions = [solve(problem, width=20, variant=variant) for variant in range(4)]
    assert len(set(map(tuple, solutions))) == 4
    assert solve(problem, width=20, variant=3) == solutions[3]


@pytest.mark.parametrize("node_seconds", [2e-7, 2e-6])
@both_metrics
def test_the_width_follows_the_speed_so_that_the_time_is_used_but_not_overrun(node_seconds, metric):
    _, left = solve_on_a_pretended_clock(shuffled(Shape(4, 30, 0, metric), 0), 0.1, node_seconds)
    assert -2500 * node_seconds < left < 0.035  # the last slice, of so many nodes, may run past the end


def test_with_too_little_time_it_is_about_as_good_as_the_constructive_method():
    problem = shuffled(Shape(30, 30), 0)
    for seconds in (0, 0.05):
        moves, _ = solve_on_a_pretended_clock(problem, seconds, 1e-6)
        assert len(moves) <= 1.05 * constructive_length(problem)


def test_when_even_a_narrow_beam_is_too_slow_its_slides_get_shorter():
    context = Context(shuffled(Shape(30, 30, 0, Metric.MULTI), 0))
    context.seconds_left = lambda: 0.2 - 3e-7 * context.generated
    kind = STAGED_BEAMS[Metric.MULTI]
    (found,) = filter(None, kernels.load(kind.module, CACHE_DIR).run(kind(), context))
    assert context.problem.is_solved_by(found.moves)
    assert context.generated < 20 * context.expanded  # of 29 a node
    assert Metric.MULTI.length(found.moves) < 0.5 * constructive_length(context.problem)


def test_it_gives_up_once_it_cannot_beat_the_best_length():
    problem = shuffled(Shape(20, 20), 0)
    beaten = run_task(StagedBeam(width=50), problem, best_length=problem.manhattan + 100)
    assert beaten.solutions == []
    assert beaten.context.expanded < run_task(StagedBeam(width=50), problem).context.expanded / 2


def test_a_width_that_does_not_fit_the_memory_is_refused():
    with pytest.raises(OutOfMemoryError):
        solve(shuffled(Shape(20, 20), 0), width=10_000, memory=2**22)


def test_a_timed_beam_narrows_to_fit_the_memory():
    problem = shuffled(Shape(4, 30), 0)
    run = run_task(StagedBeam(seconds=1000), problem, memory=2**19)
    assert run.context.expanded < 200 * len(run.solutions[0].moves)


def test_it_needs_a_width_or_a_time_limit():
    with pytest.raises(ValueError, match="width or a time limit"):
        solve(shuffled(Shape(9, 20), 0))


def test_the_least_time_grows_with_the_board():
    assert 0 < least_seconds(Shape(4, 6)) < least_seconds(Shape(20, 20)) < least_seconds(Shape(100, 100)) < 2


@both_metrics
def test_it_can_be_cut_short_at_any_pause(metric):
    """A beam of width 1 needs many rescues, so some of these pauses fall inside one."""
    problem = shuffled(Shape(9, 13, 0, metric), 0)
    search = kernels.load(STAGED_BEAMS[metric].module, CACHE_DIR)
    for pauses in range(1, 40):
        clock = chain(repeat(100.0, pauses), repeat(0.0))
        context = Context(problem, seconds_left=lambda clock=clock: next(clock))
        (found,) = filter(None, search.run(STAGED_BEAMS[metric](width=1), context))
        assert problem.is_solved_by(found.moves)
