"""Makes the index of a table, as `layout` describes it."""

import math
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.tables.layout import LOW_AT, low_cells


def cell_sets(cells: int, tiles: int) -> NDArray[np.int64]:
    """The mask of every set of so many cells, in increasing order."""
    masks = np.zeros(1, np.int64)
    for size in range(1, tiles + 1):
        masks = np.concatenate([masks[: math.comb(top, size - 1)] | 1 << top for top in range(size - 1, cells)])
    return masks


def make_index(masks: NDArray[np.int64], regions: NDArray[np.uint8], tiles: int) -> NDArray[np.uint8]:
    """`regions[set, cell]` numbers the regions of each set's free cells. The size is a whole number of cache lines."""
    cells, half = regions.shape[1], low_cells(regions.shape[1])
    sets_at = LOW_AT + 4 * ((1 << half) + (1 << cells - half))
    ones = np.bitwise_count(np.arange(1 << half))
    low = np.zeros(1 << half, np.uint32)
    for count in range(min(tiles, half) + 1):
        low[ones == count] = 8 * np.arange(math.comb(half, count))
    high = sets_at + 8 * np.searchsorted(masks, np.arange(1 << cells - half) << half)

    # Few sets wall off a pocket, and fewer in a way of their own: their shared rows stay in the CPU's cache.
    pockets = regions.max(axis=1).astype(np.int64)
    rows, row_of = np.unique(regions[pockets > 0].view(f"V{cells}").ravel(), return_inverse=True)
    sets = np.empty((len(masks), 2), np.uint32)
    sets[:, 0] = np.cumsum(pockets + 1) - pockets - 1
    sets[:, 1] = sets_at + sets.nbytes
    sets[pockets > 0, 1] += (cells * (row_of + 1)).astype(np.uint32)

    parts: list[NDArray[Any]] = [
        _order_ranks(tiles),
        low,
        high.astype(np.uint32),
        sets,
        np.zeros(cells, np.uint8),
        rows,
    ]
    index = np.concatenate([part.ravel().view(np.uint8) for part in parts])
    return np.pad(index, (0, -len(index) % 64))


def rank_shifts(tiles: int, cols: int) -> NDArray[np.uint16]:
    """`shifts[i, j, rank]` is that order's rank once its i-th tile is the j-th, where one move can do that."""
    orders, (first, later) = _orders(tiles), _order_ranks(tiles)
    shifts = np.zeros((tiles, tiles, len(orders)), np.uint16)
    for old in range(tiles):
        for new in range(max(0, old - cols + 1), min(tiles, old + cols)):
            places = list(range(tiles))
            places.insert(new, places.pop(old))
            packed = _packed(orders[:, places])
            shifts[old, new] = first[packed & 4095] + later[packed >> 12]
    return shifts


def _orders(tiles: int) -> NDArray[np.int64]:
    return np.array(list(permutations(range(tiles))))


def _packed(orders: NDArray[np.int64]) -> NDArray[np.int64]:
    return orders @ 8 ** np.arange(orders.shape[1])


def _order_ranks(tiles: int) -> NDArray[np.uint16]:
    packed = _packed(_orders(tiles))
    rank = np.arange(len(packed))
    among_later = rank % math.factorial(max(tiles - 4, 0))
    ranks = np.zeros((2, 4096), np.uint16)
    ranks[0, packed & 4095], ranks[1, packed >> 12] = rank - among_later, among_later
    return ranks
