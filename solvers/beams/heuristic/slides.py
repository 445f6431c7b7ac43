"""The heuristic beam for slides. It ranks by the heuristic in single moves, and a level is one slide.

A member slides only across its last slide. Each child is the one before with one more tile pushed, and its `rises` are
how many of those tiles raised the total.
"""

from functools import partial
from typing import Any

import numba

from taquin.solvers.beams.heuristic.levels import build_advance, copy, list_child, move_tile, spread_change
from taquin.solvers.beams.heuristic.search import run_beam
from taquin.solvers.beams.heuristic.state import NO_WAY_BACK, SOLVED, HeuristicBeamState, Levels
from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.estimator import Estimator, change_without_tables
from taquin.solvers.heuristics.geometry import WALL
from taquin.solvers.heuristics.slide_bound import axis_of
from taquin.solvers.model.paths import ONE_MORE_TILE

_MOST_GAIN = 24  # on the level's best, that the bins tell apart


@step
def _score_line(estimator: Estimator, beam: HeuristicBeamState, index: int, direction: int) -> int:
    """List a member's slides in one direction. Returns how many there are."""
    status, geometry, tried = beam.status[0], estimator.geometry, beam.batch[0]
    member, board = beam.levels.members[status.level & 1, index], beam.levels.boards[status.level & 1, index]
    reach, blank, pushed, rises = status.fan // ONE_MORE_TILE, numba.int64(member.blank), 0, 0
    tried.key, tried.spread = member.key, member.spread
    while geometry.neighbours[blank, direction] != WALL:
        source = numba.int64(geometry.neighbours[blank, direction])
        move = numba.int64(board[source]), source, blank
        tried.edge = status.fan * index + ONE_MORE_TILE * pushed + direction
        tried.key ^= key_change(move[0], source, blank)
        tried.spread += spread_change(geometry, move)
        blank, pushed, rises = source, pushed + 1, rises + (change_without_tables(estimator, board, move) > 0)
        total = member.totals[0] + 2 * rises - pushed
        if total <= reach * (status.limit - status.level - 2):
            if total == 0:
                status.phase, status.goal = SOLVED, status.fan * status.level_start + tried.edge
            list_child(beam, tried, max(total + min(reach, _MOST_GAIN) - status.least_sum, 0), rises)
    return pushed


@step
def _score_members(estimator: Estimator, beam: HeuristicBeamState, first: int, last: int) -> int:
    count = 0
    for index in range(first, last):
        back = numba.int64(beam.levels.members[beam.status[0].level & 1, index].back)
        for direction in range(4):
            if back == NO_WAY_BACK or axis_of(direction) != axis_of(back):
                count += _score_line(estimator, beam, index, direction)
    return count


@step
def _breed(estimator: Estimator, levels: Levels, status: Any, child: Any) -> int:
    old, new, index, slide = status.level & 1, ~status.level & 1, child.edge // status.fan, child.edge % status.fan
    parent, member = levels.members[old, index], levels.members[new, status.members]
    board, pushed = levels.boards[new, status.members], slide // ONE_MORE_TILE + 1
    copy(levels.boards[old, index], board)
    member.key, member.blank, member.spread = parent.key, parent.blank, parent.spread
    for _ in range(pushed):
        move_tile(estimator.geometry, member, board, slide % ONE_MORE_TILE)
    member.totals[0] = parent.totals[0] + 2 * child.rises - pushed
    return int(member.totals[0])


run = partial(run_beam, build_advance(_score_members, _breed))
