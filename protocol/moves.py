"""The notations for moves, and replaying them.

Inside taquin, moves are always a string of the letters U, D, L and R for the way the blank goes, a letter a tile.
With several blanks, the one character chr(SELECTOR + cell) selects the blank on that cell, and the letters after it
move that one. Such moves begin with a selector, and a letter follows each.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.classes import ClassedBoard
from taquin.protocol.metric import SELECTOR, Metric, count_slides, count_tiles

NOTATIONS = ("blank", "tile", "numbers", "cells")
ARRAY_NOTATIONS = ("numbers", "cells")  # they name clicks, so they differ between the metrics
Moves: TypeAlias = str | Sequence[int]
_Clicks: TypeAlias = dict[int, tuple[str, int]]

_OPPOSITE = str.maketrans("UDLR", "DURL")
_ONE_BLANKS_MOVES = re.compile("([^UDLR]?)([UDLR]*)")
_WALL = -1
_NOWHERE = -(10**6)  # a place in line with none


def opposite(letters: str) -> str:
    """Turns the `blank` notation into `tile`, and back."""
    return letters.translate(_OPPOSITE)


def undo(moves: str) -> str:
    """The moves that take these back, on a board with one blank."""
    return opposite(moves)[::-1]


def moves_from_clicks(board: Board | ClassedBoard, clicks: Iterable[tuple[int, int]]) -> str:
    """The moves for pairs of the blank's cell and the cell clicked, which must be in line."""
    cols, has_several, selected, moves = board.cols, board.tiles.count(0) > 1, -1, []
    for blank, clicked in clicks:
        if has_several and blank != selected:
            moves.append(chr(SELECTOR + blank))
        down, right = clicked // cols - blank // cols, clicked % cols - blank % cols
        moves.append("D" * down or "U" * -down or "R" * right or "L" * -right)
        selected = clicked
    return "".join(moves)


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

    def __init__(self, board: Board, metric: Metric = Metric.SINGLE, walls: Collection[int] = ()) -> None:
        """`walls` are cells, as in a `Goal`."""
        self.tiles_moved = self.slides = 0
        self._start, self._metric, self._walls = board, metric, walls
        self._layout = _layout(board.rows, board.cols)
        self._grid = list(self._layout.to_grid((*board.tiles, _WALL)))
        for cell in walls:
            self._grid[self._layout.places[cell]] = _WALL
        self._blank = self._grid.index(0)  # the one that is selected
        self._last_letter = ""
        self._places: dict[int, int] = {}  # of the tiles, kept only while clicks are read

    @property
    def board(self) -> Board:
        start, tiles = self._start, self._layout.to_tiles(self._grid)[:-1]
        if self._walls:
            tiles = tuple([first if tile == _WALL else tile for first, tile in zip(start.tiles, tiles, strict=True)])
        return Board(start.rows, start.cols, tiles)

    @property
    def counts(self) -> dict[str, int]:
        """The length so far in each metric."""
        return {"single": self.tiles_moved, "multi": self.slides}

    @property
    def length(self) -> int:
        return self.counts[self._metric]

    def play(self, moves: str) -> list[int]:
        """Move the blank, and return the tiles that slid. An illegal move raises, after those before it are made."""
        if not moves.isascii():
            return [tile for letters in self._selecting(moves) for tile in self.play(letters)]
        grid, blank = self._grid, self._blank
        slid: list[int] = []
        for step in map(self._layout.steps.__getitem__, moves):
            tile = grid[blank + step]
            if tile <= 0:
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
            return self._click(moves, notation)
        letters = opposite(moves) if notation == "tile" else moves
        self.play(letters)
        return letters

    def write(self, moves: str, notation: str) -> str | list[int]:
        """Make the blank's moves, and return them in any notation."""
        if notation == "cells" and not moves.isascii():
            return [cell for letters in self._selecting(moves) for cell in self._play_as_cells(letters)]
        if notation == "cells":
            return self._play_as_cells(moves)
        slid = self.play(moves)
        if notation not in ARRAY_NOTATIONS:
            return opposite(moves) if notation == "tile" else moves
        if self._metric is Metric.SINGLE:
            return slid
        return [slid[end - 1] for end in accumulate(map(len, self._metric.pieces(moves)))]

    def write_one(self, move: str, notation: str) -> str | int | list[int]:
        """As `write`, for a move that counts one: its letters, the tile to click, or a pair of cells."""
        written = self.write(move, notation)
        return written[0] if notation == "numbers" else written

    def _count(self, letters: str) -> None:
        if letters:
            self.tiles_moved += count_tiles(letters)
            self.slides += count_slides(letters) - (letters[0] == self._last_letter)
            self._last_letter = letters[-1]

    def _selecting(self, moves: str) -> Iterator[str]:
        """Each blank's letters in turn, with that blank selected."""
        for selector, letters in _ONE_BLANKS_MOVES.findall(moves):
            if selector:
                if self._grid[place := self._layout.places.get(ord(selector) - SELECTOR, 0)] != 0:
                    raise IllegalMoveError(self.tiles_moved)
                if place != self._blank or self._metric is Metric.MULTI:
                    self._blank, self._last_letter = place, ""
            yield letters

    def _click(self, moves: Sequence[int], notation: str) -> str:
        """Push each tile, with those between it and the blank. Each counts one, even where two could have been one."""
        legal, slides_before = _clicks(self._start.rows, self._start.cols, self._metric), self.slides
        made = self._click_cells(moves, legal) if notation == "cells" else self._click_tiles(moves, legal)
        self._count(played := "".join(made))
        if self._metric is Metric.MULTI:
            self.slides = slides_before + len(made)
        if len(made) * (2 if notation == "cells" else 1) < len(moves):
            raise IllegalMoveError(self.length)
        return played

    def _click_tiles(self, tiles: Sequence[int], legal: _Clicks) -> list[str]:
        """The letters of each click, up to the first that is illegal."""
        grid, blank, walls, made = self._grid, self._blank, self._walls, []
        places = self._places = self._places or {tile: place for place, tile in enumerate(grid) if tile > 0}
        for clicked in tiles:
            if (click := legal.get(places.get(clicked, blank) - blank)) is None:
                break
            letters, step = click
            if walls and _WALL in grid[places[clicked] : blank : -step]:
                break
            for _ in letters:
                tile = grid[blank] = grid[blank + step]
                places[tile] = blank
                blank += step
            grid[blank] = 0
            made.append(letters)
        self._blank = blank
        return made

    def _click_cells(self, cells: Sequence[int], legal: _Clicks) -> list[str]:
        """As `_click_tiles`, with a selector wherever another blank takes over."""
        grid, places, has_several = self._grid, self._layout.places, self._start.has_several_blanks
        selected, self._places, made = self._blank if self.tiles_moved else None, {}, []
        for clicked_cell, blank_cell in zip(cells[::2], cells[1::2], strict=True):
            clicked, blank = places.get(clicked_cell, _NOWHERE), places.get(blank_cell, 0)
            if (click := legal.get(clicked - blank)) is None or grid[blank]:
                break
            letters, step = click
            if min(pushed := grid[clicked:blank:-step]) <= 0:
                break
            grid[clicked - step : blank - step : -step], grid[clicked] = pushed, 0
            made.append(chr(SELECTOR + blank_cell) + letters if has_several and blank != selected else letters)
            selected = self._blank = clicked
        return made

    def _cell(self, place: int) -> int:
        row, col = divmod(place, 2 * self._start.cols)
        return (row - 1) * self._start.cols + col

    def _play_as_cells(self, moves: str) -> list[int]:
        start, cols = self._cell(self._blank), self._start.cols
        self.play(moves)
        steps = {"U": -cols, "D": cols, "L": -1, "R": 1}
        pushes = [steps[piece[0]] * len(piece) for piece in self._metric.pieces(moves)]
        path = accumulate(pushes, initial=start)
        return [cell for blank, clicked in pairwise(path) for cell in (clicked, blank)]


@lru_cache(maxsize=64)
def _clicks(rows: int, cols: int, metric: Metric) -> _Clicks:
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
