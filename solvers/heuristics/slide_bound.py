"""Lower bounds on the slides left that need no table, for a board of any size.

The slides of a shortest solution alternate between the axes, and both bounds assume so.

*Crossings.* A slide takes one tile at most over the cut between two neighbouring rows, or two neighbouring columns. So
an axis needs as many slides as there are tiles on the wrong side of its worst cut.

*One tile's way.* After it has pushed a tile, the blank must go round it. So the tile's next move comes four slides
later at the soonest, or three if it is on the other axis.
"""

from typing import Any

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.geometry import Geometry

VERTICAL, HORIZONTAL = 0, 1
_NEVER = 1 << 20

_Offset = tuple[int, int]  # by axis: rows down, and columns to the right


def new_crossings(geometry: Geometry) -> NDArray[np.int32]:
    """Room for the number of tiles that must cross each cut, by axis and by the line before the cut."""
    return np.zeros((2, max(geometry.rows, geometry.cols)), np.int32)


@step
def axis_of(direction: int) -> int:
    return (direction ^ direction >> 1) & 1


@step
def line_of(geometry: Geometry, axis: int, cell: int) -> int:
    """Where the cell is on the axis: its row, or its column."""
    return int(int64(geometry.col_of[uint64(cell)] if axis == HORIZONTAL else geometry.row_of[uint64(cell)]))


@step
def count_crossings(geometry: Geometry, tiles: NDArray[Any], crossings: NDArray[np.int32]) -> None:
    for axis in range(2):
        for cut in range(crossings.shape[1]):
            crossings[axis, cut] = 0
        for cell in range(len(geometry.row_of)):
            if tiles[cell] != geometry.home:
                here, home = line_of(geometry, axis, cell), line_of(geometry, axis, int64(tiles[cell]))
                for cut in range(min(here, home), max(here, home)):
                    crossings[axis, cut] += 1


@step
def crossing_change(home_line: int, cut: int, is_forward: bool) -> int:
    """In a cut's count, when a tile moves over it: forward is down or to the right."""
    return -1 if (home_line > cut) == is_forward else 1


@step
def cross(geometry: Geometry, crossings: NDArray[np.int32], axis: int, tile: int, source: int, target: int) -> int:
    """Count a tile's move into the next cell on the axis. Returns how many tiles must then still cross that cut."""
    cut = line_of(geometry, axis, min(source, target))
    crossings[uint64(axis), uint64(cut)] += crossing_change(line_of(geometry, axis, tile), cut, target > source)
    return int(crossings[uint64(axis), uint64(cut)])


@step
def slides_on_axis(crossings: NDArray[np.int32], axis: int) -> int:
    most = 0
    for cut in range(uint64(crossings.shape[1] - 1)):
        most = max(most, crossings[uint64(axis), cut])
    return most


@step
def crossing_bound(crossings: NDArray[np.int32], first: int) -> int:
    """For solutions whose first slide is on the axis `first`. It is 0 only at the goal."""
    return max(2 * slides_on_axis(crossings, first) - 1, 2 * slides_on_axis(crossings, 1 - first))


@step
def tile_bound(geometry: Geometry, tile: int, cell: int, blank: int, first: int, last: int) -> int:
    """The slides that bring one tile and the blank home, if the first and the last of them are on these axes."""
    way = _offset(geometry, cell, tile)
    vertical, horizontal = abs(way[VERTICAL]), abs(way[HORIZONTAL])
    moves, fewer = vertical + horizontal, min(vertical, horizontal)
    if not moves:
        return 0
    # 1. The slides before its first move and, seen backwards from the goal, after its last, by the axis of that move.
    before = _waits(way, _offset(geometry, cell, blank), first)
    after = _waits((-way[VERTICAL], -way[HORIZONTAL]), _offset(geometry, tile, geometry.home), last)
    # 2. Each turn between two of its moves saves a slide.
    least = min(
        before[VERTICAL] + after[VERTICAL] - 2 * min(vertical - 1, horizontal),
        before[HORIZONTAL] + after[HORIZONTAL] - 2 * min(horizontal - 1, vertical),
        min(before[VERTICAL] + after[HORIZONTAL], before[HORIZONTAL] + after[VERTICAL]) - (2 * fewer - 1),
    )
    # 3. A detour takes two more moves, but may turn more often, and may not have to wait.
    return 4 * moves - 3 + min(least, 8 - min(2 * fewer + 4, moves + 1))


@step
def slide_bound(geometry: Geometry, tiles: NDArray[Any], crossings: NDArray[np.int32], blank: int, first: int) -> int:
    """Both bounds, for solutions whose first slide is on the axis `first`. This reads the whole board."""
    odd = even = crossing_bound(crossings, first)
    for cell in range(len(geometry.row_of)):
        if cell != blank and tiles[cell] != cell:
            odd = max(odd, tile_bound(geometry, int64(tiles[cell]), cell, blank, first, first))
            even = max(even, tile_bound(geometry, int64(tiles[cell]), cell, blank, first, 1 - first))
    return min(odd | 1, even + (even & 1))


@step
def _offset(geometry: Geometry, cell: int, other: int) -> _Offset:
    here, there = uint64(cell), uint64(other)
    down = int64(geometry.row_of[there]) - int64(geometry.row_of[here])
    return down, int64(geometry.col_of[there]) - int64(geometry.col_of[here])


@step
def _waits(way: _Offset, blank: _Offset, first: int) -> tuple[int, int]:
    """By axis: the slides that must pass before one can move a tile along its way. Both offsets are from the tile."""
    return (
        _wait(way[VERTICAL], blank[VERTICAL], blank[HORIZONTAL], first == VERTICAL),
        _wait(way[HORIZONTAL], blank[HORIZONTAL], blank[VERTICAL], first == HORIZONTAL),
    )


@step
def _wait(way: int, blank_along: int, blank_aside: int, axis_is_first: bool) -> int:
    """The blank must be in line with the tile, on the side that the tile is to go to."""
    is_ahead, is_in_line = way * blank_along > 0, blank_aside == 0
    if_first = (0 if is_ahead else 4) if is_in_line else 2
    if_second = 1 if is_ahead and not is_in_line else 3
    return (if_first if axis_is_first else if_second) if way else _NEVER
