"""A worker's part of a review: solves the positions of one stretch in turn, each with what the others have shown."""

import math
import time
from collections.abc import Generator, Iterable

from taquin.protocol.board import Board
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Host, Request, Steps
from taquin.solvers.model.game import Finding, Game, Positions
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.task import NO_SOLUTION, Bound
from taquin.solvers.plans.review import GAIN, Budget, Studied, is_small
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive

_FIRST_STRIDE = 4
_SHALLOW_TILES = 40  # a board with a solution that moves so few is quickly proven, whatever its size


def study(game: Game, known: Studied, budget: Budget, loader: Loader, memory: int) -> Generator[None, None, Studied]:
    ends_at = time.perf_counter() + budget.total
    positions, efforts = Positions(game.puzzle), dict(known.unproven)
    yield from positions.play(game.clicks)
    yield from positions.learn(known.findings)
    searched: list[int] = []
    expanded = generated = 0
    for at in _order(len(game.clicks), budget):
        if not positions.is_open(at) or budget.each <= GAIN * efforts.get(at, math.inf):
            continue
        seconds = min(budget.each, ends_at - time.perf_counter())
        if searched and seconds < budget.each / GAIN:
            break
        plan = plan_for(game.puzzle, positions.board(at), positions.finding(at), seconds)
        efforts[at] = budget.each
        if loader.resources.kernels.isdisjoint(plan.needs.kernels):  # only a constructive solution is to be had
            plan, efforts[at] = plan_for(game.puzzle, positions.board(at), Finding(), 0), math.inf
        request = Request("review/position", Host())
        request.start(_solve(plan), plan.state.params.time_limit)
        yield from drive(request, loader, memory)
        searched.append(at)
        expanded, generated = expanded + plan.expanded, generated + plan.generated
        yield from positions.learn({at: request.result()})
    findings = {at: Finding(positions.lower_bound(at)) for at in searched}
    for at in {0, *positions.departures(), len(game.clicks)}:  # the ends are for the stretches on either side
        findings[at] = positions.finding(at)
    return Studied(findings, {at: efforts[at] for at in filter(positions.is_open, efforts)}, expanded, generated)


def plan_for(puzzle: Puzzle, board: Board, known: Finding, seconds: float) -> SolvePlan:
    """A solve of another board of the puzzle, which goes on from what is known."""
    has_solution = known.length < NO_SOLUTION
    is_provable = is_small(puzzle) or (has_solution and len(known.moves) <= _SHALLOW_TILES)
    plan = SolvePlan(SolveParams(board, puzzle.goal, time_limit=seconds, optimal=is_provable, metric=puzzle.metric))
    plan.apply(Bound(max(plan.puzzle.round_up(known.lower_bound), plan.puzzle.lower_bound)))
    if has_solution:  # it is never sent, so it needs neither a replay nor an encoding
        solver, heuristic = known.credit
        plan.apply(Solved(known.moves, known.length, b"", solver, None, known.lower_bound, {}, heuristic))
    return plan


def finding_of(plan: SolvePlan) -> Finding:
    best, lower_bound = plan.state.best, plan.state.lower_bound
    if best is None:
        return Finding(lower_bound)
    return Finding(lower_bound, best.length, best.moves, (best.solver, best.heuristic))


def _solve(plan: SolvePlan) -> Steps[Finding]:
    yield plan
    return finding_of(plan)


def _order(last: int, budget: Budget) -> Iterable[int]:
    """The start, and then back from the end in ever shorter strides.

    Wherever time runs out, the searches are evenly spread. And two positions with a run of good moves between them, or
    of bad ones, prove all of that run.
    """
    stride = max(_FIRST_STRIDE, math.ceil(last * budget.each / budget.total))
    strides = [stride >> halvings for halvings in range(stride.bit_length())]
    return dict.fromkeys([0, *(at for stride in strides for at in range(last, 0, -stride))])
