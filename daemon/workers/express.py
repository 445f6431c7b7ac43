"""A worker's part of the express path, which scheduling/express.py describes."""

import time
from collections import deque
from collections.abc import Generator

from taquin.daemon.workers.messages import Express, ExpressResult
from taquin.protocol import wire
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply
from taquin.solvers.model.task import Context
from taquin.solvers.plans.auto import descent
from taquin.solvers.plans.plan import Offer, Phase
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.plans.strategy import SolveState
from taquin.solvers.runtime.loader import Loader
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
    yield
    outcome = (yield from _look_up(params, loader)) or _open(params, arrived, loader)
    if not isinstance(outcome, Reply):
        return outcome
    outcome.result["warm"], outcome.result["elapsed"] = True, time.perf_counter() - arrived
    return wire.encode_result(message.id, *outcome)


def _look_up(params: SolveParams, loader: Loader) -> Generator[None, None, Reply | None]:
    """A board with an exact table needs no plan, which would take as long again."""
    state = SolveState(params)
    task = descent(state.shape, loader.resources)
    if task is None or task.tables is None or params.known is not None or params.all_solutions:
        return None
    puzzle, tables = state.puzzle, loader.tables(task.tables)
    context = Context(puzzle.problem, tables=tables)
    bound, found = loader.module(task.module).run(task, context)
    read_at = time.perf_counter()
    yield
    state.record(solved := (yield from puzzle.check(puzzle.symmetry.moves_back(found.moves), task.solver)))
    state.raise_bound(bound.length)
    yield
    if not (state.is_optimal and tables.is_current(since=read_at)):
        return None
    return Reply(state.result("optimal", int(context.expanded), int(context.generated)), solved.encoded)


def _open(params: SolveParams, arrived: float, loader: Loader) -> Reply | SolvePlan | None:
    """Run the plan for as long as it owes its first answer, which a short proof often gives."""
    plan = SolvePlan(params)
    if not loader.resources.meets(plan.needs):
        return None
    waited = 0 if params.priority == "background" else time.perf_counter() - arrived
    offer = Offer(loader.resources, params.time_limit - waited)
    while plan.phase is Phase.QUICK_ANSWER and (task := plan.offer(offer)):
        with Run(task, plan.puzzle, loader, _MEMORY) as run:
            while plan.stop is None and not run.is_over:
                for event in run.advance():
                    plan.apply(event, task)
    if plan.stop is None or plan.state.best is None or params.all_solutions:
        return plan
    return Reply(plan.result(), plan.state.best.encoded)
