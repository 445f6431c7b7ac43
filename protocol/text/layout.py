"""Finds where one board ends and the next begins, and what the lines above a board mean.

Blank lines are a poor guide, as some files have none and some have one after every row. But a board has each tile
once, so it ends where a row repeats its tiles. Where rows could be read in several ways, the ways are tried in
turn, the plainest first: few wrong readings happen to have every tile exactly once.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from taquin.protocol.errors import InvalidBoardError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text import readings
from taquin.protocol.text.cells import SIZE, Cell, Heading, Item, Row, Size, is_word, repeats
from taquin.protocol.text.grids import Settings, read_board
from taquin.protocol.text.tiles import WrittenBoard, resembles_board

_MAX_HEADER_ROWS = 3
_MAX_TITLE = 200
_WHOLE_LINE = 9  # a line this long that has every tile is more likely a board than a row of one

_View = Callable[[Row], Row | None]


@dataclass(slots=True)
class _Reading:
    """What the next `used` rows say, if they are read in one way."""

    used: int
    result: WrittenBoard | TaquinError | None  # None for rows that are no part of any board
    announced: int | None = None  # a number above the board that can only be a count of boards
    is_header_at_fault: bool = False


class Layout:
    """Groups a stream of rows into boards."""

    def __init__(self, items: Iterator[Item], size: Size | None, blank: Cell | None) -> None:
        self._items = items
        self._ahead: deque[Item] = deque()
        self._size, self._blank = size, blank
        self._settings = Settings(size, blank)
        self._heading = Heading(0)
        self._results = 0
        self._listed_width = 0  # of the last board, if that was a line with no title above it

    def boards(self) -> Iterator[WrittenBoard | TaquinError]:
        announcement = None
        while (item := self._peek(0)) is not None:
            reading = self._read_rows(item) if isinstance(item, Row) else self._read_other(item)
            for _ in range(reading.used):
                self._ahead.popleft()
            if reading.announced is not None and isinstance(item, Row):
                announcement = item.line, reading.announced
            if reading.result:
                self._results += 1
                yield reading.result
        if announcement and announcement[1] != self._results:
            line, number = announcement
            yield InvalidBoardError(
                f"{number} is neither the boards' size nor their number, which is {self._results}", line=line
            )
        if not self._results:
            yield InvalidBoardError("there is no board here: write one as in 1 2 3/4 0 6/7 5 8")

    def _peek(self, index: int) -> Item | None:
        while len(self._ahead) <= index:
            if (item := next(self._items, None)) is None:
                return None
            if isinstance(item, Row) and not item.filled:
                item = InvalidBoardError("every cell of this line is empty", line=item.line)
            self._ahead.append(item)
        return self._ahead[index]

    def _row(self, index: int) -> Row | None:
        item = self._peek(index)
        return item if isinstance(item, Row) else None

    def _read_other(self, item: Heading | TaquinError) -> _Reading:
        if isinstance(item, TaquinError):
            return _Reading(1, item)
        if item.is_prose and self._listed_width and self._results > 1 and not item.after_gap:
            return _Reading(1, InvalidBoardError("this line, in a list of boards, is no board", line=item.line))
        self._heading, self._listed_width = item, 0
        blank = item.blank if self._blank is None else self._blank
        self._settings = Settings(self._size or (None if item.is_prose else item.size), blank, item.size)
        return _Reading(1, None)

    def _read_rows(self, first: Row) -> _Reading:
        is_listed = self._listed_width > 0 and not first.after_gap
        if is_listed and len(first.filled) == self._listed_width > 2:
            reading = self._read([first])
        else:
            reading = self._read_with_headers()
            if is_listed and reading.result and not isinstance(reading.result, WrittenBoard):
                reading = self._read_alone(first)
        if reading.result is None:
            heading = Heading(first.line, first.text.strip(), is_prose=True, after_gap=first.after_gap)
            return _Reading(1, None) if set(first.filled) == {0} else self._read_other(heading)
        title, self._heading.title = self._heading.title, None
        self._listed_width = len(first.filled) if reading.used == 1 and (is_listed or not title) else 0
        if isinstance(written := reading.result, WrittenBoard):
            self._settings.numbered = reading.used == 1 and len(first.filled) == len(written.labels) + 1
            title = written.title or title
            written.title, written.stated_goal = title[:_MAX_TITLE] if title else None, self._heading.goal
        return reading

    def _read_alone(self, row: Row) -> _Reading:
        spelled = readings.spelled(row) if readings.may_be_spelled(row) else None
        return self._read([spelled if spelled and resembles_board(spelled.filled) else row])

    def _read_with_headers(self) -> _Reading:
        """The next board, with the sizes, counts and titles above it that were taken for rows."""
        plain = self._read_from(0)
        headers: list[Row] = []
        fallback = None
        while len(headers) < _MAX_HEADER_ROWS and (row := self._row(len(headers))) and readings.may_be_header(row):
            headers.append(row)
            below = self._row(len(headers))
            if below is None or (_is_board(plain) and (len(headers) > 1 or readings.is_title(row))):
                break
            reading = self._read_below(headers, below)
            if reading and _is_board(reading) and (not _is_board(plain) or self._ends_paragraph(reading.used)):
                return _Reading(1, None) if readings.is_title(headers[0]) else reading
            if reading and (reading.is_header_at_fault or len(below.filled) > len(row.filled) + (len(row.filled) > 1)):
                fallback = reading
        if _is_board(plain):
            return plain
        first = headers[0] if headers else None
        if first and plain.used == 1 and readings.is_aside(first, self._results > 0 and self._peek(1) is None):
            return _Reading(1, None)
        return fallback or plain

    def _read_below(self, headers: list[Row], below: Row) -> _Reading | None:
        """The board under these rows, if they can be its headers."""
        settings = self._settings
        header = readings.read_header(headers)
        self._settings = replace(settings, likely_size=header.size or settings.likely_size)
        reading = self._read_from(len(headers))
        if not isinstance(written := reading.result, WrittenBoard):
            self._settings = settings
        elif not readings.may_stand_above(headers, written):
            self._settings = settings
            return None
        elif unexplained := header.unexplained(written.board, self._results + 1):
            if len(unexplained) > 1 or self._results or self._peek(len(headers) + reading.used) is None:
                self._settings = settings
                reading.result = readings.header_mismatch(headers, written.board, unexplained)
                reading.is_header_at_fault = True
            else:
                reading.announced = unexplained[0]
        reading.used += len(headers)
        return reading

    def _read_from(self, start: int) -> _Reading:
        """The board that begins at this row, in the first way that works; else what is wrong with it."""
        first = self._ahead[start]
        assert isinstance(first, Row)
        rows = self._extent(start)
        is_lone_cell = len(rows) == len(first.filled) == 1 and (1, 1) not in (self._size, self._settings.likely_size)
        if is_lone_cell and (self._results or self._peek(start + 1) or start):
            plain = _Reading(1, InvalidBoardError("this line is no board, and stands above none", line=first.line))
        else:
            plain = self._read(rows)
        below = self._row(start + 1)
        if _is_board(plain):
            return plain
        if readings.may_be_spelled(first) and (spelled := self._extent(start, readings.spelled)):
            reading = self._read(spelled)
            is_size = len(spelled) == 1 and below is not None and SIZE.fullmatch(first.text)  # 3x12 spells a 2x2
            if not is_size and (_is_board(reading) or readings.is_mistyped_spelling(spelled)):
                plain = reading
        if not _is_board(plain) and below and (view := readings.without_row_numbers(first, below)):
            framed = self._extent(start + 1, view)
            if len(framed) > 1 and _is_board(reading := self._read(framed)):
                return replace(reading, used=reading.used + 1)
        if len(first.filled) >= _WHOLE_LINE and below and abs(len(below.filled) - len(first.filled)) > 2:
            reading = self._read([first])
            if _is_board(reading):
                return reading
        return plain

    def _read(self, rows: list[Row]) -> _Reading:
        settings = self._settings
        if len(rows) == 1 and not settings.numbered and self._next_is_numbered(rows[0]):
            settings = replace(settings, numbered=True)
        try:
            return _Reading(len(rows), read_board(rows, settings))
        except (InvalidBoardError, TooLargeError) as error:
            error.data["line"] = rows[0].line
            return _Reading(len(rows), error)

    def _next_is_numbered(self, row: Row) -> bool:
        """Line 9 of a list of 3x3 boards has each of 0 to 9 once. The line after it shows that the 9 is an id."""
        below = self._row(1) if self._ahead[0] is row and not self._listed_width else None
        return (
            below is not None
            and len(below.filled) == len(row.filled)
            and below.filled[0]
            in (
                *below.filled[1:],
                len(row.filled),
            )
        )

    def _ends_paragraph(self, index: int) -> bool:
        row = self._row(index)
        return row is None or row.after_gap

    def _extent(self, start: int, view: _View = lambda row: row) -> list[Row]:
        """The rows from `start` that belong to one board, good or bad."""
        rows: list[Row] = []
        cells: list[Cell] = []
        seen: set[Cell] = set()
        for index in count(start):
            row = (written := self._row(index)) and view(written)
            if not row or (rows and self._begins_another(rows, cells, seen, row, index)):
                break
            rows.append(row)
            cells += row.filled
            seen.update(row.filled)
            if row.is_whole or len(cells) > 2 * MAX_SIDE**2:
                break
        return rows

    def _begins_another(self, rows: list[Row], cells: list[Cell], seen: set[Cell], row: Row, index: int) -> bool:
        last = rows[-1]
        width, new_width = len(last.filled), len(row.filled)
        is_fresh = seen.isdisjoint(row.filled)
        if row.is_whole or _is_lone_word(row) or _is_lone_word(last) or (last.parts and self._is_whole(rows)):
            return True
        if is_fresh and new_width == width:
            return row.after_gap and not last.after_gap and self._is_whole(rows) and self._paragraph_is_board(index)
        if repeats(row.filled, seen, len(cells)) and len(cells) >= (2 if self._settings.size else 4):
            is_list = width >= _WHOLE_LINE and repeats(row.filled, set(last.filled), width)
            if is_list or resembles_board(cells):
                return True
        if row.after_gap and (abs(new_width - width) > 1 or (len(rows) > 1 and not last.after_gap and not is_fresh)):
            return True
        if len(rows) == 1:  # it may be a list's first line, and bad
            below = self._row(index + 1) if new_width >= _WHOLE_LINE else None
            return below is not None and repeats(below.filled, set(row.filled), new_width)
        may_be_size = new_width <= 2 and (1 in (width, new_width) or seen.issuperset(row.filled))
        return may_be_size and self._is_whole(rows)

    def _is_whole(self, rows: list[Row]) -> bool:
        return (len(rows) > 1 or bool(rows[0].parts)) and _is_board(self._read(rows))

    def _paragraph_is_board(self, start: int) -> bool:
        end = next(index for index in count(start + 1) if self._ends_paragraph(index) or index > start + MAX_SIDE)
        return _is_board(self._read([row for index in range(start, end) if (row := self._row(index))]))


def _is_board(reading: _Reading | None) -> bool:
    return reading is not None and isinstance(reading.result, WrittenBoard)


def _is_lone_word(row: Row) -> bool:
    return len(row.filled) == 1 and is_word(row.filled[0])
