"""A height for each cell, which is added to the score of a board whose blank is there.

A score of the tiles' distances alone draws the blank into a corner. Most tiles near an edge want to move inwards, so
the blank gains by moving outwards, and must pay it all back to return; a beam cannot see that far. The potential's
slopes cancel that average gain. Being a height, it adds nothing to a closed tour, so real gains stay as they are.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_WAVES = 11  # along the side of a square
_CELLS_A_WAVE = 3, 5  # at least and at most


def fit_potential(down: Floats, right: Floats) -> Floats:
    """The smooth surface whose slopes are nearest to these, by least squares. They may be stacks of boards."""
    rows, cols = down.shape[-2:]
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
