"""What the beam goes by on a large board before it has a target: every tile's squared distance from home."""

from functools import lru_cache

import numpy as np

from taquin.solvers.beams.potential import Floats
from taquin.solvers.beams.staged.layout import FIRST_OFFSET, offset_grid

_SQUARE = 1.8  # divided by the tiles' mean distance, so that a good move gains about as much on any board
_STRIP_SQUARE, _STRIP_ROWS = 0.6, 3  # in a strip, steep squares trap the blank
_SLOPE = 0.4
_NOT_LINED_UP = 0.5


@lru_cache(maxsize=4)
def drift_tables(rows: int, cols: int, mean_distance: int) -> Floats:
    """For each thing that a cell can hold: its score, and how fast that grows downwards and to the right."""
    squares, rest = _terms(rows, cols)
    square = _STRIP_SQUARE if rows <= _STRIP_ROWS else _SQUARE
    return np.asarray(np.float32(square / mean_distance) * squares + rest)


@lru_cache(maxsize=8)
def _terms(rows: int, cols: int) -> Floats:
    down, right = abs(offset_grid(rows, cols))
    squares, distance = down**2 + right**2, _SLOPE * np.hypot(down, right)
    rest = distance - _NOT_LINED_UP * (np.sign(down) + np.sign(right))
    terms = np.array([[squares, *np.gradient(squares)], [rest, *np.gradient(distance)]], np.float32)
    return np.pad(terms.reshape(2, 3, -1), ((0, 0), (0, 0), (FIRST_OFFSET, 0)))
