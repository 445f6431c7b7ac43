"""Fills one outer line of the unsolved rectangle.

Everything here is seen so that the line is the top row and fills from the left. The rectangle is at least three rows
high and two columns wide.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from taquin.protocol.metric import Metric
from taquin.protocol.moves import opposite
from taquin.solvers.constructive.grid import Grid

_Offset = tuple[int, int]
_Surroundings = tuple[int, bool, bool, bool]  # barred cells above, from the left; an edge below, left and right

_OFFSETS = {"U": (-1, 0), "L": (0, -1), "R": (0, 1), "D": (1, 0)}
_BACK = {letter: opposite(letter) for letter in _OFFSETS}
_AXES = str.maketrans("UDLR", "||--")
_WORTH_SLICING = 4  # fewer repeats are made faster move by move
# Exchanges the row's last two tiles within the two columns, starting with the blank under the first of them.
_EXCHANGE = "URDDLURULDDRULURD"


class View(NamedTuple):
    """Where the unsolved rectangle lies on the board."""

    origin: int  # its top left cell
    down: int
    right: int
    height: int
    width: int

    def transposed(self) -> "View":
        return View(self.origin, self.right, self.down, self.width, self.height)

    def below_top_row(self) -> "View":
        return View(self.origin + self.down, self.down, self.right, self.height - 1, self.width)


class Line:
    """The top row of a view, while it is being filled."""

    def __init__(self, grid: Grid, view: View, metric: Metric) -> None:
        self._grid, self._counts_slides, self._last_move = grid, metric is Metric.MULTI, ""
        self._origin, self._down, self._right, self._height, self._width = view
        self._steps = {"U": -view.down, "L": -view.right, "R": view.right, "D": view.down}
        self._on_board = str.maketrans("UDLR", "DURL" if view.right == -1 else "RLDU")
        self._placed = 0  # this many cells of the row must not be touched

    def fill(self) -> Iterator[str]:
        """Place the row's tiles, and yield the moves for each, as they are on the board."""
        for col in range(self._width - 2):
            yield self._carry(self._home(col), 0, col).translate(self._on_board)
            self._placed += 1
        yield from (moves.translate(self._on_board) for moves in self._place_last_two())

    def _place_last_two(self) -> Iterator[str]:
        """Stack them in the last column but one, and turn them into the row together."""
        col, grid = self._width - 2, self._grid
        first, last = self._home(col), self._home(col + 1)
        if grid.find(first) == first and grid.find(last) == last:
            return
        yield self._carry(last, 0, col)
        self._placed += 1
        if grid.blank == last:
            yield self._walk("D")
        if grid.find(first) == last:
            blank_row, blank_col = self._locate(grid.blank)
            yield self._walk(_way(1 - blank_row, col - blank_col))
            yield self._walk(_EXCHANGE)
            return
        yield self._carry(first, 1, col)
        approach, blank = self._approach(1, col)
        yield self._walk(approach + _ways_round(blank, self._surroundings(1, col))[-1, 1] + "LD")

    def _carry(self, tile: int, to_row: int, to_col: int) -> str:
        """Bring a tile to a cell, on a diagonal for as long as it can: that takes 3 moves a step, not 5."""
        row, col = self._locate(self._grid.find(tile))
        if row == to_row and col == to_col:
            return ""
        direct = self._counts_slides and self._approach_in_slides(row, col, _wanted(row, col, to_row, to_col))
        made, (planned, blank) = "", direct or self._approach(row, col)
        while row != to_row or col != to_col:
            wanted = _wanted(row, col, to_row, to_col)
            way, ahead, back, blank = _way_ahead(blank, wanted, self._surroundings(row, col))
            # How often one pattern of moves can be repeated below the top row.
            rise, run = row - 2, abs(col - to_col) - 1
            repeats = run if "U" not in wanted else rise if wanted == "U" or rise < run else run
            if repeats < _WORTH_SLICING:
                planned += way + back
                row, col = row - blank[0], col - blank[1]
            else:
                side = wanted.replace(ahead, "")
                made += self._walk(planned + way) + self._carry_far(ahead, side, repeats, row, col)
                planned = back
                row, col = self._locate(self._grid.blank)
        return made + self._walk(planned)

    def _carry_far(self, ahead: str, side: str, repeats: int, row: int, col: int) -> str:
        """With the blank ahead of the tile, take both straight on, or diagonally if there is a side."""
        if side:
            self._grid.carry_diagonally(self._steps[ahead], self._steps[side], repeats)
            return (_BACK[ahead] + side + ahead + _BACK[side] + ahead + side) * repeats
        side = "RL"[col == self._width - 1] if ahead == "U" else "DU"[row == self._height - 1]
        self._grid.carry_straight(self._steps[ahead], self._steps[side], repeats)
        return (_BACK[ahead] + side + ahead + ahead + _BACK[side]) * repeats

    def _approach(self, row: int, col: int) -> tuple[str, _Offset]:
        """The blank's way to the nearest of the eight cells around this one, and which that is. Nothing moves yet."""
        blank_row, blank_col = self._locate(self._grid.blank)
        right = (blank_col > col) - (blank_col < col)
        down = (blank_row > row) - (blank_row < row)
        if row + down == 0 and col + right < self._placed:
            down += 1
        return _way(row + down - blank_row, col + right - blank_col), (down, right)

    def _approach_in_slides(self, row: int, col: int, sides: str) -> tuple[str, _Offset] | None:
        """`_approach`, but right up to one of these sides of the tile with a single turn, if the blank can."""
        start, ways = self._locate(self._grid.blank), []
        for side in sides:
            end = row + _OFFSETS[side][0], col + _OFFSETS[side][1]
            vertical, horizontal = _way(end[0] - start[0], 0), _way(0, end[1] - start[1])
            for way, turn in (vertical + horizontal, (end[0], start[1])), (horizontal + vertical, (start[0], end[1])):
                if self._is_free(start, turn, row, col) and self._is_free(turn, end, row, col):
                    axes = (self._last_move + way + side).translate(_AXES)
                    ways.append((axes.count("|-") + axes.count("-|"), way, _OFFSETS[side]))
        return min(ways)[1:] if ways else None

    def _is_free(self, start: _Offset, end: _Offset, row: int, col: int) -> bool:
        """Whether a straight way avoids the placed tiles, and the one in this row and column."""
        (top, left), (bottom, right) = sorted((start, end))
        return not (top <= row <= bottom and left <= col <= right) and (top > 0 or left >= self._placed)

    def _walk(self, moves: str) -> str:
        self._last_move = moves[-1:] or self._last_move
        self._grid.walk(moves, self._steps)
        return moves

    def _surroundings(self, row: int, col: int) -> _Surroundings:
        """Which of the eight cells around this one are barred."""
        placed_above = 0 if row > 1 else 3 if row == 0 else min(max(self._placed - col + 1, 0), 3)
        return placed_above, row == self._height - 1, col == 0, col == self._width - 1

    def _home(self, col: int) -> int:
        return self._origin + col * self._right

    def _locate(self, cell: int) -> tuple[int, int]:
        """A cell's row and column in the view."""
        if self._right == -1:
            return divmod(self._origin - cell, -self._down)
        col, row = divmod(self._origin - cell, -self._right)
        return row, col


def _wanted(row: int, col: int, to_row: int, to_col: int) -> str:
    """The directions in which a tile is to go next."""
    up = "U" if row > to_row and (row > 1 or col >= to_col) else ""
    return up + ("L" if col > to_col else "R" if col < to_col else "")


def _way(down: int, right: int) -> str:
    """Down first and up last, which keeps the blank off the placed tiles."""
    return "D" * down + "R" * right + "L" * -right + "U" * -down


@cache
def _way_ahead(blank: _Offset, wanted: str, surroundings: _Surroundings) -> tuple[str, str, str, _Offset]:
    """The shortest way round a tile to a wanted side, that side, the move that slides the tile, and the blank then."""
    ways = _ways_round(blank, surroundings)
    ahead = min(wanted, key=lambda letter: len(ways[_OFFSETS[letter]]))
    return ways[_OFFSETS[ahead]], ahead, _BACK[ahead], _OFFSETS[_BACK[ahead]]


@cache
def _ways_round(blank: _Offset, surroundings: _Surroundings) -> dict[_Offset, str]:
    """The blank's shortest way to each free cell around a tile at (0, 0)."""
    barred_above, bottom, left, right = surroundings
    free = {(row, col) for row in range(-1, 2 - bottom) for col in range(left - 1, 2 - right)}
    free -= {(0, 0), *((-1, col - 1) for col in range(barred_above))}
    ways, queue = {blank: ""}, [blank]
    for row, col in queue:
        for letter, (down, across) in _OFFSETS.items():
            if (cell := (row + down, col + across)) in free and cell not in ways:
                ways[cell] = ways[row, col] + letter
                queue.append(cell)
    return ways
