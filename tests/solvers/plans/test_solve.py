"""Plans with real searches, and workers that come, go and lose tasks at random."""

import math
import random

import pytest

from support.puzzles import CACHE_DIR, shuffled_board
from taquin.daemon.cluster.plans import run_here
from taquin.daemon.scheduling.scheduler import Desk, Scheduler, Ticket
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after
from taquin.protocol.requests import read_solve
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Resources
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.prepare import everything_for
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.builder import build_tables, compile_kernel
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive
from taquin.solvers.runtime.runner import Ended, Run
from taquin.solvers.runtime.warmup import warm_up
from taquin.solvers.tables.catalog import table_sets


@pytest.fixture(scope="module")
def loader():
    loader, shape = Loader(), Shape(4, 4)
    for kernel in everything_for(shape, "standard").kernels:
        compile_kernel(kernel, CACHE_DIR)
        assert loader.load_kernel(kernel, [CACHE_DIR])
    build_tables(table_sets(shape, "standard")[-1], CACHE_DIR, threads=2)
    assert loader.survey(shape, [CACHE_DIR]).mapped
    return loader


def plan_for(side, seed, **params):
    board = shuffled_board(standard_goal("blank-last", side, side), seed)
    return SolvePlan(read_solve({"board": board.to_rows(), **params}))


def run_roughly(plan, loader, rng):
    runs = []
    while plan.stop is None:
        if len(runs) < 3:
            task = plan.quick_task(loader.resources) if plan.has_quick_task else None
            offer = Offer(loader.resources, longest=rng.choice([BRIEF_SECONDS, math.inf]), turn=0.002, workers=3)
            if task := task or plan.next_task(offer):
                runs.append((task, Run(task, plan.puzzle, loader, 2**28, plan.best_length)))
        if not runs:
            continue
        task, run = entry = rng.choice(runs)
        run.tell(plan.best_length)
        if rng.random() < 0.02:
            runs.remove(entry)
            plan.lose(task)
        elif isinstance(event := run.step(), Ended):
            runs.remove(entry)
            plan.finish(task, event)
        elif event is not None:
            plan.record(event)
        yield plan.state.lower_bound


@pytest.mark.parametrize("params", [{}, {"stream": True}, {"solver": "idastar"}, {"all_solutions": 3}])
def test_lost_and_interleaved_tasks_prove_what_one_worker_does(loader, params):
    for seed in range(6):
        calm, rough = (plan_for(4, seed, optimal=True, **params) for _ in range(2))
        list(drive(calm, loader))
        bounds = list(run_roughly(rough, loader, random.Random(seed)))
        assert (rough.stop, rough.best_length) == (calm.stop, calm.best_length) == ("optimal", bounds[-1])
        assert after(rough.puzzle.board, rough.state.best.moves) == rough.puzzle.goal
        assert bounds == sorted(bounds)
        if "all_solutions" in params:
            assert rough.listing().arguments[1:] == calm.listing().arguments[1:]


def test_reporting_a_searchs_counts_leaves_them_as_they_are(loader):
    plan = plan_for(4, 0, solver="astar")
    run, reported = Run(plan.next_task(Offer(loader.resources)), plan.puzzle, loader, 2**28), 0
    while not isinstance(run.step(), Ended):
        reported += run.take_counts()[0]
        assert run.context.expanded == reported
    assert reported > 0


@pytest.mark.parametrize(("solver", "has_answer"), [("auto", True), ("rows", True), ("beam", False), ("astar", False)])
def test_with_no_time_and_no_kernels_only_constructive_solvers_answer(solver, has_answer):
    plan = plan_for(9, 0, solver=solver)
    list(drive(plan, Loader(), seconds=0))
    assert (plan.state.best is not None) == has_answer


def test_a_plan_does_not_wait_for_a_kernel_that_failed():
    plan = plan_for(5, 0, optimal=True)
    list(zip(range(5), drive(plan, Loader()), strict=False))
    assert plan.stop is None and plan.state.best is not None
    plan.notice_failures(Resources(failures=dict.fromkeys(plan.needs.kernels, "no room")))
    assert plan.stop == "finished"


def test_beams_grow_and_the_last_ends_before_the_deadline():
    plan, left, lengths = plan_for(5, 0, solver="beam"), 10.0, []
    resources = Resources(kernels=set(plan.needs.kernels))
    while task := plan.next_task(Offer(resources, left)):
        lengths.append(task.seconds)
        left -= task.seconds
        plan.finish(task, Ended(None, task.seconds))
    assert lengths == sorted(lengths) and lengths[0] < 0.01 and lengths[-1] > 8 and 0 < left < 0.5


@pytest.mark.parametrize(("seconds", "solver"), [(0.02, "beam"), (1, "weighted-astar")])
def test_a_deep_board_opens_with_the_ladder_only_when_it_has_time_to_spare(seconds, solver):
    plan = plan_for(5, 0)
    resources = Resources(kernels=set(plan.needs.kernels))
    first = plan.quick_task(resources)
    plan.finish(first, run_here(first, plan))
    assert plan.next_task(Offer(resources, seconds)).solver == solver


@pytest.mark.parametrize(
    ("params", "solvers"),
    [({"time_limit": 0.02}, ["fringe", "beam"]), ({"time_limit": 1}, ["fringe"]), ({"optimal": True}, ["fringe"])],
)
def test_only_a_short_limit_starts_a_beam_beside_the_first_answer(params, solvers):
    plan = plan_for(5, 0, **params)
    scheduler = Scheduler([Desk(2**28, Resources(kernels=set(plan.needs.kernels))) for _ in range(2)])
    scheduler.add(Ticket(plan, "client", max_workers=2, deadline=params.get("time_limit", math.inf)))
    scheduler.schedule(0)
    assert [order.task.solver for desk in scheduler.desks for order in desk.orders] == solvers


def test_the_kernels_that_open_a_request_solve_their_rehearsal(loader):
    found = [solved for kernel in loader.resources.kernels for solved in warm_up(kernel, loader)]
    assert {solved.solver for solved in found} == {"fringe", "weighted-astar", "idastar", "beam"}
