"""The method `scramble`. One at an exact distance answers the scrambler's questions with proofs, within one task."""

import math
import random
from collections.abc import Generator

from taquin.protocol.board import Board
from taquin.protocol.errors import TooLargeError
from taquin.protocol.goal import Goal
from taquin.protocol.limits import MAX_SEED
from taquin.protocol.metric import Metric
from taquin.protocol.requests import ScrambleParams, SolveParams
from taquin.protocol.scramble import in_range, uniform
from taquin.solvers.general.task import MOST_CELLS
from taquin.solvers.methods.request import SMALL_CELLS, Host, Reply, Request, Steps, call
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.resources import Needs
from taquin.solvers.plans.general import needs_for
from taquin.solvers.plans.plan import FunctionPlan, Phase
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive


def scramble(request: Request, params: ScrambleParams) -> Steps[Reply]:
    goal, seed = params.goal, random.randint(0, MAX_SEED) if params.seed is None else params.seed
    if params.distance is None:
        is_small = goal.is_plain and len(goal.tiles) <= SMALL_CELLS
        board = yield from call(request, "a scramble", uniform, goal, seed, is_small=is_small)
        return Reply({"board": board.to_rows(), "seed": seed})
    span = params.distance if isinstance(params.distance, tuple) else (params.distance, params.distance)
    task = FunctionTask(function=scramble_at, arguments=(goal, seed, span, params.metric), wants_loader=True)
    needs = _needs(goal, params.metric)
    for awaited in ((), needs.kernels):  # many scrambles need no proof, and so need not wait for a kernel
        yield (plan := _ScramblePlan(task, Phase.SEARCH, needs, awaited))
        if plan.outcome is not None:
            board, distance = plan.outcome
            which = {"distance": distance} if isinstance(params.distance, tuple) else {}
            return Reply({"board": board.to_rows(), "seed": seed, **which})
    raise request.explain(plan.missing("a scramble"))


class _ScramblePlan(FunctionPlan):
    def progress(self) -> dict[str, str]:
        return {"phase": "scrambling"}


def scramble_at(
    goal: Goal, seed: int, span: tuple[int, int], metric: Metric, loader: Loader, memory: int
) -> Generator[None, None, tuple[Board, int] | None]:
    """A board and its distance. None if it takes a proof, and the loader has no kernel for one yet."""
    scrambler = in_range(goal, seed, *span, metric)
    answer = None
    while True:
        try:
            question = scrambler.send(answer)
        except StopIteration as end:
            found: tuple[Board, int] = end.value
            return found
        answer = None
        if question is not None:
            plan, request = _proof(question.board, goal, metric, question.known), Request("scramble/proof", Host())
            if not loader.resources.kernels.issuperset(plan.needs.kernels):
                return None
            request.start(_prove(plan))
            yield from drive(request, loader, memory)
            answer = request.result()
        yield


def _needs(goal: Goal, metric: Metric) -> Needs:
    if not goal.is_plain:
        return needs_for(goal, metric)
    return _proof(Board(goal.rows, goal.cols, goal.tiles[::-1]), goal, metric, None).needs


def _proof(board: Board, goal: Goal, metric: Metric, known: str | None) -> SolvePlan:
    params = SolveParams(board, goal, "idastar", time_limit=math.inf, optimal=True, known=known, metric=metric)
    try:
        return SolvePlan(params)
    except TooLargeError:
        raise TooLargeError(
            f"distance takes a proof, which under these rules needs a board of at most {MOST_CELLS} cells:"
            " scramble without it"
        ) from None


def _prove(plan: SolvePlan) -> Steps[int]:
    yield plan
    if plan.stop != "optimal":
        raise plan.missing("a scramble")
    return plan.best_length
