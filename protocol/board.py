"""Boards, and the check of untrusted ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from taquin.protocol.errors import InvalidBoardError, TooLargeError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.limits import MAX_SIDE


@dataclass(frozen=True, slots=True, eq=False)
class Board:
    """The tiles 1 to rows * cols - 1, row by row, with 0 for the blank."""

    rows: int
    cols: int
    tiles: tuple[int, ...]

    @classmethod
    def from_rows(cls, rows: Any, name: str = "board") -> Self:
        """Check an untrusted value. Messages call it `name`."""
        _check_grid(rows, name)
        tiles = tuple(chain.from_iterable(rows))
        if set(map(type, tiles)) != {int}:
            tiles = tuple(_whole_tile(tile, cell, len(rows[0]), name) for cell, tile in enumerate(tiles))
        if len(set(tiles)) != len(tiles) or min(tiles) != 0 or max(tiles) != len(tiles) - 1:
            raise InvalidBoardError(_tile_fault(tiles, len(rows[0]), name))
        return cls(len(rows), len(rows[0]), tiles)

    def __eq__(self, other: object) -> bool:
        """A goal equals the board that it shows."""
        return isinstance(other, Board) and (self.cols, self.tiles) == (other.cols, other.tiles)

    def __hash__(self) -> int:
        return hash(self.tiles)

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


def check_size(rows: int, cols: int, name: str = "board") -> None:
    if max(rows, cols) > MAX_SIDE:
        raise TooLargeError(f"the {name} is {rows}x{cols}, but a side can be at most {MAX_SIDE}")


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
