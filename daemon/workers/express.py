"""A worker's part of the express path, which scheduling/express.py describes."""

import time

from taquin.daemon.workers.messages import ExpressResult
from taquin.protocol import wire
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply
from taquin.solvers.model.function_task import complete
from taquin.solvers.model.task import Context
from taquin.solvers.plans.auto import descent
from taquin.solvers.plans.plan import Offer, Phase
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.plans.strategy import SolveState
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

_MEMORY = 2**24


def solve_express(frame: bytes, arrived: float, loader: Loader) -> ExpressResult:
    try:
        message = wire.read_message(frame)
        if not isinstance(message, wire.Request) or not isinstance(params := message.params, SolveParams):
            return None
        outcome = _look_up(params, loader) or _open(params, arrived, loader)
    except Exception:  # the ordinary path meets the fault again, and reports it
        return None
    if not isinstance(outcome, Reply):
        return outcome
    outcome.result["warm"], outcome.result["elapsed"] = True, time.perf_counter() - arrived
    return wire.encode_result(message.id, *outcome)


def _look_up(params: SolveParams, loader: Loader) -> Reply | None:
    """A board with an exact table needs no plan, which would take as long again."""
    state = SolveState(params)
    task = descent(state.shape, loader.resources)
    if task is None or task.tables is None or params.known is not None or params.all_solutions:
        return None
    puzzle, tables = state.puzzle, loader.tables(task.tables)
    context = Context(puzzle.problem, tables=tables)
    bound, found = loader.module(task.module).run(task, context)
    state.record(solved := complete(puzzle.check(puzzle.symmetry.moves_back(found.moves), task.solver)))
    state.raise_bound(bound.length)
    if not (state.is_optimal and tables.is_current()):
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
