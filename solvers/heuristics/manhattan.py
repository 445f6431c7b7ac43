"""Manhattan distance: every tile must travel to its home row and column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.geometry import Geometry


@step
def distance(geometry: Geometry, cell: int, other: int) -> int:
    here, there = np.uint64(cell), np.uint64(other)  # unsigned indices need no test for wrapping round
    rise = np.int64(geometry.row_of[here]) - np.int64(geometry.row_of[there])
    run = np.int64(geometry.col_of[here]) - np.int64(geometry.col_of[there])
    return int(abs(rise) + abs(run))


@step
def manhattan(geometry: Geometry, tiles: NDArray[Any]) -> int:
    total = 0
    for cell in range(geometry.rows * geometry.cols):
        if tiles[cell] != geometry.home:
            total += distance(geometry, tiles[cell], cell)
    return total


@step
def manhattan_change(geometry: Geometry, tile: int, source: int, target: int) -> int:
    """1 or -1, when the tile slides from the source cell to the target."""
    return distance(geometry, tile, target) - distance(geometry, tile, source)
