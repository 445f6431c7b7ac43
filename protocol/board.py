"""Boards, the standard goals, and which boards can reach which."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TooLargeError, UnsolvableError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.limits import MAX_SIDE

GOALS = ("blank-last", "blank-first", "snail")


@dataclass(frozen=True, slots=True)
class Board:
    """The tiles 1 to rows * cols - 1, row by row, with 0 for the blank."""

    rows: int
    cols: int
    tiles: tuple[int, ...]

    @classmethod
    def from_rows(cls, rows: Any, name: str = "board") -> "Board":
        """Check an untrusted value. Messages call it `name`."""
        _check_grid(rows, name)
        tiles = tuple(chain.from_iterable(rows))
        if set(map(type, tiles)) != {int}:
            tiles = tuple(_whole_tile(tile, cell, len(rows[0]), name) for cell, tile in enumerate(tiles))
        if len(set(tiles)) != len(tiles) or min(tiles) != 0 or max(tiles) != len(tiles) - 1:
            raise InvalidBoardError(_tile_fault(tiles, len(rows[0]), name))
        return cls(len(rows), len(rows[0]), tiles)

    @property
    def blank(self) -> int:
        """The blank's cell."""
        return self.tiles.index(0)

    def to_rows(self) -> list[list[int]]:
        return [list(self.tiles[start : start + self.cols]) for start in range(0, len(self.tiles), self.cols)]

    def cells_by_tile(self) -> list[int]:
        cells = [0] * len(self.tiles)
        for cell, tile in enumerate(self.tiles):
            cells[tile] = cell
        return cells

    def can_reach(self, goal: "Board") -> bool:
        if self.rows == 1 or self.cols == 1:
            return [*filter(None, self.tiles)] == [*filter(None, goal.tiles)]
        # Each move swaps two cells and takes the blank one step, so the two parities change together.
        homes = goal.cells_by_tile()
        (row, col), (home_row, home_col) = divmod(self.blank, self.cols), divmod(homes[0], self.cols)
        return (_swaps_to_sort([homes[tile] for tile in self.tiles]) + row + col + home_row + home_col) % 2 == 0


def check_size(rows: int, cols: int, name: str = "board") -> None:
    if max(rows, cols) > MAX_SIDE:
        raise TooLargeError(f"the {name} is {rows}x{cols}, but a side can be at most {MAX_SIDE}")


@lru_cache(maxsize=64)
def standard_goal(name: str, rows: int, cols: int) -> Board:
    """One of GOALS."""
    cells = rows * cols
    if name == "blank-first":
        return Board(rows, cols, tuple(range(cells)))
    tiles = [0] * cells
    for tile, cell in enumerate(_spiral(rows, cols) if name == "snail" else range(cells), 1):
        tiles[cell] = tile % cells
    return Board(rows, cols, tuple(tiles))


def read_goal(value: Any, rows: int, cols: int) -> Board:
    """The goal that an untrusted `goal` parameter means for a board of this size."""
    if isinstance(value, str):
        if value not in GOALS:
            raise InvalidParamsError(f"goal must be {', '.join(GOALS)} or rows of tiles, not {describe(value)}")
        return standard_goal(value, rows, cols)
    goal = Board.from_rows(value, "goal")
    if (goal.rows, goal.cols) != (rows, cols):
        raise InvalidBoardError(f"the goal is {goal.rows}x{goal.cols}, but the board is {rows}x{cols}")
    return goal


def require_solvable(board: Board, goal: Board) -> None:
    if board.can_reach(goal):
        return
    reachable = [name for name in GOALS if board.can_reach(standard_goal(name, board.rows, board.cols))]
    if board.rows == 1 or board.cols == 1:
        cause = "tiles in a single line cannot pass each other"
    else:
        cause = "it is one swap of two tiles away from a board that can"
    advice = f"It can reach the goal {' or '.join(reachable)}" if reachable else "It can reach no standard goal"
    raise UnsolvableError(f"this board cannot reach the goal: {cause}. {advice}", reachable_goals=reachable)


def _check_grid(rows: Any, name: str) -> None:
    if not isinstance(rows, list | tuple):
        raise InvalidBoardError(f"the {name} must be an array of rows, not {describe(rows)}")
    if not rows:
        raise InvalidBoardError(f"the {name} has no rows")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple):
            raise InvalidBoardError(f"row {number} of the {name} must be an array of tiles, not {describe(row)}")
        if not row:
            raise InvalidBoardError(f"row {number} of the {name} is empty")
        if number == 1:
            check_size(len(rows), len(row), name)
        elif len(row) != len(rows[0]):
            raise InvalidBoardError(f"row {number} of the {name} has {len(row)} cells, but row 1 has {len(rows[0])}")


def _place(cell: int, cols: int) -> str:
    return f"row {cell // cols + 1}, column {cell % cols + 1}"


def _whole_tile(value: Any, cell: int, cols: int, name: str) -> int:
    if is_whole(value):
        return int(value)
    raise InvalidBoardError(f"{_place(cell, cols)} of the {name} must be a whole number, not {describe(value)}")


def _tile_fault(tiles: Sequence[int], cols: int, name: str) -> str:
    """Why `tiles` is not a permutation of 0 to len(tiles) - 1."""
    missing = min(set(range(len(tiles))).difference(tiles))
    lacking = f"tile {missing} is missing" if missing else "there is no blank (0)"
    seen: dict[int, int] = {}
    for cell, tile in enumerate(tiles):
        if not 0 <= tile < len(tiles):
            return (
                f"tile {describe(tile)} at {_place(cell, cols)} of the {name} is out of range:"
                f" tiles run from 1 to {len(tiles) - 1}, and {lacking}"
            )
        if seen.setdefault(tile, cell) != cell:
            break
    what, kind = (f"tile {tile}", "repeated tiles") if tile else ("the blank", "several blanks")
    return (
        f"{what} appears twice in the {name}, at {_place(seen[tile], cols)} and {_place(cell, cols)},"
        f" and {lacking}: {kind} are not supported"
    )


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
