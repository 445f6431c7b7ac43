"""Beam search on a guide: of each level's new boards, keep those with the lowest estimates."""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.guided.guide import GUIDE, NO_MOVE, Guide, estimate, is_worth_trying, push
from taquin.solvers.guided.runner import run_guided
from taquin.solvers.guided.task import Guided
from taquin.solvers.model.paths import ONE_MORE_TILE, letters_of, most_children
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Pace, Search

_FIRST_WIDTH, _GROWTH = 16, 4
_SEEN_A_CHILD, _LEAST_SEEN = 4, 2**16
_GOAL = -1.0  # as an estimate
_MEMBER = np.dtype([("parent", np.int32), ("estimate", np.float32), ("move", np.int16), ("blank", np.int16)])


class _Level(NamedTuple):
    members: NDArray[Any]
    boards: NDArray[np.uint16]

    @staticmethod
    def of(count: int, cells: int) -> "_Level":
        return _Level(np.empty(count, _MEMBER), np.empty((count, cells), np.uint16))


_LEVEL = numba.typeof(_Level.of(1, 1))


def _search(guide: Guide, task: Guided, context: Context) -> Search[None]:
    width = task.width or _FIRST_WIDTH
    while (yield from _beam(guide, context, width)) and task.width is None:
        width *= _GROWTH


def _beam(guide: Guide, context: Context, width: int) -> Search[bool]:
    """Returns whether a wider beam could do better in the time that is left."""
    problem, cells = context.problem, context.problem.shape.cells
    room = (width + 1) * most_children(problem.shape)
    memory = context.memory - room * (3 * cells + 2 * _MEMBER.itemsize + 8 * _SEEN_A_CHILD)
    if memory < 0:
        raise OutOfMemoryError
    level, children = _Level.of(1, cells), _Level.of(room, cells)
    seen = np.zeros(_SEEN_A_CHILD * room + _LEAST_SEEN, np.int64)
    level.members[0], level.boards[0] = (0, 0, NO_MOVE, problem.blank), problem.tiles
    history: list[NDArray[Any]] = []
    pace, has_dropped = Pace(1), False
    # A beam that goes this deep is trapped, and might wander for ever.
    while len(level.members) and len(history) + 1 < min(10 * problem.manhattan + 50 * cells, context.best_length):
        first = count = 0
        while first < len(level.members):
            if context.seconds_left() <= 0:
                return False
            with pace as steps:
                last = min(first + steps, len(level.members))
                count, tried = _breed(guide, level, (first, last), children, count, seen)
            context.expanded += last - first
            context.generated += tried
            first = last
            yield None
        estimates = children.members["estimate"][:count]
        kept = np.argpartition(estimates, width)[:width] if count > width else np.arange(count)
        level, has_dropped = _Level(children.members[kept], children.boards[kept]), has_dropped or count > width
        history.append(level.members)
        if (memory := memory - level.members.nbytes) < 0:
            raise OutOfMemoryError
        if count and estimates.min() == _GOAL:
            yield Found(_moves_to(int(level.members["estimate"].argmin()), history))
            break
    return has_dropped


def _moves_to(member: int, history: list[NDArray[Any]]) -> str:
    path = []
    for members in reversed(history):
        member, _, move, _ = members[member]
        path.append(move)
    return letters_of(np.array(path[::-1], np.uint16))


@step
def _is_new(seen: NDArray[np.int64], board: NDArray[np.uint16]) -> bool:
    """`seen` holds hashes. It is overwritten and never cleared, so it also breaks cycles."""
    code = 0
    for tile in board:
        code = (code + numba.int64(tile) + 1) * 0x2545F4914F6CDD1D
        code ^= code >> 29
    is_new = seen[code % len(seen)] != code
    seen[code % len(seen)] = code
    return bool(is_new)


@kernel((GUIDE, _LEVEL, numba.typeof((0, 0)), _LEVEL, numba.int64, numba.int64[::1]), _nrt=False)
def _breed(
    guide: Guide, level: _Level, parents: tuple[int, int], children: _Level, count: int, seen: NDArray[np.int64]
) -> tuple[int, int]:
    """Add a range of members' new children to the `count` that there are. Returns that count, and the moves tried."""
    tried = 0
    for index in range(parents[0], parents[1]):
        parent = level.members[index]
        for move in range(ONE_MORE_TILE * guide.reach):
            if not is_worth_trying(guide, numba.int64(parent.blank), numba.int64(parent.move), move):
                continue
            child, board, tried = children.members[count], children.boards[count], tried + 1
            for cell in range(len(board)):
                board[cell] = level.boards[index, cell]
            child.parent, child.move, child.blank = index, move, push(guide, board, numba.int64(parent.blank), move)
            if _is_new(seen, board):
                h, is_goal = estimate(guide, board)
                child.estimate, count = _GOAL if is_goal else h, count + 1
    return count, tried


run = partial(run_guided, _search)
