"""Cuts out the moves between two visits of one board."""

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import kernel
from taquin.solvers.heuristics.geometry import GEOMETRY, Geometry
from taquin.solvers.shorten.sweep import SWEEP, Sweep

_MOST_SLOTS = 2**18  # so that the table stays in the cache; a loop of about as many moves may be missed


def new_visits(length: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The key of the board after each number of kept moves, and by a part of the key, the last such number."""
    return np.zeros(length + 1, np.int64), np.zeros(min(64 << length.bit_length(), _MOST_SLOTS), np.int32)


@kernel(numba.void(GEOMETRY, numba.int64[::1], numba.int32[::1], SWEEP, numba.int64), _nrt=False)
def cut_loops(geometry: Geometry, keys: NDArray[np.int64], slots: NDArray[np.int32], sweep: Sweep, steps: int) -> None:
    """Go on along the solution for that many moves."""
    status, moves = sweep.status[0], sweep.moves
    for _ in range(min(steps, len(moves) - status.read)):
        source = numba.int64(geometry.neighbours[status.blank, moves[status.read]])
        tile = sweep.origins[status.blank] = sweep.origins[source]
        key = keys[status.kept] ^ key_change(numba.int64(tile), source, status.blank)
        slot = key >> 32 & len(slots) - 1
        if slots[slot] <= status.kept and keys[slots[slot]] == key:
            status.kept = slots[slot]
        else:
            moves[status.kept] = moves[status.read]
            status.kept += 1
            keys[status.kept], slots[slot] = key, status.kept
        status.blank, status.read = source, status.read + 1
