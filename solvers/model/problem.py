"""The canonical form that every search works on.

A tile is named by its home cell, so the goal is always 0, 1, 2, ... and the blank is named `shape.home`. The board
is turned or mirrored until rows <= cols and that home is as early as it can be: cell 0, if it is any corner. So all
goals of one shape and home share their tables and networks.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import after, undo

LETTERS = "ULRD"  # kernels number the directions in this order, so that 3 - d undoes d


class Symmetry(NamedTuple):
    """A way to turn or mirror a board: first the flips, then the transposition."""

    transpose: bool = False
    flip_rows: bool = False
    flip_cols: bool = False

    def size(self, rows: int, cols: int) -> tuple[int, int]:
        return (cols, rows) if self.transpose else (rows, cols)

    def cell(self, cell: int, rows: int, cols: int) -> int:
        """Where a cell of a rows x cols board goes."""
        row, col = divmod(cell, cols)
        row, col = rows - 1 - row if self.flip_rows else row, cols - 1 - col if self.flip_cols else col
        return col * rows + row if self.transpose else row * cols + col

    @lru_cache(maxsize=128)  # noqa: B019 (it keeps only small tuples alive)
    def cells(self, rows: int, cols: int) -> tuple[int, ...]:
        """Where each cell of a rows x cols board goes."""
        return tuple(self.cell(cell, rows, cols) for cell in range(rows * cols))

    def moves(self, moves: str) -> str:
        """The same moves, as made on the turned board."""
        return moves.translate(str.maketrans("UDLR", self._letters))

    def moves_back(self, moves: str) -> str:
        """Moves on the turned board, as made on the original."""
        return moves.translate(_letters_back(self))

    def selected_moves_back(self, moves: str, rows: int, cols: int) -> str:
        """`moves_back` for moves that may select among several blanks. The size is the original's."""
        if moves.isascii():
            return self.moves_back(moves)
        selectors = {SELECTOR + image: SELECTOR + cell for cell, image in enumerate(self.cells(rows, cols))}
        return self.moves_back(moves.translate(selectors))

    @property
    def _letters(self) -> str:
        vertical, horizontal = ("LR", "UD") if self.transpose else ("UD", "LR")
        return vertical[:: -1 if self.flip_rows else 1] + horizontal[:: -1 if self.flip_cols else 1]


SYMMETRIES = tuple(Symmetry(*choice) for choice in product((False, True), repeat=3))


@cache
def _letters_back(symmetry: Symmetry) -> dict[int, int]:
    return str.maketrans(symmetry.moves("UDLR"), "UDLR")


class Shape(NamedTuple):
    """A board's size, the blank's home cell and the metric: all that a table or a network is made for."""

    rows: int
    cols: int
    home: int = 0
    metric: Metric = Metric.SINGLE

    @staticmethod
    def of(goal: Goal, metric: Metric = Metric.SINGLE) -> "Shape":
        """The canonical shape of a goal."""
        return canonical(goal.rows, goal.cols, goal.blank, metric)[0]

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    @property
    def reach(self) -> int:
        """The most tiles that one move can push."""
        return self.metric.reach(max(self.rows, self.cols, 2) - 1)

    def turned(self, symmetry: Symmetry) -> "Shape":
        return Shape(*symmetry.size(self.rows, self.cols), symmetry.cell(self.home, self.rows, self.cols), self.metric)

    @property
    @lru_cache(maxsize=1024)  # noqa: B019
    def symmetries(self) -> tuple[Symmetry, ...]:
        """Those that keep the size and the blank's home, the identity first."""
        return tuple(symmetry for symmetry in SYMMETRIES if self.turned(symmetry) == self)

    def distance(self, cell: int, other: int) -> int:
        return abs(cell // self.cols - other // self.cols) + abs(cell % self.cols - other % self.cols)

    def __str__(self) -> str:
        home, metric = f"@{self.home}" * bool(self.home), f"-{self.metric}" * (self.metric is not Metric.SINGLE)
        return f"{self.rows}x{self.cols}{home}{metric}"


@lru_cache(maxsize=1024)
def canonical(rows: int, cols: int, home: int, metric: Metric = Metric.SINGLE) -> tuple[Shape, Symmetry]:
    """The canonical shape, and the symmetry that leads to it."""
    shape = Shape(rows, cols, home, metric)
    symmetry = min(SYMMETRIES, key=shape.turned)
    return shape.turned(symmetry), symmetry


@dataclass(frozen=True)
class Problem:
    """A board to sort: `tiles[cell]` is the home of the tile in that cell."""

    shape: Shape
    tiles: tuple[int, ...]

    @staticmethod
    def of(board: Board, goal: Goal, metric: Metric = Metric.SINGLE) -> tuple["Problem", Symmetry]:
        """The canonical problem, and the symmetry that led to it."""
        shape, symmetry = canonical(board.rows, board.cols, goal.blank, metric)
        names, sources = _renaming(goal.tiles, symmetry.cells(board.rows, board.cols))
        return Problem(shape, tuple([names[board.tiles[cell]] for cell in sources])), symmetry

    @property
    def blank(self) -> int:
        """The blank's cell."""
        return self.tiles.index(self.shape.home)

    @cached_property
    def distances(self) -> list[int]:
        """The tiles' total distance from home: vertically, and horizontally."""
        rows, cols = _coordinates(self.shape.rows, self.shape.cols)
        vertical, horizontal, blank = 0, 0, self.shape.home
        for tile, row, col in zip(self.tiles, rows, cols, strict=True):
            if tile != blank:
                vertical += abs(rows[tile] - row)
                horizontal += abs(cols[tile] - col)
        return [vertical, horizontal]

    @property
    def manhattan(self) -> int:
        return sum(self.distances)

    @property
    def lower_bound(self) -> int:
        """One that takes no search."""
        vertical, horizontal = self.distances
        return self.shape.metric.distance_bound(vertical, horizontal, self.shape.rows, self.shape.cols)

    def round_up(self, bound: int) -> int:
        """The least length from `bound` on that a solution can have."""
        return self.shape.metric.round_up(bound, self.manhattan)

    def after(self, moves: str) -> "Problem":
        """The problem that is left after the moves. An illegal one raises `IllegalMoveError`."""
        swap = {0: self.shape.home, self.shape.home: 0}  # a Board calls its blank 0
        board = Board(self.shape.rows, self.shape.cols, tuple([swap.get(tile, tile) for tile in self.tiles]))
        return Problem(self.shape, tuple([swap.get(tile, tile) for tile in after(board, moves).tiles]))

    @property
    def is_solved(self) -> bool:
        return self.tiles == tuple(range(self.shape.cells))

    def is_solved_by(self, moves: str) -> bool:
        return self.after(moves).is_solved

    def turned(self, symmetry: Symmetry) -> "Problem":
        """An equally hard problem. `symmetry.moves_back` turns its solutions into this one's."""
        return Problem(self.shape.turned(symmetry), _turn(self.tiles, symmetry.cells(self.shape.rows, self.shape.cols)))

    @property
    def inverse(self) -> "Problem":
        """The way from the goal to this board. `undo` turns its solutions into this one's."""
        cells = sorted(range(len(self.tiles)), key=self.tiles.__getitem__)
        return Problem(self.shape._replace(home=self.blank), tuple(cells))

    def cornered(self, walk: str | None = None) -> tuple["Problem", str]:
        """A problem with the blank's home at cell 0, and the moves that make its solutions this one's when appended.

        `walk` leads the goal's blank to cell 0. By default it goes up, then left.
        """
        rows, cols, home = self.shape.rows, self.shape.cols, self.shape.home
        if walk is None:
            walk = "U" * (home // cols) + "L" * (home % cols)
        walked = Problem(self.shape, tuple(range(rows * cols))).after(walk)
        homes = {tile: cell for cell, tile in enumerate(walked.tiles)}
        return Problem(Shape(rows, cols, 0, self.shape.metric), tuple([homes[tile] for tile in self.tiles])), undo(walk)


@lru_cache(maxsize=64)
def _coordinates(rows: int, cols: int) -> tuple[list[int], list[int]]:
    """Each cell's row, and each cell's column."""
    return [cell // cols for cell in range(rows * cols)], list(range(cols)) * rows


@lru_cache(maxsize=16)
def _renaming(goal: tuple[int, ...], images: tuple[int, ...]) -> tuple[dict[int, int], list[int]]:
    """Each tile's canonical name, and the cell that each canonical cell comes from."""
    return dict(zip(goal, images, strict=True)), sorted(range(len(images)), key=images.__getitem__)


def _turn(tiles: tuple[int, ...], images: tuple[int, ...]) -> tuple[int, ...]:
    turned = [0] * len(images)
    for image, tile in zip(images, tiles, strict=True):
        turned[image] = images[tile]
    return tuple(turned)
