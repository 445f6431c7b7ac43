"""The hash table of visited boards, with linear probing.

A slot holds a board's 32-bit hash above its node's number, or 0. Slots are in the order of their hashes, so the table
grows by one sequential pass that reads no board.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar.packing import Packed
from taquin.solvers.compiled.jit import kernel, step

Slots = NDArray[np.int64]

_NODE_MASK = 2**32 - 1
_MIXER = 0x5851F42D4C957F2D


@step
def hash_of(board: Packed) -> int:
    mixed = 0
    for word in range(len(board)):
        mixed = (mixed ^ mixed >> 29 ^ numba.int64(board[word])) * _MIXER
    return mixed >> 32 & _NODE_MASK


@step
def salted(code: int, salt: int) -> int:
    """Another hash for each salt, under which equal boards are different entries."""
    return code + salt * _MIXER & _NODE_MASK


@step
def first_slot(slots: Slots, code: int) -> int:
    return code * len(slots) >> 32


@step
def look_up(slots: Slots, boards: Packed, row: int, code: int) -> tuple[int, int]:
    """The slot for the board in this row, and the node with the same board, or 0."""
    slot = first_slot(slots, code)
    while True:
        entry = slots[np.uint64(slot)]
        if entry == 0 or (entry >> 32 & _NODE_MASK == code and _same_board(boards, row, entry & _NODE_MASK)):
            return slot, entry & _NODE_MASK
        slot = _next_slot(slots, slot)


@step
def enter(slots: Slots, slot: int, node: int, code: int) -> None:
    slots[np.uint64(slot)] = code << 32 | node


@step
def _next_slot(slots: Slots, slot: int) -> int:
    return slot + 1 if slot + 1 < len(slots) else 0


@step
def _same_board(boards: Packed, node: int, other: int) -> bool:
    difference = 0
    for word in range(boards.shape[1]):
        difference |= boards[node, word] ^ boards[other, word]
    return difference == 0


@kernel("void(int64[::1], int64[::1])", _nrt=False)
def move_entries(part: Slots, slots: Slots) -> None:
    """Enter a part of a smaller table."""
    for index in range(len(part)):
        entry = part[index]
        if entry:
            slot = first_slot(slots, entry >> 32 & _NODE_MASK)
            while slots[slot]:
                slot = _next_slot(slots, slot)
            slots[slot] = entry
