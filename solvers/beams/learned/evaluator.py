"""A network together with its board's geometry, as kernels take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taquin.solvers.beams.learned.network import MOVE, Array, Network
from taquin.solvers.heuristics.geometry import WALL, geometry_of
from taquin.solvers.model.problem import Shape


class Evaluator(NamedTuple):
    rows: Array
    output: Array
    linear: Array  # with the Manhattan distance added in
    distance: Array  # [feature]: how far the tile is from home
    neighbours: Array  # [cell, direction], WALL off the board
    ways: Array  # [cell]: a bit for each direction that stays on the board
    scale: int
    home: int
    reach: int  # the most tiles in a slide

    @staticmethod
    def of(network: Network) -> "Evaluator":
        shape, distance = network.shape, distances(network.shape)
        linear, neighbours = network.linear + MOVE * distance, geometry_of(shape).neighbours
        sizes = network.scale, shape.home, max(shape.rows, shape.cols) - 1
        return Evaluator(network.rows, network.output, linear, distance, neighbours, ways_of(shape), *sizes)


def ways_of(shape: Shape, walls: Sequence[int] = ()) -> Array:
    is_open = (geometry_of(shape).neighbours[..., None] != np.array([WALL, *walls])).all(axis=2)
    return np.packbits(is_open, axis=1, bitorder="little").ravel()


def distances(shape: Shape) -> Array:
    """Each feature's share of the Manhattan distance."""
    row, col = np.divmod(np.arange(shape.cells, dtype=np.int32), shape.cols)
    table: Array = abs(row[:, None] - row) + abs(col[:, None] - col)
    table[shape.home] = 0
    return table.ravel()
