"""The window beam's kernel. It is the learned beam for single-tile moves, but for how children are scored.

A move changes 12 windows of the first plane and 9 of the second, on a board of any size. So a child's score is worked
out as a change to its parent's.
"""

from typing import Any

import numpy as np
from numba import int64, uint64

from taquin.solvers.beams.learned.levels import build_advance
from taquin.solvers.beams.learned.network import Array
from taquin.solvers.beams.learned.single import breed, trace
from taquin.solvers.beams.learned.state import TRACE, LearnedBeamState, new_beam
from taquin.solvers.beams.learned.vectors import BLOCK, copy_board, differences
from taquin.solvers.beams.windows.evaluator import OUTPUT_SHIFT, Carried, WindowEvaluator, Windows
from taquin.solvers.beams.windows.network import BY_CELL, BY_HOME, PLANES, SIZES, TAPS, WindowNetwork
from taquin.solvers.beams.windows.units import load, pair_products, store, total, units_of
from taquin.solvers.compiled.jit import step
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.intrinsics import lowest_one


@step
def _offset(net: WindowEvaluator, tile: Any, cell: Any) -> Any:
    return net.offsets[uint64(net.places[cell] - net.home_places[tile])]


@step
def _middle_tap(look: int, plane: int) -> int:
    return int((int64(look) * PLANES + plane) * TAPS + TAPS // 2)


@step
def _show(net: WindowEvaluator, carried: Carried, plane: int, cell: Any, look: int) -> None:
    """Put a look on a cell of a plane, in place of the one that is there."""
    centre = plane * net.plane + net.windows[cell]
    old, new = _middle_tap(carried.looks[plane, cell], plane), _middle_tap(look, plane)
    carried.looks[plane, cell] = look
    for down in range(-1, 2):
        for right in range(-1, 2):
            window, tap = centre + down * net.stride + right, 3 * down + right
            change = load(net.taps, new + tap) - load(net.taps, old + tap)
            store(carried.sums, window, load(carried.sums, window) + change)


@step
def _carry(net: WindowEvaluator, carried: Carried, beam: LearnedBeamState, status: Any, board: Array) -> None:
    """Bring the carried board and its sums to `board`."""
    manhattan = status.manhattan
    for start in range(0, len(board), BLOCK):
        changed = differences(beam.carried, board, start)
        while changed:
            cell = uint64(start + lowest_one(changed))
            changed &= changed - 1
            offset = _offset(net, board[cell], cell)
            manhattan += int64(offset.distance) - int64(_offset(net, beam.carried[cell], cell).distance)
            _show(net, carried, BY_CELL, cell, offset.look)
            _show(net, carried, BY_HOME, board[cell], offset.look)
    copy_board(beam.carried, board)
    status.manhattan = manhattan


@step
def _change_by_home(net: WindowEvaluator, sums: Array, tile: Any, before: int, after: int) -> Any:
    """Of the second plane's output, when a tile's look changes."""
    centre, old, new = net.plane + net.windows[tile], _middle_tap(before, BY_HOME), _middle_tap(after, BY_HOME)
    change = _nothing(net)
    for down in range(-1, 2):
        for right in range(-1, 2):
            window, tap = centre + down * net.stride + right, 3 * down + right
            was = load(sums, window)
            now = was - load(net.taps, old + tap) + load(net.taps, new + tap)
            change += pair_products(units_of(now) - units_of(was), load(net.output, window))
    return change


@step
def _change_by_cell(net: WindowEvaluator, sums: Array, cell: Any, direction: int, before: int, after: int) -> Any:
    """Of the first plane's output, and the new head's output, when the blank's move pushes the tile from a cell."""
    centre, old, new = net.windows[cell], _middle_tap(before, BY_CELL), _middle_tap(after, BY_CELL)
    # Directions are up, left, right and down. Forward is the way that the tile goes, against the blank.
    is_vertical, sign = (direction == 0) | (direction == 3), 1 - (direction & 2)
    forward, sideways = (sign * net.stride, 1) if is_vertical else (sign, net.stride)
    tap_forward, tap_sideways = (sign * 3, 1) if is_vertical else (sign, 3)
    change = head = _nothing(net)
    for across in range(-1, 2):
        window, tap = centre + across * sideways, across * tap_sideways
        for along in range(-1, 2):
            now = was = load(sums, window + along * forward)
            now -= load(net.taps, old + tap + along * tap_forward)
            if along > -1:
                now += load(net.taps, new + tap + (along - 1) * tap_forward)
            change += pair_products(units_of(now) - units_of(was), load(net.output, window + along * forward))
            head += pair_products(units_of(now), load(net.head, TAPS // 2 + tap + along * tap_forward))
        was = load(sums, window + 2 * forward)  # a window that the tile enters
        now = was + load(net.taps, new + tap + tap_forward)
        change += pair_products(units_of(now) - units_of(was), load(net.output, window + 2 * forward))
    return change, head


@step
def _nothing(net: WindowEvaluator) -> Any:
    """Zeros, of the type that `pair_products` gives."""
    units = load(net.head, 0)
    return pair_products(units - units, units)


@step
def _scaled(products: Any) -> int:
    """Their sum as a score, to the nearest."""
    return int(int64(total(products)) + (1 << OUTPUT_SHIFT - 1) >> OUTPUT_SHIFT)


@step
def _score(windows: Windows, beam: LearnedBeamState, status: Any, end: int) -> None:
    """List and score the members' children, without making their boards."""
    net, carried, side = windows.net, windows.carried, status.level & 1
    boards, members = beam.boards[side], beam.members[side]
    count, best, hopeless = np.uint32(status.made), status.best, status.limit - status.level - 1
    for index in range(uint64(status.cursor), uint64(end)):
        board, blank, ways = boards[index], members[index].blank, int64(members[index].ways)
        _carry(net, carried, beam, status, board)
        while ways:
            direction = lowest_one(ways)
            ways &= ways - 1
            cell, child = np.uint16(net.neighbours[blank, direction]), np.uint32(4 * index + direction)
            before, after = _offset(net, board[cell], cell), _offset(net, board[cell], blank)
            manhattan = status.manhattan + int64(after.distance) - int64(before.distance)
            if manhattan >= hopeless:
                continue
            if manhattan == 0:
                beam.path[status.level] = direction
                status.phase, status.member, status.length = TRACE, index, status.level + 1
                return
            change, head = _change_by_cell(net, carried.sums, cell, direction, before.look, after.look)
            change += _change_by_home(net, carried.sums, board[cell], before.look, after.look)
            lasting = carried.lasting[1 - side, members[index].child] + after.linear - before.linear + _scaled(change)
            score = lasting + _scaled(head) + carried.potential[cell]
            carried.lasting[side, child], beam.children[count], beam.scores[count] = lasting, child, score
            count, best = np.uint32(count + 1), min(best, score)
    status.made, status.best = count, best


def _examples() -> tuple[Windows, LearnedBeamState]:
    shape, network = Shape(2, 2), WindowNetwork._make(np.zeros(size, np.float32) for size in SIZES)
    beam = new_beam(shape, 0, np.arange(4, dtype=np.uint16)[None], 1, 1)
    return Windows.of(WindowEvaluator.of(network, shape), 1), beam


advance = build_advance(_examples(), _score, breed, trace)
