"""Shortens a solution in slides, by ever longer shortcuts."""

from functools import partial

from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.model.paths import letters_of, path_of
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Context, OutOfMemoryError, Search
from taquin.solvers.shorten.shortcuts import SURROUNDING_BYTES, longest_way, new_surroundings, take_shortcuts
from taquin.solvers.shorten.solution import Solution
from taquin.solvers.shorten.task import ShortenSlides

_BUDGETS = (30, 300, 3000, 30_000)  # boards around each of the solution's, by round
_MOVES_REMEMBERED = 32  # how far back the surroundings are likely to be in the table still
_BYTES_A_MOVE = 16


def run(task: ShortenSlides, context: Context) -> Search[None]:
    shape, room = context.problem.shape, context.memory - _BYTES_A_MOVE * len(task.moves)
    if room < SURROUNDING_BYTES:
        raise OutOfMemoryError
    solution = Solution(path_of(task.moves, shape.metric), letters_of, len(task.moves), context)
    for radius, budget in {_radius(shape, budget): budget for budget in _BUDGETS}.items():
        if not solution.has_time:
            return
        slots = min(_MOVES_REMEMBERED * budget, room // SURROUNDING_BYTES)
        surroundings = new_surroundings(len(solution.moves), slots)
        yield from solution.sweep(partial(take_shortcuts, geometry_of(shape), radius, *surroundings))
        yield from solution.report()


def _radius(shape: Shape, budget: int) -> int:
    """The most slides within which a board has about so many others."""
    radius, boards, sides = 1, 0, (shape.rows - 1, shape.cols - 1)
    ends = sides  # of the ways of that length, by their last axis
    while radius < longest_way(max(sides)):
        boards, ends = boards + sum(ends), (ends[1] * sides[0], ends[0] * sides[1])
        if boards + sum(ends) > budget:
            break
        radius += 1
    return radius
