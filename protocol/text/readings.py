"""Other things that a line of cells may be: a header, a title, column numbers, or cells with nothing between them."""

import re
from collections.abc import Callable
from dataclasses import replace

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidBoardError
from taquin.protocol.text.cells import SIZE, Cell, Row, Size, is_word, read_cell
from taquin.protocol.text.tiles import WrittenBoard, resembles_board

_TOKEN = re.compile(r"[^\s,;/|\"']+")
_MAX_SPELLED = 80


def may_be_header(row: Row) -> bool:
    return not row.is_whole and (bool(_numbers(row)) or is_title(row))


def stated_size(headers: list[Row]) -> Size | None:
    """Only if written as RxC: two bare numbers may be either way round."""
    sizes = [match for row in headers if (match := SIZE.search(row.text))]
    return (int(sizes[-1][1]), int(sizes[-1][2])) if sizes else None


def unexplained_numbers(headers: list[Row], board: Board, ordinal: int) -> list[int]:
    """Those above a board that are not its size, its number of tiles, or its place in the file."""
    numbers = [number for row in headers for number in _numbers(row)]
    if sorted(numbers[-2:]) == sorted((board.rows, board.cols)):
        numbers = numbers[:-2]
    elif len(_numbers(headers[-1])) == 2:
        return numbers
    elif numbers and (numbers[-1] == board.rows == board.cols or len(board.tiles) - numbers[-1] in (0, 1)):
        numbers = numbers[:-1]
    return [] if numbers == [ordinal] else numbers


def may_stand_above(headers: list[Row], written: WrittenBoard) -> bool:
    """A row with one word in it may also be the first of a mistyped grid, in which that word is the blank."""
    row = headers[-1]
    if _numbers(row) or all(isinstance(cell, str) for cell in row.filled) or len(row.filled) != written.board.cols:
        return True
    return written.labels[0] != len(written.labels)


def header_mismatch(headers: list[Row], board: Board, unexplained: list[int]) -> InvalidBoardError:
    stated = " ".join(map(str, unexplained))
    return InvalidBoardError(
        f"{stated} is neither a whole row nor the size of the board below it, which is {board.rows}x{board.cols}",
        line=headers[0].line,
    )


def is_too_short_for_row(row: Row, below: Row | None) -> bool:
    """Two cells above three may be a row that lacks one."""
    return below is not None and len(below.filled) > len(row.filled) + (len(row.filled) > 1)


def is_numbered_like(below: Row | None, row: Row) -> bool:
    """Line 9 of a list of 3x3 boards has each of 0 to 9 once. The line below it shows that the 9 is an id."""
    if below is None or len(below.filled) != len(row.filled):
        return False
    return below.filled[0] in (*below.filled[1:], len(below.filled))


def is_aside(row: Row) -> bool:
    """Whether a row that makes no board is a title, and no mistyped board."""
    words = sum(map(is_word, row.filled))
    return words > 0 and len(row.filled) - words < 4 and not is_mistyped_spelling([spelled(row) or row])


def _numbers(row: Row) -> list[int]:
    if size := SIZE.fullmatch(row.text.strip(' \t,;"')):
        return [int(size[1]), int(size[2])]
    numbers = [cell for cell in row.filled if isinstance(cell, int)]
    return numbers if len(numbers) == len(row.filled) <= 2 else []


def is_title(row: Row) -> bool:
    if _numbers(row):
        return False
    words = sum(map(is_word, row.filled))
    is_names = all(isinstance(cell, str) for cell in row.filled) and not (len(row.filled) >= 9 and words == 0)
    return (
        is_names
        or row.filled[0] == "#"
        or (words > 0 and len(row.filled) - words < 7)
        or (row.label is not None and len(row.filled) < 4)
    )


def may_be_spelled(row: Row) -> bool:
    lengths = [len(token) for token in _TOKEN.findall(row.text[:_MAX_SPELLED])]
    return max(lengths, default=0) > 1 and (len(lengths) <= 2 or len(set(lengths)) == 1)


def spelled(row: Row) -> Row | None:
    """The row with a cell to each character, as in `ABCD`, `AB D` or `123/456/780`."""
    tokens = _TOKEN.findall(row.text[:_MAX_SPELLED])
    lengths = tuple(map(len, tokens))
    if len(row.text) > _MAX_SPELLED or not tokens:
        return None
    if len(tokens) == 2 and lengths[1] >= 9:  # an id and a board
        return Row(row.line, row.text, [*map(read_cell, tokens[1])], label=tokens[0], after_gap=row.after_gap)
    if len(tokens) > 1 and len(set(lengths)) == 1 and lengths[0] > 1 and (len(tokens) > 2 or " " not in row.text):
        return replace(row, cells=[*map(read_cell, "".join(tokens))], parts=lengths)
    if len(tokens) > 2:
        return None
    characters = row.text.strip(",;|\"'") if len(tokens) == 2 or " " in row.text else tokens[0]
    return replace(row, text=" ".join(characters), cells=[*map(read_cell, characters)], parts=())


def is_mistyped_spelling(rows: list[Row]) -> bool:
    cells: list[Cell] = [cell for row in rows for cell in row.filled]
    return len(cells) >= 6 and resembles_board(cells)


def without_row_numbers(header: Row, below: Row) -> Callable[[Row], Row | None] | None:
    """How to read the rows under a header of column numbers or names, as pandas and spreadsheets write them."""
    has_corner = header.cells[0] != "" and isinstance(header.filled[0], str) and len(header.filled) > 2
    names = header.filled[1:] if has_corner else header.filled
    is_counted = names in (list(range(len(names))), list(range(1, len(names) + 1)))
    if len(header.filled) < 2 or not (is_counted or all(isinstance(name, str) for name in header.filled)):
        return None
    has_numbers = header.cells[0] == "" or len(below.filled) > len(names)
    if has_numbers and below.filled[0] in (0, 1):
        return _without_first_cell
    return (lambda row: row) if is_counted else None


def _without_first_cell(row: Row) -> Row | None:
    rest = row.cells[row.cells.index(row.filled[0]) + 1 :]
    return replace(row, cells=rest, parts=()) if len(row.filled) > 1 else None
