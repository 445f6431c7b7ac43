"""The shape of the rows that make one board: a grid, a line or a column, with the blank perhaps left empty."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain

from taquin.protocol.board import check_size
from taquin.protocol.errors import InvalidBoardError, describe
from taquin.protocol.text.cells import Cell, Row, Size, is_word
from taquin.protocol.text.tiles import WrittenBoard, read_tiles

_TOKEN = re.compile(r"[^\s,;|]+")


@dataclass(slots=True)
class Settings:
    """What the flags and the text around a board say of it."""

    size: Size | None = None
    blank: Cell | None = None
    likely_size: Size | None = None  # used only for a line or a column with that many cells
    numbered: bool = False  # the lines around it begin with an id


def read_board(rows: list[Row], settings: Settings) -> WrittenBoard:
    if len(rows) == 1:
        written = _read_parts(rows[0], settings) if rows[0].parts else _read_line(rows[0].cells, settings)
    else:
        written = _read_grid(rows, settings)
    written.line = rows[0].line
    if len(rows) == 1 and rows[0].label:
        written.title = rows[0].label
    return written


def _read_grid(rows: list[Row], settings: Settings) -> WrittenBoard:
    grid = [row.filled for row in rows]
    widths = [len(row) for row in grid]
    if max(widths) <= 1:
        return _read_line([row[0] if row else "" for row in grid], settings)
    size = settings.size
    if size and widths[-1] < widths[0] and len(set(widths[:-1])) == 1 and sum(widths) == math.prod(size):
        return read_tiles([*chain(*grid)], size, settings.blank)  # a long line, wrapped
    if len(set(widths)) > 1:
        grid = _with_empty_cells(rows) or _with_aligned_hole(rows) or grid
    return _read_rectangle(grid, settings)


def _read_rectangle(grid: list[list[Cell]], settings: Settings) -> WrittenBoard:
    [(cols, _)] = Counter(map(len, grid)).most_common(1)
    check_size(len(grid), cols)
    for number, row in enumerate(grid, 1):
        if len(row) != cols:
            usual = [len(other) for other in grid].index(cols) + 1
            advice = ". If the blank is left out, write it as 0" if len(row) == cols - 1 and _lacks_blank(grid) else ""
            cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
            raise InvalidBoardError(f"row {number} has {cells}, but row {usual} has {cols}{advice}")
    if settings.size not in (None, (len(grid), cols)):
        raise InvalidBoardError(f"the board is written as {len(grid)}x{cols}, but {_stated(settings)}")
    return read_tiles([*chain(*grid)], (len(grid), cols), settings.blank)


def _stated(settings: Settings) -> str:
    return "its --size (rows x columns) is " + "x".join(map(str, settings.size or ()))


def _lacks_blank(grid: list[list[Cell]]) -> bool:
    cells = [*chain(*grid)]
    return set(cells) == set(range(1, len(cells) + 1)) or all(str(cell).isalpha() for cell in cells)


def _with_empty_cells(rows: list[Row]) -> list[list[Cell]] | None:
    """The rows without their wholly empty columns, if that leaves a rectangle."""
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell != ""})
    if any(len(row.cells) <= used[-1] for row in rows):
        return None
    return [[row.cells[column] for column in used] for row in rows]


def _with_aligned_hole(rows: list[Row]) -> list[list[Cell]] | None:
    """The grid, if its columns line up and show where the one cell is that is written as spaces."""
    grid = [list(row.filled) for row in rows]
    short = min(range(len(grid)), key=lambda index: len(grid[index]))
    if not _lacks_blank(grid) or any(len(row) != len(grid[short]) + 1 for row in grid if row is not grid[short]):
        return None
    texts = [row.text.expandtabs() for row in rows]
    for edge in (re.Match.end, re.Match.start):
        places = [[edge(token) for token in _TOKEN.finditer(text)] for text in texts]
        present = places.pop(short)
        if all(place == places[0] for place in places) and set(present) < set(places[0]):
            [column, *_] = [column for column, place in enumerate(places[0]) if place not in present]
            # A row that just stops may have lost any of its cells, unless spaces or the board's end say otherwise.
            if column < len(present) or len(texts[short]) >= len(texts[short - 1].rstrip()) or rows[short] is rows[-1]:
                grid[short].insert(column, "")
                return grid
    return None


def _read_parts(row: Row, settings: Settings) -> WrittenBoard:
    """One line that is split into rows, as in `1 2 3/4 5 6/7 8 0`, perhaps after an id."""
    cells = iter(row.cells)
    grid = [[next(cells) for _ in range(length)] for length in row.parts]
    if 1 in (len(grid), max(row.parts)) and _line_size(len(row.cells), settings):
        return _read_line(row.cells, settings)
    if len({len(part) - part.count("") for part in grid}) == 1:
        grid = [[cell for cell in part if cell != ""] for part in grid]
    has_extra_cell = len(grid) > 1 and len(grid[0]) in (1, len(grid[1]) + 1) and len(grid[1]) > 1
    if has_extra_cell and not row.is_whole and (settings.numbered or is_word(grid[0][0])):
        written = _read_rectangle([part for part in (grid[0][1:], *grid[1:]) if part], settings)
        written.title = str(grid[0][0])
        return written
    return _read_rectangle(grid, settings)


def _read_line(written: list[Cell], settings: Settings) -> WrittenBoard:
    cells = _without_padding(written, settings)
    if len(cells) == 1 and cells[0] not in (0, 1, settings.blank):
        raise InvalidBoardError(f"{describe(cells[0])} is no board")
    if size := _line_size(len(cells), settings):
        check_size(*size)
        return read_tiles(cells, size, settings.blank)
    for ids in (1, 2, 3):
        size = _line_size(len(cells) - ids, settings)
        if size and size != (1, 1) and _begins_with_id(cells, ids, size, settings):
            check_size(*size)
            board = read_tiles(cells[ids:], size, settings.blank)
            board.title = " ".join(map(str, cells[:ids]))
            return board
    if settings.size:
        raise InvalidBoardError(f"the board has {len(cells)} cells, but {_stated(settings)}")
    count = len(cells)
    rows = max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    check_size(rows, math.isqrt(count))
    raise InvalidBoardError(
        f"{count} cells in a line or a column make no square board: if none is missing or extra,"
        f" give its rows and columns, as in --size {rows}x{count // rows}"
    )


def _line_size(cells: int, settings: Settings) -> Size | None:
    if size := settings.size:
        return size if math.prod(size) == cells else None
    if settings.likely_size and math.prod(settings.likely_size) == cells:
        return settings.likely_size
    side = math.isqrt(max(cells, 0))
    return (side, side) if side * side == cells > 0 else None


def _without_padding(written: list[Cell], settings: Settings) -> list[Cell]:
    """The cells, with an empty one only where it must be the blank."""
    if "" not in written:
        return written
    filled = [cell for cell in written if cell != ""]
    used = [index for index, cell in enumerate(written) if cell != ""]
    if not filled or _line_size(len(filled), settings) or 0 in filled:
        return filled or [""]
    inner = written[used[0] : used[-1] + 1]
    return inner if "" in inner else written if written.count("") == 1 else filled


def _begins_with_id(cells: list[Cell], ids: int, size: Size, settings: Settings) -> bool:
    if is_word(cells[0]) or tuple(cells[:ids]) == size:
        return True
    if ids > 1:
        return False
    if settings.numbered:
        return True
    # Alone, the line could as well be a longer board, or have a slip in it.
    return _is_board(cells[1:], settings) and not (settings.size is None and _is_board(cells, settings))


def _is_board(cells: list[Cell], settings: Settings) -> bool:
    try:
        read_tiles(cells, (1, len(cells)), settings.blank)
    except InvalidBoardError:
        return False
    return True
