"""Which cell is the blank, which tile each other cell is, and what the user calls them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from taquin.protocol.board import Board, fault_at, place
from taquin.protocol.errors import InvalidBoardError, describe
from taquin.protocol.goal import standard_goal
from taquin.protocol.limits import MAX_TILE
from taquin.protocol.text.cells import MAX_SPELLED, Cell, Row, is_letter, is_word, read_cell
from taquin.protocol.text.context import Settings, Size, goal_name

_FOR_WALLS = ". If you mean a wall, give its mark as --wall"

_Values = list[int | None]  # each cell's number, or None if it is no tile


def read_tiles(cells: list[Cell], size: Size, settings: Settings) -> tuple[Board, Sequence[Cell]]:
    """The board and its tiles' labels. They count up from 1, 0 or A, once each."""
    if settings.blank in (None, "0") and set(cells) == set(names := range(len(cells))):
        return Board(*size, tuple(cells)), names  # type: ignore[arg-type]
    values, first_letter = _values(cells)
    cells = _with_walls_numbered(cells, values, size, settings)
    hole = _find_blank(cells, values, size[1], None if settings.blank is None else read_cell(settings.blank))
    tiles = [value for cell, value in enumerate(values) if cell != hole and value is not None]
    first = 0 if 0 in tiles else 1
    wanted = [value for value in range(first, first + len(tiles) + 1) if value != values[hole]][: len(tiles)]
    if sorted(tiles) != wanted:
        raise _fault(cells, values, hole, wanted, size[1], first_letter)
    ranks = {value: rank for rank, value in enumerate(wanted, 1)}
    board = tuple(0 if cell == hole or value is None else ranks[value] for cell, value in enumerate(values))
    return Board(*size, board), [label for _, label in sorted(zip(board, cells, strict=True))]


def read_any_tiles(cells: list[Cell], size: Size, settings: Settings) -> tuple[Board, Sequence[Cell]]:
    """For a goal that allows repeats and gaps. Numbers stay as they are, letters follow them, and marks are blanks."""
    blank = 0 if settings.blank is None else read_cell(settings.blank)
    highest = max((cell for cell in cells if isinstance(cell, int)), default=0)
    letters = {str(cell).upper(): cell for cell in cells if is_letter(cell) and cell != blank}
    if highest and settings.blank is None:
        letters.pop("X", None)
    tile_of = {letter: tile for tile, letter in enumerate(sorted(letters), highest + 1)}
    values: _Values = [cell if isinstance(cell, int) else tile_of.get(cell.upper()) for cell in cells]
    cells = _with_walls_numbered(cells, values, size, settings)
    for cell, (written, value) in enumerate(zip(cells, values, strict=True)):
        if written != blank and (is_word(written) or value == 0 or (value or 0) > MAX_TILE):
            raise fault_at(cell, size[1], f"{_cell(cells, cell, size[1])} is neither a blank nor a tile")
    board = tuple(0 if written == blank else max(value or 0, 0) for written, value in zip(cells, values, strict=True))
    labels = dict(zip(board, cells, strict=True))
    return Board(*size, board), [labels.get(tile, tile) for tile in range(max(board) + 1)]


def wall_cells(cells: list[Cell], settings: Settings) -> list[int]:
    wall = settings.wall and read_cell(settings.wall)
    return [cell for cell, written in enumerate(cells) if written == wall] if settings.wall else []


def without_walls(row: Row) -> list[Cell]:
    wall = row.context.settings.wall
    return [cell for cell in row.filled if cell != read_cell(wall)] if wall else row.filled


def is_one_row(cells: list[Cell], settings: Settings) -> bool:
    """Whether they would all make a board."""
    with suppress(InvalidBoardError):
        return bool(read_tiles(cells, (1, len(cells)), settings))
    return False


def resembles_board(cells: list[Cell]) -> bool:
    """Whether these could be all the cells of a board, but for a slip or two."""
    return len(cells) >= 6 and _slips(cells) <= max(len(cells) // 4, 2)


def is_nearly_board(cells: list[Cell]) -> bool:
    """Too much like a board to be a date, a word or a seed."""
    return len(cells) >= 6 and _slips(cells) <= (len(cells) >= 8)


def spells_board(word: str) -> bool:
    """With a cell to each character, as `ABC/D.F/GEH` and `1234_6758` do."""
    is_shaped = len(word) <= MAX_SPELLED and ("/" in word or len(word) in (9, 16))
    return is_shaped and is_nearly_board([*map(read_cell, word.replace("/", ""))])


def _slips(cells: list[Cell]) -> int:
    """How many of the cells are repeats, or out of range."""
    return len(cells) - len({value for value in _values(cells)[0] if value is None or value <= len(cells)})


def _values(cells: list[Cell]) -> tuple[_Values, int | None]:
    """With what A counts as, if letters are tiles."""
    highest = max((cell for cell in cells if isinstance(cell, int)), default=0)
    has_letter_tiles = (highest == 0 or (highest == 9 and len(cells) > 10)) and any(map(is_letter, cells))
    first_letter = (10 if highest else 1) if has_letter_tiles else None

    def value(cell: Cell) -> int | None:
        if isinstance(cell, int):
            return cell if cell >= 0 else None
        number = ord(cell.upper()) - ord("A") + first_letter if first_letter and is_letter(cell) else 0
        return number if 0 < number <= len(cells) else None

    return list(map(value, cells)), first_letter


def _with_walls_numbered(cells: list[Cell], values: _Values, size: Size, settings: Settings) -> list[Cell]:
    """Fills in `values` too. A wall is the tile of its goal cell, or else takes a number that no tile has."""
    if not (walls := wall_cells(cells, settings)):
        return cells
    cells, name = list(cells), goal_name(settings.goal)
    taken = {0, *values} - {values[cell] for cell in walls if values[cell]}
    unused = (tile for tile in count(1) if tile not in taken)
    for cell in walls:
        cells[cell] = values[cell] = tile = standard_goal(name, *size).tiles[cell] if name else next(unused)
        if tile in taken:
            owner = f"tile {tile}: tiles must skip the walls' numbers" if tile else "the blank"
            raise fault_at(cell, size[1], f"the wall at {place(cell, size[1])} stands on the goal cell of {owner}")
    return cells


def _find_blank(cells: list[Cell], values: _Values, cols: int, blank: Cell | None) -> int:
    strangers = [cell for cell, value in enumerate(values) if value is None]
    if blank is not None:
        holes = [cell for cell, written in enumerate(cells) if written == blank]
        holes = holes or [cell for cell, written in enumerate(cells) if str(written).lower() == str(blank).lower()]
        if not holes:
            raise InvalidBoardError(f"--blank is {_name(blank)}, but the board has no such cell")
        if others := [cell for cell in strangers if cell not in holes]:
            raise fault_at(others[0], cols, f"{_cell(cells, others[0], cols)} is neither a tile nor the --blank")
    else:
        holes = strangers or [cell for cell, value in enumerate(values) if value == 0]
        if slips := [cell for cell in strangers if is_word(cells[cell]) and re.search("[1-9]", str(cells[cell]))]:
            raise fault_at(slips[0], cols, f"{_cell(cells, slips[0], cols)} is neither a tile nor a blank")
    if len(holes) > 1:
        first, second = (_cell(cells, cell, cols) for cell in holes[:2])
        raise fault_at(
            holes[1], cols, f"{first} and {second} are both no tile. {_advice('several blanks')}{_FOR_WALLS}"
        )
    return holes[0] if holes else max(range(len(values)), key=lambda cell: values[cell] or 0)


def _fault(
    cells: list[Cell], values: _Values, hole: int, wanted: list[int], cols: int, first_letter: int | None
) -> InvalidBoardError:
    def written(value: int) -> Cell:
        return chr(ord("A") + (value - first_letter) % 26) if first_letter and value >= first_letter else value

    absent = min(set(wanted).difference(values), default=wanted[-1])
    missing = f"tile {written(absent)} is missing" if absent < len(cells) else "there is no blank"
    seen: dict[int | None, int] = {}
    for cell, value in enumerate(values):
        if (first := seen.setdefault(value, cell)) != cell:
            twice = f"tile {_name(cells[cell])} appears twice, at {place(first, cols)} and {place(cell, cols)}"
            return fault_at(cell, cols, f"{twice}, and {missing}. {_advice('repeated tiles')}")
    if 0 in wanted and values[hole] is None and len(wanted) in seen:
        second = f"{_cell(cells, hole, cols)} is no tile, so it is a second blank beside the 0"
        return fault_at(hole, cols, f"{second}, and {missing}. {_advice('several blanks')}{_FOR_WALLS}")
    stray = min(set(seen.values()).difference([hole], map(seen.get, wanted)))
    run = f"with {_name(cells[hole])} as the blank, tiles run from {written(wanted[0])} to {written(wanted[-1])}"
    return fault_at(stray, cols, f"tile {_cell(cells, stray, cols)} is out of range: {run}, and {missing}")


def _advice(meant: str) -> str:
    return f"If you mean {meant}, give the goal as rows, with the same numbers"


def _name(cell: Cell) -> str:
    return "an empty cell" if cell == "" else describe(cell)


def _cell(cells: list[Cell], cell: int, cols: int) -> str:
    return f"{_name(cells[cell])} at {place(cell, cols)}"
