"""The method `solve`."""

from collections.abc import Generator
from typing import Any

from taquin.protocol.errors import InternalError, RequestCancelledError
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply, Request, Steps, call
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.plans.solve import SolvePlan

_SMALL_MOVES = 1000


def solve(request: Request, params: SolveParams, plan: SolvePlan | None = None) -> Steps[Reply]:
    """`plan` is one that was begun elsewhere."""
    yield (plan := plan or SolvePlan(params))
    if plan.state.best is None:
        error = request.explain(plan.missing("a solution"))
        error.data["stats"] = {"expanded": plan.expanded, "generated": plan.generated}
        error.data.update(elapsed=request.elapsed, lower_bound=max(plan.state.lower_bound, plan.puzzle.lower_bound))
        raise error
    result = plan.result()
    if params.all_solutions:
        result |= yield from _list_solutions(request, plan, params.all_solutions)
    if warnings := request.host.warnings(plan.needs):
        result["warnings"] = warnings + result.get("warnings", [])
    result.update(warm=request.host.is_warm(plan.needs), elapsed=request.elapsed)
    return Reply(result, plan.state.best.encoded)


def _list_solutions(request: Request, plan: SolvePlan, most: int) -> Steps[dict[str, Any]]:
    is_small = most * plan.best_length <= _SMALL_MOVES or not plan.state.is_optimal
    listing: dict[str, Any]
    try:
        listing = yield from call(request, "a list", _write_listing, plan.puzzle, *plan.listing(), is_small=is_small)
    except (RequestCancelledError, InternalError) as error:
        if "stop" not in error.data:
            raise
        listing = {"solutions": [], "count": None, "first_moves": None, "stop": error.data["stop"]}
    return listing


def _write_listing(
    puzzle: Puzzle, solutions: list[str], count: int | None, first_moves: list[str]
) -> Generator[None, None, dict[str, Any]]:
    written = []
    for moves in solutions:
        replay = puzzle.replay()
        written.append(replay.write(moves, puzzle.notation))
        if not puzzle.goal.is_met_by(replay.board):
            raise ValueError("a listed solution does not end at the goal")
        yield None
    firsts: list[Any] = [puzzle.replay().write_one(move, puzzle.notation) for move in first_moves]
    return {"solutions": written, "count": count, "first_moves": None if count is None else sorted(firsts)}
