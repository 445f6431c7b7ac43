"""Groups rows into boards, each with the lines above it.

Blank lines are a poor guide, as some files have none and some have one after every row. But a board has each tile
once. So it ends where a row repeats its tiles, and of the ways to read some rows, a wrong one seldom gives a board.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

from taquin.protocol.errors import InvalidParamsError, TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text import headers
from taquin.protocol.text.cells import (
    MAX_CELLS,
    MAX_SPELLED,
    Cell,
    Heading,
    Item,
    Row,
    is_word,
    repeats,
    span_of,
    spelled,
)
from taquin.protocol.text.context import SIZE
from taquin.protocol.text.grids import Margins, WrittenBoard, read_rows
from taquin.protocol.text.margins import read_line
from taquin.protocol.text.tiles import without_walls

_SLIPS = 12  # in rows that are still to get one error, and not several
_LOOK_AHEAD = 6  # items
_MAX_TITLE = 200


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
        """Under two boards of one line each, a line of words is likelier a damaged board than a title."""
        return self._listed > 1 or (self._listed_width > 0 and self._results > 1)

    def _read_among_others(self, rows: list[Row], start: int) -> Reading:
        """The lines around a board of one line show which of its cells are an id or a length."""
        if len(rows) > 1:
            return _attempt(rows)
        width, below = len(rows[0].filled), map(self._row, range(start + 1, start + _LOOK_AHEAD))
        return _attempt(rows, self._margins.get(width), next((r for r in below if r and len(r.filled) == width), None))

    def _read(self, first: Row) -> Reading | Heading:
        below, is_listed = self._item(1), self._listed_width > 0 and not first.after_gap
        alone = self._read_among_others([first], 0) if is_listed else None
        if alone and alone.is_board and len(first.filled) == self._listed_width > 2:
            return alone
        if self._results and first.filled in ([0], [0, 0]) and first.cells[0] == 0 and self._item(2) is None:
            return Heading()  # a contest's input ends so, before the scanner's last heading
        if self._results and isinstance(below, Heading) and below.moves and _may_count_moves(first):
            return Heading(moves=str(first.filled[0]))  # their number
        found = self._read_with_headers(first)
        if alone and isinstance(found, Reading) and found.used > 1 and (found.unexplained or not found.is_board):
            return _stray(first) if len(first.filled) == 1 else alone  # in a list, a bad line costs only itself
        return found

    def _read_with_headers(self, first: Row) -> Reading | Heading:
        """The next board, under any lines of numbers and titles. Or the first row as a title."""
        failure = plain = self._read_from(0, first)
        if isinstance(plain.result, WrittenBoard):
            return self._read_under_size(first, plain.result) or plain
        above: list[Row | Heading] = []
        for item in takewhile(headers.may_be_header, map(self._item, range(_LOOK_AHEAD))):
            above.append(item)  # type: ignore[arg-type]
            if (headed := self._read_below(above)) is None:
                continue
            if isinstance(written := headed.result, WrittenBoard):
                names_columns = len(written.rows) > 1 and len(first.filled) == written.board.cols
                if len(first.filled) > 2 and not names_columns and (alone := _attempt([first])).is_board:  # A,B,,C
                    return alone
                if headers.are_cells(above, written):
                    return failure
                self._title = item.title if isinstance(item, Heading) else self._title
                return headed if headers.numbers_in(first) else headers.as_title(first)
            width = len(item.filled) if isinstance(item, Row) else 0
            if (below := self._row(len(above))) and len(below.filled) > width + (width > 1):
                failure = headed  # but two cells above three may be a row that lacks one
        return headers.as_title(first) if plain.used == 1 and headers.is_aside(first) else failure

    def _read_under_size(self, first: Row, whole: WrittenBoard) -> Reading | None:
        """Rows of one or two cells make a board, but the first may still be the size of the others."""
        headed = self._read_below([first]) if headers.numbers_in(first) and "" not in whole.grid[0].cells else None
        if not headed or not isinstance(written := headed.result, WrittenBoard) or headed.unexplained:
            return None
        is_just_below = len(written.rows) == headed.used - 1  # or its second row would pass for column names
        return headed if is_just_below and self._is_break(headed.used) else None

    def _read_below(self, above: list[Row | Heading]) -> Reading | None:
        if (row := self._row(len(above))) is None:
            return None
        stated = [numbers for item in above if isinstance(item, Row) and (numbers := headers.numbers_in(item))]
        reading = self._read_from(len(above), row)
        if not reading.is_board and row.filled == [0] and stated in ([[1]], [[1, 1]]) and len(above) == 1:
            reading = _attempt([row])
        if isinstance(written := reading.result, WrittenBoard) and stated:
            ordinal = None if self._listed_width and not self._is_break(0) else self._results + 1
            reading = replace(reading, unexplained=headers.unexplained(stated, written, ordinal), header=self._row(0))
        return replace(reading, used=reading.used + len(above))

    def _read_from(self, start: int, first: Row) -> Reading:
        """The board that begins at this row, in the first way that works; else what is wrong with it."""
        if id(first) not in self._tried:  # each row of a long run of titles is asked about several times
            self._tried[id(first)] = self._try_views(start, first)
        return self._tried[id(first)]

    def _try_views(self, start: int, first: Row) -> Reading:
        reading = self._read_as_written(start, first)
        cells, is_goal = len(first.filled), first.context.goal_cells == 0
        is_unsplit = cells == len(first.parts) or (cells == 1 and is_goal)  # 32/01 or 111 could pass for a column
        if is_unsplit or not reading.is_board:
            reading = self._read_spelled(start, first) or reading
        if reading.used == 1 or not reading.is_board:
            reading = self._read_under_column_names(start, first, reading) or reading
        return reading

    def _read_as_written(self, start: int, first: Row) -> Reading:
        """One cell among other text is a 1x1 board only if a size says so."""
        reading = self._read_among_others(rows := self._board_rows(start), start)
        if reading.is_board and len(rows) == len(first.filled) == 1 and (self._results or start or self._item(2)):
            is_stated = first.context.settings.size or (1, 1) in first.context.likely_sizes(None)
            return reading if is_stated else _stray(first)
        return reading

    def _read_spelled(self, start: int, first: Row) -> Reading | None:
        """With a cell to each character. But 3x12 above a board is its size, though it spells a 2x2."""
        is_spellable = first.is_spelled or (len(first.filled) <= 10 and any(cell.text[1:] for cell in first.locate()))
        rows = self._board_rows(start, spelled) if is_spellable else []
        if not rows or (len(rows) == 1 and self._row(start + 1) and SIZE.fullmatch(first.source.text)):
            return None
        return reading if (reading := _attempt(rows)).is_board or headers.is_mistyped(rows) else None

    def _read_under_column_names(self, start: int, first: Row, otherwise: Reading) -> Reading | None:
        below = self._row(start + 1)
        if not below or not (view := headers.under_column_names(first, below)):
            return None
        rows = self._board_rows(start + 1, view)
        has_empty_corner = first.cells[0] == "" and below.cells[0] != "" and not otherwise.is_board
        if len(rows) > 1 and ((framed := _attempt(rows)).is_board or has_empty_corner):
            return replace(framed, used=len(rows) + 1)
        return None

    def _board_rows(self, start: int, view: headers.View | None = None) -> list[Row]:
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
        is_title = slack and is_word(row.filled[0]) and headers.is_title(row)
        if row.is_whole or is_title or _is_lone(row) or _is_lone(last):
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
        is_no_row = not is_new or width == 1 or cells == len(rows) or row.is_spelled
        may_be_done = is_no_row if len(rows) > 1 else (last.parts or cells >= headers.LONG_LINE)
        if may_be_done and is_mostly_distinct and len(rows) <= MAX_SIDE and _attempt(rows).is_board:
            return True
        return bool(row.parts or width >= headers.LONG_LINE) and (slack > 0 or is_repeat) and _attempt([row]).is_board


def _attempt(rows: list[Row], usual: Margins | None = None, below: Row | None = None) -> Reading:
    """The rows as one board, or what is wrong with them."""
    try:
        if len(rows) > 1 and sum(len(row.filled) for row in rows) > MAX_CELLS:
            raise TooLargeError(f"the board has more cells than the largest, {MAX_SIDE}x{MAX_SIDE}")
        for row in rows:
            if fault := row.fault or row.context.fault:
                raise type(fault)(fault.message, **fault.data)
        written = read_rows(rows) if len(rows) > 1 else read_line(rows[0], usual, below)
    except InvalidParamsError as error:
        error.data = span_of(rows)._asdict() | error.data
        return Reading(len(rows), error.with_traceback(None))
    written.rows = rows
    return Reading(len(rows), written)


def _is_board_alone(row: Row) -> bool:
    return any(_attempt([each]).is_board for each in (row, spelled(row)) if each)


def _may_count_moves(row: Row) -> bool:
    """One number, unless its digits are the next board."""
    if len(numbers := headers.numbers_in(row)) != 1:
        return False
    return numbers[0] < 100 or not (_is_board_alone(row) or headers.is_mistyped([spelled(row) or row]))


def _stray(row: Row) -> Reading:
    return Reading(1, row.source.span.fault("this line is no board, and stands above none"))


def _is_lone(row: Row) -> bool:
    """One cell that is no tile."""
    return len(row.filled) == 1 and (cell > MAX_CELLS if isinstance(cell := row.filled[0], int) else is_word(cell))
