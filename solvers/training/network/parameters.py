"""The network in floats, as one matrix with a column a unit, and its conversion to and from integers.

The matrix has the network's `rows`, then its `output`, then its `linear` terms wrapped into as many rows as they need.
"""

from dataclasses import dataclass

import numpy as np

from taquin.solvers.beams.learned.evaluator import distances
from taquin.solvers.beams.learned.network import LENGTH_A_DISTANCE, MOVE, ONE, Array, Network, count_heads
from taquin.solvers.model.problem import Shape

OUTPUT_GAIN = 4  # moves that a full unit is worth at weight 1: it lets the output keep up with the rows


@dataclass(frozen=True)
class ParameterLayout:
    shape: Shape
    units: int

    @property
    def output_row(self) -> int:
        return self.shape.cells**2

    @property
    def linear_row(self) -> int:
        return self.output_row + count_heads(self.shape)

    @property
    def size(self) -> tuple[int, int]:
        return self.linear_row + -(-self.output_row // self.units), self.units

    def split(self, matrix: Array) -> tuple[Array, Array, Array]:
        """Views of the rows, the output and the linear terms."""
        rows, output, linear = np.split(matrix, [self.output_row, self.linear_row])
        return rows, output, linear.ravel()[: self.output_row]

    def initial(self, rng: np.random.Generator) -> Array:
        """A network that ranks almost as the Manhattan distance does, with every unit in its working range."""
        matrix, cells = np.zeros(self.size, np.float32), self.shape.cells
        rows, output, linear = self.split(matrix)
        rows[:] = rng.normal(0.3 / cells, 0.12 / np.sqrt(cells), rows.shape)
        rows.reshape(cells, -1)[self.shape.home] = 0
        output[:] = rng.normal(0, 0.05, self.units)
        linear[:] = (LENGTH_A_DISTANCE[self.shape.metric] - 1) * distances(self.shape)
        return matrix

    def quantised(self, matrix: Array) -> Network:
        rows, output, linear = self.split(matrix)
        # The most that keeps any dot product within an int32, after rounding.
        heaviest = max(output.clip(min=0).sum(axis=1).max(), -output.clip(max=0).sum(axis=1).min())
        gain = float(min((2**31 // ONE**2 - self.units) / heaviest, (2**15 - 1) / abs(output).max()))
        return Network(
            self.shape,
            np.rint(rows * ONE).astype(np.int8),
            np.rint(output * gain).astype(np.int16),
            np.rint(linear * MOVE).astype(np.int32),
            round(2**32 * MOVE * OUTPUT_GAIN / (gain * ONE**2)),
        )

    def restored(self, network: Network) -> Array:
        """The network may be for single-tile moves where the layout is for slides: most of what it knows holds."""
        matrix, distance = np.zeros(self.size, np.float32), distances(self.shape)
        share = LENGTH_A_DISTANCE[self.shape.metric] / LENGTH_A_DISTANCE[network.shape.metric]
        rows, output, linear = self.split(matrix)
        rows[:] = network.rows / ONE
        gain = share * network.scale * ONE**2 / (2**32 * MOVE * OUTPUT_GAIN)
        output[:] = gain * np.resize(network.output, output.shape)
        linear[:] = share * (network.linear / MOVE + distance) - distance
        return matrix
