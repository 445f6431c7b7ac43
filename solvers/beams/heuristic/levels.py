"""The beam's kernels, which make one level from another and can stop anywhere.

Children are ranked by the sum of their views' totals. Those are small whole numbers, so most of a level is tied: the
board whose tiles are more evenly far from home goes first, since a lone straggler is dear to fetch.
"""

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
    Levels,
)
from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.estimator import (
    ESTIMATOR,
    Estimator,
    Move,
    begin_move,
    finish_move,
    update_words,
)
from taquin.solvers.heuristics.geometry import WALL, Geometry
from taquin.solvers.heuristics.manhattan import distance
from taquin.solvers.tables.intrinsics import prefetch

_NOISE = 3  # the bits of a key that break the ties that are left, differently for each variant


@step
def _spread_change(geometry: Geometry, move: Move) -> int:
    before, after = distance(geometry, move[0], move[1]), distance(geometry, move[0], move[2])
    return after * after - before * before


@step
def _try_moves(estimator: Estimator, beam: HeuristicBeamState, first: int, last: int) -> int:
    """Put these members' children in the batch, and ask for the memory that they need. Returns how many there are."""
    side, count = beam.status[0].level & 1, 0
    for index in range(first, last):
        member, board = beam.levels.members[side, index], beam.levels.boards[side, index]
        blank = numba.int64(member.blank)
        for direction in range(4):
            source = numba.int64(estimator.geometry.neighbours[np.uint64(blank), direction])
            if source == WALL or direction == member.back:
                continue
            tried, move = beam.batch[count], (numba.int64(board[np.uint64(source)]), source, blank)
            tried.edge, tried.key = 4 * index + direction, member.key ^ key_change(move[0], source, blank)
            tried.spread = member.spread + _spread_change(estimator.geometry, move)
            prefetch(beam.seen.ctypes.data + 4 * (tried.key >> 32 & len(beam.seen) - 1))
            for view in range(estimator.views):
                word, address = begin_move(estimator, view, board, beam.levels.words[side, index], move)
                tried.pending[view, 0], tried.pending[view, 1] = word, address
            count += 1
    return count


@step
def _score(beam: HeuristicBeamState, views: int, tried: Any) -> None:
    """List a child, unless it has been seen or cannot lead to a shorter solution."""
    status = beam.status[0]
    member = beam.levels.members[status.level & 1, tried.edge >> 2]
    highest = total = rises = 0
    for view in range(views):
        rise = finish_move((tried.pending[view, 0], tried.pending[view, 1]))
        h = member.totals[view] + 2 * rise - 1
        highest, total, rises = max(highest, h), total + h, rises | rise << view
    if status.level + 1 + highest >= status.limit:
        return
    if highest == 0:
        status.phase, status.goal = SOLVED, 4 * status.level_start + tried.edge
    slot, tag = tried.key >> 32 & len(beam.seen) - 1, np.int32(tried.key)
    if beam.seen[slot] == tag:
        return
    beam.seen[slot] = tag
    # The sums of one level differ by even numbers, so a tie has twice TIES bins to itself.
    tie = TIES + tried.spread - status.usual_spread + (tried.key & _NOISE)
    score = (total + views - status.least_sum) * TIES + min(max(tie, 0), 2 * TIES - 1)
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
def _breed(estimator: Estimator, levels: Levels, status: Any, child: Any) -> None:
    """Make a child the next member of the next level."""
    old, new, index = status.level & 1, ~status.level & 1, numba.int64(child.edge) >> 2
    parent, member = levels.members[old, index], levels.members[new, status.members]
    board, words = levels.boards[new, status.members], levels.words[new, status.members]
    _copy(levels.boards[old, index], board)
    _copy(levels.words[old, index], words)
    direction, blank = numba.int64(child.edge) & 3, numba.int64(parent.blank)
    source = numba.int64(estimator.geometry.neighbours[blank, direction])
    move = numba.int64(board[source]), source, blank
    board[blank], board[source] = move[0], estimator.geometry.home
    member.key, member.blank, member.back = parent.key ^ key_change(move[0], source, blank), source, 3 - direction
    member.spread, total = parent.spread + _spread_change(estimator.geometry, move), 0
    for view in range(estimator.views):
        rise = numba.int64(child.rises) >> view & 1
        member.totals[view] = parent.totals[view] + 2 * rise - 1
        total += member.totals[view]
        if estimator.uses_patterns:
            update_words(estimator.patterns, view, words, move, rise)
    status.least_sum = min(status.least_sum, total) if status.members else total
    if child.bin == status.last_bin:
        status.usual_spread = member.spread
    status.members += 1


@step
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel(numba.void(ESTIMATOR, BEAM, numba.int64), _nrt=False)
def advance(estimator: Estimator, beam: HeuristicBeamState, steps: int) -> None:
    """Score that many members, or look at that many children, or some of each."""
    status = beam.status[0]
    while steps > 0 and status.phase < SOLVED:
        first = status.cursor
        if status.phase == SCORE:
            status.cursor = min(first + BATCH, status.members)
            count = _try_moves(estimator, beam, first, status.cursor)
            for index in range(count):
                _score(beam, estimator.views, beam.batch[index])
            steps -= status.cursor - first
            status.expanded += status.cursor - first
            status.generated += count
            if status.cursor == status.members and status.phase == SCORE:
                _choose(status, len(beam.history) - status.recorded)
            continue
        status.cursor = min(first + steps, status.children)
        steps -= status.cursor - first
        for index in range(first, status.cursor):
            child = beam.children[index]
            status.room -= child.bin == status.last_bin
            if child.bin < status.last_bin + (status.room >= 0):
                _breed(estimator, beam.levels, status, child)
                beam.history[status.recorded] = 4 * status.level_start + child.edge
                status.recorded += 1
        if status.cursor == status.children:
            status.level, status.level_start = status.level + 1, status.recorded - status.members
            status.phase, status.cursor, status.children = SCORE, 0, 0
