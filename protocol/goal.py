"""What counts as solved, and which boards can be."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from taquin.protocol.board import OPEN, Board
from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.errors import InvalidParamsError, UnsolvableError, describe
from taquin.protocol.solvability import find_obstacle

GOALS = ("blank-last", "blank-first", "snail")


@dataclass(frozen=True, eq=False)
class Goal(Board):
    """One solved board, and the rules that say which others are. rules.py makes one from a request.

    Ask it whether a board is solved or solvable, rather than compare their tiles.
    """

    open_cells: frozenset[int] = frozenset()  # anything may end on these. `tiles` has the spare tiles there.
    alike: tuple[tuple[int, ...], ...] = ()  # groups of two or more numbers, sorted
    walls: frozenset[int] = frozenset()  # the cells of the locked tiles

    @staticmethod
    def of(board: Board) -> "Goal":
        return _goal_of(board.rows, board.cols, board.tiles)

    def __eq__(self, other: object) -> bool:
        return Board.__eq__(self, other) and (not isinstance(other, Goal) or self._rules == other._rules)

    __hash__ = Board.__hash__

    @cached_property
    def is_plain(self) -> bool:
        """Whether there is one blank, no wall, and one solved board."""
        return not (self.alike or self.walls or len(self.open_cells) > 1 or self.has_repeats)

    @property
    def board(self) -> Board:
        return Board(self.rows, self.cols, self.tiles)

    @property
    def locked(self) -> list[int]:
        return sorted({self.tiles[cell] for cell in self.walls})

    def to_rows(self) -> list[list[int]]:
        """As it was asked for, with OPEN on the open cells."""
        rows = super().to_rows()
        for cell in self.open_cells:
            rows[cell // self.cols][cell % self.cols] = OPEN
        return rows

    def classify(self, board: Board) -> ClassedBoard:
        """The board must have this goal's tiles."""
        classes, wanted, like_blank = self._classes
        return ClassedBoard(self.rows, self.cols, tuple(map(classes.__getitem__, board.tiles)), wanted, like_blank)

    def is_met_by(self, board: Board) -> bool:
        return board.tiles == self.tiles or (not self.is_plain and self.classify(board).is_solved)

    def count_misplaced(self, board: Board) -> int:
        """The tiles on cells that do not accept them or, if they are more, the tiles that cells still lack."""
        classed = self.classify(board)
        wrong = [cell for cell, tile in enumerate(classed.tiles) if not classed.accepts(cell, tile)]
        return max(sum(classes[cell] != BLANK for cell in wrong) for classes in (classed.tiles, classed.wanted))

    def is_reachable_from(self, board: Board) -> bool:
        """With several blanks and walls together, true also where that is not known."""
        if not self.is_plain:
            return find_obstacle(self.classify(board)) is None
        if self.rows == 1 or self.cols == 1:
            return [*filter(None, board.tiles)] == [*filter(None, self.tiles)]
        # Each move swaps two cells and takes the blank one step, so the two parities change together.
        homes = self.homes
        (row, col), (home_row, home_col) = divmod(board.blank, self.cols), divmod(homes[0], self.cols)
        return (_swaps_to_sort([homes[tile] for tile in board.tiles]) + row + col + home_row + home_col) % 2 == 0

    def require_reachable_from(self, board: Board) -> None:
        if not self.is_plain and (obstacle := find_obstacle(self.classify(board))):
            raise obstacle.error(board.tiles, self.cols)
        if not self.is_plain or self.is_reachable_from(board):
            return
        names = GOALS if max(board.tiles) < len(board.tiles) else ()
        reachable = [name for name in names if standard_goal(name, self.rows, self.cols).is_reachable_from(board)]
        if self.rows == 1 or self.cols == 1:
            cause = "tiles in a single line cannot pass each other"
        else:
            cause = "it is one swap of two tiles away from a board that can"
        advice = f"It can reach the goal {' or '.join(reachable)}" if reachable else "It can reach no standard goal"
        raise UnsolvableError(f"this board cannot reach the goal: {cause}. {advice}", reachable_goals=reachable)

    @property
    def _rules(self) -> tuple[object, ...]:
        return self.open_cells, self.alike, self.walls

    @cached_property
    def homes(self) -> dict[int, int]:
        return {tile: cell for cell, tile in enumerate(self.tiles)}

    @cached_property
    def _classes(self) -> tuple[dict[int, int], tuple[int, ...], int]:
        """Each number's class, and a `ClassedBoard`'s `wanted` and `like_blank`."""
        leaders = {tile: group[0] for group in self.alike for tile in group}  # 0 leads the group that it is in
        named = {leaders.get(tile, tile) for cell, tile in enumerate(self.tiles) if cell not in self.open_cells}
        classes, numbers = dict.fromkeys(self.locked, WALL) | {0: BLANK}, dict[int, int]()
        for tile in self.tiles:
            if tile not in classes:
                leader = leaders.get(tile, tile)
                # Tiles that the goal never names can only end on open cells, and so are all alike.
                classes[tile] = numbers.setdefault(leader if leader in named else OPEN, len(numbers) + 1)
        anywhere = self.open_cells - self.walls
        wanted = tuple(ANYTHING if cell in anywhere else classes[tile] for cell, tile in enumerate(self.tiles))
        return classes, wanted, numbers.get(0, BLANK)


_goal_of = lru_cache(maxsize=16)(Goal)  # requests repeat their goals, and a goal keeps what it has worked out


@lru_cache(maxsize=64)
def standard_goal(name: str, rows: int, cols: int) -> Goal:
    """One of GOALS."""
    cells = rows * cols
    if name == "blank-first":
        return Goal(rows, cols, tuple(range(cells)))
    tiles = [0] * cells
    for tile, cell in enumerate(_spiral(rows, cols) if name == "snail" else range(cells), 1):
        tiles[cell] = tile % cells
    return Goal(rows, cols, tuple(tiles))


def read_goal(name: Any, rows: int, cols: int) -> Goal:
    """The goal that an untrusted name means for a board of this size."""
    if name not in GOALS:
        raise InvalidParamsError(f"goal must be {', '.join(GOALS)} or rows of tiles, not {describe(name)}")
    return standard_goal(name, rows, cols)


def _swaps_to_sort(permutation: list[int]) -> int:
    swaps = 0
    for start in range(len(permutation)):
        while (target := permutation[start]) != start:
            permutation[start], permutation[target] = permutation[target], target
            swaps += 1
    return swaps


def _spiral(rows: int, cols: int) -> list[int]:
    """The cells clockwise from the top left."""
    cells, cell = [], -1
    step, next_step, run, next_run = 1, cols, cols, rows - 1
    while run:
        for _ in range(run):
            cell += step
            cells.append(cell)
        step, next_step, run, next_run = next_step, -step, next_run, run - 1
    return cells
