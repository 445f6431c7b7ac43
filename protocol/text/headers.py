"""What a row above a board may be instead of a row of it: a size or a count, a title, or the names of its columns."""

from collections.abc import Callable, Sequence
from itertools import count

from taquin.protocol.text.cells import Heading, Item, Row, is_word, spelled
from taquin.protocol.text.context import SIZE
from taquin.protocol.text.grids import WrittenBoard
from taquin.protocol.text.tiles import is_one_row, resembles_board

LONG_LINE = 9  # a line this long that has every tile is more likely a board than a row of one

View = Callable[[Row], Row | None]


def is_mistyped(rows: list[Row]) -> bool:
    return resembles_board([cell for row in rows for cell in row.filled])


def may_be_header(item: Item | None) -> bool:
    if isinstance(item, Heading):
        return bool(item.title and (item.prose or item.moves))
    return isinstance(item, Row) and (bool(numbers_in(item)) or is_title(item))


def numbers_in(row: Row) -> list[int]:
    """Those of a line that may give a size or a count."""
    if size := len(row.filled) <= 3 and SIZE.fullmatch(row.source.text.strip(' \t,;"')):
        return [int(size[1]), int(size[2])]
    numbers = [cell for cell in row.filled[:3] if isinstance(cell, int)]
    return numbers if len(numbers) == len(row.filled) <= 2 and not (row.is_whole or row.fault) else []


def unexplained(headers: list[list[int]], written: WrittenBoard, ordinal: int | None) -> tuple[int, ...]:
    """The numbers above a board that are not its size, its number of tiles, or its place in the file."""
    numbers, rows, cols = [number for line in headers for number in line], written.board.rows, written.board.cols
    if sorted(numbers[-2:]) in (sorted((rows, cols)), [-1, rows * cols - 1]):  # -1 says that the blank ends last
        del numbers[-2:]
    elif headers[-1] in ([rows * cols], [rows * cols - 1]) or headers[-1] == [rows] == [cols]:
        del numbers[-1]
    return () if numbers == [ordinal] else tuple(numbers)


def is_title(row: Row) -> bool:
    """Whether it may be one, if it is no part of a board."""
    cells, words = len(row.filled), sum(map(is_word, row.filled))
    is_names = cells < LONG_LINE and all(isinstance(cell, str) for cell in row.filled)
    is_wordy = row.filled[0] == "#" or (words > 0 and cells - words < 7) or (row.label is not None and cells < 4)
    return (is_names or is_wordy) and not (row.is_whole or row.fault)


def is_aside(row: Row) -> bool:
    """Whether a line that makes no board is a title, even with none below it."""
    words = sum(map(is_word, row.filled))
    return words > 0 and len(row.filled) - words < 4 and not row.fault and not is_mistyped([spelled(row) or row])


def are_cells(titles: Sequence[Row | Heading], below: WrittenBoard) -> bool:
    """Whether what could pass for the titles of a board is rather a mistyped board, or a row that this one lacks."""
    rows = [title for title in titles if isinstance(title, Row) and not numbers_in(title)]
    letters = [row if len(row.filled) > 1 else spelled(row) or row for row in rows]
    is_grid = len(rows) > 1 and len({len(row.filled) for row in letters}) == 1
    if is_grid and not any(is_word(cell) for row in letters for cell in row.filled) and is_mistyped(letters):
        return True
    if len(below.rows) == 1 or not rows or (last := rows[-1]) is not titles[-1]:
        return False
    if len(last.filled) == len(below.rows[0].filled) == 1:  # the blank of a column
        return not is_word(last.filled[0]) and is_one_row([*last.filled, *below.cells], last.context.settings)
    numbers, highest = {cell for cell in last.filled if isinstance(cell, int)}, len(below.labels) + len(last.filled)
    fits = len(last.filled) == below.board.cols and isinstance(below.labels[-1], int)
    return fits and bool(numbers) and numbers.isdisjoint(below.labels) and max(numbers) <= highest


def as_title(row: Row) -> Heading:
    return Heading(row.source.text.strip(), row.source, row.after_gap)


def _after_first_cell(row: Row) -> Row:
    return row.only(range(row.cells.index(row.filled[0]) + 1, len(row.cells)))


def under_column_names(header: Row, below: Row) -> View | None:
    """How to read the rows under a header of column numbers or names, as pandas and spreadsheets write them."""
    has_corner = header.cells[0] != "" and isinstance(header.filled[0], str) and len(header.filled) > 2
    names = header.filled[1:] if has_corner else header.filled
    is_counted = names in (list(range(len(names))), list(range(1, len(names) + 1)))
    if len(header.filled) < 2 or header.fault or not (is_counted or all(isinstance(n, str) for n in header.filled)):
        return None
    if (header.cells[0] == "" or len(below.filled) > len(names)) and below.filled[0] in (0, 1):
        numbers = count(int(below.filled[0]))
        return lambda row: _after_first_cell(row) if row.filled[0] == next(numbers) else None
    return (lambda row: row) if is_counted else None
