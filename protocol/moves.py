"""The notations for moves, and replaying them.

Inside taquin, moves are always a string of the letters U, D, L and R for the way the blank goes, a letter a tile.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.metric import Metric, count_slides

NOTATIONS = ("blank", "tile", "numbers", "cells")
ARRAY_NOTATIONS = ("numbers", "cells")  # they name clicks, so they differ between the metrics
Moves: TypeAlias = str | Sequence[int]

_OPPOSITE = str.maketrans("UDLR", "DURL")
_WALL = -1


def opposite(letters: str) -> str:
    """Turns the `blank` notation into `tile`, and back."""
    return letters.translate(_OPPOSITE)


def undo(moves: str) -> str:
    """The moves that take these back."""
    return opposite(moves)[::-1]


def stretches(moves: str, letters: int) -> Iterator[str]:
    """The moves, about so many letters at a time, with no slide cut in two."""
    start = 0
    while start < len(moves):
        stop = start + letters
        while stop < len(moves) and moves[stop] == moves[stop - 1]:
            stop += 1
        yield moves[start:stop]
        start = stop


class IllegalMoveError(ValueError):
    """A move that cannot be made. `index` counts letters, or else clicks, from the start of the replay."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


class Replay:
    """A board that moves are made on, and counted. A long solution may be played in pieces."""

    def __init__(self, board: Board, metric: Metric = Metric.SINGLE) -> None:
        self.tiles_moved = self.slides = 0
        self._rows, self._cols, self._metric = board.rows, board.cols, metric
        self._layout = _layout(board.rows, board.cols)
        self._grid = list(self._layout.to_grid((*board.tiles, _WALL)))
        self._blank = self._grid.index(0)
        self._last_letter = ""
        self._places: dict[int, int] = {}  # of the tiles, kept only while clicks are read

    @property
    def board(self) -> Board:
        return Board(self._rows, self._cols, self._layout.to_tiles(self._grid)[:-1])

    @property
    def counts(self) -> dict[str, int]:
        """The length so far in each metric."""
        return {"single": self.tiles_moved, "multi": self.slides}

    @property
    def length(self) -> int:
        return self.counts[self._metric]

    def play(self, moves: str) -> list[int]:
        """Move the blank, and return the tiles that slid. An illegal move raises, after those before it are made."""
        grid, blank = self._grid, self._blank
        slid: list[int] = []
        for step in map(self._layout.steps.__getitem__, moves):
            tile = grid[blank + step]
            if tile < 0:
                break
            grid[blank] = tile
            blank += step
            slid.append(tile)
        grid[blank], self._blank, self._places = 0, blank, {}
        self._count(moves[: len(slid)])
        if len(slid) < len(moves):
            raise IllegalMoveError(self.tiles_moved)
        return slid

    def read(self, moves: Moves, notation: str) -> str:
        """Make moves that are in any notation, and return them as the blank's. Raises as `play` does."""
        if not isinstance(moves, str):
            return self._click(self._tiles_at(moves) if notation == "cells" else moves)
        letters = opposite(moves) if notation == "tile" else moves
        self.play(letters)
        return letters

    def write(self, moves: str, notation: str) -> str | list[int]:
        """Make the blank's moves, and return them in any notation."""
        start, slid = self._blank, self.play(moves)
        if notation not in ARRAY_NOTATIONS:
            return opposite(moves) if notation == "tile" else moves
        if notation == "cells":
            return self._cells_of(moves, start)
        if self._metric is Metric.SINGLE:
            return slid
        return [slid[end - 1] for end in accumulate(map(len, self._metric.pieces(moves)))]

    def write_one(self, move: str, notation: str) -> str | int | list[int]:
        """As `write`, for a move that counts one: its letters, the tile to click, or a pair of cells."""
        written = self.write(move, notation)
        return written[0] if notation == "numbers" else written

    def _count(self, letters: str) -> None:
        if letters:
            self.tiles_moved += len(letters)
            self.slides += count_slides(letters) - (letters[0] == self._last_letter)
            self._last_letter = letters[-1]

    def _click(self, tiles: Iterable[int]) -> str:
        """Push each tile, with those between it and the blank. Each counts one, even where two could have been one."""
        grid, blank, legal = self._grid, self._blank, _clicks(self._rows, self._cols, self._metric)
        places = self._places = self._places or {tile: place for place, tile in enumerate(grid) if tile > 0}
        slides_before, made, is_illegal = self.slides, [], False
        for clicked in tiles:
            if (click := legal.get(places.get(clicked, blank) - blank)) is None:
                is_illegal = True
                break
            letters, step = click
            for _ in letters:
                tile = grid[blank] = grid[blank + step]
                places[tile] = blank
                blank += step
            grid[blank] = 0
            made.append(letters)
        self._blank = blank
        self._count(moves := "".join(made))
        if self._metric is Metric.MULTI:
            self.slides = slides_before + len(made)
        if is_illegal:
            raise IllegalMoveError(self.length)
        return moves

    def _tiles_at(self, cells: Sequence[int]) -> Iterator[int]:
        """The tile that each pair of cells clicks, once the clicks before it are made; 0 for a pair that is wrong."""
        grid, places = self._grid, self._layout.places
        for clicked, blank in zip(cells[::2], cells[1::2], strict=True):
            yield grid[places.get(clicked, 0)] if grid[places.get(blank, 0)] == 0 else 0

    def _cells_of(self, moves: str, start: int) -> list[int]:
        """`start` is the blank's place before the moves."""
        row, col = divmod(start, 2 * self._cols)
        steps = {"U": -self._cols, "D": self._cols, "L": -1, "R": 1}
        pushes = [steps[piece[0]] * len(piece) for piece in self._metric.pieces(moves)]
        path = accumulate(pushes, initial=(row - 1) * self._cols + col)
        return [cell for blank, clicked in pairwise(path) for cell in (clicked, blank)]


@lru_cache(maxsize=64)
def _clicks(rows: int, cols: int, metric: Metric) -> dict[int, tuple[str, int]]:
    """By how far a tile's place is from the blank's: the letters of clicking it, and the step of each."""
    ways = ("U", -2 * cols, rows), ("D", 2 * cols, rows), ("L", -1, cols), ("R", 1, cols)
    return {
        step * tiles: (letter * tiles, step)
        for letter, step, side in ways
        for tiles in range(1, metric.reach(side - 1) + 1)
    }


class _Layout(NamedTuple):
    """A board within walls, which make the test for an edge a single comparison. A *place* is an index in that grid.

    With rows of twice the width, the difference of two places tells whether they are in line.
    """

    places: dict[int, int]  # by cell
    steps: dict[str, int]
    to_grid: Callable[[Sequence[int]], tuple[int, ...]]  # from the tiles, followed by a wall
    to_tiles: Callable[[Sequence[int]], tuple[int, ...]]  # and back


@lru_cache(maxsize=16)
def _layout(rows: int, cols: int) -> _Layout:
    places = {cell: (cell // cols + 1) * 2 * cols + cell % cols for cell in range(rows * cols)}
    cells = [-1] * (2 * cols * (rows + 2))
    for cell, place in places.items():
        cells[place] = cell
    steps = {"U": -2 * cols, "D": 2 * cols, "L": -1, "R": 1}
    return _Layout(places, steps, itemgetter(*cells), itemgetter(*places.values(), 0))


def after(board: Board, moves: str) -> Board:
    """The board that the blank's moves lead to."""
    replay = Replay(board)
    replay.play(moves)
    return replay.board
