"""The learned beam for single-tile moves.

A child is 4 * its parent + its direction. A member's history is just a bit for each of its children that was kept.
"""

from functools import partial
from typing import Any

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.beam import run_beam
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.levels import build_advance, carry, change_of, examples_of, feature, is_first_visit
from taquin.solvers.beams.learned.state import CELL_KEYS, TRACE, LearnedBeamState
from taquin.solvers.beams.learned.vectors import copy_board, output_after
from taquin.solvers.compiled.jit import step
from taquin.solvers.tables.intrinsics import count_ones, lowest_one


@step
def _score(net: Evaluator, beam: LearnedBeamState, status: Any, end: int) -> None:
    """List and score the members' children, without making their boards."""
    boards, members = beam.boards[status.level & 1], beam.members[status.level & 1]
    count, best, hopeless = np.uint32(status.made), status.best, status.limit - status.level - 1
    for index in range(np.uint64(status.cursor), np.uint64(end)):
        board, blank, ways = boards[index], members[index].blank, np.int64(members[index].ways)
        carry(net, beam, status, board, blank)
        while ways:
            direction = lowest_one(ways)
            ways &= ways - 1
            cell = np.uint8(net.neighbours[blank, direction])
            leaves, enters = feature(net, board[cell], cell), feature(net, board[cell], blank)
            linear, manhattan = change_of(net, leaves, enters)
            if status.manhattan + manhattan >= hopeless:
                continue
            if status.manhattan + manhattan == 0:
                beam.path[status.level] = direction
                status.phase, status.member, status.length = TRACE, index, status.level + 1
                return
            output = output_after(beam.sums, net.rows[leaves], net.rows[enters], net.output[cell])
            score = status.linear + linear + (output * net.scale >> 32)
            beam.children[count], beam.scores[count] = 4 * index + direction, score
            count, best = np.uint32(count + 1), min(best, score)
    status.made, status.best = count, best


@step
def breed(net: Any, beam: LearnedBeamState, status: Any, end: int) -> None:
    """Make members of the selected children, but for those that have been seen."""
    side, count, level_start = status.level & 1, status.made, beam.level_starts[status.level]
    for child in range(np.uint64(status.cursor), np.uint64(end)):
        index, direction = beam.children[child] >> 2, beam.children[child] & 3
        parent, old_board = beam.members[side, index], beam.boards[side, index]
        cell = np.uint16(net.neighbours[parent.blank, direction])
        tile = old_board[cell]
        key = parent.key + (tile - net.home) * (CELL_KEYS[parent.blank] - CELL_KEYS[cell])
        if not is_first_visit(beam, key):
            continue
        member, board = beam.members[1 - side, count], beam.boards[1 - side, count]
        copy_board(board, old_board)
        board[parent.blank], board[cell] = tile, net.home
        member.key, member.blank, member.ways = key, cell, net.ways[cell] & ~(1 << 3 - direction)
        member.child = beam.children[child]
        beam.history[level_start + index] |= 1 << direction
        count += 1
    status.made = count


@step
def trace(beam: LearnedBeamState, status: Any) -> int:
    """The n-th member of a level is the n-th bit of the last."""
    word = first = beam.level_starts[status.level] >> 3
    skip = status.member
    while count_ones(beam.history_words[word]) <= skip:
        skip -= count_ones(beam.history_words[word])
        word += 1
    bit = 64 * word - 1
    while skip >= 0:
        bit += 1
        skip -= beam.history[bit >> 3] >> (bit & 7) & 1
    status.member, beam.path[status.level] = (bit >> 3) - 8 * first, bit & 7
    steps: int = 1 + (word - first) // 8
    return steps


advance = build_advance(examples_of(Metric.SINGLE), _score, breed, trace)
run = partial(run_beam, advance)
