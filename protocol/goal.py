"""What counts as solved, and which boards can be."""

from functools import lru_cache
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, UnsolvableError, describe

GOALS = ("blank-last", "blank-first", "snail")


class Goal(Board):
    """The solved board. Ask it whether a board is solved or solvable, rather than compare their tiles."""

    __slots__ = ()

    @staticmethod
    def of(board: Board) -> "Goal":
        return Goal(board.rows, board.cols, board.tiles)

    def is_met_by(self, board: Board) -> bool:
        return board.tiles == self.tiles

    def count_misplaced(self, board: Board) -> int:
        return sum(0 != tile != wanted for tile, wanted in zip(board.tiles, self.tiles, strict=True))

    def is_reachable_from(self, board: Board) -> bool:
        if self.rows == 1 or self.cols == 1:
            return [*filter(None, board.tiles)] == [*filter(None, self.tiles)]
        # Each move swaps two cells and takes the blank one step, so the two parities change together.
        homes = self.cells_by_tile()
        (row, col), (home_row, home_col) = divmod(board.blank, self.cols), divmod(homes[0], self.cols)
        return (_swaps_to_sort([homes[tile] for tile in board.tiles]) + row + col + home_row + home_col) % 2 == 0

    def require_reachable_from(self, board: Board) -> None:
        if self.is_reachable_from(board):
            return
        reachable = [name for name in GOALS if standard_goal(name, self.rows, self.cols).is_reachable_from(board)]
        if self.rows == 1 or self.cols == 1:
            cause = "tiles in a single line cannot pass each other"
        else:
            cause = "it is one swap of two tiles away from a board that can"
        advice = f"It can reach the goal {' or '.join(reachable)}" if reachable else "It can reach no standard goal"
        raise UnsolvableError(f"this board cannot reach the goal: {cause}. {advice}", reachable_goals=reachable)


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


def read_goal(value: Any, rows: int, cols: int) -> Goal:
    """The goal that an untrusted `goal` parameter means for a board of this size."""
    if isinstance(value, str):
        if value not in GOALS:
            raise InvalidParamsError(f"goal must be {', '.join(GOALS)} or rows of tiles, not {describe(value)}")
        return standard_goal(value, rows, cols)
    goal = Goal.from_rows(value, "goal")
    if (goal.rows, goal.cols) != (rows, cols):
        raise InvalidBoardError(f"the goal is {goal.rows}x{goal.cols}, but the board is {rows}x{cols}")
    return goal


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
