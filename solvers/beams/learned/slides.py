"""The learned beam for slides.

Slides alternate between the axes, and each child is the one before with one more tile pushed. A child is its parent,
and in the low bits its slide as a path has it. A member's history is the child that it was.
"""

from functools import partial
from typing import Any

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.beam import run_beam
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.levels import build_advance, carry, change_of, examples_of, feature, is_first_visit
from taquin.solvers.beams.learned.state import CELL_KEYS, TRACE, LearnedBeamState
from taquin.solvers.beams.learned.vectors import copy_board, output_keeping
from taquin.solvers.compiled.jit import step
from taquin.solvers.model.paths import ONE_MORE_TILE
from taquin.solvers.tables.intrinsics import lowest_one

_SLIDE_BITS = 9
_SLIDE_MASK = (1 << _SLIDE_BITS) - 1
_VERTICAL, _HORIZONTAL = 0b1001, 0b0110  # as a member's ways


@step
def _is_horizontal(direction: int) -> int:
    return _HORIZONTAL >> direction & 1


@step
def _score(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """List and score the members' children, without making their boards."""
    boards, members = beam.boards[status.level & 1], beam.members[status.level & 1]
    count, best = np.uint32(status.made), status.best
    hopeless = (status.limit - status.level - 2) * net.reach  # a child with more distance cannot finish in time
    for index in range(np.uint64(status.cursor), np.uint64(end)):
        board, start, ways = boards[index], members[index].blank, np.int64(members[index].ways)
        carry(net, beam, status, board, start)
        while ways:
            direction = lowest_one(ways)
            ways &= ways - 1
            heads, child = _is_horizontal(direction) * len(net.ways), np.int64(index) << _SLIDE_BITS | direction
            blank, sums, linear, manhattan = start, beam.sums, status.linear, status.manhattan
            while net.ways[blank] >> direction & 1:
                cell = np.uint8(net.neighbours[blank, direction])
                leaves, enters = feature(net, board[cell], cell), feature(net, board[cell], blank)
                change = change_of(net, leaves, enters)
                linear, manhattan = linear + change[0], manhattan + change[1]
                if manhattan == 0:
                    beam.path[status.level] = child & _SLIDE_MASK
                    status.phase, status.member, status.length = TRACE, index, status.level + 1
                    return
                head = net.output[np.uint64(heads + cell)]
                output = output_keeping(sums, net.rows[leaves], net.rows[enters], head, beam.sliding)
                if manhattan <= hopeless:
                    score = linear + (output * net.scale >> 32)
                    beam.children[count], beam.scores[count] = child, score
                    count, best = np.uint32(count + 1), min(best, score)
                blank, sums, child = cell, beam.sliding, child + ONE_MORE_TILE
    status.made, status.best = count, best


@step
def _breed(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """Make members of the selected children, but for those that have been seen."""
    side, count, level_start = status.level & 1, status.made, beam.level_starts[status.level + 1]
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        index, slide = beam.children[child] >> _SLIDE_BITS, beam.children[child] & _SLIDE_MASK
        parent, old_board = beam.members[side, index], beam.boards[side, index]
        member, board = beam.members[1 - side, count], beam.boards[1 - side, count]
        copy_board(board, old_board)
        key, blank, direction = parent.key, parent.blank, slide & 3
        for _ in range(slide // ONE_MORE_TILE + 1):
            cell = np.uint8(net.neighbours[blank, direction])
            key += (old_board[cell] - net.home) * (CELL_KEYS[blank] - CELL_KEYS[cell])
            board[blank], blank = old_board[cell], cell
        board[blank], member.key, member.blank = net.home, key, blank
        member.ways = net.ways[blank] & (_VERTICAL if _is_horizontal(direction) else _HORIZONTAL)
        beam.history[level_start + count] = beam.children[child]
        count += is_first_visit(beam, key)
    status.made = count


@step
def _trace(beam: LearnedBeamState, status: Any) -> int:
    child = beam.history[beam.level_starts[status.level + 1] + status.member]
    status.member, beam.path[status.level] = child >> _SLIDE_BITS, child & _SLIDE_MASK
    return 1


advance = build_advance(examples_of(Metric.MULTI), _score, _breed, _trace)
run = partial(run_beam, advance)
