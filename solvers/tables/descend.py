"""Runs `Descend`."""

from typing import Any

import numba
import numpy as np

from taquin.solvers.compiled.jit import kernel, unchecked
from taquin.solvers.heuristics.pattern_db import PATTERNS, Patterns, encode, slide
from taquin.solvers.model.task import Bound, Context, Found, Search
from taquin.solvers.tables.entry import beside
from taquin.solvers.tables.exact import Descend
from taquin.solvers.tables.intrinsics import lowest_one

_MOST_MOVES = 36  # on the 2x4, the hardest shape with an exact table
_UP, _LEFT, _RIGHT, _DOWN = b"ULRD"


def run(task: Descend, context: Context) -> Search[None]:
    assert context.tables is not None and context.tables.table_set.exact
    letters = bytearray(2 * _MOST_MOVES)
    length, looked_up = _descend(context.tables.patterns, bytes(context.problem.tiles), letters)
    context.expanded += length
    context.generated += looked_up
    yield Bound(length)
    yield Found(letters[:length].decode())


@unchecked
@kernel((PATTERNS, numba.typeof(b""), numba.typeof(bytearray())))
def _descend(patterns: Patterns, tiles: Any, letters: bytearray) -> tuple[int, int]:
    """Write the moves to `letters`. Returns their number, and how many boards were looked up."""
    words = np.empty(1, np.int64)
    blank = encode(patterns, tiles, words)
    word, untried, length, looked_up = words[0], beside(patterns.grid, 1 << blank), 0, 0
    while untried and length < len(letters):
        cell = lowest_one(untried)
        untried &= untried - 1
        looked_up += 1
        after, change = slide(patterns, 0, word, cell, blank)
        if change < 0:
            back, forth = (_LEFT, _RIGHT) if abs(cell - blank) == 1 else (_UP, _DOWN)
            letters[length] = back if cell < blank else forth
            untried = beside(patterns.grid, 1 << cell) ^ 1 << blank
            word, blank, length = after, cell, length + 1
    return length, looked_up
