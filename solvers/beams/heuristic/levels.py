"""The beam's kernel, which makes one level from another and can stop anywhere. Each metric adds its own steps.

Children are ranked by the sum of their views' totals. Those are small whole numbers, so most of a level is tied: the
board whose tiles are more evenly far from home goes first, since a lone straggler is dear to fetch.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.heuristic.state import (
    BATCH,
    BEAM,
    BINS,
    BREED,
    FAILED,
    SCORE,
    SOLVED,
    TIES,
    HeuristicBeamState,
)
from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.estimator import ESTIMATOR, Estimator, Move
from taquin.solvers.heuristics.geometry import Geometry
from taquin.solvers.heuristics.manhattan import distance

Advance = Callable[[Estimator, HeuristicBeamState, int], None]

_NOISE = 3  # the bits of a key that break the ties that are left, differently for each variant


@step
def spread_change(geometry: Geometry, move: Move) -> int:
    before, after = distance(geometry, move[0], move[1]), distance(geometry, move[0], move[2])
    return after * after - before * before


@step
def list_child(beam: HeuristicBeamState, tried: Any, level_sum: int, rises: int) -> None:
    """List a child, unless it has been seen. `level_sum` is its sum, counted from the least that its level can have."""
    status = beam.status[0]
    slot, tag = tried.key >> 32 & len(beam.seen) - 1, np.int32(tried.key)
    if beam.seen[slot] == tag:
        return
    beam.seen[slot] = tag
    # After single-tile moves the sums of one level differ by even numbers, so a tie has twice TIES bins to itself.
    tie = TIES + tried.spread - status.usual_spread + (tried.key & _NOISE)
    score = level_sum * TIES + min(max(tie, 0), 2 * TIES - 1)
    child = beam.children[status.children]
    child.edge, child.bin, child.rises = tried.edge, min(score, BINS - 1), rises
    status.tally[child.bin] += 1
    status.children += 1


@step
def _choose(status: Any, history_room: int) -> None:
    """End the scoring: find the last bin that the next level has room for."""
    last, room = 0, min(status.width, status.children, history_room)
    while status.tally[last] < room:
        room -= status.tally[last]
        last += 1
    for index in range(BINS):
        status.tally[index] = 0
    status.phase = BREED if room else FAILED
    status.last_bin, status.room, status.cursor, status.members = last, room, 0, 0


@step
def move_tile(geometry: Geometry, member: Any, board: NDArray[np.uint16], direction: int) -> Move:
    """Move the blank one cell, on a member's board and in all of the member but its totals."""
    blank = numba.int64(member.blank)
    source = numba.int64(geometry.neighbours[blank, direction])
    move = numba.int64(board[source]), source, blank
    board[blank], board[source] = move[0], geometry.home
    member.key, member.blank, member.back = member.key ^ key_change(move[0], source, blank), source, 3 - direction
    member.spread += spread_change(geometry, move)
    return move


@step
def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for index in range(len(source)):
        target[index] = source[index]


def build_advance(score_members: Any, breed: Any) -> Advance:
    """The kernel for one metric, from its steps.

    `score_members` lists the children of some members, and says how many it tried. `breed` makes a child the next
    member of the next level, and gives its sum.
    """

    @kernel(numba.void(ESTIMATOR, BEAM, numba.int64), _nrt=False)
    def advance(estimator: Estimator, beam: HeuristicBeamState, steps: int) -> None:
        """Score that many members, or look at that many children, or some of each."""
        status = beam.status[0]
        while steps > 0 and status.phase < SOLVED:
            first = status.cursor
            if status.phase == SCORE:
                status.cursor = min(first + BATCH, status.members)
                status.generated += score_members(estimator, beam, first, status.cursor)
                steps -= status.cursor - first
                status.expanded += status.cursor - first
                if status.cursor == status.members and status.phase == SCORE:
                    _choose(status, len(beam.history) - status.recorded)
                continue
            status.cursor = min(first + steps, status.children)
            steps -= status.cursor - first
            for index in range(first, status.cursor):
                child = beam.children[index]
                status.room -= child.bin == status.last_bin
                if child.bin < status.last_bin + (status.room >= 0):
                    _enrol(beam, child, breed(estimator, beam.levels, status, child))
            if status.cursor == status.children:
                status.level, status.level_start = status.level + 1, status.recorded - status.members
                status.phase, status.cursor, status.children = SCORE, 0, 0

    return advance


@step
def _enrol(beam: HeuristicBeamState, child: Any, total: int) -> None:
    """Count in the member that has just been bred."""
    status = beam.status[0]
    status.least_sum = min(status.least_sum, total) if status.members else total
    if child.bin == status.last_bin:
        status.usual_spread = beam.levels.members[~status.level & 1, status.members].spread
    beam.history[status.recorded] = status.fan * status.level_start + child.edge
    status.members += 1
    status.recorded += 1
