"""What the beam goes by on a large board before it has a target: every tile's squared distance from home.

That score alone draws the blank into a corner. Most tiles near an edge want to move inwards, so the blank gains by
moving outwards, and must pay it all back to return; a beam cannot see that far. The terrain is a height for each cell
whose slopes cancel that average gain. Being a height, it adds nothing to a closed tour, so real gains stay as they are.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.staged.layout import FIRST_OFFSET, offset_grid

Floats = NDArray[np.float32]

_SQUARE, _SLOPE, _LINED_UP, _MIX = 0.16, 0.25, 0.45, 0.4
_CELLS_A_MODE = 5  # the terrain has no detail finer than this


@lru_cache(maxsize=8)
def drift_tables(rows: int, cols: int) -> Floats:
    """For each thing that a cell can hold: its score, and how fast that grows downwards and to the right."""
    down, right = abs(offset_grid(rows, cols))
    smooth = _SQUARE * (down**2 + right**2) + _SLOPE * (_MIX * (down + right) + (1 - _MIX) * np.hypot(down, right))
    tables = np.stack([smooth - _LINED_UP * (np.sign(down) + np.sign(right)), *np.gradient(smooth)])
    return np.pad(tables.reshape(3, -1).astype(np.float32), ((0, 0), (FIRST_OFFSET, 0)))


def fit_terrain(down: Floats, right: Floats) -> Floats:
    """The smooth surface whose slopes are nearest to these, by least squares."""
    (row_heights, row_slopes, row_norms), (col_heights, col_slopes, col_norms) = map(_modes, down.shape)
    amounts = row_slopes.T @ down @ col_heights + row_heights.T @ right @ col_slopes
    norms = row_norms[:, None] + col_norms
    norms[0, 0] = np.inf  # the flat mode
    terrain: Floats = row_heights @ (amounts / norms) @ col_heights.T
    return terrain


@lru_cache(maxsize=16)
def _modes(side: int) -> tuple[Floats, Floats, Floats]:
    """Smooth curves along a side, their slopes, and the slopes' squared norms. Curves and slopes are orthogonal."""
    angles = np.linspace(0, np.pi, side)
    # Cosines are flat at both ends, where the terrain is steepest.
    waves = [np.cos(number * angles) for number in range(1, 1 + int(side // _CELLS_A_MODE))]
    curves = np.linalg.qr(np.stack([angles**0, angles, angles**2, *waves], axis=1))[0]
    slopes = np.gradient(curves, axis=0)
    norms, turn = np.linalg.eigh(slopes.T @ slopes)
    return (curves @ turn).astype(np.float32), (slopes @ turn).astype(np.float32), norms.astype(np.float32)
