"""The arrays of one learned beam."""

from typing import Any, NamedTuple

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.evaluator import ways_of
from taquin.solvers.beams.learned.network import UNIT_BLOCK, Array, aligned_bytes
from taquin.solvers.model.paths import most_children
from taquin.solvers.model.problem import Shape

# The phases of a level in their order, then those that end the search
SCORE, TALLY, SELECT, BREED, TRACE, SOLVED, FAILED = range(7)
STEPS_TO_SCORE = 8  # a member, where an item of any other phase is one step

MAX_WIDTH = {Metric.SINGLE: 2**28, Metric.MULTI: 2**23}  # so that a child fits 32 bits
CLICK_BITS = 14  # of a child's 32, with several blanks
BINS = 1024
WORST = 2**31 - 1
_SEEN_A_MEMBER = 4
CELL_KEYS = np.random.default_rng(0).integers(-(2**63), 2**63, 1024)  # a board's key is its dot product with these

_MEMBER = np.dtype([("key", np.int64), ("child", np.uint32), ("blank", np.uint16), ("ways", np.uint8)], align=True)
_STATUS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "width",  # the caller may change this and the next two at any time
            "limit",  # only shorter solutions are looked for
            "pause",  # the search waits at the start of this level
            "phase",
            "cursor",  # into the phase's items
            "items",
            "made",  # the next phase's items so far
            "level",
            "best",  # the lowest score of a child
            "moves_left",  # at a guess, from the last level that was scored
            "last_bin",  # that is kept
            "room",  # for children in that bin
            "member",  # on the solution, as it is traced back to a start
            "length",
            "blank",  # this and the next two are of the carried board
            "linear",
            "manhattan",
            "expanded",
            "generated",
        )
    ],
    align=True,
)
_HISTORY: dict[Metric, np.dtype[Any]] = {Metric.SINGLE: np.dtype(np.uint8), Metric.MULTI: np.dtype(np.uint32)}


class LearnedBeamState(NamedTuple):
    status: Array  # one _STATUS
    boards: Array  # [level & 1, member, cell]
    members: Array  # [level & 1, member]
    children: Array  # its parent and its move, in a code that the metric's kernel chooses
    scores: Array  # [child]
    tally: Array  # [bin]
    seen: Array  # parts of keys; overwritten and never cleared, so it also breaks cycles
    carried: Array  # the board that `sums` are of
    sums: Array
    sliding: Array  # the sums part of the way through a slide
    history: Array  # an entry a member, level after level, each level padded to whole words
    history_words: Array
    level_starts: Array  # in `history`
    path: Array  # the solution


class _Sizes(NamedTuple):
    """For each member."""

    children: int
    seen: int
    history: np.dtype[Any]


def _sizes(shape: Shape, blanks: int) -> _Sizes:
    if blanks == 1:
        return _Sizes(most_children(shape), _SEEN_A_MEMBER, _HISTORY[shape.metric])
    children = 2 * blanks * most_children(shape) if shape.metric is Metric.MULTI else 4 * blanks
    return _Sizes(children, 2 * children, np.dtype(np.uint32))  # every child is entered as seen


def bytes_a_member(shape: Shape, levels: int, blanks: int = 1, bytes_a_tile: int = 1) -> int:
    children, seen, history = _sizes(shape, blanks)
    member = bytes_a_tile * _stride(shape.cells) + _MEMBER.itemsize
    return 2 * member + 8 * children + 4 * 2 * seen + history.itemsize * levels


def max_width(shape: Shape, blanks: int) -> int:
    return MAX_WIDTH[shape.metric] if blanks == 1 else 2 ** (32 - CLICK_BITS)


def new_beam(shape: Shape, units: int, starts: Array, capacity: int, levels: int) -> LearnedBeamState:
    """A beam whose level 0 is `starts`. Memory that a narrower or shorter search does not reach is never touched."""
    (count, cells), stride = starts.shape, _stride(starts.shape[1])
    sizes = _sizes(shape, int((starts[0] == shape.home).sum()))
    children = sizes.children * max(capacity, 2 * count)
    history = np.zeros((capacity + 7) // 8 * 8 * (levels + 1), sizes.history)
    beam = LearnedBeamState(
        status=np.zeros(1, _STATUS),
        boards=aligned_bytes(2 * capacity * stride * starts.itemsize).view(starts.dtype).reshape(2, capacity, stride),
        members=np.empty((2, capacity), _MEMBER),
        children=np.empty(children, np.uint32),
        scores=np.empty(children, np.int32),
        tally=np.zeros(BINS, np.int32),
        seen=np.zeros(1 << (sizes.seen * capacity).bit_length(), np.int32),
        carried=np.full(stride, shape.home, starts.dtype),
        sums=aligned_bytes(2 * units).view(np.int16),
        sliding=aligned_bytes(2 * units).view(np.int16),
        history=history,
        history_words=history.view(np.int64),
        level_starts=np.zeros(levels + 2, np.int64),
        path=np.empty(levels, np.uint16),
    )
    beam.sums[:] = 0
    beam.boards[0, :count, :cells], beam.boards[0, :count, cells:] = starts, shape.home
    members, status = beam.members[0, :count], beam.status[0]
    blanks = (starts == shape.home).argmax(axis=1)
    members["key"], members["blank"], members["ways"] = starts @ CELL_KEYS[:cells], blanks, ways_of(shape)[blanks]
    members["child"], status["pause"] = 0, WORST
    status["items"], status["best"], beam.level_starts[1] = count, WORST, (count + 7) // 8 * 8
    return beam


def _stride(cells: int) -> int:
    return -(-cells // UNIT_BLOCK) * UNIT_BLOCK
