"""One pass along a solution, which rewrites it in place."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

LONGEST_STRETCH = 256

_STATUS = np.dtype(
    [
        ("kept", np.int64),  # the solution is moves[:kept] and then moves[read:]
        ("read", np.int64),
        ("blank", np.int64),  # its cell between the two
        ("way", np.int8, LONGEST_STRETCH),  # a search's choices, from the stretch's end backwards
    ]
)


class Sweep(NamedTuple):
    status: NDArray[Any]
    moves: NDArray[Any]  # directions, or for slides a path
    origins: NDArray[np.int16]  # by cell: where its tile was at the start of the stretch in hand


def new_sweep(moves: NDArray[Any], cells: int, blank: int) -> Sweep:
    status = np.zeros(1, _STATUS)
    status["blank"] = blank
    return Sweep(status, moves, np.arange(cells, dtype=np.int16))


SWEEP = numba.typeof(new_sweep(np.zeros(1, np.uint8), 1, 0))
