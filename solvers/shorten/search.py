"""Shortens a solution in rounds of growing effort."""

from collections.abc import Callable
from functools import partial

from taquin.solvers.heuristics.directions import to_directions, to_letters
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.model.task import SLICE_SECONDS, Context, Found, OutOfMemoryError, Pace, Search
from taquin.solvers.shorten.loops import cut_loops, new_visits
from taquin.solvers.shorten.stretches import solve_stretches
from taquin.solvers.shorten.sweep import Sweep, is_finished, new_sweep, solution_of
from taquin.solvers.shorten.task import Shorten

# Most of what can be found is found in a search's first nodes, so many short searches beat a few complete ones.
_BUDGETS = (100, 1000, 10_000, 50_000)  # nodes for a stretch, by round
_SLACKS = (4, 8, 6, 10)  # of a round's sweeps
_WORTH_REPEATING = 0.99  # a round that leaves less than this share of the moves is run again
_REPLAY_SECONDS_A_MOVE = 2e-7  # kept back for whoever checks the result
_BYTES_A_MOVE = 12


def run(task: Shorten, context: Context) -> Search[None]:
    if _BYTES_A_MOVE * len(task.moves) > context.memory:
        raise OutOfMemoryError
    solution, geometry = _Solution(task.moves, context), geometry_of(context.problem.shape)
    yield from solution.sweep(partial(cut_loops, geometry, *new_visits(len(task.moves))))
    for budget in _BUDGETS:
        is_paying = True
        while is_paying:
            before = len(solution.moves)
            for slack in _SLACKS:
                yield from solution.sweep(partial(solve_stretches, geometry, slack, budget))
            is_paying = len(solution.moves) < _WORTH_REPEATING * before
        if len(solution.moves) < solution.reported and len(solution.moves) < context.best_length:
            solution.reported = len(solution.moves)
            yield Found(to_letters(solution.moves))


class _Solution:
    def __init__(self, moves: str, context: Context) -> None:
        self.moves, self.reported = to_directions(moves), len(moves)
        self._context, self._blank = context, context.problem.blank
        self._reserve = SLICE_SECONDS / 2 + _REPLAY_SECONDS_A_MOVE * len(moves)

    def sweep(self, advance: Callable[[Sweep, int], None]) -> Search[None]:
        """Pass a kernel along the moves, as far as the time allows."""
        if self._context.seconds_left() <= self._reserve:
            return
        sweep, pace = new_sweep(self.moves, self._context.problem.shape.cells, self._blank), Pace(10_000)
        while not is_finished(sweep) and self._context.seconds_left() > self._reserve:
            with pace as steps:
                advance(sweep, steps)
            yield None
        self.moves = solution_of(sweep)
