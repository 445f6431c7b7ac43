"""Scrambles at an exact distance: answers the scrambler's questions with proofs, all within one task."""

import math
from collections.abc import Generator

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.requests import SolveParams
from taquin.protocol.scramble import at_distance
from taquin.solvers.model.resources import Needs
from taquin.solvers.plans.plan import Plan
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive

_MEMORY = 2**24


def scramble_needs(goal: Goal) -> Needs:
    """What the proofs of `scramble_at` run on."""
    other = Board(goal.rows, goal.cols, goal.tiles[::-1])
    return _proof(other, goal, None).needs


def scramble_at(goal: Goal, seed: int, distance: int, loader: Loader) -> Generator[None, None, Board | None]:
    """None if it takes a proof, and the loader has no kernel for one yet."""
    scrambler = at_distance(goal, seed, distance)
    answer = None
    while True:
        try:
            question = scrambler.send(answer)
        except StopIteration as end:
            board: Board = end.value
            return board
        answer = None
        if question is not None:
            plan = _proof(question.board, goal, question.known)
            if not loader.resources.kernels.issuperset(plan.needs.kernels):
                return None
            yield from drive(plan, loader, memory=_MEMORY)
            if plan.stop != "optimal":
                raise plan.missing("a scramble")
            answer = plan.best_length
        yield


def _proof(board: Board, goal: Goal, known: str | None) -> Plan:
    return SolvePlan(SolveParams(board, goal, "idastar", time_limit=math.inf, optimal=True, known=known))
