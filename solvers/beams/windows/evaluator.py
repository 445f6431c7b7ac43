"""A window network in integers, laid out for one size of board, as the beam's kernel takes it."""

from typing import NamedTuple

import numpy as np

from taquin.solvers.beams.learned.evaluator import ways_of
from taquin.solvers.beams.learned.network import MOVE, ONE, Array, aligned_bytes
from taquin.solvers.beams.windows.network import (
    AXIS_LOOK,
    AXIS_LOOKS,
    LOOKS,
    OUTPUT_GAIN,
    PLANES,
    SQUARE,
    TAPS,
    UNITS,
    WindowNetwork,
    zones_of,
)
from taquin.solvers.beams.windows.task import LONGEST_SIDE
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.model.problem import Shape

OUTPUT_SHIFT = 14  # from a sum of output * units to a score
BYTES_A_MEMBER = 32  # of `Carried`
_NO_LOOK = LOOKS  # the blank's, whose taps are zero
_NEVER_ACTIVE = -(2**14)  # the bias of a window that is centred off the board

_OFFSET = np.dtype([("linear", np.int32), ("look", np.uint16), ("distance", np.uint16)], align=True)


class WindowEvaluator(NamedTuple):
    """A plane has a margin of one window all round. An offset is the cell's place less the tile's `home_places`."""

    taps: Array  # [look, plane, tap]
    bias: Array  # [plane, window]
    output: Array  # [plane, window]
    head: Array  # [tap]
    offsets: Array
    places: Array  # [cell]
    home_places: Array  # [tile]. The blank's is far off, so that its offsets have no look and no distance
    windows: Array  # [cell]: the one that is centred there
    by_blank: Array  # [cell]
    neighbours: Array
    ways: Array
    stride: int  # from a window to the one below
    plane: int  # from a window to the next plane's

    @staticmethod
    def of(network: WindowNetwork, shape: Shape) -> "WindowEvaluator":
        """The shape's blank belongs on cell 0."""
        rows, cols, zones = shape.rows, shape.cols, zones_of(shape.rows, shape.cols)
        row, col = np.divmod(np.arange(shape.cells), cols)
        places, windows = row * (2 * cols - 1) + col, (row + 1) * (cols + 2) + col + 1
        offsets = _offsets(network, rows, cols)
        home_places = places - places[-1]
        home_places[0] = -len(offsets) // 2
        gain, size = OUTPUT_GAIN * MOVE * 2**OUTPUT_SHIFT / ONE**2, (PLANES, (rows + 2) * (cols + 2), UNITS)
        taps = np.zeros((LOOKS + 1, PLANES, TAPS, UNITS), np.float32)
        bias, output = np.full(size, _NEVER_ACTIVE, np.float32), np.zeros(size, np.float32)
        taps[:LOOKS] = ONE * network.taps.swapaxes(0, 1)
        bias[:, windows], output[:, windows] = ONE * network.bias[:, zones], gain * network.output[:, zones]
        return WindowEvaluator(
            taps=_rounded(taps, np.int8),
            bias=_rounded(bias, np.int16),
            output=_rounded(output, np.int16),
            head=_rounded(gain * network.head, np.int16),
            offsets=offsets,
            places=places,
            home_places=home_places,
            windows=windows,
            by_blank=_rounded(MOVE * network.by_zone[zones], np.int32),
            neighbours=geometry_of(shape).neighbours,
            ways=ways_of(shape),
            stride=cols + 2,
            plane=size[1],
        )


class Carried(NamedTuple):
    """What one search keeps beside its beam."""

    sums: Array  # [plane, window], of the carried board
    looks: Array  # [plane, cell], that are in the sums
    lasting: Array  # [level & 1, child]: its score without the terms that depend on the blank
    potential: Array  # [cell], with `by_blank` added in

    @staticmethod
    def of(net: WindowEvaluator, capacity: int) -> "Carried":
        looks, lasting = np.full((PLANES, len(net.places)), _NO_LOOK), np.zeros((2, 4 * capacity), np.int32)
        return Carried(_rounded(net.bias, np.int16), looks, lasting, net.by_blank.copy())


class Windows(NamedTuple):
    """The kernel's first argument. The moves that it shares with other beams read the last three."""

    net: WindowEvaluator
    carried: Carried
    neighbours: Array
    ways: Array
    home: int

    @staticmethod
    def of(net: WindowEvaluator, capacity: int) -> "Windows":
        return Windows(net, Carried.of(net, capacity), net.neighbours, net.ways, home=0)


def _offsets(network: WindowNetwork, rows: int, cols: int) -> Array:
    """The tiles' offsets, and then as many for the blank."""
    down, right = (axis.ravel() for axis in np.mgrid[1 - rows : rows, 1 - cols : cols])
    looks = AXIS_LOOKS * AXIS_LOOK[down + LONGEST_SIDE] + AXIS_LOOK[right + LONGEST_SIDE]
    distance = abs(down) + abs(right)
    linear = network.by_look[looks] + network.slopes @ [distance, SQUARE * (down**2 + right**2)]
    offsets = np.zeros((2, len(looks)), _OFFSET)
    offsets["linear"][0], offsets["look"][0], offsets["distance"][0] = np.rint(MOVE * linear), looks, distance
    offsets["look"][1] = _NO_LOOK
    return offsets.ravel()


def _rounded(values: Array, kind: type[np.signedinteger]) -> Array:
    rounded: Array = aligned_bytes(values.size * np.dtype(kind).itemsize).view(kind).reshape(values.shape)
    rounded[...] = np.rint(values)
    return rounded
