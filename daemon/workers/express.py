"""A worker's part of the express path, which scheduling/express.py describes."""

import time

from taquin.daemon.workers.messages import ExpressResult
from taquin.protocol import wire
from taquin.protocol.requests import SolveParams
from taquin.solvers.plans.plan import Offer, Phase
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

_MEMORY = 2**24


def solve_express(frame: bytes, arrived: float, loader: Loader) -> ExpressResult:
    """Runs the plan for as long as it owes its first answer, which a lookup or a short proof often gives."""
    message = wire.read_message(frame)
    if not isinstance(message, wire.Request) or not isinstance(params := message.params, SolveParams):
        return None
    plan = SolvePlan(params)
    if not loader.resources.meets(plan.needs):
        return None
    waited = 0 if params.priority == "background" else time.perf_counter() - arrived
    offer = Offer(loader.resources, params.time_limit - waited)
    try:
        while plan.phase is Phase.QUICK_ANSWER and (task := plan.offer(offer)):
            for event in Run(task, plan.puzzle, loader, _MEMORY).finish():
                plan.apply(event, task)
    except Exception:  # the ordinary path meets the fault again, and reports it
        return None
    if plan.stop is None or plan.state.best is None or params.all_solutions:
        return plan
    result = plan.result()
    result["warm"], result["elapsed"] = True, time.perf_counter() - arrived
    return wire.encode_result(message.id, result, plan.state.best.encoded)
