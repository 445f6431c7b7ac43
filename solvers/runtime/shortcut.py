"""Settles a small solve at once, by a lookup or a short proof. For most boards no plan is ever made."""

import time
from collections.abc import Generator
from functools import lru_cache

from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply
from taquin.solvers.model.events import Counted, Ended, TaskEvent
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context, Found, Task
from taquin.solvers.plans.auto import is_enumerated, shortcut
from taquin.solvers.plans.plan import Offer, Phase
from taquin.solvers.plans.prepare import easy_request
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.plans.strategy import SolveState
from taquin.solvers.runtime.loader import Loader, StaleTablesError
from taquin.solvers.runtime.runner import Run

_MEMORY = 2**24


def settle(params: SolveParams, arrived: float, loader: Loader) -> Generator[None, None, Reply | SolvePlan | None]:
    """The reply, or the plan as it then stands, or None if nothing was done. It yields between its stages."""
    if not params.goal.is_plain:
        return None
    waited = 0 if params.priority == "background" else time.perf_counter() - arrived
    state, offer = SolveState(params), Offer(loader.resources, params.time_limit - waited)
    task = shortcut(state, offer) if params.known is None and not params.all_solutions else None
    if task and not loader.resources.kernels >= _kernels_to_be_warm(state.shape):
        return None
    taken = (yield from _take_shortcut(task, state, loader)) if task else []
    outcome = taken if isinstance(taken, Reply) else _open(params, offer, loader, taken)
    if isinstance(outcome, Reply):
        outcome.result["warm"], outcome.result["elapsed"] = True, time.perf_counter() - arrived
    return outcome


@lru_cache(maxsize=256)
def _kernels_to_be_warm(shape: Shape) -> frozenset[str]:
    """Only the ordinary path asks for missing ones. Nothing is stronger than an exact table."""
    return frozenset(() if is_enumerated(shape) else SolvePlan(easy_request(shape, "auto")).needs.kernels)


def _take_shortcut(task: Task, state: SolveState, loader: Loader) -> Generator[None, None, Reply | list[TaskEvent]]:
    """Most boards end here, before a plan is made for them. For the others it returns the task's events."""
    assert task.tables is not None
    puzzle, tables, began = state.puzzle, loader.tables(task.tables), time.perf_counter()
    context = Context(puzzle.problem, memory=_MEMORY, tables=tables)
    context.seconds_left = lambda: task.seconds - (time.perf_counter() - began)
    search, end = loader.module(task.module).run(task, context), None
    try:
        while not isinstance(found := next(search), Found):
            state.raise_bound(found.length if found else 0)
    except StopIteration as stopped:
        end = Ended(stopped.value, time.perf_counter() - began)
    read_at, counted = time.perf_counter(), Counted(int(context.expanded), int(context.generated))
    yield
    if end is None:
        state.record(solved := (yield from puzzle.check_found(found, task, state.lower_bound)))
        yield
    if not tables.is_current(since=read_at):
        raise StaleTablesError
    if end is not None:
        return [counted, end]
    return Reply(state.result("optimal", *counted), solved.encoded) if state.is_optimal else []


def _open(params: SolveParams, offer: Offer, loader: Loader, events: list[TaskEvent]) -> Reply | SolvePlan | None:
    """Run the plan for as long as it owes its first answer. `events` are those of its first task, if that has run."""
    plan = SolvePlan(params)
    if not loader.resources.meets(plan.needs):
        return None
    while plan.phase is Phase.QUICK_ANSWER and (task := plan.offer(offer)):
        for event in events or Run(task, plan.puzzle, loader, _MEMORY).finish():
            plan.apply(event, task)
        events = []
    if plan.stop is None or plan.state.best is None or params.all_solutions:
        return plan
    return Reply(plan.result(), plan.state.best.encoded)
