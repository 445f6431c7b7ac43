"""The shape of the rows that make one board: a grid or a column, with the blank perhaps left empty."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from taquin.protocol.board import Board, check_size
from taquin.protocol.errors import InvalidBoardError, TaquinError, describe
from taquin.protocol.text.cells import BULLETS, Cell, Row, span_of
from taquin.protocol.text.context import Context, Size
from taquin.protocol.text.source import Piece, Span
from taquin.protocol.text.tiles import read_any_tiles, read_tiles, wall_cells


class Margins(NamedTuple):
    """How many cells of a line are an id before the tiles, and a length after them."""

    before: int = 0
    after: int = 0


NO_MARGINS = Margins()


@dataclass(slots=True)
class WrittenBoard:
    """A board, and how and where its text named things."""

    board: Board
    labels: Sequence[Cell]  # by tile; the blank's comes first
    grid: list[Row]  # these have just its cells
    rows: Sequence[Row] = ()  # as they were written
    title: str | None = None
    margins: Margins = NO_MARGINS
    shows_shape: bool = True
    moves: str | None = None  # that follow it, for `plain_moves`
    rules: dict[str, Any] = field(default_factory=dict)  # the wire's `goal`, `metric`, `locked` and `alike`, if set

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.grid for cell in row.cells]

    @property
    def walls(self) -> list[int]:
        """The tiles that are written as walls."""
        return [self.board.tiles[cell] for cell in wall_cells(self.cells, self.context.settings)]

    @property
    def context(self) -> Context:
        return self.grid[0].context

    @property
    def span(self) -> Span:
        return span_of(self.rows)

    def tile_spans(self) -> list[Span]:
        """By cell. That of a blank written as nothing may be empty."""
        return [piece.span for row in self.grid for piece in row.locate()]

    def params(self) -> dict[str, Any]:
        return {"board": self.board.to_rows(), **self.rules}

    def place(self, error: TaquinError) -> TaquinError:
        """Adds to an error about this board where its cell, or else the board, stands in the text."""
        data = error.data
        span = self.tile_spans()[data["row"] * self.board.cols + data["col"]] if "col" in data else self.span
        error.data = span._asdict() | data
        return error


def _read_cells(grid: list[Row], size: Size, *, shows_shape: bool = True) -> WrittenBoard:
    check_size(*size)
    context, cells = grid[0].context, [cell for row in grid for cell in row.cells]
    if context.goal_cells and context.goal_cells != len(cells):
        raise InvalidBoardError(f"the board has {len(cells)} cells, but its goal has {context.goal_cells}")
    try:
        if context.goal_cells:  # the plain reading also knows boards that count from 0, or have no 0
            with suppress(InvalidBoardError):
                return WrittenBoard(*read_tiles(cells, size, context.settings), grid, shows_shape=shows_shape)
        read = read_tiles if context.goal_cells is None else read_any_tiles
        return WrittenBoard(*read(cells, size, context.settings), grid, shows_shape=shows_shape)
    except InvalidBoardError as error:
        if "row" in error.data:
            pieces = [piece for row in grid for piece in row.locate()]
            error.data |= pieces[error.data["row"] * size[1] + error.data["col"]].span._asdict()
        raise


def read_rows(rows: list[Row]) -> WrittenBoard:
    if _has_bullets(rows):
        rows = [row.only(range(1, len(row.cells))) for row in rows]
    grid, size = [row.without_empty_cells() for row in rows], rows[0].context.settings.size
    widths = [len(row.cells) for row in grid]
    is_wrapped = size and widths[-1] < widths[0] and len(set(widths[:-1])) == 1 and sum(widths) == math.prod(size)
    if max(widths) == 1 or is_wrapped:
        return read_shapeless(grid)
    if len(set(widths)) > 1 or rows[0].context.goal_cells is not None:
        grid = _with_empty_cells(rows) or _with_aligned_hole(grid) or grid
    return read_rectangle(grid)


def _has_bullets(rows: list[Row]) -> bool:
    """A board has one blank, unless its goal says otherwise, so a mark that begins every row is none."""
    mark, context = rows[0].cells[0], rows[0].context
    is_bullet = mark in BULLETS and mark != context.settings.wall and context.goal_cells is None
    return is_bullet and all(row.cells[0] == mark and len(row.filled) > 1 for row in rows)


def read_rectangle(grid: list[Row]) -> WrittenBoard:
    widths, size = [len(row.cells) for row in grid], grid[0].context.settings.size
    cols = widths[0] if len(set(widths)) == 1 else Counter(widths).most_common(1)[0][0]
    check_size(len(grid), cols)
    for index, width in enumerate(widths):
        if width != cols:
            advice = ". If the blank is left out, write it as 0" if width == cols - 1 and _lacks_blank(grid) else ""
            has = f"row {index + 1} has {width} cell{'s' * (width != 1)}, but row {widths.index(cols) + 1} has {cols}"
            first, *_, last = (grid[index].locate() or [grid[index].source]) * 2
            raise InvalidBoardError(has + advice, row=index, **Span(*first.span[:2], *last.span[2:])._asdict())
    if size and size != (len(grid), cols):
        raise InvalidBoardError(f"the board is written as {len(grid)}x{cols}, but {_stated(size)}")
    return _read_cells(grid, (len(grid), cols))


def read_shapeless(grid: list[Row], title: str | None = None) -> WrittenBoard:
    count, stated = sum(len(row.cells) for row in grid), grid[0].context.settings.size
    if size := size_of(count, grid[0].context, title):
        if count == 1 and grid[0].cells[0] not in (0, 1, grid[0].context.settings.blank):
            raise InvalidBoardError(f"{describe(grid[0].cells[0])} is no board")
        return _read_cells(grid, size, shows_shape=stated is not None)
    if stated:
        raise InvalidBoardError(f"the board has {count} cells, but {_stated(stated)}")
    rows = max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    check_size(rows, math.isqrt(count))
    raise InvalidBoardError(
        f"{count} cells in a line or a column make no square board: if none is missing or extra,"
        f" give its rows and columns, as in --size {rows}x{count // rows} or a line {rows}x{count // rows} above it"
    )


def size_of(count: int, context: Context, title: str | None = None) -> Size | None:
    if size := context.settings.size:
        return size if size[0] * size[1] == count else None
    likely = context.likely_sizes(title) if title or context.remarks or context.record else []
    side = math.isqrt(count)
    return next((size for size in (*likely, (side, side)) if size[0] * size[1] == count > 0), None)


def _stated(size: Size) -> str:
    return f"its --size (rows x columns) is {size[0]}x{size[1]}"


def _lacks_blank(grid: list[Row]) -> bool:
    cells = [cell for row in grid for cell in row.cells]
    return set(cells) == set(range(1, len(cells) + 1)) or all(str(cell).isalpha() for cell in cells)


def _with_empty_cells(rows: list[Row]) -> list[Row] | None:
    """The rows without their wholly empty columns, if that leaves a rectangle."""
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell != ""})
    return [row.only(used) for row in rows] if all(len(row.cells) > used[-1] for row in rows) else None


def _with_aligned_hole(grid: list[Row]) -> list[Row] | None:
    """The grid, if its columns line up and show where the one cell is that is written as spaces."""
    short = min(grid, key=lambda row: len(row.cells))
    others = [row for row in grid if row is not short]
    if not _lacks_blank(grid) or any(len(row.cells) != len(short.cells) + 1 for row in others):
        return None
    for edge in (1, 0):  # flush right, or left
        present, *places = (
            [_on_screen(piece, edge * len(piece.text)) for piece in row.locate()] for row in (short, *others)
        )
        if all(place == places[0] for place in places) and set(present) < set(places[0]):
            column = next(column for column, place in enumerate(places[0]) if place not in present)
            # A row that just stops may have lost any of its cells, unless spaces or the board's end say otherwise.
            is_padded = len(short.source.line.text) >= len(others[0].source.line.text.rstrip())
            if column < len(present) or is_padded or short is grid[-1]:
                pieces = list(short.locate())
                pieces.insert(column, pieces[min(column, len(pieces) - 1)].part(0, 0))
                whole = replace(Row.of(short.source, pieces), context=short.context)
                return [whole if row is short else row for row in grid]
    return None


def _on_screen(piece: Piece, offset: int) -> int:
    return len(piece.line.text[: piece.start + offset].rpartition("\n")[2].expandtabs())
