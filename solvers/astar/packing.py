"""Boards packed into 32-bit words, at as few bits a tile as the board's size allows."""

from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step

Packed = NDArray[np.uint32]


class Packing(NamedTuple):
    places: NDArray[np.uint32]  # by cell: its first bit in the board
    tile_mask: int


@lru_cache(maxsize=32)
def packing_of(cells: int) -> Packing:
    bits = max((cells - 1).bit_length(), 1)
    word, place = np.divmod(np.arange(cells, dtype=np.uint32), 32 // bits)
    return Packing(32 * word + bits * place, (1 << bits) - 1)


def packed(packing: Packing, tiles: NDArray[np.uint16]) -> Packed:
    return np.bincount(packing.places >> 5, weights=tiles << (packing.places & 31)).astype(np.uint32)


@step
def tile_at(packing: Packing, board: Packed, cell: int) -> int:
    place: int = numba.int64(packing.places[np.uint64(cell)])
    word: int = numba.int64(board[place >> 5])
    return word >> (place & 31) & packing.tile_mask


@step
def toggle(packing: Packing, board: Packed, cell: int, bits: int) -> None:
    place = numba.int64(packing.places[np.uint64(cell)])
    board[place >> 5] ^= bits << (place & 31)


@step
def copy_row(rows: NDArray[np.integer], source: int, target: int) -> None:
    for column in range(rows.shape[1]):
        rows[np.uint64(target), column] = rows[np.uint64(source), column]
