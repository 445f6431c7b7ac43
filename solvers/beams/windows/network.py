"""The window network, whose weights do not depend on the board's size, and its file.

A tile's look is its offset from home, coarser when that is far. A board is laid out on two planes: one has each tile's
look on its cell, and the other on its home. Every cell of a plane is the centre of a 3x3 window, and all of the
plane's windows share their weights. A cell's zone says how near the edges it is.

    units(window) = (bias[zone] + the sum of taps[look, the look's place in the window], clipped to 0..1) ** 2
    score = the sum over windows of OUTPUT_GAIN * output[zone] . units
          + the sum over the first plane's windows that hold the blank of OUTPUT_GAIN * head[its place] . units
          + the sum over tiles of by_look[look] + slopes . (the distance, the squared distance * SQUARE)
          + by_zone[the blank's] + pulls . (the potential of each of those two distances, at the blank)

A score is in moves. It is only meant to rank boards, and never bounds anything.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taquin.solvers.beams.files import check_version, reading_archive, write_archive
from taquin.solvers.beams.learned.network import Array
from taquin.solvers.beams.windows.task import LONGEST_SIDE

VERSION = 1
UNITS, PLANES, TAPS = 32, 2, 9
BY_CELL, BY_HOME = range(PLANES)
OUTPUT_GAIN = 2  # lets the output keep up with the taps in training
SQUARE = 1 / 8

# Along one axis, offsets are told apart as 0, 1, 2, 3, 4, 5 or 6, and more, and so are three cells at each edge.
AXIS_LOOKS, AXIS_ZONES = 13, 7
LOOKS, ZONES = AXIS_LOOKS**2, AXIS_ZONES**2
_OFFSETS = np.arange(-LONGEST_SIDE, LONGEST_SIDE + 1)
AXIS_LOOK = AXIS_LOOKS // 2 + np.sign(_OFFSETS) * np.digitize(abs(_OFFSETS), [1, 2, 3, 4, 5, 7])  # [offset + longest]


class WindowNetwork(NamedTuple):
    taps: Array
    bias: Array
    output: Array
    head: Array
    by_look: Array
    by_zone: Array
    slopes: Array
    pulls: Array


SIZES = (
    (PLANES, LOOKS, TAPS, UNITS),
    (PLANES, ZONES, UNITS),
    (PLANES, ZONES, UNITS),
    (TAPS, UNITS),
    (LOOKS,),
    (ZONES,),
    (2,),
    (2,),
)


@lru_cache(maxsize=64)
def zones_of(rows: int, cols: int) -> Array:
    """By cell."""
    zones: Array = AXIS_ZONES * _axis_zones(rows)[:, None] + _axis_zones(cols)
    return zones.ravel()


def _axis_zones(side: int) -> Array:
    before, after, middle = np.arange(side), np.arange(side)[::-1], AXIS_ZONES // 2
    return np.where(before <= after, before.clip(max=middle), AXIS_ZONES - 1 - after.clip(max=middle))


def write_network(network: WindowNetwork, path: Path) -> None:
    write_archive(path, version=VERSION, **{name: part.astype("<f2") for name, part in network._asdict().items()})


def read_network(path: Path) -> WindowNetwork:
    with reading_archive(path, "a window network") as arrays:
        check_version(path, int(arrays["version"]), VERSION)
        parts = zip(WindowNetwork._fields, SIZES, strict=True)
        return WindowNetwork._make(arrays[name].astype(np.float32).reshape(size) for name, size in parts)
