"""Shortens a solution in single-tile moves, in rounds of growing effort."""

from functools import partial

from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.model.paths import to_directions, to_letters
from taquin.solvers.model.task import Context, OutOfMemoryError, Search
from taquin.solvers.shorten.loops import cut_loops, new_visits
from taquin.solvers.shorten.solution import Solution
from taquin.solvers.shorten.stretches import solve_stretches
from taquin.solvers.shorten.task import Shorten

# Most of what can be found is found in a search's first nodes, so many short searches beat a few complete ones.
_BUDGETS = (100, 1000, 10_000, 50_000)  # nodes for a stretch, by round
_SLACKS = (4, 8, 6, 10)  # of a round's sweeps
_WORTH_REPEATING = 0.99  # a round that leaves less than this share of the moves is run again
_BYTES_A_MOVE = 12


def run(task: Shorten, context: Context) -> Search[None]:
    if _BYTES_A_MOVE * len(task.moves) > context.memory:
        raise OutOfMemoryError
    solution = Solution(to_directions(task.moves), to_letters, len(task.moves), context)
    geometry = geometry_of(context.problem.shape)
    yield from solution.sweep(partial(cut_loops, geometry, *new_visits(len(task.moves))))
    for budget in _BUDGETS:
        is_paying = True
        while is_paying:
            before = len(solution.moves)
            for slack in _SLACKS:
                yield from solution.sweep(partial(solve_stretches, geometry, slack, budget))
            is_paying = len(solution.moves) < _WORTH_REPEATING * before
        yield from solution.report()
