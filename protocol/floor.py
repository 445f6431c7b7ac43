"""The cells that are no walls, as a graph: its connected regions, and their blocks.

The board that a seed gives depends on the order in which these, and their cells, are listed.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from taquin.protocol.classes import WALL, ClassedBoard
from taquin.protocol.limits import check_walled_size


class Block(NamedTuple):
    """Two cells of a corridor, or a largest set of cells that the loss of no one cell would cut in two.

    Blocks meet in single cells. A lone blank that goes through one leaves behind as many tiles as it found there, and
    the same ones, so each tile keeps to its block.
    """

    cells: Sequence[int]  # first the entry, where the blank comes in. A ring's go round it
    is_ring: bool = False

    @property
    def entry(self) -> int:
        return self.cells[0]

    @property
    def is_corridor(self) -> bool:
        return len(self.cells) == 2


class Region(NamedTuple):
    """Cells that are connected."""

    cells: Sequence[int]  # a line's and a ring's are in order
    neighbours: Mapping[int, Sequence[int]]  # left empty for an open rectangle, which may be large
    is_line: bool = False
    is_ring: bool = False

    @property
    def is_track(self) -> bool:
        """Whether no tile can ever pass another."""
        return self.is_line or self.is_ring

    def blocks(self, blank: int) -> list[Block]:
        """As a blank on this cell finds them, each before those that lie beyond it (Hopcroft and Tarjan, 1973)."""
        if not self.neighbours:
            return [Block([blank, *range(blank), *range(blank + 1, len(self.cells))])]
        blocks: list[Block] = []
        depths, unplaced = {blank: 0}, list[int]()

        def highest_reached(cell: int) -> int:
            highest = depth = depths[cell]
            for other in self.neighbours[cell]:
                if other in depths:
                    highest = min(highest, depths[other])
                    continue
                depths[other], start = depth + 1, len(unplaced)
                unplaced.append(other)
                highest = min(highest, reached := highest_reached(other))
                if reached == depth:
                    blocks.append(self._block([cell, *unplaced[start:]]))
                    del unplaced[start:]
            return highest

        highest_reached(blank)
        return blocks[::-1]

    def _block(self, cells: list[int]) -> Block:
        inside = set(cells)
        return Block(cells, all(len(inside.intersection(self.neighbours[cell])) == 2 for cell in cells))


def regions(board: ClassedBoard) -> list[Region]:
    walls = [cell for cell, tile in enumerate(board.tiles) if tile == WALL] if WALL in board.tiles else []
    if walls:
        check_walled_size(board.rows, board.cols)
    return _regions(board.rows, board.cols, frozenset(walls))


def exits(blocks: Sequence[Block], end: int) -> list[int]:
    """For each block, the cell where the blank last is in it, if the blank ends on `end`."""
    found = []
    for block in reversed(blocks):
        found.append(end if end in block.cells else block.entry)
        end = block.entry if end in block.cells else end
    return found[::-1]


def is_even(destinations: Mapping[int, int], blank: int, cols: int) -> bool:
    """Whether moves could take what is on each of these cells to its destination, as far as parity goes.

    Each move swaps two cells and takes the blank to the other colour of a chessboard, so the two change together.
    """
    swaps, left = 0, dict(destinations)
    while left:
        start, cell = left.popitem()
        while cell != start:
            swaps, cell = swaps + 1, left.pop(cell)
    return (swaps + sum(divmod(blank, cols)) + sum(divmod(destinations[blank], cols))) % 2 == 0


def adjacent(cell: int, rows: int, cols: int) -> list[int]:
    row, col = divmod(cell, cols)
    steps = (-cols, row > 0), (-1, col > 0), (1, col < cols - 1), (cols, row < rows - 1)
    return [cell + step for step, is_inside in steps if is_inside]


@lru_cache(maxsize=64)
def _regions(rows: int, cols: int, walls: frozenset[int]) -> list[Region]:
    if not walls and min(rows, cols) > 1 and rows * cols > 4:
        return [Region(range(rows * cols), {})]
    floor = [cell for cell in range(rows * cols) if cell not in walls]
    neighbours = {cell: [other for other in adjacent(cell, rows, cols) if other not in walls] for cell in floor}
    found: list[Region] = []
    seen: set[int] = set()
    for start in sorted(floor, key=lambda cell: len(neighbours[cell])):  # a line is entered at an end
        if start not in seen:
            cells = list(_depth_first(start, neighbours, seen))
            is_track = all(len(neighbours[cell]) <= 2 for cell in cells)
            is_ring = is_track and len(neighbours[start]) == 2
            found.append(Region(cells, neighbours, is_track and not is_ring, is_ring))
    return found


def _depth_first(start: int, neighbours: Mapping[int, Sequence[int]], seen: set[int]) -> Iterable[int]:
    stack = [start]
    while stack:
        if (cell := stack.pop()) not in seen:
            seen.add(cell)
            stack += neighbours[cell]
            yield cell
