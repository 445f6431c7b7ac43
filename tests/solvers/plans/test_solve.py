"""Plans with real searches, and workers that come, go and lose tasks at random."""

import math
import random
import time

import pytest

from support.puzzles import CACHE_DIR, shuffled_board
from taquin.daemon.cluster.plans import start_solve
from taquin.protocol.errors import InternalError
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after
from taquin.protocol.requests import read_solve
from taquin.solvers.model.events import Counted, Ended, Lost, Provisioned
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Solved
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Bound
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer, Phase
from taquin.solvers.plans.prepare import everything_for
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.builder import build
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive
from taquin.solvers.runtime.runner import Run
from taquin.solvers.runtime.warmup import WarmUp
from taquin.solvers.tables.catalog import table_sets


@pytest.fixture(scope="module")
def loader():
    loader, shape = Loader(), Shape(4, 4)
    for kernel in everything_for(shape, "standard").kernels:
        build(kernel, CACHE_DIR)
        assert loader.load_kernel(kernel, [CACHE_DIR])
    build(table_sets(shape, "standard")[-1], CACHE_DIR, threads=2)
    assert loader.survey(shape, [CACHE_DIR]).mapped
    return loader


def plan_for(side, seed, **params):
    board = shuffled_board(standard_goal("blank-last", side, side), seed)
    return SolvePlan(read_solve({"board": board.to_rows(), **params}))


def answer(plan):
    """Run the constructive solver."""
    task = plan.offer(Offer(Resources()))
    for event in Run(task, plan.puzzle, Loader(), 0).finish():
        plan.apply(event, task)


def run_roughly(plan, loader, rng):
    runs = []
    while plan.stop is None:
        if len(runs) < 3:
            offer = Offer(loader.resources, longest=rng.choice([BRIEF_SECONDS, math.inf]), turn=0.002, workers=3)
            if task := plan.offer(offer):
                runs.append((task, Run(task, plan.puzzle, loader, 2**28, plan.best_length)))
        if not runs:
            continue
        task, run = entry = rng.choice(runs)
        run.tell(plan.best_length)
        if rng.random() < 0.02:
            runs.remove(entry)
            plan.apply(Lost(), task)
            continue
        for event in run.advance():
            plan.apply(event, task)
        if run.is_over:
            runs.remove(entry)
        yield plan.state.lower_bound


@pytest.mark.parametrize("params", [{}, {"stream": True}, {"solver": "idastar"}, {"all_solutions": 3}])
def test_lost_and_interleaved_tasks_prove_what_one_worker_does(loader, params):
    for seed in range(6):
        calm, rough = (plan_for(4, seed, optimal=True, **params) for _ in range(2))
        list(drive(start_solve(calm), loader))
        bounds = list(run_roughly(rough, loader, random.Random(seed)))
        assert (rough.stop, rough.best_length) == (calm.stop, calm.best_length) == ("optimal", bounds[-1])
        assert after(rough.puzzle.board, rough.state.best.moves) == rough.puzzle.goal
        assert bounds == sorted(bounds)
        if "all_solutions" in params:
            assert rough.listing() == calm.listing()


def test_reporting_a_searchs_counts_leaves_them_as_they_are(loader):
    plan = plan_for(4, 0, solver="astar")
    run, reported = Run(plan.offer(Offer(loader.resources)), plan.puzzle, loader, 2**28), 0
    while not run.is_over:
        reported += sum(event.expanded for event in run.advance() if isinstance(event, Counted))
        assert run.context.expanded == reported
    assert reported > 0


@pytest.mark.parametrize(("solver", "has_answer"), [("auto", True), ("rows", True), ("beam", False), ("astar", False)])
def test_with_no_time_and_no_kernels_only_constructive_solvers_answer(solver, has_answer):
    plan = plan_for(9, 0, solver=solver, time_limit=0)
    list(drive(start_solve(plan), Loader()))
    assert (plan.state.best is not None) == has_answer


def test_a_plan_does_not_wait_for_a_kernel_that_failed():
    plan = plan_for(5, 0, optimal=True)
    list(zip(range(5), drive(start_solve(plan), Loader()), strict=False))
    assert plan.stop is None and plan.state.best is not None
    plan.apply(Provisioned(Resources(failures=dict.fromkeys(plan.needs.kernels, "no room")), is_met=False))
    assert plan.stop == "finished"


def test_beams_grow_and_the_last_ends_before_the_deadline():
    plan, left, lengths = plan_for(5, 0, solver="beam"), 10.0, []
    resources = Resources(kernels=set(plan.needs.kernels))
    while task := plan.offer(Offer(resources, left)):
        lengths.append(task.seconds)
        left -= task.seconds
        plan.apply(Ended(None, task.seconds), task)
    assert lengths == sorted(lengths) and lengths[0] < 0.01 and lengths[-1] > 8 and 0 < left < 0.5


@pytest.mark.parametrize(("seconds", "solver"), [(0.02, "beam"), (1, "weighted-astar")])
def test_a_deep_board_opens_with_the_ladder_only_when_it_has_time_to_spare(seconds, solver):
    plan = plan_for(5, 0)
    resources = Resources(kernels=set(plan.needs.kernels))
    answer(plan)
    assert plan.offer(Offer(resources, seconds)).solver == solver


@pytest.mark.parametrize(
    ("params", "solvers"),
    [({"time_limit": 0.02}, ["fringe", "beam"]), ({"time_limit": 1}, ["fringe"]), ({"optimal": True}, ["fringe"])],
)
def test_only_a_short_limit_starts_a_beam_beside_the_first_answer(params, solvers):
    plan = plan_for(5, 0, **params)
    resources = Resources(kernels=set(plan.needs.kernels))
    tasks = [plan.offer(Offer(resources, seconds)) for seconds in (0, params.get("time_limit", math.inf))]
    assert [task.solver for task in tasks if task] == solvers and plan.phase is Phase.QUICK_ANSWER


@pytest.mark.parametrize("is_bound_first", [True, False])
def test_a_bound_beyond_a_solution_is_an_internal_error(is_bound_first):
    request = start_solve(plan_for(5, 0))
    task = request.offer(Offer(Resources()))
    (solved,) = (one for one in Run(task, request.plan.puzzle, Loader(), 0).finish() if isinstance(one, Solved))
    for event in [Bound(solved.length + 2), solved][:: 1 if is_bound_first else -1]:
        request.apply(event, task)
    assert isinstance(request.outcome, InternalError) and "lower bound" in request.outcome.message


def test_a_proof_has_no_eta_while_its_best_solution_is_far_from_its_bound(loader):
    answer(plan := plan_for(4, 1, optimal=True))
    proofs_only = Resources({plan.strategy.proving.kernels[-1]})
    task = plan.offer(Offer(proofs_only))
    for event in Run(task, plan.puzzle, loader, 2**28).finish():
        plan.apply(event, task)
    assert plan.strategy.proving.work_left() > 1e15
    assert plan.progress() == {"phase": "proving", "lower_bound": plan.state.lower_bound}


def test_each_search_is_warmed_up_once_on_each_shape(loader):
    def solvers_run(loaded):
        return {event.solver for event in warm_up.catch_up(loaded) if isinstance(event, Solved)}

    warm_up = WarmUp(loader)
    for loaded in ("a kernel", Shape(5, 5), Shape(5, 5, 12)):
        assert solvers_run(loaded) == {"fringe", "weighted-astar", "idastar", "beam"}
        assert not solvers_run(loaded)


@pytest.mark.parametrize(("seconds", "solvers"), [(0.02, ["idastar", "beam"]), (0.005, ["beam"])])
def test_a_small_board_in_slides_races_its_proof_against_a_beam(seconds, solvers):
    plan = plan_for(4, 0, metric="multi", time_limit=seconds)
    shape = plan.state.shape
    resources = Resources(set(plan.needs.kernels), {shape: table_sets(shape, "standard")[-1]})
    answer(plan)
    assert [plan.offer(Offer(resources, seconds, workers=2)).solver for _ in solvers] == solvers


def test_a_deep_board_in_slides_is_not_taken_for_shallow_by_its_low_bound():
    plan = plan_for(5, 0, metric="multi")
    answer(plan)
    assert plan.state.lower_bound < 30
    assert plan.offer(Offer(Resources(kernels=set(plan.needs.kernels)), 0.02)).solver == "beam"


@pytest.mark.parametrize(("board", "known", "shortest"), [([[1, 2], [3, 0]], "LR", 0), ([[1, 0, 2]], "LRR", 1)])
def test_a_known_solution_of_a_trivial_board_gives_way_to_the_shortest(board, known, shortest):
    plan = SolvePlan(read_solve({"board": board, "known": known, "optimal": True}))
    while plan.stop is None:
        answer(plan)
    assert (plan.stop, plan.best_length) == ("optimal", shortest)


def test_a_small_boards_proof_that_runs_out_of_memory_ends_its_request():
    answer(plan := plan_for(3, 0, optimal=True))
    plan.apply(Ended(None, 0.0, out_of_memory=True), plan.offer(Offer(Resources(set(plan.needs.kernels)))))
    assert plan.stop == "memory_limit"


def test_a_beam_that_gets_less_of_its_core_than_planned_still_leaves_time_for_its_replay():
    plan = plan_for(100, 0, solver="beam")
    run = Run(plan.offer(Offer(Resources(kernels=set(plan.needs.kernels)), seconds=10)), plan.puzzle, Loader(), 0)
    run.deadline = time.perf_counter() + 1
    assert run.context.seconds_left() <= 1 - 0.4


def test_a_large_board_gets_a_bound_beyond_its_conflicts(loader):
    upside_down = [list(range(top, top - 10, -1)) for top in range(99, 0, -10)]
    plan = SolvePlan(read_solve({"board": upside_down, "goal": "blank-first"}))
    answer(plan)
    task = plan.offer(offer := Offer(loader.resources, seconds=1.0))
    for event in Run(task, plan.puzzle, loader, 2**28).finish():
        plan.apply(event, task)
    assert plan.puzzle.problem.manhattan == 982 and 1078 <= plan.state.lower_bound < plan.best_length
    assert type(plan.offer(offer)) is not type(task)
