"""Groups rows into boards, and decides what the lines above a board mean.

Blank lines are a poor guide, as some files have none and some have one after every row. But a board has each tile
once. So it ends where a row repeats its tiles, and of the ways to read some rows, a wrong one seldom gives a board.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

from taquin.protocol.errors import InvalidParamsError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.cells import MAX_CELLS, MAX_SPELLED, Cell, Heading, Item, Row, is_word, repeats, spelled
from taquin.protocol.text.context import SIZE
from taquin.protocol.text.grids import Margins, WrittenBoard, read_grid
from taquin.protocol.text.tiles import is_one_row, resembles_board, without_walls

_LONG_LINE = 9  # a line this long that has every tile is more likely a board than a row of one
_SLIPS = 12  # in rows that are still to get one error, and not several
_LOOK_AHEAD = 6  # items
_MAX_TITLE = 200

_View = Callable[[Row], Row | None]


@dataclass(slots=True)
class Reading:
    """What the next `used` items say, if they are read in one way."""

    used: int
    result: WrittenBoard | TaquinError
    unexplained: tuple[int, ...] = ()  # the numbers above it that are not its size
    header: Row | None = None  # where they begin

    @property
    def is_board(self) -> bool:
        return isinstance(self.result, WrittenBoard)


class Layout:
    """Reads one text. Items go by their distance from the first that has not been used."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._items, self._held = items, deque[Item]()
        self._tried: dict[int, Reading] = {}  # by the `id` of a held row
        self._results = 0
        self._title: str | None = None
        self._listed_width = 0  # of the last board, if that was one line of a list
        self._listed = 0  # boards of one line just above, not counting one under a title
        self._margins: dict[int, Margins] = {}  # of the last line that was a board, by its number of cells

    def readings(self) -> Iterator[Reading | Heading]:
        while (item := self._item(0)) is not None:
            found = self._read(item) if isinstance(item, Row) else item
            self._listed = 0 if not isinstance(item, TaquinError) and item.after_gap else self._listed
            if isinstance(found, Heading) and found.prose and not found.after_gap and self._is_in_list():
                found = found.prose.span.fault("this line, in a list of boards, is no board")
            if isinstance(found, Heading):
                self._tried.pop(id(self._held.popleft()), None)
                self._title, self._listed_width = found.title, 0
                self._listed = -1 if found.prose or found.moves else self._listed
                yield found
            else:
                yield self._take(item, Reading(1, found) if isinstance(found, TaquinError) else found)

    def _take(self, first: Item, reading: Reading) -> Reading:
        self._tried.clear()
        for _ in range(reading.used):
            self._held.popleft()
        while reading.used > 1 and isinstance(reading.result, TooLargeError) and not self._is_break(0):
            self._held.popleft()  # the rest of the same board
        title, self._title, self._results = self._title, None, self._results + 1
        if isinstance(written := reading.result, WrittenBoard):
            self._listed = self._listed + 1 if reading.used == 1 else 0
            self._margins = {len(written.rows[0].filled): written.margins} if any(written.margins) else {}
            written.title = (written.title or title or "")[:_MAX_TITLE] or None
        if isinstance(first, Row) and (reading.is_board or not self._listed_width):
            self._listed_width = len(first.filled) if reading.used == 1 and (self._listed_width or not title) else 0
        return reading

    def _item(self, index: int) -> Item | None:
        while len(self._held) <= index and (item := next(self._items, None)) is not None:
            self._held.append(item)
        return self._held[index] if index < len(self._held) else None

    def _row(self, index: int) -> Row | None:
        return item if isinstance(item := self._item(index), Row) else None

    def _is_break(self, index: int) -> bool:
        return (row := self._row(index)) is None or row.after_gap

    def _is_in_list(self) -> bool:
        """Whether a line of words is under two lines of a list, or between the lines of a list of three."""
        if self._listed_width and self._results > 1:
            return True
        boards = self._listed
        for item in map(self._item, range(1, _LOOK_AHEAD)) if self._listed > 0 else ():
            if not isinstance(item, Row | Heading) or item.after_gap:
                break
            if isinstance(item, Heading) and (item.prose or item.moves):
                break
            if isinstance(item, Row) and not any(_attempt([row]).is_board for row in (item, spelled(item)) if row):
                break
            boards += isinstance(item, Row)
        return boards > max(self._listed, 2)

    def _next_as_long(self, start: int, first: Row) -> Row | None:
        for row in map(self._row, range(start + 1, start + _LOOK_AHEAD)):
            if row and len(row.filled) == len(first.filled):
                return row
        return None

    def _read_alone(self, rows: list[Row], start: int) -> Reading:
        """The lines around a board of one line show which of its cells are an id or a length."""
        if len(rows) > 1:
            return _attempt(rows)
        return _attempt(rows, self._margins.get(len(rows[0].filled)), self._next_as_long(start, rows[0]))

    def _read(self, first: Row) -> Reading | Heading:
        below, is_listed = self._item(1), self._listed_width > 0 and not first.after_gap
        if is_listed and len(first.filled) == self._listed_width > 2:
            reading = self._read_alone([first], 0)
            if reading.is_board or first.is_spelled or not spelled(first):
                return reading
        if self._results and first.filled in ([0], [0, 0]) and self._item(2) is None:
            return Heading()  # a contest's input ends so, before the scanner's last heading
        if self._results and isinstance(below, Heading) and below.moves and len(_numbers(first)) == 1:
            return Heading(moves=str(first.filled[0]))  # their number
        found = self._read_with_headers(first)
        if is_listed and isinstance(found, Reading) and found.used > 1 and (found.unexplained or not found.is_board):
            reading = _attempt([first])  # in a list, a bad line costs only itself
            return _stray(first) if len(first.filled) == 1 else reading
        return found

    def _read_with_headers(self, first: Row) -> Reading | Heading:
        """The next board, under any lines of numbers and titles. Or the first row as a title."""
        failure = plain = self._read_from(0, first)
        if isinstance(whole := plain.result, WrittenBoard):  # the first of its rows of two cells may still be a size
            headed = self._read_below([first]) if _numbers(first) and "" not in whole.grid[0].cells else None
            if not headed or not isinstance(written := headed.result, WrittenBoard) or headed.unexplained:
                return plain
            is_just_below = len(written.rows) == headed.used - 1  # or its second row would pass for column names
            return headed if is_just_below and self._is_break(headed.used) else plain
        above: list[Row | Heading] = []
        for item in takewhile(_may_be_header, map(self._item, range(_LOOK_AHEAD))):
            above.append(item)  # type: ignore[arg-type]
            if (headed := self._read_below(above)) and isinstance(written := headed.result, WrittenBoard):
                if len(above) == 1 and _is_board_apart(first, written):
                    return _attempt([first])
                if isinstance(item, Row) and (_could_be_row_of(item, written) or _spell_a_board(above)):
                    break
                self._title = item.title if isinstance(item, Heading) else self._title
                return headed if _numbers(first) else _as_title(first)
            width = len(item.filled) if isinstance(item, Row) else 0
            if headed and (below := self._row(len(above))) and len(below.filled) > width + (width > 1):
                failure = headed  # but two cells above three may be a row that lacks one
        return _as_title(first) if plain.used == 1 and _is_aside(first) else failure

    def _read_below(self, above: list[Row | Heading]) -> Reading | None:
        if (row := self._row(len(above))) is None:
            return None
        headers = [numbers for item in above if isinstance(item, Row) and (numbers := _numbers(item))]
        is_one_cell = row.filled == [0] and headers in ([[1]], [[1, 1]]) and len(above) == 1
        reading = _attempt([row]) if is_one_cell else self._read_from(len(above), row)
        if isinstance(written := reading.result, WrittenBoard) and headers:
            ordinal = None if self._listed_width and not self._is_break(0) else self._results + 1
            reading = replace(reading, unexplained=_unexplained(headers, written, ordinal), header=self._row(0))
        return replace(reading, used=reading.used + len(above))

    def _read_from(self, start: int, first: Row) -> Reading:
        """The board that begins at this row, in the first way that works; else what is wrong with it."""
        if id(first) not in self._tried:  # each row of a long run of titles is asked about several times
            self._tried[id(first)] = self._try_views(start, first)
        return self._tried[id(first)]

    def _try_views(self, start: int, first: Row) -> Reading:
        below = self._row(start + 1)
        failure = reading = self._read_alone(rows := self._board_rows(start), start)
        if reading.is_board and len(rows) == len(first.filled) == 1 and (self._results or start or self._item(2)):
            is_stated = first.context.settings.size or (1, 1) in first.context.likely_sizes(None)
            failure = reading = reading if is_stated else _stray(first)

        # With a cell to each character. But 3x12 above a board is its size, though it spells a 2x2.
        is_column = first.context.goal_cells == 0 and len(first.filled) == max(len(first.parts), 1)  # 111/222/330
        is_doubtful = (is_column or not reading.is_board) and len(first.filled) <= 10
        is_spellable = is_doubtful and (first.is_spelled or any(piece.text[1:] for piece in first.locate()))
        rows = self._board_rows(start, spelled) if is_spellable else []
        if rows and not (len(rows) == 1 and below and SIZE.fullmatch(first.source.text)):
            reading = _attempt(rows)
            failure = reading if _is_mistyped(rows) else failure

        # Under the numbers or names of its columns.
        if (not reading.is_board or reading.used == 1) and below and (view := _under_column_names(first, below)):
            rows = self._board_rows(start + 1, view)
            is_plainly_so = first.cells[0] == "" and below.cells[0] != "" and not reading.is_board
            if len(rows) > 1 and ((framed := _attempt(rows)).is_board or is_plainly_so):
                return replace(framed, used=len(rows) + 1)
        return reading if reading.is_board else failure

    def _board_rows(self, start: int, view: _View | None = None) -> list[Row]:
        """The rows from `start` that belong to one board, good or bad, each as `view` shows it."""
        rows, cells, seen = list[Row](), 0, set[Cell]()
        for index in count(start):
            row = self._row(index)
            row = view(row) if view and row else row
            if row is None or not row.filled or (rows and self._begins_another(rows, cells, seen, row, index)):
                break
            rows.append(row)
            cells += len(row.filled)
            seen.update(without_walls(row) if row.context.settings.wall else row.filled)
            is_hopeless = cells > 4 * len(seen) + _SLIPS and row.context.goal_cells is None
            if row.is_whole or is_hopeless or cells > (MAX_SPELLED if row.is_spelled else MAX_CELLS):
                break
        return rows

    def _begins_another(self, rows: list[Row], cells: int, seen: set[Cell], row: Row, index: int) -> bool:
        last, width = rows[-1], len(row.filled)
        slack, is_new = abs(width - len(last.filled)), seen.isdisjoint(row.filled)

        # 1. One of the two is plainly no row of a grid.
        if row.is_whole or _is_lone(row) or _is_lone(last) or (slack and is_word(row.filled[0]) and _is_title(row)):
            return True

        # 2. Where tiles may repeat, the goal says how many there are. Elsewhere, repeated tiles end a board.
        if (goal_cells := row.context.goal_cells) is not None:
            return 0 < goal_cells < cells + width / 2
        is_repeat = not is_new and repeats(without_walls(row), seen)
        is_mostly_distinct = 4 * len(seen) >= 3 * cells or row.context.settings.wall
        if is_repeat and cells >= (2 if row.context.settings.size else 4) and is_mostly_distinct:
            return True

        # 3. A blank line ends it, if what follows does not fit.
        if row.after_gap and len(rows) > 1 and not last.after_gap:
            paragraph = takewhile(lambda at: at == index or not self._is_break(at), range(index, index + MAX_SIDE))
            if any(not seen.isdisjoint(each.filled) for each in map(self._row, paragraph) if each):
                return not is_new or _attempt(rows).is_board
        if row.after_gap and slack > 1:
            return True

        # 4. What could be its next row, but for a slip, is. Anything else is apart if either of the two is a board.
        if not is_repeat and not last.parts and (slack == 0 or (slack == 1 and min(width, len(last.filled)) > 1)):
            return False
        may_be_done = (
            (not is_new or width == 1 or row.is_spelled) if len(rows) > 1 else (last.parts or cells >= _LONG_LINE)
        )
        if may_be_done and is_mostly_distinct and len(rows) <= MAX_SIDE and _attempt(rows).is_board:
            return True
        return bool(row.parts or width >= _LONG_LINE) and (slack > 0 or is_repeat) and _attempt([row]).is_board


def _attempt(rows: list[Row], usual: Margins | None = None, below: Row | None = None) -> Reading:
    try:
        return Reading(len(rows), read_grid(rows, usual, below))
    except InvalidParamsError as error:
        return Reading(len(rows), error.with_traceback(None))


def _stray(row: Row) -> Reading:
    return Reading(1, row.source.span.fault("this line is no board, and stands above none"))


def _is_lone(row: Row) -> bool:
    """One cell that is no tile."""
    return len(row.filled) == 1 and (cell > MAX_CELLS if isinstance(cell := row.filled[0], int) else is_word(cell))


def _is_mistyped(rows: list[Row]) -> bool:
    return len(cells := [cell for row in rows for cell in row.filled]) >= 6 and resembles_board(cells)


def _may_be_header(item: Item | None) -> bool:
    if isinstance(item, Heading):
        return bool(item.title and (item.prose or item.moves))
    return isinstance(item, Row) and (bool(_numbers(item)) or _is_title(item))


def _numbers(row: Row) -> list[int]:
    """Those of a line that may give a size or a count."""
    if size := len(row.filled) <= 3 and SIZE.fullmatch(row.source.text.strip(' \t,;"')):
        return [int(size[1]), int(size[2])]
    numbers = [cell for cell in row.filled[:3] if isinstance(cell, int)]
    return numbers if len(numbers) == len(row.filled) <= 2 and not (row.is_whole or row.fault) else []


def _unexplained(headers: list[list[int]], written: WrittenBoard, ordinal: int | None) -> tuple[int, ...]:
    """The numbers above a board that are not its size, its number of tiles, or its place in the file."""
    numbers, rows, cols = [number for line in headers for number in line], written.board.rows, written.board.cols
    if sorted(numbers[-2:]) in (sorted((rows, cols)), [-1, rows * cols - 1]):  # -1 says that the blank ends last
        del numbers[-2:]
    elif headers[-1] in ([rows * cols], [rows * cols - 1]) or headers[-1] == [rows] == [cols]:
        del numbers[-1]
    return () if numbers == [ordinal] else tuple(numbers)


def _is_title(row: Row) -> bool:
    """Whether it may be one, if it is no part of a board."""
    cells, words = len(row.filled), sum(map(is_word, row.filled))
    is_names = cells < _LONG_LINE and all(isinstance(cell, str) for cell in row.filled)
    is_wordy = row.filled[0] == "#" or (words > 0 and cells - words < 7) or (row.label is not None and cells < 4)
    return (is_names or is_wordy) and not (row.is_whole or row.fault or _numbers(row))


def _is_aside(row: Row) -> bool:
    """Whether a line that makes no board is a title, even with none below it."""
    words = sum(map(is_word, row.filled))
    return words > 0 and len(row.filled) - words < 4 and not row.fault and not _is_mistyped([spelled(row) or row])


def _is_board_apart(title: Row, written: WrittenBoard) -> bool:
    """`A,B,,C` is a board, unless it names the columns of the one below."""
    names_columns = len(written.rows) > 1 and len(title.filled) == written.board.cols
    return len(title.filled) > 2 and not names_columns and _attempt([title]).is_board


def _spell_a_board(titles: list[Row | Heading]) -> bool:
    rows = [row for title in titles if isinstance(title, Row) and not _numbers(title) and (row := spelled(title))]
    return len(rows) > 1 and _is_mistyped(rows)


def _could_be_row_of(title: Row, written: WrittenBoard) -> bool:
    """A line with a word in it may be the first row of a mistyped grid, and a mark the blank that a column lacks."""
    if len(title.filled) == len(written.rows[0].filled) == 1 < len(written.rows) and not _numbers(title):
        return not is_word(title.filled[0]) and is_one_row([*title.filled, *written.cells], title.context.settings)
    numbers, highest = {cell for cell in title.filled if isinstance(cell, int)}, len(written.labels) + len(title.filled)
    is_as_wide = len(title.filled) == written.board.cols and len(written.rows) > 1 and not _numbers(title)
    is_numbered = isinstance(written.labels[-1], int) and bool(numbers)
    return is_as_wide and is_numbered and numbers.isdisjoint(written.labels) and max(numbers) <= highest


def _as_title(row: Row) -> Heading:
    return Heading(row.source.text.strip(), row.source, row.after_gap)


def _after_first_cell(row: Row) -> Row:
    return row.only(range(row.cells.index(row.filled[0]) + 1, len(row.cells)))


def _under_column_names(header: Row, below: Row) -> _View | None:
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
