"""What a beam stores: boards for two levels, and for every level just where each member came from."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.heuristics.estimator import MOST_VIEWS
from taquin.solvers.model.paths import ONE_MORE_TILE, most_children
from taquin.solvers.model.problem import Shape

SCORE, BREED, SOLVED, FAILED = range(4)  # the two phases of a level, and the two ends
BATCH = 16  # members that are scored together, so that their reads from memory overlap
TIES = 64  # bins of scores for one unit of the views' sum
BINS = 48 * TIES
NO_WAY_BACK = -1  # from the root

_SEEN_A_CHILD, _LEAST_SEEN = 2, 2**14

_MEMBER = np.dtype(
    [
        ("key", np.int64),
        ("totals", np.int32, MOST_VIEWS),
        ("spread", np.int32),  # the sum of the squares of the tiles' distances from home, less the root's
        ("blank", np.int16),
        ("back", np.int16),  # the direction that would undo the last move
    ]
)
_CHILD = np.dtype(
    [
        ("edge", np.uint32),  # fan * member + the move, as a path writes it
        ("bin", np.uint16),
        ("rises", np.uint16),  # a bit for each view whose total is higher than the member's
    ]
)
_TRIED = np.dtype([("edge", np.int64), ("key", np.int64), ("spread", np.int64), ("pending", np.int64, (MOST_VIEWS, 2))])
_STATUS = np.dtype(
    [
        ("width", np.int64),  # the caller may change this and the next at any time
        ("limit", np.int64),  # only shorter solutions are looked for
        ("fan", np.int64),  # how many numbers a move can have
        ("phase", np.int64),
        ("level", np.int64),
        ("cursor", np.int64),  # into the members or the children
        ("members", np.int64),
        ("children", np.int64),
        ("recorded", np.int64),  # entries of the history
        ("level_start", np.int64),  # where the members that are being scored are in the history
        ("least_sum", np.int64),  # of a member's totals; bins count from here
        ("usual_spread", np.int64),  # and ties from here
        ("last_bin", np.int64),  # that is kept
        ("room", np.int64),  # for children in that bin
        ("goal", np.int64),  # the edge to it, with its member as a place in the history
        ("expanded", np.int64),
        ("generated", np.int64),
        ("tally", np.int32, BINS),
    ]
)


class Levels(NamedTuple):
    """All by level & 1, then by member."""

    members: NDArray[Any]
    boards: NDArray[np.uint16]
    words: NDArray[np.int64]


class HeuristicBeamState(NamedTuple):
    status: NDArray[Any]
    levels: Levels
    children: NDArray[Any]
    batch: NDArray[Any]
    seen: NDArray[np.int32]  # parts of keys; overwritten and never cleared, so it also breaks cycles
    history: NDArray[np.uint32]  # for each member there has been: fan * its parent's place here + the move


def bytes_a_member(shape: Shape, words: int) -> int:
    """But for its history."""
    boards = 2 * (_MEMBER.itemsize + 2 * shape.cells + 8 * words)
    return boards + most_children(shape) * (_CHILD.itemsize + 2 * 4 * _SEEN_A_CHILD)


def new_beam(shape: Shape, words: int, capacity: int, history: int) -> HeuristicBeamState:
    """Memory that a narrower or shorter search does not reach is never touched."""
    sides, most = (2, capacity), most_children(shape) * capacity
    boards = np.empty((*sides, shape.cells), np.uint16)
    levels = Levels(np.empty(sides, _MEMBER), boards, np.empty((*sides, words), np.int64))
    seen = np.zeros(max(1 << (_SEEN_A_CHILD * most).bit_length(), _LEAST_SEEN), np.int32)
    children, batch = np.empty(max(most, 2 * most_children(shape)), _CHILD), np.empty(4 * BATCH, _TRIED)
    beam = HeuristicBeamState(np.zeros(1, _STATUS), levels, children, batch, seen, np.empty(history, np.uint32))
    beam.status["fan"] = ONE_MORE_TILE * shape.reach
    return beam


BEAM = numba.typeof(new_beam(Shape(1, 1), 1, 1, 1))
