"""Which cell is the blank, which tile each other cell is, and what the user calls them."""

from collections.abc import Sequence
from dataclasses import dataclass

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidBoardError, describe
from taquin.protocol.text.cells import Cell, Size


@dataclass(slots=True)
class WrittenBoard:
    """A board, and how its text named things."""

    board: Board
    labels: Sequence[Cell]  # by tile; the blank's comes first
    line: int = 1
    title: str | None = None
    stated_goal: str | None = None  # the text of a `goal` column or key, which the reader does not apply


def read_tiles(cells: list[Cell], size: Size, blank: Cell | None) -> WrittenBoard:
    """The tiles count up from 1, 0 or A. Raises InvalidBoardError in the user's own names."""
    names = range(len(cells))
    if not blank and blank != "" and set(cells) == set(names):
        return WrittenBoard(Board(*size, tuple(cells)), names)  # type: ignore[arg-type]
    values, first_letter = _values(cells)
    hole = _find_blank(cells, values, size[1], blank)
    tiles = [value for cell, value in enumerate(values) if cell != hole and value is not None]
    wanted = _run(tiles, values[hole])
    if sorted(tiles) != wanted:
        raise InvalidBoardError(_fault(cells, values, hole, wanted, size[1], first_letter))
    ranks = {value: rank for rank, value in enumerate(wanted, 1)}
    board = tuple(0 if cell == hole or value is None else ranks[value] for cell, value in enumerate(values))
    labels = [label for _, label in sorted(zip(board, cells, strict=True))]
    return WrittenBoard(Board(*size, board), labels)


def resembles_board(cells: list[Cell]) -> bool:
    """Whether these could be all the cells of a board, but for a slip or two."""
    values, _ = _values(cells)
    in_range = {value for value in values if value is None or value <= len(cells)}
    return len(cells) - len(in_range) <= max(len(cells) // 4, 2 if len(cells) > 5 else 1)


def _values(cells: list[Cell]) -> tuple[list[int | None], int | None]:
    """Each cell's number, or None if it is no tile; and what A counts as, if letters are tiles."""
    letters = {cell for cell in cells if isinstance(cell, str) and len(cell) == 1 and cell.isascii() and cell.isalpha()}
    highest = max((cell for cell in cells if isinstance(cell, int)), default=0)
    first_letter = None
    if (highest == 0 and letters) or (highest == 9 and len(cells) > 10 and letters):
        first_letter = 10 if highest else 1
    values: list[int | None] = []
    for cell in cells:
        if isinstance(cell, int):
            values.append(cell if cell >= 0 else None)
        elif first_letter and cell in letters:
            value = ord(cell.upper()) - ord("A") + first_letter
            values.append(value if value <= len(cells) else None)
        else:
            values.append(None)
    return values, first_letter


def _find_blank(cells: list[Cell], values: list[int | None], cols: int, blank: Cell | None) -> int:
    strangers = [cell for cell, value in enumerate(values) if value is None]
    if blank is not None:
        holes = [cell for cell, written in enumerate(cells) if written == blank]
        holes = holes or [cell for cell, written in enumerate(cells) if str(written).lower() == str(blank).lower()]
        if not holes:
            raise InvalidBoardError(f"--blank is {_name(blank)}, but the board has no such cell")
        if others := [cell for cell in strangers if cell not in holes]:
            raise InvalidBoardError(f"{_cell(cells, others[0], cols)} is neither a tile nor the --blank")
    else:
        holes = strangers or [cell for cell, value in enumerate(values) if value == 0]
    if len(holes) > 1:
        first, second = (_cell(cells, cell, cols) for cell in holes[:2])
        raise InvalidBoardError(f"{first} and {second} are both no tile, and several blanks are not supported")
    return holes[0] if holes else max(range(len(values)), key=lambda cell: values[cell] or 0)


def _run(tiles: list[int], blank: int | None) -> list[int]:
    """The numbers that these tiles should have."""
    first = 0 if 0 in tiles else 1
    run = [value for value in range(first, first + len(tiles) + 1) if value != blank]
    return run[: len(tiles)]


def _fault(
    cells: list[Cell], values: list[int | None], hole: int, wanted: list[int], cols: int, first_letter: int | None
) -> str:
    def written(value: int) -> Cell:
        return chr(ord("A") + (value - first_letter) % 26) if first_letter and value >= first_letter else value

    absent = min(set(wanted).difference(values), default=wanted[-1])
    missing = f"tile {written(absent)} is missing" if absent < len(cells) else "there is no blank"
    seen: dict[int | None, int] = {}
    for cell, value in enumerate(values):
        if (first := seen.setdefault(value, cell)) != cell:
            return (
                f"tile {_name(cells[cell])} appears twice, at {_place(first, cols)} and {_place(cell, cols)},"
                f" and {missing}: repeated tiles are not supported"
            )
    if 0 in wanted and values[hole] is None and len(wanted) in seen:
        return (
            f"{_cell(cells, hole, cols)} is no tile, so it is a second blank beside the 0, and {missing}:"
            " several blanks are not supported"
        )
    stray = min(set(seen.values()).difference([hole], map(seen.get, wanted)))
    return (
        f"tile {_cell(cells, stray, cols)} is out of range: with {_name(cells[hole])} as the blank,"
        f" tiles run from {written(wanted[0])} to {written(wanted[-1])}, and {missing}"
    )


def _name(cell: Cell) -> str:
    return "an empty cell" if cell == "" else describe(cell)


def _place(cell: int, cols: int) -> str:
    return f"row {cell // cols + 1}, column {cell % cols + 1}"


def _cell(cells: list[Cell], cell: int, cols: int) -> str:
    return f"{_name(cells[cell])} at {_place(cell, cols)}"
