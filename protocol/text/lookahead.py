"""The rows that come next, and where the board that begins at one of them ends.

Blank lines are a poor guide, as some files have none and some have one after every row. But a board has each tile
once, so it ends where a row repeats its tiles.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

from taquin.protocol.errors import InvalidBoardError, InvalidParamsError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.cells import MAX_CELLS, Cell, Item, Row, is_word, repeats
from taquin.protocol.text.grids import Settings, read_board
from taquin.protocol.text.readings import is_title
from taquin.protocol.text.tiles import resembles_board

LONG_LINE = 9  # a line this long that has every tile is more likely a board than a row of one


class Lookahead:
    """Items by their distance from the first that has not been dropped."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._items = items
        self._held: deque[Item] = deque()

    def item(self, index: int) -> Item | None:
        while len(self._held) <= index:
            if (item := next(self._items, None)) is None:
                return None
            if isinstance(item, Row) and not item.filled:
                item = InvalidBoardError("every cell of this line is empty", line=item.line)
            self._held.append(item)
        return self._held[index]

    def row(self, index: int) -> Row | None:
        item = self.item(index)
        return item if isinstance(item, Row) else None

    def is_break(self, index: int) -> bool:
        """Whether a paragraph of rows ends just before this item."""
        row = self.row(index)
        return row is None or row.after_gap

    def drop(self, items: int) -> None:
        for _ in range(items):
            self._held.popleft()

    def drop_paragraph(self) -> None:
        while not self.is_break(0):
            self.drop(1)

    def board_rows(self, start: int, settings: Settings, view: Callable[[Row], Row | None] | None = None) -> list[Row]:
        """The rows from `start` that belong to one board, good or bad, each as `view` shows it."""
        board = _Gathering(settings)
        for index in count(start):
            row = self.row(index)
            row = view(row) if view and row else row
            if row is None or (board.rows and self._begins_another(board, row, index)):
                break
            board.add(row)
            if row.is_whole or len(board.cells) > MAX_CELLS:
                break
        return board.rows

    def _begins_another(self, board: "_Gathering", row: Row, index: int) -> bool:
        last = board.rows[-1]
        width, new_width = len(last.filled), len(row.filled)
        is_fresh = board.seen.isdisjoint(row.filled)
        is_first_gap = row.after_gap and not last.after_gap and len(board.rows) > 1

        # 1. One of the two is plainly no row of a grid.
        if row.is_whole or _is_lone_word(row) or _is_lone_word(last) or (last.parts and board.is_complete()):
            return True
        if new_width != width and is_word(row.filled[0]) and is_title(row):
            return True

        # 2. The row would fit. Only a blank line between two complete boards speaks against it.
        if is_fresh and new_width == width:
            return is_first_gap and board.is_complete() and self._paragraph(index, board.settings).is_complete()

        # 3. It repeats the board, or a blank line bears out that it does not fit.
        if board.is_repeated_by(row) or (row.after_gap and abs(new_width - width) > 1):
            return True
        if is_first_gap and not is_fresh:
            return True

        # 4. It is the second line of a list whose first is bad, or the size of the next board.
        if len(board.rows) == 1:
            below = self.row(index + 1) if new_width >= LONG_LINE else None
            return below is not None and repeats(below.filled, set(row.filled), new_width)
        may_be_size = new_width <= 2 and (1 in (width, new_width) or board.seen.issuperset(row.filled))
        return may_be_size and board.is_complete()

    def _paragraph(self, start: int, settings: Settings) -> "_Gathering":
        paragraph = _Gathering(settings)
        for index in range(start, start + MAX_SIDE):
            if (row := self.row(index)) is None or (index > start and row.after_gap):
                break
            paragraph.add(row)
        return paragraph


class _Gathering:
    """The rows of a board so far."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rows: list[Row] = []
        self.cells: list[Cell] = []
        self.seen: set[Cell] = set()

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self.cells += row.filled
        self.seen.update(row.filled)

    def is_complete(self) -> bool:
        """Whether these rows make a board of several rows."""
        if len(self.seen) < len(self.cells) or (len(self.rows) == 1 and not self.rows[0].parts):
            return False
        try:
            read_board(self.rows, self.settings)
        except InvalidParamsError:
            return False
        return True

    def is_repeated_by(self, row: Row) -> bool:
        """A grid that merely has many repeated tiles is to get one error, so what came before must be like a board."""
        if len(self.cells) < (2 if self.settings.size else 4) or not repeats(row.filled, self.seen, len(self.cells)):
            return False
        last = self.rows[-1].filled
        if len(last) >= LONG_LINE and repeats(row.filled, set(last), len(last)):
            return True
        return 2 * len(self.seen) > len(self.cells) and resembles_board(self.cells)


def _is_lone_word(row: Row) -> bool:
    return len(row.filled) == 1 and is_word(row.filled[0])
