"""What the beam goes by on a large board before it has a target: every tile's squared distance from home.

That score alone draws the blank into a corner. Most tiles near an edge want to move inwards, so the blank gains by
moving outwards, and must pay it all back to return; a beam cannot see that far. The potential is a height for each cell
whose slopes cancel that average gain. Being a height, it adds nothing to a closed tour, so real gains stay as they are.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.staged.layout import FIRST_OFFSET, offset_grid

Floats = NDArray[np.float32]

_SQUARE = 1.8  # divided by the tiles' mean distance, so that a good move gains about as much on any board
_STRIP_SQUARE, _STRIP_ROWS = 0.6, 3  # in a strip, steep squares trap the blank
_SLOPE = 0.4
_NOT_LINED_UP = 0.5
_WAVES = 11  # in the potential, along the side of a square
_CELLS_A_WAVE = 3, 5  # at least and at most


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


def fit_potential(down: Floats, right: Floats) -> Floats:
    """The smooth surface whose slopes are nearest to these, by least squares."""
    rows, cols = down.shape
    row_heights, row_slopes, row_norms = _modes(rows, cols)
    col_heights, col_slopes, col_norms = _modes(cols, rows)
    amounts = row_slopes.T @ down @ col_heights + row_heights.T @ right @ col_slopes
    norms = row_norms[:, None] + col_norms
    norms[0, 0] = np.inf  # the flat mode
    potential: Floats = row_heights @ (amounts / norms) @ col_heights.T
    return potential


@lru_cache(maxsize=16)
def _modes(side: int, other_side: int) -> tuple[Floats, Floats, Floats]:
    """Smooth curves along a side, their slopes, and the slopes' squared norms. Curves and slopes are orthogonal."""
    angles = np.linspace(0, np.pi, side)
    # Cosines are flat at both ends, where the potential is steepest.
    most, least = (side // cells for cells in _CELLS_A_WAVE)
    count = min(max(round(_WAVES * (side / other_side) ** 0.5), least), most)
    waves = [np.cos(number * angles) for number in range(1, count + 1)]
    curves = np.linalg.qr(np.stack([angles**0, angles, angles**2, *waves], axis=1))[0]
    slopes = np.gradient(curves, axis=0)
    norms, turn = np.linalg.eigh(slopes.T @ slopes)
    return (curves @ turn).astype(np.float32), (slopes @ turn).astype(np.float32), norms.astype(np.float32)
