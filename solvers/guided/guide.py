"""What a guided search's kernel knows: how to estimate a board, and how to move on it.

A kernel calls the caller's function through its address, so one compiled kernel serves every function.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from taquin.protocol.classes import ANYTHING
from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.geometry import WALL, Geometry, geometry_of
from taquin.solvers.heuristics.slide_bound import axis_of
from taquin.solvers.model.paths import ONE_MORE_TILE
from taquin.solvers.model.problem import Shape

HIGHEST = 1e6  # a higher estimate counts as this
NO_MOVE = -1


class Question(NamedTuple):
    """The arguments of the caller's function, and how to write a search's board into them."""

    address: int  # of a C function of the board, the goal and their length; 0 if there is none
    board: NDArray[np.int64]
    goal: NDArray[np.int64]
    images: NDArray[np.uint64]  # for each of the caller's cells, the search's
    names: NDArray[np.int64]  # for each of the search's tiles, the caller's number
    has_failed: NDArray[np.bool_]  # then it is not asked again, and `board` stays as it was


class Guide(NamedTuple):
    geometry: Geometry
    reach: int  # the most tiles that a move pushes
    classes: NDArray[np.int16]  # by tile
    wanted: NDArray[np.int16]  # by cell: the class that must end there, or ANYTHING
    counts_misplaced: bool  # or else the estimate is 0, unless there is a function to ask
    question: Question


def new_question(
    address: int, board: Sequence[int], goal: Sequence[int], images: Sequence[int], tiles: Sequence[int]
) -> Question:
    """`tiles` are the search's board, which is the caller's `board`."""
    names = np.zeros(len(board), np.int64)
    names[[tiles[image] for image in images]] = board
    arguments = np.array(board, np.int64), np.array(goal, np.int64)
    return Question(address, *arguments, np.array(images, np.uint64), names, np.zeros(1, np.bool_))


NO_QUESTION = new_question(0, [0], [0], [0], [0])
GUIDE = numba.typeof(
    Guide(geometry_of(Shape(1, 1)), 1, np.zeros(1, np.int16), np.zeros(1, np.int16), False, NO_QUESTION)
)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing_context: Any, address: Any, board: Any, goal: Any, cells: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)] * 3)
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return numba.float64(numba.int64, numba.int64, numba.int64, numba.int64), emit


@step
def _ask(question: Question, tiles: NDArray[np.uint16]) -> float:
    if question.has_failed[0]:
        return 0.0
    for cell in range(len(tiles)):
        question.board[cell] = question.names[tiles[question.images[cell]]]
    answer: float = _call(question.address, question.board.ctypes.data, question.goal.ctypes.data, len(tiles))
    question.has_failed[0] = answer != answer
    return min(answer, HIGHEST) if answer > 0 else 0.0


@step
def _is_wrong(guide: Guide, tiles: NDArray[np.uint16], cell: int) -> bool:
    wanted = guide.wanted[cell]
    return bool((wanted != ANYTHING) & (wanted != guide.classes[tiles[cell]]))


@step
def estimate(guide: Guide, tiles: NDArray[np.uint16]) -> tuple[float, bool]:
    """The moves that the board is thought to need, and whether it is the goal."""
    first = misplaced = 0
    while first < len(tiles) and not _is_wrong(guide, tiles, first):
        first += 1
    if first < len(tiles) and guide.question.address:
        return _ask(guide.question, tiles), False
    for cell in range(first, len(tiles) * guide.counts_misplaced):
        misplaced += _is_wrong(guide, tiles, cell) & (tiles[cell] != guide.geometry.home)
    return float((misplaced + guide.reach - 1) // guide.reach), first == len(tiles)


@step
def is_worth_trying(guide: Guide, blank: int, last: int, move: int) -> bool:
    """Whether it is legal, and neither takes back the last move nor, in slides, could have been a part of it."""
    direction, before = move % ONE_MORE_TILE, last % ONE_MORE_TILE
    if last != NO_MOVE and (axis_of(direction) == axis_of(before) if guide.reach > 1 else direction == 3 - before):
        return False
    for _ in range(move // ONE_MORE_TILE + 1):
        blank = numba.int64(guide.geometry.neighbours[blank, direction])
        if blank == WALL:
            return False
    return True


@step
def push(guide: Guide, tiles: NDArray[np.uint16], blank: int, move: int) -> int:
    """Returns the blank's new cell. `move ^ 3` takes the move back."""
    for _ in range(move // ONE_MORE_TILE + 1):
        source = numba.int64(guide.geometry.neighbours[blank, move % ONE_MORE_TILE])
        tiles[blank], blank = tiles[source], source
    tiles[blank] = guide.geometry.home
    return blank
