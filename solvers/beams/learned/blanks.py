"""The learned beam for several blanks, in either metric.

Every blank has the name of the network's one, and so no weights: the network sees a board that lacks some tiles. A
child is its parent, and in the low bits its blank's cell and its slide. A member's history is the child that it was.
"""

from functools import partial
from typing import Any

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.beam import run_beam
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.levels import build_advance, carry, change_of, examples_of, feature, is_first_visit
from taquin.solvers.beams.learned.state import CELL_KEYS, CLICK_BITS, TRACE, LearnedBeamState
from taquin.solvers.beams.learned.vectors import copy_board, output_keeping
from taquin.solvers.compiled.jit import step
from taquin.solvers.model.paths import NEXT_BLANK_CELL, ONE_MORE_TILE
from taquin.solvers.tables.intrinsics import lowest_one

_CLICK_MASK = (1 << CLICK_BITS) - 1
_HORIZONTAL = 0b0110  # as a member's ways


@step
def _score(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """List and score the members' children, without making their boards."""
    boards, members = beam.boards[status.level & 1], beam.members[status.level & 1]
    for index in range(np.uint64(status.cursor), np.uint64(end)):
        board, member = boards[index], members[index]
        carry(net, beam, status, board, member.blank)
        for start in range(len(net.ways)):
            ways = np.int64(member.ways if start == member.blank else net.ways[start]) * (board[start] == net.home)
            while ways:
                _score_line(net, beam, status, index, start, lowest_one(ways))
                if status.phase == TRACE:
                    return
                ways &= ways - 1


@step
def _score_line(net: Evaluator, beam: LearnedBeamState, status: Any, index: Any, blank: Any, direction: int) -> None:
    """One blank's children in one direction. Two blanks' moves commute, so many are duplicates, which go first."""
    board, key = beam.boards[status.level & 1, index], beam.members[status.level & 1, index].key
    counts_slides = len(net.output) > len(net.ways)
    reach = min(net.reach, NEXT_BLANK_CELL // ONE_MORE_TILE) if counts_slides else 1
    heads = counts_slides * (_HORIZONTAL >> direction & 1) * len(net.ways)
    click, sums, linear, manhattan = blank * NEXT_BLANK_CELL + direction, beam.sums, status.linear, status.manhattan
    for _ in range(reach):
        cell = np.int64(net.neighbours[blank, direction])
        if not net.ways[blank] >> direction & 1 or board[cell] == net.home:
            break
        leaves, enters = feature(net, board[cell], cell), feature(net, board[cell], blank)
        change = change_of(net, leaves, enters)
        linear, manhattan = linear + change[0], manhattan + change[1]
        if manhattan == 0:
            beam.path[status.level] = click
            status.phase, status.member, status.length = TRACE, index, status.level + 1
            break
        key += (board[cell] - net.home) * (CELL_KEYS[blank] - CELL_KEYS[cell])
        is_kept = manhattan <= (status.limit - status.level - 2) * reach and is_first_visit(beam, key)
        if is_kept or counts_slides:
            head = net.output[np.uint64(heads + cell)]
            output = output_keeping(sums, net.rows[leaves], net.rows[enters], head, beam.sliding)
            if is_kept:
                score = linear + (output * net.scale >> 32)
                beam.children[status.made], beam.scores[status.made] = np.int64(index) << CLICK_BITS | click, score
                status.made, status.best = status.made + 1, min(status.best, score)
        blank, sums, click = cell, beam.sliding, click + ONE_MORE_TILE


@step
def _breed(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """Make members of the selected children."""
    side, level_start = status.level & 1, beam.level_starts[status.level + 1]
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        index, click = beam.children[child] >> CLICK_BITS, beam.children[child] & _CLICK_MASK
        member, board = beam.members[1 - side, child], beam.boards[1 - side, child]
        copy_board(board, beam.boards[side, index])
        key, blank, direction = beam.members[side, index].key, np.uint8(click // NEXT_BLANK_CELL), click & 3
        for _ in range(click % NEXT_BLANK_CELL // ONE_MORE_TILE + 1):
            cell = np.uint8(net.neighbours[blank, direction])
            key += (board[cell] - net.home) * (CELL_KEYS[blank] - CELL_KEYS[cell])
            board[blank], blank = board[cell], cell
        board[blank], member.key, member.blank = net.home, key, blank
        member.ways = net.ways[blank] & ~(1 << 3 - direction)
        beam.history[level_start + np.int64(child)] = beam.children[child]
    status.made = end


@step
def _trace(beam: LearnedBeamState, status: Any) -> int:
    child = beam.history[beam.level_starts[status.level + 1] + status.member]
    status.member, beam.path[status.level] = child >> CLICK_BITS, child & _CLICK_MASK
    return 1


advance = build_advance(examples_of(Metric.MULTI), _score, _breed, _trace)  # whose history has the same type
run = partial(run_beam, advance)
