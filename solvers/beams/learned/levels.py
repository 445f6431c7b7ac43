"""The beam's kernel, which makes one level from another and can stop anywhere. Each metric brings its own moves.

Members stay in the order of their parents, so neighbours are close kin and differ in few cells. So one set of the
network's sums is carried from member to member, where a set for each would not fit any cache.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.network import MOVE, UNIT_BLOCK, Array, Network
from taquin.solvers.beams.learned.state import (
    BINS,
    BREED,
    FAILED,
    SCORE,
    SELECT,
    SOLVED,
    STEPS_TO_SCORE,
    TALLY,
    TRACE,
    WORST,
    LearnedBeamState,
    new_beam,
)
from taquin.solvers.beams.learned.vectors import BLOCK, copy_board, differences, move_sums
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.intrinsics import lowest_one

Advance: TypeAlias = Callable[[Any, LearnedBeamState, int], int]
_Phase: TypeAlias = Callable[[Any, LearnedBeamState, Any, int], None]  # goes on from the cursor to an end

_BIN_SHIFT = 3  # a bin of scores is MOVE >> _BIN_SHIFT wide, and the first starts at the level's best


@step
def feature(net: Evaluator, tile: int, cell: Any) -> Any:
    """Unsigned, so that indexing by it has no test for a negative index."""
    return np.uint64(tile * len(net.ways) + cell)


@step
def change_of(net: Evaluator, leaves: int, enters: int) -> tuple[int, int]:
    """Of the linear terms, and of the Manhattan distance."""
    return net.linear[enters] - net.linear[leaves], net.distance[enters] - net.distance[leaves]


@step
def carry(net: Evaluator, beam: LearnedBeamState, status: Any, board: Array, blank: int) -> None:
    """Bring the carried board and its sums to `board`."""
    carried, old_blank = beam.carried, np.uint8(status.blank)
    # The blank has no weights, so its old cell and its new one make a single exchange.
    leaves, enters = feature(net, carried[blank], blank), feature(net, board[old_blank], old_blank)
    move_sums(beam.sums, net.rows[leaves], net.rows[enters])
    linear, manhattan = change_of(net, leaves, enters)
    for start in range(0, len(board), BLOCK):
        changed = differences(carried, board, start) & ~_bit(blank - start) & ~_bit(old_blank - start)
        while changed:
            cell = np.uint8(start + lowest_one(changed))
            changed &= changed - 1
            leaves, enters = feature(net, carried[cell], cell), feature(net, board[cell], cell)
            move_sums(beam.sums, net.rows[leaves], net.rows[enters])
            change = change_of(net, leaves, enters)
            linear, manhattan = linear + change[0], manhattan + change[1]
    copy_board(carried, board)
    status.blank, status.linear, status.manhattan = blank, status.linear + linear, status.manhattan + manhattan


@step
def _bit(place: Any) -> int:
    return 1 << place if 0 <= place < BLOCK else 0


@step
def _bin(score: int, best: int) -> int:
    return min(score - best >> _BIN_SHIFT, BINS - 1)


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
    for index in range(BINS):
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
def is_first_visit(beam: LearnedBeamState, key: int) -> bool:
    slot, tag = key >> 32 & len(beam.seen) - 1, np.int32(key)
    is_first: bool = beam.seen[slot] != tag
    beam.seen[slot] = tag
    return is_first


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
        status.level, status.best = status.level + 1, WORST
        beam.level_starts[status.level + 1] = beam.level_starts[status.level] + (status.items + 7) // 8 * 8
    status.phase = (status.phase + 1) % TRACE if status.items else FAILED
    status.cursor = status.made = 0


def examples_of(metric: Metric) -> tuple[Evaluator, LearnedBeamState]:
    shape, rows, output = Shape(2, 2, 0, metric), np.zeros((16, UNIT_BLOCK), np.int8), np.zeros((4, 1), np.int16)
    net = Evaluator.of(Network(shape, rows, output, np.zeros(16, np.int32), 0))
    return net, new_beam(shape, UNIT_BLOCK, np.arange(4, dtype=np.uint8)[None], 1, 1)


def build_advance(
    examples: tuple[Any, LearnedBeamState], score: _Phase, breed: _Phase, trace: Callable[[LearnedBeamState, Any], int]
) -> Advance:
    """A kernel for evaluators and beams like the examples.

    `trace` goes from the status's member to its parent, in the status's level, and returns the steps it took.
    """

    @kernel(numba.int64(*map(numba.typeof, examples), numba.int64))
    def advance(net: Any, beam: LearnedBeamState, steps: int) -> int:
        """Search for about so many steps, and return how many are left.

        The limit must not exceed the beam's levels, nor the width its capacity.
        """
        status = beam.status[0]
        while steps > 0 and status.phase < SOLVED and status.level != status.pause:
            if status.phase == TRACE:
                status.level -= 1
                if status.level < 0:
                    status.phase = SOLVED
                else:
                    steps -= trace(beam, status)
                continue
            cost = STEPS_TO_SCORE if status.phase == SCORE else 1
            end = min(status.cursor + steps // cost + 1, status.items)
            steps -= cost * (end - status.cursor)
            if status.phase == SCORE:
                status.expanded += end - status.cursor
                score(net, beam, status, end)
            elif status.phase == TALLY:
                _tally(beam, status, end)
            elif status.phase == SELECT:
                _select(beam, status, end)
            else:
                breed(net, beam, status, end)
            status.cursor = end
            if end == status.items and status.phase != TRACE:
                _end_phase(beam, status)
        return steps

    return advance
