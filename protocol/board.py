"""Boards, and the check of untrusted ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from taquin.protocol.errors import InvalidBoardError, TooLargeError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.limits import MAX_SIDE, MAX_TILE

OPEN = -1  # in a goal's rows: a cell where anything may end
_ARRAYS = list, tuple


@dataclass(frozen=True, slots=True, eq=False)
class Board:
    """The tiles, row by row, with 0 for a blank. In the plain puzzle they are 0 to rows * cols - 1, once each."""

    rows: int
    cols: int
    tiles: tuple[int, ...]

    @classmethod
    def from_rows(cls, rows: Any, name: str = "board") -> Self:
        """Check an untrusted value that must have each tile of the plain puzzle once. Messages call it `name`."""
        tiles = _whole_tiles(rows, name)
        if len(set(tiles)) != len(tiles) or min(tiles) != 0 or max(tiles) != len(tiles) - 1:
            raise _tile_fault(tiles, len(rows[0]), name)
        return cls(len(rows), len(rows[0]), tiles)

    @classmethod
    def of_any_tiles(cls, rows: Any, name: str = "board", least: int = 0) -> Self:
        """As `from_rows`, but numbers may be repeated or left out."""
        tiles, cols = _whole_tiles(rows, name), len(rows[0])
        if min(tiles) < least or max(tiles) > MAX_TILE:
            cell = next(cell for cell, tile in enumerate(tiles) if not least <= tile <= MAX_TILE)
            where = f"tile {describe(tiles[cell])} at {place(cell, cols)} of the {name}"
            raise fault_at(cell, cols, f"{where} is out of range: its numbers run from {least} to {MAX_TILE}")
        return cls(len(rows), cols, tiles)

    def __eq__(self, other: object) -> bool:
        """A goal equals the board that it shows."""
        return isinstance(other, Board) and (self.cols, self.tiles) == (other.cols, other.tiles)

    def __hash__(self) -> int:
        return hash(self.tiles)

    @property
    def blank(self) -> int:
        """The blank's cell, or the first blank's."""
        return self.tiles.index(0)

    @property
    def has_several_blanks(self) -> bool:
        return self.tiles.count(0) > 1

    @property
    def has_repeats(self) -> bool:
        return len(set(self.tiles)) < len(self.tiles)

    def to_rows(self) -> list[list[int]]:
        tiles, cols = list(self.tiles), self.cols
        return [tiles[start : start + cols] for start in range(0, len(tiles), cols)]


def check_size(rows: int, cols: int, name: str = "board") -> None:
    if max(rows, cols) > MAX_SIDE:
        raise TooLargeError(f"the {name} is {rows}x{cols}, but a side can be at most {MAX_SIDE}")


def _check_grid(rows: Any, name: str) -> None:
    if not isinstance(rows, _ARRAYS):
        raise InvalidBoardError(f"the {name} must be an array of rows, not {describe(rows)}")
    if not rows:
        raise InvalidBoardError(f"the {name} has no rows")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, _ARRAYS):
            raise InvalidBoardError(f"row {number} of the {name} must be an array of tiles, not {describe(row)}")
        if not row:
            raise InvalidBoardError(f"row {number} of the {name} is empty")
        if number == 1:
            check_size(len(rows), len(row), name)
        elif len(row) != len(rows[0]):
            raise InvalidBoardError(f"row {number} of the {name} has {len(row)} cells, but row 1 has {len(rows[0])}")


def place(cell: int, cols: int) -> str:
    """For people, who count from 1."""
    return f"row {cell // cols + 1}, column {cell % cols + 1}"


def fault_at(cell: int, cols: int, message: str) -> InvalidBoardError:
    return InvalidBoardError(message, row=cell // cols, col=cell % cols)


def _whole_tiles(rows: Any, name: str) -> tuple[int, ...]:
    _check_grid(rows, name)
    tiles, cols = tuple(chain.from_iterable(rows)), len(rows[0])
    if set(map(type, tiles)) == {int}:
        return tiles
    for cell, value in enumerate(tiles):
        if not is_whole(value):
            raise fault_at(
                cell, cols, f"{place(cell, cols)} of the {name} must be a whole number, not {describe(value)}"
            )
    return tuple(map(int, tiles))


def _tile_fault(tiles: Sequence[int], cols: int, name: str) -> InvalidBoardError:
    """Why `tiles` is not a permutation of 0 to len(tiles) - 1."""
    missing = min(set(range(len(tiles))).difference(tiles))
    lacking = f"tile {missing} is missing" if missing else "there is no blank (0)"
    seen: dict[int, int] = {}
    for cell, tile in enumerate(tiles):
        if not 0 <= tile < len(tiles):
            return fault_at(
                cell,
                cols,
                f"tile {describe(tile)} at {place(cell, cols)} of the {name} is out of range:"
                f" tiles run from 1 to {len(tiles) - 1}, and {lacking}",
            )
        if seen.setdefault(tile, cell) != cell:
            break
    what, kind = (f"tile {tile}", "repeated tiles") if tile else ("the blank", "several blanks")
    return fault_at(
        cell,
        cols,
        f"{what} appears twice in the {name}, at {place(seen[tile], cols)} and {place(cell, cols)},"
        f" and {lacking}. If you mean {kind}, give the goal as rows, with the same numbers",
    )
