"""Looks boards up in additive, zero-aware pattern databases.

A search keeps one word for each group, and a total for each view. Every total is admissible, and is 0 only at the goal.
"""

from typing import Any

import numba
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.tables.entry import (
    beside,
    moved,
    node_of,
    rank_of,
    read_bit,
    region_around,
    rephased,
    rises,
    set_of,
    tiles_before,
)
from taquin.solvers.tables.grid import Grid
from taquin.solvers.tables.intrinsics import count_ones, lowest_one
from taquin.solvers.tables.layout import CELLS_MASK, ORDER_SHIFT, PHASE_SHIFT
from taquin.solvers.tables.patterns import NO_PATTERNS, Patterns

__all__ = [
    "NO_PATTERNS",
    "PATTERNS",
    "Patterns",
    "encode",
    "entry_of",
    "evaluate",
    "locate",
    "slide",
    "whole_entry",
]

PATTERNS = numba.typeof(NO_PATTERNS)


@step
def slide(patterns: Patterns, group: int, word: int, source: int, target: int) -> tuple[int, int]:
    """A group's word after its tile has slid from `source` to `target`, and the change in its entry: +1 or -1."""
    word, bit_address = locate(patterns, group, word, source, target)
    rise = rises(word, read_bit(bit_address))
    return rephased(word, rise), 2 * rise - 1


@step
def locate(patterns: Patterns, group: int, word: int, source: int, target: int) -> tuple[int, int]:
    """The first half of `slide`, for a search that overlaps many reads: the word, and its entry's address in bits."""
    record = patterns.groups[group]
    source, target = numba.int64(record.frame[source]), numba.int64(record.frame[target])
    word = moved(word, source, target)
    return word, _address(patterns.grid, record, word, source)


@step
def entry_of(record: Any, cell_set: int, word: int, blank: int) -> int:
    """The address in bits of a group's entry, from that of its set of cells. The blank is in the table's frame."""
    address: int = record.rows + node_of(cell_set, record.index + blank) * record.row_bits + rank_of(record.index, word)
    return address


@step
def encode(patterns: Patterns, tiles: NDArray[Any], words: NDArray[Any]) -> int:
    """Fill in a board's words. Returns the blank's cell."""
    views, cells = patterns.group_of.shape
    blank = 0
    for group in range(len(patterns.groups)):
        words[group] = 0
    for cell in range(cells):
        if tiles[cell] == patterns.blank:
            blank = cell
            continue
        for view in range(views):
            group = patterns.group_of[view, tiles[cell]]
            words[group] |= 1 << numba.int64(patterns.groups[group].frame[cell])
    for cell in range(cells):
        for view in range(views if cell != blank else 0):
            group = patterns.group_of[view, tiles[cell]]
            place = tiles_before(words[group], numba.int64(patterns.groups[group].frame[cell]))
            words[group] |= numba.int64(patterns.label_of[view, tiles[cell]]) << ORDER_SHIFT + 3 * place
    for group in range(len(patterns.groups)):
        record, word = patterns.groups[group], words[group]
        bit = read_bit(_address(patterns.grid, record, word, numba.int64(record.frame[blank])))
        # Each move takes one tile to the other colour, which gives bit 0 of the entry.
        parity = (count_ones(word & patterns.grid.dark) ^ record.home_parity) & 1
        words[group] = word | (2 * bit + parity) << PHASE_SHIFT
    return blank


@step
def evaluate(patterns: Patterns, tiles: NDArray[Any], words: NDArray[Any], totals: NDArray[Any]) -> int:
    """As `encode`, and fill in each view's estimate. This walks every group home, so it is for a search's root."""
    blank = encode(patterns, tiles, words)
    views, cells = patterns.group_of.shape
    for view in range(views):
        total = 0
        for tile in range(cells):
            group = numba.int64(patterns.group_of[view, tile])
            if tile != patterns.blank and patterns.label_of[view, tile] == 0:
                total += whole_entry(patterns, group, words[group], blank)
        totals[view] = total
    return blank


@step
def whole_entry(patterns: Patterns, group: int, word: int, blank: int) -> int:
    """The number of steps downhill, since only the goal has no lower neighbour."""
    record = patterns.groups[group]
    steps, blank = -1, numba.int64(record.frame[blank])
    while blank >= 0:
        word, blank = _step_down(patterns.grid, record, word, blank)
        steps += 1
    return steps


@step
def _address(grid: Grid, record: Any, word: int, blank: int) -> int:
    return entry_of(record, set_of(grid, record.index, word), word, blank)


@step
def _step_down(grid: Grid, record: Any, word: int, blank: int) -> tuple[int, int]:
    """The word and the blank's cell one move nearer home, or a cell of -1."""
    region = region_around(grid, grid.cells & ~word, 1 << blank)
    sources = beside(grid, region) & word & CELLS_MASK
    while sources:
        source = lowest_one(sources)
        sources &= sources - 1
        targets = beside(grid, 1 << source) & region
        while targets:
            after = moved(word, source, lowest_one(targets))
            targets &= targets - 1
            if not rises(after, read_bit(_address(grid, record, after, source))):
                return rephased(after, 0), source
    return word, -1
