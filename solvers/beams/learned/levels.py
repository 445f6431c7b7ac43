"""The beam's kernel, which makes one level from another and can stop anywhere.

Members stay in the order of their parents, so neighbours are close kin and differ in few cells. That has two uses. One
set of the network's sums is carried from member to member, where a set for each would not fit any cache. And a
member's history is just a bit for each of its children that was kept.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.network import MOVE, UNIT_BLOCK, Array, Network, aligned_bytes
from taquin.solvers.beams.learned.vectors import BLOCK, copy_board, differences, move_sums, output_after
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.intrinsics import count_ones, lowest_one

# The phases of a level in their order, then those that end the search
SCORE, TALLY, SELECT, BREED, TRACE, SOLVED, FAILED = range(7)
STEPS_TO_SCORE = 8  # a member, where an item of any other phase is one step

_BINS, _BIN_SHIFT = 1024, 3  # a bin of scores is MOVE >> _BIN_SHIFT wide, and the first starts at the level's best
_WORST = 2**31 - 1
_SEEN_A_MEMBER = 4
_CELL_KEYS = np.random.default_rng(0).integers(-(2**63), 2**63, 256)  # a board's key is its dot product with these

_MEMBER = np.dtype([("key", np.int64), ("blank", np.uint8), ("ways", np.uint8)], align=True)
_STATUS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "width",  # the caller may change this and the next at any time
            "limit",  # only shorter solutions are looked for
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


class LearnedBeamState(NamedTuple):
    status: Array  # one _STATUS
    boards: Array  # [level & 1, member, cell]
    members: Array  # [level & 1, member]
    children: Array  # 4 * member + direction
    scores: Array  # [child]
    tally: Array  # [bin]
    seen: Array  # parts of keys; overwritten and never cleared, so it also breaks cycles
    carried: Array  # the board that `sums` are of
    sums: Array
    history: Array  # a byte a member, level after level, each level padded to whole words
    history_words: Array
    level_starts: Array  # in `history`
    directions: Array  # of the solution


def bytes_a_member(cells: int, levels: int) -> int:
    return 2 * (_stride(cells) + _MEMBER.itemsize) + 4 * 8 + 4 * 2 * _SEEN_A_MEMBER + levels


def new_beam(net: Evaluator, starts: Array, capacity: int, levels: int) -> LearnedBeamState:
    """A beam whose level 0 is `starts`. Memory that a narrower or shorter search does not reach is never touched."""
    (count, cells), stride = starts.shape, _stride(starts.shape[1])
    history = np.zeros((capacity + 7) // 8 * 8 * (levels + 1), np.uint8)
    beam = LearnedBeamState(
        status=np.zeros(1, _STATUS),
        boards=aligned_bytes(2 * capacity * stride).reshape(2, capacity, stride),
        members=np.empty((2, capacity), _MEMBER),
        children=np.empty(4 * capacity, np.uint32),
        scores=np.empty(4 * capacity, np.int32),
        tally=np.zeros(_BINS, np.int32),
        seen=np.zeros(1 << (_SEEN_A_MEMBER * capacity).bit_length(), np.int32),
        carried=np.full(stride, net.home, np.uint8),
        sums=aligned_bytes(2 * net.rows.shape[1]).view(np.int16),
        history=history,
        history_words=history.view(np.int64),
        level_starts=np.zeros(levels + 2, np.int64),
        directions=np.empty(levels, np.uint8),
    )
    beam.sums[:] = 0
    beam.boards[0, :count, :cells], beam.boards[0, :count, cells:] = starts, net.home
    members, status = beam.members[0, :count], beam.status[0]
    blanks = (starts == net.home).argmax(axis=1)
    members["key"], members["blank"], members["ways"] = starts @ _CELL_KEYS[:cells], blanks, net.ways[blanks]
    status["items"], status["best"], beam.level_starts[1] = count, _WORST, (count + 7) // 8 * 8
    return beam


def _stride(cells: int) -> int:
    return -(-cells // BLOCK) * BLOCK


@step
def _feature(net: Evaluator, tile: int, cell: Any) -> Any:
    """Unsigned, so that indexing by it has no test for a negative index."""
    return np.uint64(tile * len(net.output) + cell)


@step
def _change(net: Evaluator, leaves: int, enters: int) -> tuple[int, int]:
    """Of the linear terms, and of the Manhattan distance."""
    return net.linear[enters] - net.linear[leaves], net.distance[enters] - net.distance[leaves]


@step
def _carry(net: Evaluator, beam: LearnedBeamState, status: Any, board: Array, blank: int) -> None:
    """Bring the carried board and its sums to `board`."""
    carried, old_blank = beam.carried, np.uint8(status.blank)
    # The blank has no weights, so its old cell and its new one make a single exchange.
    leaves, enters = _feature(net, carried[blank], blank), _feature(net, board[old_blank], old_blank)
    move_sums(beam.sums, net.rows[leaves], net.rows[enters])
    linear, manhattan = _change(net, leaves, enters)
    for start in range(0, len(board), BLOCK):
        changed = differences(carried, board, start) & ~_bit(blank - start) & ~_bit(old_blank - start)
        while changed:
            cell = np.uint8(start + lowest_one(changed))
            changed &= changed - 1
            leaves, enters = _feature(net, carried[cell], cell), _feature(net, board[cell], cell)
            move_sums(beam.sums, net.rows[leaves], net.rows[enters])
            change = _change(net, leaves, enters)
            linear, manhattan = linear + change[0], manhattan + change[1]
    copy_board(carried, board)
    status.blank, status.linear, status.manhattan = blank, status.linear + linear, status.manhattan + manhattan


@step
def _bit(place: Any) -> int:
    return 1 << place if 0 <= place < BLOCK else 0


@step
def _score(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """List and score the members' children, without making their boards."""
    boards, members = beam.boards[status.level & 1], beam.members[status.level & 1]
    count, best, hopeless = np.uint32(status.made), status.best, status.limit - status.level - 1
    for index in range(np.uint64(status.cursor), np.uint64(end)):
        board, blank, ways = boards[index], members[index].blank, np.int64(members[index].ways)
        _carry(net, beam, status, board, blank)
        while ways:
            direction = lowest_one(ways)
            ways &= ways - 1
            cell = np.uint8(net.neighbours[blank, direction])
            leaves, enters = _feature(net, board[cell], cell), _feature(net, board[cell], blank)
            linear, manhattan = _change(net, leaves, enters)
            if status.manhattan + manhattan >= hopeless:
                continue
            if status.manhattan + manhattan == 0:
                beam.directions[status.level] = direction
                status.phase, status.member, status.length = TRACE, index, status.level + 1
                return
            output = output_after(beam.sums, net.rows[leaves], net.rows[enters], net.output[cell])
            score = status.linear + linear + (output * net.scale >> 32)
            beam.children[count], beam.scores[count] = 4 * index + direction, score
            count, best = np.uint32(count + 1), min(best, score)
    status.made, status.best = count, best


@step
def _bin(score: int, best: int) -> int:
    return min(score - best >> _BIN_SHIFT, _BINS - 1)


@step
def _tally(beam: LearnedBeamState, status: Any, end: int) -> None:
    best = status.best
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        beam.tally[_bin(beam.scores[child], best)] += 1


@step
def _find_last_bin(beam: LearnedBeamState, status: Any) -> None:
    last, room = 0, min(status.width, status.items)
    while beam.tally[last] < room:
        room -= beam.tally[last]
        last += 1
    status.last_bin, status.room = last, room
    for index in range(_BINS):
        beam.tally[index] = 0


@step
def _select(beam: LearnedBeamState, status: Any, end: int) -> None:
    """Move the best children to the front of the list, with no branch for the processor to guess."""
    best, last, room, count = status.best, status.last_bin, status.room, status.made
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        own = _bin(beam.scores[child], best)
        room -= own == last
        beam.children[count] = beam.children[child]
        count += own < last + (room >= 0)
    status.room, status.made = room, count


@step
def _breed(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """Make members of the selected children, but for those that have been seen."""
    side, count, level_start = status.level & 1, status.made, beam.level_starts[status.level]
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        index, direction = beam.children[child] >> 2, beam.children[child] & 3
        parent, old_board = beam.members[side, index], beam.boards[side, index]
        cell = np.uint8(net.neighbours[parent.blank, direction])
        tile = old_board[cell]
        key = parent.key + (tile - net.home) * (_CELL_KEYS[parent.blank] - _CELL_KEYS[cell])
        slot, tag = key >> 32 & len(beam.seen) - 1, np.int32(key)
        if beam.seen[slot] == tag:
            continue
        beam.seen[slot] = tag
        member, board = beam.members[1 - side, count], beam.boards[1 - side, count]
        copy_board(board, old_board)
        board[parent.blank], board[cell] = tile, net.home
        member.key, member.blank, member.ways = key, cell, net.ways[cell] & ~(1 << 3 - direction)
        beam.history[level_start + index] |= 1 << direction
        count += 1
    status.made = count


@step
def _trace(beam: LearnedBeamState, status: Any) -> int:
    """Go from `member` to its parent: the n-th member of a level is the n-th bit of the last. Returns the steps."""
    if status.level == 0:
        status.phase = SOLVED
        return 1
    status.level -= 1
    word = first = beam.level_starts[status.level] >> 3
    skip = status.member
    while count_ones(beam.history_words[word]) <= skip:
        skip -= count_ones(beam.history_words[word])
        word += 1
    bit = 64 * word - 1
    while skip >= 0:
        bit += 1
        skip -= beam.history[bit >> 3] >> (bit & 7) & 1
    status.member, beam.directions[status.level] = (bit >> 3) - 8 * first, bit & 7
    steps: int = 1 + (word - first) // 8
    return steps


@step
def _end_phase(beam: LearnedBeamState, status: Any) -> None:
    if status.phase == TALLY:
        _find_last_bin(beam, status)
    else:
        status.items = status.made
    if status.phase == SCORE:
        status.generated += status.items
        status.moves_left = status.best // MOVE
    elif status.phase == BREED:
        status.level, status.best = status.level + 1, _WORST
        beam.level_starts[status.level + 1] = beam.level_starts[status.level] + (status.items + 7) // 8 * 8
    status.phase = (status.phase + 1) % TRACE if status.items else FAILED
    status.cursor = status.made = 0


def _signature() -> Any:
    rows, output = np.zeros((16, UNIT_BLOCK), np.int8), np.zeros((4, UNIT_BLOCK), np.int16)
    net = Evaluator.of(Network(Shape(2, 2), rows, output, np.zeros(16, np.int32), 0))
    return numba.void(numba.typeof(net), numba.typeof(new_beam(net, np.zeros((1, 4), np.uint8), 1, 1)), numba.int64)


@kernel(_signature())
def advance(net: Evaluator, beam: LearnedBeamState, steps: int) -> None:
    """Search for about so many steps. The limit must not exceed the beam's levels, nor the width its capacity."""
    status = beam.status[0]
    while steps > 0 and status.phase < SOLVED:
        if status.phase == TRACE:
            steps -= _trace(beam, status)
            continue
        cost = STEPS_TO_SCORE if status.phase == SCORE else 1
        end = min(status.cursor + steps // cost + 1, status.items)
        steps -= cost * (end - status.cursor)
        if status.phase == SCORE:
            status.expanded += end - status.cursor
            _score(net, beam, status, end)
        elif status.phase == TALLY:
            _tally(beam, status, end)
        elif status.phase == SELECT:
            _select(beam, status, end)
        else:
            _breed(net, beam, status, end)
        status.cursor = end
        if end == status.items and status.phase != TRACE:
            _end_phase(beam, status)
