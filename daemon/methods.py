"""The scripts of the methods that take time."""

import random
import time
from functools import partial
from typing import Any

from taquin.daemon.hinting import Hinting
from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.job import Job, Reply, Script, Work, perform
from taquin.protocol import requests
from taquin.protocol.errors import NotFoundError, RequestCancelledError
from taquin.protocol.limits import MAX_SEED
from taquin.protocol.names import SOLUTION
from taquin.protocol.scramble import uniform
from taquin.protocol.verify import verify
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.resources import Needs
from taquin.solvers.plans.plan import FunctionPlan
from taquin.solvers.plans.prepare import PreparePlan
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.scrambling import scramble_at, scramble_needs
from taquin.solvers.tables.catalog import table_sets

_SMALL_CELLS = 400
_SMALL_MOVES = 1000


class Methods:
    def __init__(self, engine: Engine) -> None:
        self._depot = engine.provisioner
        self._hinting = Hinting(engine)

    def script(self, job: Job, params: requests.Params) -> Script[Reply]:
        match params:
            case requests.SolveParams():
                return self._solve(job, params)
            case requests.HintParams():
                return self._hinting.hint(params)
            case requests.ScrambleParams():
                return self._scramble(params)
            case requests.VerifyParams():
                return self._verify(params)
        assert params is not None
        return self._prepare(job, params)

    def _solve(self, job: Job, params: requests.SolveParams) -> Script[Reply]:
        plan = SolvePlan(params)
        on_better = partial(_send_solution, job, plan) if job.notify else None
        yield Work(plan, params.time_limit, params.max_workers, params.priority == "background", on_better)
        warnings = self._depot.warnings(plan.needs) + plan.warnings
        if plan.state.best is None:
            error = plan.missing("a solution")
            error.message = "; ".join([error.message, *warnings])
            raise error
        result = plan.result()
        if params.all_solutions:
            result |= yield from _list_solutions(plan, params.all_solutions)
        if warnings:
            result["warnings"] = warnings
        result.update(warm=self._depot.is_settled(plan.needs), elapsed=time.monotonic() - job.arrived)
        return Reply(result, plan.state.best.encoded)

    def _scramble(self, params: requests.ScrambleParams) -> Script[Reply]:
        goal, seed = params.goal, random.randint(0, MAX_SEED) if params.seed is None else params.seed
        if params.distance is None:
            chore = FunctionTask(function=uniform, arguments=(goal, seed))
            board = yield from perform(chore, "a scramble", is_small=len(goal.tiles) <= _SMALL_CELLS)
            return Reply({"board": board.to_rows(), "seed": seed})
        chore = FunctionTask(function=scramble_at, arguments=(goal, seed, params.distance), wants_loader=True)
        # Many scrambles need no proof, and so need not wait for a kernel.
        needs = scramble_needs(goal)
        self._depot.want(needs, time.monotonic())
        for awaited in (Needs(), needs):
            yield Work(plan := FunctionPlan(chore, needs=awaited, phase="scrambling"), params.time_limit)
            if board := plan.result("a scramble"):
                return Reply({"board": board.to_rows(), "seed": seed})
        raise plan.missing("a scramble")

    def _verify(self, params: requests.VerifyParams) -> Script[Reply]:
        is_small = len(params.moves) + len(params.board.tiles) <= _SMALL_CELLS
        return Reply(
            (yield from perform(FunctionTask(function=verify, arguments=(params,)), "a verdict", is_small=is_small))
        )

    def _prepare(self, job: Job, params: requests.PrepareParams) -> Script[Reply]:
        plan = PreparePlan(params.goal, params.tier, params.metric)
        self._depot.retry(plan.needs)
        yield Work(plan)
        if plan.failure is not None:
            raise NotFoundError(plan.failure)
        if plan.stop != "finished":
            raise plan.missing("anything prepared")
        sets = table_sets(plan.needs.shape, params.tier)[-1:] if plan.needs.shape else ()
        tables: list[Any] = [{"name": spec.filename, "bytes": spec.size} for one in sets for spec in one.tables]
        return Reply({"tier": params.tier, "tables": tables, "elapsed": time.monotonic() - job.arrived})


def _list_solutions(plan: SolvePlan, most: int) -> Script[dict[str, Any]]:
    is_small = most * plan.best_length <= _SMALL_MOVES or plan.stop != "optimal"
    try:
        listing: dict[str, Any] = yield from perform(plan.listing(), "a list", is_small=is_small)
    except RequestCancelledError as error:
        listing = yield from perform(plan.listing(is_cut_short=True), "a list", is_small=True)
        listing["stop"] = error.data["stop"]
    return listing


def _send_solution(job: Job, plan: SolvePlan) -> None:
    assert job.notify is not None and plan.state.best is not None
    job.notify(SOLUTION, {**plan.solution(), "elapsed": time.monotonic() - job.arrived}, plan.state.best.encoded)
