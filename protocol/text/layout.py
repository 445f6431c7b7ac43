"""Turns rows and headings into boards, and decides what the lines above a board mean.

Where rows could be read in several ways, the ways are tried in turn, the plainest first: few wrong readings happen
to have every tile exactly once.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from taquin.protocol.errors import InvalidBoardError, InvalidParamsError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text import readings
from taquin.protocol.text.cells import MAX_CELLS, SIZE, Cell, Heading, Item, Row, Size
from taquin.protocol.text.grids import Settings, read_board
from taquin.protocol.text.lookahead import LONG_LINE, Lookahead
from taquin.protocol.text.tiles import WrittenBoard, resembles_board

_MAX_HEADER_ROWS = 3
_MAX_TITLE = 200


@dataclass(slots=True)
class _Reading:
    """What the next `used` rows say, if they are read in one way."""

    used: int
    result: WrittenBoard | TaquinError
    size: Size | None = None  # that a header gives, for the lines that follow as well
    announced: int | None = None  # a number above the board that can only be a count of boards
    blames_header: bool = False
    is_endless: bool = False  # the board goes on past these rows, and past the limit

    @property
    def is_board(self) -> bool:
        return isinstance(self.result, WrittenBoard)


class TextLayout:
    """Reads one text."""

    def __init__(self, items: Iterator[Item], size: Size | None, blank: Cell | None) -> None:
        self._ahead = Lookahead(items)
        self._flags = Settings(size, blank)
        self._settings = Settings(size, blank)
        self._heading = Heading(0)
        self._results = 0
        self._listed_width = 0  # of the last board, if that was one line of a list
        self._announcement: tuple[int, int] | None = None  # a line, and the count of boards on it

    def boards(self) -> Iterator[WrittenBoard | TaquinError]:
        while (item := self._ahead.item(0)) is not None:
            result: WrittenBoard | TaquinError | None
            if isinstance(item, Row):
                result = self._take_rows(item)
            else:
                self._ahead.drop(1)
                result = self._take_heading(item) if isinstance(item, Heading) else item
            if result:
                self._results += 1
                yield result
        if self._announcement and self._announcement[1] != self._results:
            line, number = self._announcement
            message = f"{number} is neither the boards' size nor their number, which is {self._results}"
            yield InvalidBoardError(message, line=line)
        if not self._results:
            yield InvalidBoardError("there is no board here: write one as in 1 2 3/4 0 6/7 5 8")

    def _take_heading(self, heading: Heading) -> TaquinError | None:
        if heading.is_prose and self._listed_width and self._results > 1 and not heading.after_gap:
            return InvalidBoardError("this line, in a list of boards, is no board", line=heading.line)
        self._heading, self._listed_width = heading, 0
        size = self._flags.size or (None if heading.is_prose else heading.size)
        blank = heading.blank if self._flags.blank is None else self._flags.blank
        self._settings = Settings(size, blank, heading.size)
        return None

    def _take_rows(self, first: Row) -> WrittenBoard | TaquinError | None:
        if self._results and first.filled in ([0], [0, 0]) and self._ahead.item(1) is None:
            self._ahead.drop(1)  # a contest's input ends so
            return None
        is_listed = self._listed_width > 0 and not first.after_gap
        reading = self._read_listed(first) if is_listed else self._read_with_headers(first)
        if reading is None:
            self._ahead.drop(1)
            return self._take_heading(Heading(first.line, first.text.strip(), is_prose=True, after_gap=first.after_gap))
        self._ahead.drop(reading.used)
        if reading.is_endless:
            self._ahead.drop_paragraph()
        title, self._heading.title = self._heading.title, None
        self._listed_width = len(first.filled) if reading.used == 1 and (is_listed or not title) else 0
        if reading.announced is not None:
            self._announcement = first.line, reading.announced
        if isinstance(written := reading.result, WrittenBoard):
            self._settings.likely_size = reading.size or self._settings.likely_size
            self._settings.numbered = reading.used == 1 and len(first.filled) == len(written.labels) + 1
            written.title = (written.title or title or "")[:_MAX_TITLE] or None
            written.stated_goal = self._heading.goal
        return reading.result

    def _read_listed(self, row: Row) -> _Reading | None:
        """In a list with a board on each line, a bad line must cost only itself."""
        if len(row.filled) == self._listed_width > 2:
            return _read([row], self._settings)
        reading = self._read_with_headers(row)
        if reading is None or reading.is_board:
            return reading
        spelled = readings.spelled(row) if readings.may_be_spelled(row) else None
        return _read([spelled if spelled and resembles_board(spelled.filled) else row], self._settings)

    def _read_with_headers(self, first: Row) -> _Reading | None:
        """The next board, with the sizes and counts above it. None if the first row is a title after all."""
        plain = self._read_from(0, first, self._settings)
        if plain.is_endless or not readings.may_be_header(first):
            return plain
        if plain.is_board:
            headed = None if readings.is_title(first) else self._read_below([first])
            return headed if headed and headed.is_board and self._ahead.is_break(headed.used) else plain
        headers: list[Row] = []
        failure = plain
        while len(headers) < _MAX_HEADER_ROWS and (row := self._ahead.row(len(headers))):
            headers.append(row)
            if not readings.may_be_header(row):
                break
            if headed := self._read_below(headers):
                if headed.is_board:
                    return None if readings.is_title(first) else headed
                if headed.blames_header or readings.is_too_short_for_row(row, self._ahead.row(len(headers))):
                    failure = headed
        return None if plain.used == 1 and readings.is_aside(first) else failure

    def _read_below(self, headers: list[Row]) -> _Reading | None:
        """The board under these rows, if they can be its headers."""
        if (below := self._ahead.row(len(headers))) is None:
            return None
        size = readings.stated_size(headers)
        settings = replace(self._settings, likely_size=size or self._settings.likely_size)
        reading = self._read_from(len(headers), below, settings)
        reading.used += len(headers)
        reading.size = size
        if not isinstance(written := reading.result, WrittenBoard):
            return reading
        if not readings.may_stand_above(headers, written):
            return None
        unexplained = readings.unexplained_numbers(headers, written.board, self._results + 1)
        if len(unexplained) == 1 and not self._results and self._ahead.item(reading.used):
            reading.announced = unexplained[0]
        elif unexplained:
            reading.result, reading.blames_header = readings.header_mismatch(headers, written.board, unexplained), True
        return reading

    def _read_from(self, start: int, first: Row, settings: Settings) -> _Reading:
        """The board that begins at this row, in the first way that works; else what is wrong with it."""
        below = self._ahead.row(start + 1)
        plain = self._read_plainly(start, first, settings)
        if plain.is_board or plain.is_endless:
            return plain

        # With a cell to each character.
        if readings.may_be_spelled(first) and (rows := self._ahead.board_rows(start, settings, readings.spelled)):
            spelled = _read(rows, settings)
            is_size = len(rows) == 1 and below and SIZE.fullmatch(first.text)  # 3x12 also spells a 2x2
            if spelled.is_board and not is_size:
                return spelled
            plain = spelled if readings.is_mistyped_spelling(rows) else plain

        # Under the numbers or names of its columns.
        if below and (view := readings.without_row_numbers(first, below)):
            rows = self._ahead.board_rows(start + 1, settings, view)
            if len(rows) > 1 and (framed := _read(rows, settings)).is_board:
                return replace(framed, used=framed.used + 1)

        # As one line, which something else follows.
        is_apart = below and len(first.filled) >= LONG_LINE and abs(len(below.filled) - len(first.filled)) > 2
        return alone if is_apart and (alone := _read([first], settings)).is_board else plain

    def _read_plainly(self, start: int, first: Row, settings: Settings) -> _Reading:
        rows = self._ahead.board_rows(start, settings)
        cells = sum(len(row.filled) for row in rows)
        if cells > MAX_CELLS:
            error = TooLargeError(f"the board has more cells than the largest, {MAX_SIDE}x{MAX_SIDE}", line=first.line)
            return _Reading(len(rows), error, is_endless=True)
        has_company = self._results or start or self._ahead.item(len(rows))
        if cells == 1 and has_company and (1, 1) not in (settings.size, settings.likely_size):
            return _Reading(1, InvalidBoardError("this line is no board, and stands above none", line=first.line))
        if len(rows) == 1 and readings.is_numbered_like(self._ahead.row(start + 1), first):
            settings = replace(settings, numbered=True)
        return _read(rows, settings)


def _read(rows: list[Row], settings: Settings) -> _Reading:
    try:
        return _Reading(len(rows), read_board(rows, settings))
    except InvalidParamsError as error:
        error.data["line"] = rows[0].line
        return _Reading(len(rows), error)
