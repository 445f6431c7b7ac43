"""A shape as arrays, for kernels."""

from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.model.problem import Shape

WALL = -1
FAR = 255


class Geometry(NamedTuple):
    rows: int
    cols: int
    home: int  # the blank's, and so its name among the tiles
    row_of: NDArray[np.uint8]  # by cell, which is also a tile's home row by tile
    col_of: NDArray[np.uint8]
    neighbours: NDArray[np.int16]  # by cell and direction, in the order of LETTERS; WALL off the board


@lru_cache(maxsize=32)
def geometry_of(shape: Shape) -> Geometry:
    cell = np.arange(shape.cells)
    row, col = np.divmod(cell, shape.cols)
    inside = row > 0, col > 0, col < shape.cols - 1, row < shape.rows - 1
    steps = np.array([-shape.cols, -1, 1, shape.cols])
    neighbours = np.where(np.stack(inside, axis=1), cell[:, None] + steps, WALL).astype(np.int16)
    return Geometry(shape.rows, shape.cols, shape.home, row.astype(np.uint8), col.astype(np.uint8), neighbours)


GEOMETRY = numba.typeof(geometry_of(Shape(2, 2)))


def all_distances(neighbours: NDArray[np.int64]) -> NDArray[np.int32]:
    """Between every two cells of a graph, up to FAR. A cell is its own neighbour where it lacks one."""
    found = np.where(np.eye(len(neighbours)), 0, FAR).astype(np.int16)
    while ((nearer := np.minimum(found, found[neighbours].min(axis=1) + 1)) < found).any():
        found = nearer
    return found.astype(np.int32)
