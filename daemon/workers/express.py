"""A worker's part of the express path, which scheduling/express.py describes."""

import time
from collections import deque
from collections.abc import Generator
from functools import lru_cache

from taquin.daemon.workers.messages import Express, ExpressResult
from taquin.protocol import wire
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
_MOST_LOOKUPS = 24


def solve_express(queue: deque[Express], loader: Loader) -> list[ExpressResult]:
    """Takes the first proof from the queue, or the first few lookups.

    Lookups go through each stage together, which keeps its code in the CPU's caches, and saves a fifth of their time.
    """
    batch = [queue.popleft()]
    while queue and queue[0][-1] and batch[0][-1] and len(batch) < _MOST_LOOKUPS:
        batch.append(queue.popleft())
    return _run_in_step([_solve(frame, arrived, loader) for frame, arrived, _ in batch])


def _run_in_step(solves: list[Generator[None, None, ExpressResult]]) -> list[ExpressResult]:
    results: list[ExpressResult] = [None] * len(solves)
    running = dict(enumerate(solves))
    while running:
        for place, solve in list(running.items()):
            try:
                next(solve)
            except Exception as end:  # on a fault the ordinary path meets it again, and reports it
                results[place] = end.value if isinstance(end, StopIteration) else None
                del running[place]
    return results


def _solve(frame: bytes, arrived: float, loader: Loader) -> Generator[None, None, ExpressResult]:
    message = wire.read_message(frame)
    if not isinstance(message, wire.Request) or not isinstance(params := message.params, SolveParams):
        return None
    if not params.goal.is_plain:
        return None
    yield
    waited = 0 if params.priority == "background" else time.perf_counter() - arrived
    state, offer = SolveState(params), Offer(loader.resources, params.time_limit - waited)
    task = shortcut(state, offer) if params.known is None and not params.all_solutions else None
    if task and not loader.resources.kernels >= _kernels_to_be_warm(state.shape):
        return None
    taken = (yield from _take_shortcut(task, state, loader)) if task else []
    outcome = taken if isinstance(taken, Reply) else _open(params, offer, loader, taken)
    if not isinstance(outcome, Reply):
        return outcome
    outcome.result["warm"], outcome.result["elapsed"] = True, time.perf_counter() - arrived
    return wire.encode_result(message.id, *outcome)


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
        state.record(solved := (yield from puzzle.check(puzzle.symmetry.moves_back(found.moves), task.solver)))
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
