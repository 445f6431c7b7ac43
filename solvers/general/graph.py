"""A puzzle as the kernels see it: only the cells that a blank can reach, numbered anew, and the tiles on them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.moves import moves_from_clicks
from taquin.solvers.heuristics.geometry import all_distances

# For each cell, the next one up, left, right and down, or the cell itself if there is none.
Neighbours: TypeAlias = tuple[tuple[int, ...], ...]

_LARGEST_TRACKED_CLASS = 8


class Target(NamedTuple):
    """A cell that must get a tile of a class."""

    cell: int
    tile: int


class CellGraph:
    def __init__(self, board: ClassedBoard) -> None:
        self.board = board
        around = _neighbours(board)
        blanks = [cell for cell, tile in enumerate(board.tiles) if tile == BLANK]
        self.origins = sorted(_reached(around, blanks))  # each cell's number on the board
        numbers = {origin: cell for cell, origin in enumerate(self.origins)}
        self.neighbours: Neighbours = tuple(tuple(map(numbers.__getitem__, around[cell])) for cell in self.origins)
        self.layout = bytes(chain(*self.neighbours))  # the same, and quick to hash
        self.tiles = [board.tiles[origin] for origin in self.origins]
        self.wanted = [board.wanted[origin] for origin in self.origins]
        self.counts = Counter(self.tiles)
        self.classes = max(board.tiles) + 1
        self._cut_off = [cell for cell in range(len(board.tiles)) if cell not in numbers]

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def lacks_tiles(self) -> bool:
        """Whether the board is unsolvable since a tile is out of every blank's reach."""
        board, needed = self.board, Counter(tile for tile in self.wanted if self.is_strict(tile))
        is_stuck = not all(board.accepts(cell, board.tiles[cell]) for cell in self._cut_off)
        return is_stuck or bool(needed - self.counts) or not self.homes(BLANK)

    def reversed(self) -> "CellGraph | None":
        """The way from the goal to the board, if there is just one goal."""
        board = self.board
        if ANYTHING in board.wanted or board.like_blank != BLANK:
            return None
        graph = CellGraph(board._replace(tiles=board.wanted, wanted=board.tiles))
        return graph if graph.origins == self.origins else None

    def homes(self, tile: int) -> list[int]:
        """The cells on which a tile of the class, or a blank, can end."""
        if tile == self.board.like_blank == BLANK and self.wanted.count(BLANK) == self.counts[BLANK]:
            return [cell for cell, wanted in enumerate(self.wanted) if wanted == BLANK]
        return [cell for cell, origin in enumerate(self.origins) if self.board.accepts(origin, tile)]

    @cached_property
    def distances(self) -> NDArray[np.int32]:
        return all_distances(np.array(self.neighbours))

    @cached_property
    def corridors(self) -> set[int]:
        """The cells that are in no open square of four. Tiles cannot pass each other there."""
        around, roomy = self.neighbours, set[int]()
        for cell, (_, _, right, down) in enumerate(around):
            if len(square := {cell, right, down, around[right][3]}) == 4:
                roomy |= square
        return set(range(len(self))) - roomy

    @cached_property
    def blank_homes(self) -> tuple[int, ...]:
        """For the tables, which follow a blank only if it is the only one."""
        return tuple(self.homes(BLANK)) if self.counts[BLANK] == 1 else ()

    @cached_property
    def targets(self) -> list[Target]:
        """The cells that tables are made for.

        A table is read for every choice of tiles for its cells, so a large class is left out if its tiles' distances
        from their homes can stand in. They cannot where a tile may stay on an open cell.
        """
        most = len(self) if ANYTHING in self.wanted else _LARGEST_TRACKED_CLASS
        cells = enumerate(self.wanted)
        return [Target(cell, tile) for cell, tile in cells if self.is_strict(tile) and self.counts[tile] <= most]

    def tiles_on_board(self, tiles: Iterable[int]) -> tuple[int, ...]:
        """The whole board, with these on the graph's cells."""
        placed = dict(zip(self.origins, tiles, strict=True))
        return tuple(placed.get(cell, tile) for cell, tile in enumerate(self.board.tiles))

    def moves(self, clicks: Iterable[tuple[int, int]]) -> str:
        """For pairs of the blank's cell and the cell clicked."""
        return moves_from_clicks(self.board, ((self.origins[blank], self.origins[cell]) for blank, cell in clicks))

    def is_strict(self, wanted: int) -> bool:
        """Whether a cell that wants this takes one class of tiles, and nothing else."""
        return wanted > BLANK and wanted != self.board.like_blank


def _reached(neighbours: Sequence[Sequence[int]], sources: list[int]) -> set[int]:
    found, queue = set(sources), list(sources)
    for cell in queue:
        queue += (new := set(neighbours[cell]) - found)
        found |= new
    return found


def _neighbours(board: ClassedBoard) -> list[list[int]]:
    tiles, cols, around = board.tiles, board.cols, []
    for cell in range(len(tiles)):
        others = cell - cols, cell - (cell % cols > 0), cell + ((cell + 1) % cols > 0), cell + cols
        around.append([other if 0 <= other < len(tiles) and tiles[other] != WALL else cell for other in others])
    return around
