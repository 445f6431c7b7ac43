"""The gradient of three losses on the examples of self-play.

A logistic loss ranks the winner before each rival. A weak regression makes the score fall by one a move along a
solution. A gentle pull draws clipped units back, or most of them would die.

The other boards differ from the winner in few cells, so each is worked out as the winner and a correction.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import int64, typeof, void

from taquin.solvers.beams.learned.network import Array, aligned_bytes
from taquin.solvers.beams.windows.network import (
    AXIS_LOOK,
    AXIS_LOOKS,
    BY_CELL,
    BY_HOME,
    LOOKS,
    OUTPUT_GAIN,
    PLANES,
    SIZES,
    SQUARE,
    TAPS,
    UNITS,
    ZONES,
    WindowNetwork,
    zones_of,
)
from taquin.solvers.beams.windows.task import LONGEST_SIDE
from taquin.solvers.beams.windows.units import clipped, load, spread, store, total, unclipped, units_of
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.training.windows.self_play import BOARDS, FIRST_RIVAL, LATER, WINNER, Examples

_REGRESSION = 0.02
_LARGEST_ERROR = 4.0  # moves; a larger one pulls no harder
_PULL = 0.002
_NEGLIGIBLE = 2e-3
_NEVER_ACTIVE = -1000.0  # the bias of a window that is centred off the board

_CELL = np.dtype([(name, np.int32) for name in ("row", "col", "window", "zone")])


class Workspace(NamedTuple):
    """Windows are numbered through both planes, each of which has a margin of one window all round."""

    cells: Array  # [side, cell]
    zones: Array  # [side, window]: its row of `bias` and `output`
    winner: Array  # [window]: its sums
    other: Array  # [window]: the sums of another board, where they differ
    own_slopes: Array  # [window]: at those
    slopes: Array  # [window]: at the sums of all the boards
    changed: Array  # the cells in which the other board differs
    touched: Array  # the windows that it differs in, or that hold its blank
    is_touched: Array


def new_workspace() -> Workspace:
    windows = PLANES * (LONGEST_SIDE + 2) ** 2
    cells, zones = np.zeros((LONGEST_SIDE + 1, LONGEST_SIDE**2), _CELL), np.zeros((LONGEST_SIDE + 1, windows), np.int32)
    for side in range(2, LONGEST_SIDE + 1):
        own = cells[side, : side**2]
        own["row"], own["col"] = np.divmod(np.arange(side**2), side)
        own["window"], own["zone"] = (own["row"] + 1) * (side + 2) + own["col"] + 1, zones_of(side, side)
        for plane in range(PLANES):
            zones[side, plane * (side + 2) ** 2 + own["window"]] = plane * ZONES + own["zone"]
    winner, other, own_slopes, slopes = aligned_bytes(4 * windows * UNITS * 4).view(np.float32).reshape(4, -1)
    lists = np.empty(LONGEST_SIDE**2 + 1, np.int32), np.empty(windows + 1, np.int32)
    return Workspace(cells, zones, winner, other, own_slopes, slopes, *lists, np.zeros(windows, np.bool_))


class _Job(NamedTuple):
    """One example's."""

    net: WindowNetwork
    gradient: WindowNetwork
    space: Workspace
    side: int
    cells: Array
    zones: Array


@step
def _add(array: Array, row: int, units: Any) -> None:
    store(array, row, load(array, row) + units)


@step
def _window(job: _Job, plane: int, cell: int, tap: int) -> int:
    """One of the nine that hold a cell."""
    stride = job.side + 2
    return int(plane * stride * stride + job.cells[cell].window + (tap // 3 - 1) * stride + tap % 3 - 1)


@step
def _describe(job: _Job, tile: int, cell: int) -> tuple[int, int, float]:
    """A tile's look, its distance from home, and the square of that."""
    down, right = job.cells[cell].row - job.cells[tile].row, job.cells[cell].col - job.cells[tile].col
    look = AXIS_LOOKS * AXIS_LOOK[down + LONGEST_SIDE] + AXIS_LOOK[right + LONGEST_SIDE]
    return look, abs(down) + abs(right), SQUARE * (down * down + right * right)


@step
def _include(job: _Job, sums: Array, tile: int, cell: int, sign: float) -> float:
    """Add a tile's taps to the sums. Returns what else it adds to the score."""
    if tile == 0:
        return 0.0
    net, (look, distance, square) = job.net, _describe(job, tile, cell)
    for plane in range(PLANES):
        for tap in range(TAPS):
            window = _window(job, plane, tile if plane == BY_HOME else cell, tap)
            _add(sums, window, spread(sign) * load(net.taps, (plane * LOOKS + look) * TAPS + tap))
    return float(sign * (net.by_look[look] + net.slopes[0] * distance + net.slopes[1] * square))


@step
def _blame(job: _Job, slopes: Array, tile: int, cell: int, sign: float, slope: float) -> None:
    """The reverse of `_include`: add the slopes at the sums, and that at the score, to a tile's gradient."""
    if tile == 0:
        return
    gradient, (look, distance, square) = job.gradient, _describe(job, tile, cell)
    for plane in range(PLANES):
        for tap in range(TAPS):
            window = _window(job, plane, tile if plane == BY_HOME else cell, tap)
            _add(gradient.taps, (plane * LOOKS + look) * TAPS + tap, spread(sign) * load(slopes, window))
    gradient.by_look[look] += sign * slope
    gradient.slopes[0] += sign * slope * distance
    gradient.slopes[1] += sign * slope * square


@step
def _read_head(job: _Job, sums: Array, blank: int, potentials: Array) -> float:
    """The terms that depend on the blank."""
    net, output = job.net, spread(0)
    for tap in range(TAPS):
        output += units_of(load(sums, _window(job, BY_CELL, blank, tap))) * load(net.head, tap)
    pull = net.pulls[0] * potentials[0] + net.pulls[1] * potentials[1]
    return float(OUTPUT_GAIN * total(output) + net.by_zone[job.cells[blank].zone] + pull)


@step
def _blame_head(job: _Job, sums: Array, slopes: Array, blank: int, potentials: Array, slope: float) -> None:
    """The reverse of `_read_head`."""
    gradient, gain = job.gradient, spread(OUTPUT_GAIN * slope)
    for tap in range(TAPS):
        window = _window(job, BY_CELL, blank, tap)
        _add(gradient.head, tap, gain * units_of(load(sums, window)))
        _add(slopes, window, (gain + gain) * load(job.net.head, tap) * unclipped(load(sums, window)))
    gradient.by_zone[job.cells[blank].zone] += slope
    gradient.pulls[0] += slope * potentials[0]
    gradient.pulls[1] += slope * potentials[1]


@step
def _blank_of(board: Array) -> int:
    cell = 0
    while board[cell]:
        cell += 1
    return cell


@step
def _touch(job: _Job, plane: int, cell: int, count: int) -> int:
    space = job.space
    for tap in range(TAPS):
        space.touched[count] = window = _window(job, plane, cell, tap)
        count += not space.is_touched[window]
        space.is_touched[window] = True
    return count


@step
def _list_differences(job: _Job, winner: Array, other: Array) -> tuple[Array, Array]:
    """The cells and the windows in which two boards differ."""
    space, cells, windows = job.space, 0, _touch(job, BY_CELL, _blank_of(other), 0)
    for cell in range(job.side**2):
        space.changed[cells] = cell
        cells += winner[cell] != other[cell]
    for cell in space.changed[:cells]:
        windows = _touch(job, BY_HOME, other[cell], _touch(job, BY_CELL, cell, windows))
    for window in space.touched[:windows]:
        space.is_touched[window] = False
    return space.changed[:cells], space.touched[:windows]


@step
def _difference(job: _Job, winner: Array, other: Array, cells: Array, windows: Array) -> float:
    """Make the other board's sums. Returns by how much its score is higher, without the terms of the blank."""
    space, linear, output = job.space, 0.0, spread(0)
    for window in windows:
        store(space.other, window, load(space.winner, window))
    for cell in cells:
        linear += _include(job, space.other, other[cell], cell, 1) + _include(job, space.other, winner[cell], cell, -1)
    for window in windows:
        change = units_of(load(space.other, window)) - units_of(load(space.winner, window))
        output += change * load(job.net.output, job.zones[window])
    return float(linear + OUTPUT_GAIN * total(output))


@step
def _contest(job: _Job, examples: Examples, example: int, board: int, winner_head: float) -> float:
    """Add another board's part of the gradient. Returns the loss's slope at that board's score."""
    space, winner, other = job.space, examples.boards[example, WINNER], examples.boards[example, board]
    (cells, windows), blank = _list_differences(job, winner, other), _blank_of(other)
    margin = _difference(job, winner, other, cells, windows) - winner_head
    margin += _read_head(job, space.other, blank, examples.potentials[example, board])
    if board == LATER:
        slope = _REGRESSION * min(max(margin + examples.moves[example], -_LARGEST_ERROR), _LARGEST_ERROR)
    else:
        slope = -1 / (1 + math.exp(min(margin, 30.0))) / (BOARDS - FIRST_RIVAL)
    if abs(slope) < _NEGLIGIBLE or len(cells) == 0:
        return 0.0
    gain = spread(OUTPUT_GAIN * slope)
    for window in windows:
        own, winners, zone = load(space.other, window), load(space.winner, window), job.zones[window]
        weights = (gain + gain) * load(job.net.output, zone)
        _add(job.gradient.output, zone, gain * (units_of(own) - units_of(winners)))
        store(space.own_slopes, window, weights * unclipped(own))
        _add(space.slopes, window, spread(-1) * weights * unclipped(winners))
    _blame_head(job, space.other, space.own_slopes, blank, examples.potentials[example, board], slope)
    for window in windows:
        _add(space.slopes, window, load(space.own_slopes, window))
    for cell in cells:
        _blame(job, space.own_slopes, other[cell], cell, 1, slope)
        _blame(job, space.own_slopes, winner[cell], cell, -1, slope)
    return float(slope)


@step
def _learn(job: _Job, examples: Examples, example: int) -> None:
    space, cells, plane_windows = job.space, job.side**2, (job.side + 2) ** 2
    winner, potentials = examples.boards[example, WINNER], examples.potentials[example, WINNER]
    for window in range(PLANES * plane_windows):
        store(space.winner, window, spread(_NEVER_ACTIVE))
        store(space.slopes, window, spread(0))
    for plane in range(PLANES):
        for cell in range(cells):
            window = _window(job, plane, cell, TAPS // 2)
            store(space.winner, window, load(job.net.bias, job.zones[window]))
    for cell in range(cells):
        _include(job, space.winner, winner[cell], cell, 1)
    blank, slope = _blank_of(winner), 0.0
    head = _read_head(job, space.winner, blank, potentials)
    for board in range(LATER, BOARDS if examples.has_rivals[example] else FIRST_RIVAL):
        slope -= _contest(job, examples, example, board, head)
    _blame_head(job, space.winner, space.slopes, blank, potentials, slope)
    for plane in range(PLANES):
        for cell in range(cells):
            window = _window(job, plane, cell, TAPS // 2)
            sums = load(space.winner, window)
            _add(space.slopes, window, spread(_PULL / cells) * (sums - clipped(sums)))
            _add(job.gradient.bias, job.zones[window], load(space.slopes, window))
    for cell in range(cells):
        _blame(job, space.slopes, winner[cell], cell, 1, 0)


def _signature() -> Any:
    network = typeof(WindowNetwork._make(np.zeros(size, np.float32) for size in SIZES))
    numbers, boards, potentials = np.zeros(1, np.int64), np.zeros((1, 1, 1), np.uint16), np.zeros((1, 1, 1), np.float32)
    examples = Examples(numbers, boards, potentials, numbers, np.zeros(1, np.bool_))
    return void(network, network, typeof(new_workspace()), typeof(examples), int64[::1])


@kernel(_signature(), _nrt=False)
def add_gradient(
    net: WindowNetwork, gradient: WindowNetwork, space: Workspace, examples: Examples, batch: Array
) -> None:
    for example in batch:
        side = examples.sides[example]
        _learn(_Job(net, gradient, space, side, space.cells[side], space.zones[side]), examples, example)
