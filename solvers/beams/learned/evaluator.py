"""A network together with its board's geometry, as kernels take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taquin.solvers.beams.learned.network import LENGTH_A_DISTANCE, MOVE, Array, Network
from taquin.solvers.heuristics.geometry import FAR, WALL, all_distances, geometry_of
from taquin.solvers.model.problem import Shape

_DETOUR = 1.5  # what a step round a wall counts for, in ordinary steps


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

    def among(self, shape: Shape, walls: Sequence[int]) -> "Evaluator":
        """No move enters a wall. The network knows of none, so a tile's detour round them is added to its score."""
        cells = np.arange(shape.cells)
        steps = np.where(np.isin(self.neighbours, [WALL, *walls]), cells[:, None], self.neighbours)
        around = all_distances(steps).ravel()
        detours = np.where((around < FAR) & (self.distance > 0), around - self.distance, 0)
        linear = self.linear + (_DETOUR * LENGTH_A_DISTANCE[shape.metric] * MOVE * detours).astype(self.linear.dtype)
        return self._replace(
            linear=linear, ways=np.packbits(steps != cells[:, None], axis=1, bitorder="little").ravel()
        )


def ways_of(shape: Shape) -> Array:
    return np.packbits(geometry_of(shape).neighbours != WALL, axis=1, bitorder="little").ravel()


def distances(shape: Shape) -> Array:
    """Each feature's share of the Manhattan distance."""
    row, col = np.divmod(np.arange(shape.cells, dtype=np.int32), shape.cols)
    table: Array = abs(row[:, None] - row) + abs(col[:, None] - col)
    table[shape.home] = 0
    return table.ravel()
