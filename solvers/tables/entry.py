"""Steps that lead from a group's word to its entry. `index` is an address, and cells are in the table's own frame."""

from taquin.solvers.compiled.jit import step
from taquin.solvers.tables import grid as grids
from taquin.solvers.tables.grid import Grid
from taquin.solvers.tables.intrinsics import count_ones, read8, read16, read32
from taquin.solvers.tables.layout import CELLS_MASK, LATER_TILES_AT, LOW_AT, ORDER_SHIFT, PHASE_SHIFT

beside = step(grids.beside)


@step
def region_around(grid: Grid, free: int, seed: int) -> int:
    """The cells of the mask `free` that are connected to the mask `seed`."""
    region = 0
    while region != seed:
        region = seed
        seed |= beside(grid, seed) & free
    return region


@step
def tiles_before(word: int, cell: int) -> int:
    return count_ones(word & (1 << cell) - 1)


@step
def moved(word: int, source: int, target: int) -> int:
    """The word after a tile has moved, still with the phase from before."""
    old = ORDER_SHIFT + 3 * tiles_before(word, source)
    word ^= 1 << source | 1 << target
    new = ORDER_SHIFT + 3 * tiles_before(word, target)
    from_tile_on = word >> old
    without = word - (from_tile_on - (from_tile_on >> 3) << old)
    return without + (7 * (without >> new) + (from_tile_on & 7) << new)


@step
def set_of(grid: Grid, index: int, word: int) -> int:
    """The address of the record of the word's set of cells."""
    halves = 1 << grid.low_cells
    low, high = word & halves - 1, (word & CELLS_MASK) >> grid.low_cells
    return index + read32(index + LOW_AT + 4 * low) + read32(index + LOW_AT + 4 * (halves + high))


@step
def node_of(cell_set: int, index_plus_blank: int) -> int:
    return read32(cell_set) + read8(read32(cell_set + 4) + index_plus_blank)


@step
def rank_of(index: int, word: int) -> int:
    order = word >> ORDER_SHIFT
    return read16(index + 2 * (order & 4095)) + read16(index + LATER_TILES_AT + 2 * (order >> 12))


@step
def read_bit(bit_address: int) -> int:
    return read8(bit_address >> 3) >> (bit_address & 7) & 1


@step
def rises(word: int, bit: int) -> int:
    """1 if a move from the word's phase to an entry that stores `bit` goes up, and 0 if it goes down."""
    return (((word >> PHASE_SHIFT) - 1) >> 1 ^ bit) & 1


@step
def rephased(word: int, rise: int) -> int:
    """The word with its phase one up or one down."""
    return word ^ (3 - 2 * ((word >> PHASE_SHIFT ^ rise) & 1)) << PHASE_SHIFT
