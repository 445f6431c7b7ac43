"""The heuristic beam for single-tile moves."""

from functools import partial
from typing import Any

import numba
import numpy as np

from taquin.solvers.beams.heuristic.levels import build_advance, copy, list_child, move_tile, spread_change
from taquin.solvers.beams.heuristic.search import run_beam
from taquin.solvers.beams.heuristic.state import SOLVED, HeuristicBeamState, Levels
from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.estimator import Estimator, begin_move, finish_move, update_words
from taquin.solvers.heuristics.geometry import WALL
from taquin.solvers.tables.intrinsics import prefetch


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
            tried.spread = member.spread + spread_change(estimator.geometry, move)
            prefetch(beam.seen.ctypes.data + 4 * (tried.key >> 32 & len(beam.seen) - 1))
            for view in range(estimator.views):
                word, address = begin_move(estimator, view, board, beam.levels.words[side, index], move)
                tried.pending[view, 0], tried.pending[view, 1] = word, address
            count += 1
    return count


@step
def _score(beam: HeuristicBeamState, views: int, tried: Any) -> None:
    """List a child, unless it cannot lead to a shorter solution."""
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
    list_child(beam, tried, total + views - status.least_sum, rises)


@step
def _score_members(estimator: Estimator, beam: HeuristicBeamState, first: int, last: int) -> int:
    count = _try_moves(estimator, beam, first, last)
    for index in range(count):
        _score(beam, estimator.views, beam.batch[index])
    return count


@step
def _breed(estimator: Estimator, levels: Levels, status: Any, child: Any) -> int:
    old, new, index = status.level & 1, ~status.level & 1, numba.int64(child.edge) >> 2
    parent, member = levels.members[old, index], levels.members[new, status.members]
    board, words = levels.boards[new, status.members], levels.words[new, status.members]
    copy(levels.boards[old, index], board)
    copy(levels.words[old, index], words)
    member.key, member.blank, member.spread = parent.key, parent.blank, parent.spread
    move, total = move_tile(estimator.geometry, member, board, numba.int64(child.edge) & 3), 0
    for view in range(estimator.views):
        rise = numba.int64(child.rises) >> view & 1
        member.totals[view] = parent.totals[view] + 2 * rise - 1
        total += member.totals[view]
        if estimator.uses_patterns:
            update_words(estimator.patterns, view, words, move, rise)
    return total


run = partial(run_beam, build_advance(_score_members, _breed))
