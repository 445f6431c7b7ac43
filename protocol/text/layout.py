"""Groups rows into boards, and decides what the lines above a board mean.

Blank lines are a poor guide, as some files have none and some have one after every row. But a board has each tile
once. So it ends where a row repeats its tiles, and of the ways to read some rows, a wrong one seldom gives a board.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from taquin.protocol.errors import InvalidParamsError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.cells import (
    MAX_CELLS,
    MAX_SPELLED,
    Cell,
    Heading,
    Item,
    Row,
    is_letter,
    is_word,
    repeats,
    span_of,
    spelled,
)
from taquin.protocol.text.context import SIZE
from taquin.protocol.text.grids import Margins, WrittenBoard, read_grid
from taquin.protocol.text.moves import is_moves
from taquin.protocol.text.tiles import resembles_board, wall_cells

_LONG_LINE = 9  # a line this long that has every tile is more likely a board than a row of one
_MAX_HEADERS = 6
_MAX_TITLE = 200

_View = Callable[[Row], Row | None]


@dataclass(slots=True)
class Reading:
    """What the next `used` items say, if they are read in one way."""

    used: int
    result: WrittenBoard | TaquinError
    headers: list[Row] = field(default_factory=list)  # the lines of numbers above it
    unexplained: list[int] = field(default_factory=list)  # those of the numbers that are not its size

    @property
    def is_board(self) -> bool:
        return isinstance(self.result, WrittenBoard)


class Layout:
    """Reads one text. Items go by their distance from the first that has not been used."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._items, self._held = items, deque[Item]()
        self._results = 0
        self._title: str | None = None
        self._last: WrittenBoard | None = None
        self._listed_width = 0  # of the last board, if that was one line of a list

    def readings(self) -> Iterator[Reading | Row | Heading]:
        """Each board, good or bad, the rows that are moves, and the headings."""
        while (item := self._item(0)) is not None:
            found = self._read(item) if isinstance(item, Row) else item
            if isinstance(found, Heading) and found.prose and self._listed_width and self._results > 1:
                found = (
                    found if found.after_gap else found.prose.span.fault("this line, in a list of boards, is no board")
                )
            found = Reading(1, found) if isinstance(found, TaquinError) else found
            for _ in range(found.used if isinstance(found, Reading) else 1):
                self._held.popleft()
            if isinstance(found, Heading):
                self._title, self._listed_width = found.title, 0
            elif isinstance(found, Reading):
                while found.used > 1 and isinstance(found.result, TooLargeError) and not self._is_break(0):
                    self._held.popleft()  # the rest of the same board
                self._note(item, found)
            yield found

    def _note(self, first: Item, reading: Reading) -> None:
        title, self._title = self._title, None
        self._results += 1
        if isinstance(first, Row):
            is_listed = reading.used == 1 and (self._listed_width or not title)
            is_kept = self._listed_width and not reading.is_board
            self._listed_width = (self._listed_width if is_kept else len(first.filled)) if is_listed else 0
        if isinstance(written := reading.result, WrittenBoard):
            self._last, written.title = written, (written.title or title or "")[:_MAX_TITLE] or None

    def _item(self, index: int) -> Item | None:
        while len(self._held) <= index:
            if (item := next(self._items, None)) is None:
                return None
            if isinstance(item, Row) and not item.filled:
                item = span_of([item]).fault("every cell of this line is empty")
            self._held.append(item)
        return self._held[index]

    def _row(self, index: int) -> Row | None:
        item = self._item(index)
        return item if isinstance(item, Row) else None

    def _is_break(self, index: int) -> bool:
        row = self._row(index)
        return row is None or row.after_gap

    def _is_end(self, index: int) -> bool:
        return self._item(index + 1) is None  # the last item is the scanner's own heading

    def _read(self, first: Row) -> Reading | Row | Heading:
        is_listed = self._listed_width > 0 and not first.after_gap
        if is_listed and len(first.filled) == self._listed_width > 2 and not first.is_moves:
            usual = self._last.margins if self._last and len(self._last.rows[0].filled) == len(first.filled) else None
            if (reading := _attempt([first], usual, None if usual else self._row(1))).is_board or not spelled(first):
                return reading
        below = self._row(1)
        if self._results and first.filled in ([0], [0, 0]) and self._is_end(1):
            return Heading()  # a contest's input ends so
        if first.is_moves and not self._read_from(0).is_board:
            has_such_titles = not self._last or is_moves(self._last.title or "")
            return _as_title(first) if has_such_titles and below and not below.is_moves else first
        if self._results and below and below.is_moves and len(_numbers(first)) == 1 and self._is_moves(1):
            return first  # their number
        found = self._read_with_headers(first)
        if is_listed and isinstance(found, Reading) and (found.unexplained or not found.is_board) and found.used > 1:
            return _attempt([first])  # in a list, a bad line costs only itself
        return found

    def _is_moves(self, index: int) -> bool:
        return not self._read_from(index).is_board

    def _read_with_headers(self, first: Row) -> Reading | Heading:
        failure = plain = self._read_from(0)
        headers: list[Row] = []
        for start in range(1, _MAX_HEADERS + 1):
            above, below = self._item(start - 1), self._row(start)
            if isinstance(above, Row) and _numbers(above):
                headers.append(above)
            elif plain.is_board or not (_is_title(above) if isinstance(above, Row) else getattr(above, "prose", None)):
                break
            if below is None:
                continue
            headed = self._read_from(start, may_be_one_cell=[*map(_numbers, headers)] in ([[1]], [[1, 1]]))
            headed.used, headed.headers = headed.used + start, list(headers)
            if isinstance(written := headed.result, WrittenBoard):
                headed.unexplained = _unexplained(headers, written, self._results + 1)
                if plain.is_board:
                    return headed if not headed.unexplained and self._is_break(headed.used) else plain
                if isinstance(above, Row) and not _numbers(above) and _could_be_row_of(above, written):
                    break
                if not _numbers(first):
                    return _as_title(first)
                self._title = _title_of(above) or self._title
                return headed
            if plain.is_board:
                break
            if not isinstance(above, Row) or len(below.filled) > len(above.filled) + (len(above.filled) > 1):
                failure = headed  # two cells above three may be a row that lacks one
        return _as_title(first) if not plain.is_board and plain.used == 1 and _is_aside(first) else failure

    def _read_from(self, start: int, *, may_be_one_cell: bool = False) -> Reading:
        """The board that begins at this row, in the first way that works; else what is wrong with it."""
        first, below = self._held[start], self._row(start + 1)
        assert isinstance(first, Row)
        is_habit = self._last is not None and self._last.rows[0].is_spelled
        if is_habit and (reading := self._read_spelled(start)):
            return reading
        plain = _attempt(rows := self._board_rows(start), None, below)
        if len(rows) == len(first.filled) == 1 and plain.is_board and not may_be_one_cell:
            is_stated = first.context.settings.size or (1, 1) in first.context.likely_sizes(None)
            if (self._results or start or not self._is_end(1)) and not is_stated:
                return Reading(1, span_of(rows).fault("this line is no board, and stands above none"))
        if plain.is_board:
            return plain
        reading = None if is_habit else self._read_spelled(start)
        if below and not (reading and reading.is_board) and (view := _under_column_names(first, below)):
            rows = self._board_rows(start + 1, view)
            if len(rows) > 1 and (framed := _attempt(rows)).is_board:
                return replace(framed, used=framed.used + 1)
        return reading or plain

    def _read_spelled(self, start: int) -> Reading | None:
        """With a cell to each character, if that gives a board or nearly does."""
        first = self._held[start]
        assert isinstance(first, Row)
        if len(first.filled) > 10 or all(len(piece.text) <= 1 for piece in first.locate()):
            return None
        rows = self._board_rows(start, spelled)
        if not rows or (len(rows) == 1 and self._row(start + 1) and SIZE.fullmatch(first.source.text)):  # 3x12
            return None
        reading = _attempt(rows)
        return reading if reading.is_board or _is_mistyped(rows) else None

    def _board_rows(self, start: int, view: _View | None = None) -> list[Row]:
        """The rows from `start` that belong to one board, good or bad, each as `view` shows it."""
        rows, cells, seen = list[Row](), list[Cell](), set[Cell]()
        for index in count(start):
            row = self._row(index)
            row = view(row) if view and row else row
            if row is None or not row.filled or (rows and self._begins_another(rows, cells, seen, row, index)):
                break
            rows.append(row)
            cells += _tiles(row)
            seen.update(_tiles(row))
            if row.is_whole or len(cells) > (MAX_SPELLED if row.is_spelled else MAX_CELLS):
                break
        return rows

    def _begins_another(self, rows: list[Row], cells: list[Cell], seen: set[Cell], row: Row, index: int) -> bool:
        last, tiles = rows[-1], _tiles(row)
        width, slack = len(row.filled), abs(len(row.filled) - len(last.filled))
        is_new, is_first_gap = seen.isdisjoint(tiles), row.after_gap and not last.after_gap and len(rows) > 1

        # 1. One of the two is plainly no row of a grid.
        if row.is_whole or _is_lone(row) or _is_lone(last) or (slack and is_word(row.filled[0]) and _is_title(row)):
            return True
        if row.is_moves and (slack or not is_new or sum(map(is_letter, cells)) < min(len(cells), 2)):
            return True

        # 2. Where tiles may repeat, the goal says how many there are.
        if (goal_cells := row.context.goal_cells) is not None:
            return 0 < goal_cells < sum(len(each.filled) for each in rows) + width / 2

        # 3. The row repeats the tiles of what could be a board.
        is_repeat = not is_new and repeats(tiles, seen)
        if is_repeat and len(cells) >= (2 if row.context.settings.size else 4) and 4 * len(seen) >= 3 * len(cells):
            return True

        # 4. A blank line bears out that it does not belong.
        if row.after_gap and (slack > 1 or (is_first_gap and not seen.isdisjoint(self._paragraph(index)))):
            return not is_new or slack > 1 or _is_board(rows)

        # 5. It could be the next row, with a slip in it. Otherwise a board ends before it, or it is one itself.
        if not is_repeat and not last.parts and (slack == 0 or (slack == 1 and min(width, len(last.filled)) > 1)):
            return False
        is_line = len(rows) == 1 and (last.parts or len(cells) >= _LONG_LINE)
        is_apart = is_line or (len(rows) > 1 and (not is_new or (width == 1 and not self._is_end(index + 1))))
        if is_apart and len(rows) <= MAX_SIDE and _is_board(rows):
            return True
        return bool(row.parts or width >= _LONG_LINE) and (slack > 0 or is_repeat) and _is_board([row])

    def _paragraph(self, start: int) -> Iterator[Cell]:
        for index in range(start, start + MAX_SIDE):
            if (row := self._row(index)) is None or (index > start and row.after_gap):
                return
            yield from _tiles(row)


def _attempt(rows: list[Row], usual: Margins | None = None, below: Row | None = None) -> Reading:
    try:
        if len(rows) > 1 and sum(len(row.filled) for row in rows) > MAX_CELLS:
            too_many = f"the board has more cells than the largest, {MAX_SIDE}x{MAX_SIDE}"
            raise TooLargeError(too_many, **span_of(rows)._asdict())
        return Reading(len(rows), read_grid(rows, usual, below))
    except InvalidParamsError as error:
        return Reading(len(rows), error.with_traceback(None))


def _is_board(rows: list[Row]) -> bool:
    return _attempt(rows).is_board


def _tiles(row: Row) -> list[Cell]:
    if not row.context.settings.wall:
        return row.filled
    walls = set(wall_cells(row.filled, row.context.settings))
    return [cell for index, cell in enumerate(row.filled) if index not in walls]


def _is_lone(row: Row) -> bool:
    """One cell that is no tile."""
    cell = row.filled[0]
    return len(row.filled) == 1 and (cell > MAX_CELLS if isinstance(cell, int) else is_word(cell))


def _is_mistyped(rows: list[Row]) -> bool:
    cells = [cell for row in rows for cell in row.filled]
    return len(cells) >= 6 and resembles_board(cells)


def _numbers(row: Row) -> list[int]:
    """Those of a line that may give a size or a count."""
    if row.is_whole or row.fault or len(row.filled) > 3:
        return []
    if size := SIZE.fullmatch(row.source.text.strip(' \t,;"')):
        return [int(size[1]), int(size[2])]
    numbers = [cell for cell in row.filled if isinstance(cell, int)]
    return numbers if len(numbers) == len(row.filled) <= 2 else []


def _unexplained(headers: list[Row], written: WrittenBoard, ordinal: int) -> list[int]:
    """The numbers above a board that are not its size, its number of tiles, or its place in the file."""
    numbers, board = [number for row in headers for number in _numbers(row)], written.board
    # A -1 under the number of tiles says that the blank ends last.
    if sorted(numbers[-2:]) in (sorted((board.rows, board.cols)), [-1, len(board.tiles) - 1]):
        numbers = numbers[:-2]
    elif numbers and len(_numbers(headers[-1])) == 1:
        is_size = numbers[-1] == board.rows == board.cols or len(board.tiles) - numbers[-1] in (0, 1)
        numbers = numbers[:-1] if is_size else numbers
    return [] if numbers == [ordinal] else numbers


def _is_title(row: Row) -> bool:
    """Whether it may be one, if it is no part of a board."""
    if row.is_whole or row.fault or _numbers(row):
        return False
    cells, words = len(row.filled), sum(map(is_word, row.filled))
    is_names = all(isinstance(cell, str) for cell in row.filled) and (cells < _LONG_LINE or words > 0)
    return (
        is_names or row.filled[0] == "#" or (words > 0 and cells - words < 7) or (row.label is not None and cells < 4)
    )


def _is_aside(row: Row) -> bool:
    """Whether a line that makes no board is a title, even with none below it."""
    words = sum(map(is_word, row.filled))
    return words > 0 and len(row.filled) - words < 4 and not row.fault and not _is_mistyped([spelled(row) or row])


def _could_be_row_of(title: Row, written: WrittenBoard) -> bool:
    """A line with a word in it may be the first row of a mistyped grid."""
    numbers, tiles = [cell for cell in title.filled if isinstance(cell, int)], len(written.labels)
    are_new = all(number not in written.labels and number <= tiles + written.board.cols for number in numbers)
    return bool(numbers) and len(title.filled) == written.board.cols and len(written.rows) > 1 and are_new


def _as_title(row: Row) -> Heading:
    return Heading(row.source.text.strip(), row.source, row.after_gap)


def _title_of(item: Item | None) -> str | None:
    return item.title if isinstance(item, Heading) else None


def _under_column_names(header: Row, below: Row) -> _View | None:
    """How to read the rows under a header of column numbers or names, as pandas and spreadsheets write them."""
    has_corner = header.cells[0] != "" and isinstance(header.filled[0], str) and len(header.filled) > 2
    names = header.filled[1:] if has_corner else header.filled
    is_counted = names in (list(range(len(names))), list(range(1, len(names) + 1)))
    if len(header.filled) < 2 or header.fault or not (is_counted or all(isinstance(n, str) for n in header.filled)):
        return None
    if (header.cells[0] == "" or len(below.filled) > len(names)) and below.filled[0] in (0, 1):
        return lambda row: replace(row.only(range(row.cells.index(row.filled[0]) + 1, len(row.cells))), fault=row.fault)
    return (lambda row: row) if is_counted else None
