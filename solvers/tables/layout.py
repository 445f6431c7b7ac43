"""Where things are in a table's file, and in the word that stands for a group of tiles during a search.

An entry is the fewest moves of a group's tiles that bring them, and the blank's region, home. Its row is a *node*: a
set of occupied cells and one connected region of the free ones. Its column is the lexicographic rank of the tiles'
order, read in cell order. A move changes an entry by exactly 1, so the table keeps only bit 1, which tells up from
down.

A file is a header, an index and the rows. The index holds, one after another:

    orders   2 x 4096 uint16  by an order's first four tiles and by its others: two parts of its rank
    low      uint32           by the lower half of a set's mask, and
    high     uint32           by the upper half: two parts of the place of the set's record
    sets     2 x uint32       the set's first node, and the place of its row of regions
    regions  uint8            by cell: what the blank's being there adds to the first node

Places count bytes from the start of the index.
"""

import math
import struct

FORMAT = 1
MOST_CELLS = 36
MOST_TILES = 8  # in a group
MOST_VIEWS = 16  # that a search reads
MOST_GROUPS = 63  # in those views

HEADER = struct.Struct("<32sQ24x")  # the checksum, and where the rows start
CHECKSUM_BYTES = 32

LATER_TILES_AT = 2 * 4096
LOW_AT = 2 * LATER_TILES_AT

# A word is the mask of the group's cells, then its entry modulo 4, then its tiles in cell order at 3 bits each.
CELLS_MASK = (1 << MOST_CELLS) - 1
PHASE_SHIFT = MOST_CELLS
ORDER_SHIFT = PHASE_SHIFT + 2


def row_words(tiles: int) -> int:
    """The 64-bit words in a row."""
    return (math.factorial(tiles) + 63) // 64


def low_cells(cells: int) -> int:
    """How many cells are in the lower half of a mask."""
    return cells // 2
