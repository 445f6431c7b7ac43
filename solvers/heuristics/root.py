"""The estimate of a search's root: one kernel for A* and the beam, since it takes as long to compile as their own."""

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel
from taquin.solvers.heuristics.estimator import ESTIMATOR, Estimator
from taquin.solvers.heuristics.linear_conflict import linear_conflict
from taquin.solvers.heuristics.manhattan import manhattan
from taquin.solvers.heuristics.pattern_db import evaluate


def estimate_root(estimator: Estimator, tiles: NDArray[np.uint16], words: NDArray[np.int64]) -> NDArray[np.int32]:
    """Fill in the board's words, and return its totals."""
    totals = np.zeros(max(len(estimator.patterns.group_of), 1), np.int32)  # tables may have more views than are used
    _estimate(estimator, tiles, words, totals)
    return totals[: estimator.views]


@kernel(numba.void(ESTIMATOR, numba.uint16[::1], numba.int64[::1], numba.int32[::1]), _nrt=False)
def _estimate(
    estimator: Estimator, tiles: NDArray[np.uint16], words: NDArray[np.int64], totals: NDArray[np.int32]
) -> None:
    if estimator.uses_patterns:
        evaluate(estimator.patterns, tiles, words, totals)
    elif estimator.uses_conflicts:
        totals[0] = linear_conflict(estimator.geometry, tiles)
    else:
        totals[0] = manhattan(estimator.geometry, tiles)
