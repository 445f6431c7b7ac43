"""Tables of boards: a header row that names a `tiles` or `board` column, then one board a line."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from taquin.protocol.errors import InvalidBoardError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.brackets import OPENING, Brackets, record_items, title_in
from taquin.protocol.text.cells import Item, split_row
from taquin.protocol.text.context import Context, Fact, field_name
from taquin.protocol.text.source import NOT_TEXT, UNREADABLE, Lines, Piece

_BOARD_COLUMNS = ("tiles", "board", "puzzle", "state", "scramble", "start", "start state", "initial state")
_MENTION = re.compile("|".join(_BOARD_COLUMNS), re.IGNORECASE)
_OPEN_FIELD = re.compile(r'(?:^|[\t,;]) ?"(?:[^"]++|"")*$')


@dataclass(slots=True)
class Table:
    delimiter: str
    names: list[str]
    board_column: str
    is_certain: bool = False  # until a line bears the header out, that may have been only a title

    @staticmethod
    def from_header(text: str) -> "Table | None":
        if len(text) > 10_000 or not _MENTION.search(text):
            return None
        for delimiter in "\t|;,":
            names = list(map(field_name, _fields(text, delimiter)))
            column = next((name for name in _BOARD_COLUMNS if name in names), None)
            if column and len(names) > 1:
                return Table(delimiter, names, column)
        return None

    def holds_board(self, text: str) -> bool:
        fields = _fields(text, self.delimiter)
        board = dict(zip(self.names, fields, strict=False)).get(self.board_column, "")
        is_filled_alike = [*map(bool, fields)] == [*map(bool, self.names)] and sum(map(bool, fields)) > 1
        return len(board) >= 7 or (" " in board and is_filled_alike)

    def with_rest_of_field(self, raw: str, lines: Lines) -> str:
        """A quoted field may run over lines, as a grid in one cell does. A stray quote must not swallow them."""
        taken = list[tuple[int, str]]()
        while _ends_in_quotes(raw) and len(taken) < MAX_SIDE and (numbered := lines.take()):
            taken.append(numbered)
            more = numbered[1]
            if len(more) > 10_000 or (more.count('"') != 1 and self.holds_board(more)):
                break
            raw += "\n" + more
        if taken and _ends_in_quotes(raw):
            lines.give_back(taken)
            raise InvalidBoardError("a quote is never closed")
        return raw

    def items(self, line: Piece, context: Context) -> Iterator[Item]:
        self.is_certain, record = True, self._record(line)
        if UNREADABLE in line.text:
            raise InvalidBoardError(NOT_TEXT)
        if (board := record.get(self.board_column)) is None:
            raise InvalidBoardError(f"the column {self.board_column} is empty")
        if board.text.lower() == self.board_column:  # the header again, where files were joined
            return
        context = context.with_record(record)
        if OPENING.search(board.text):
            (brackets := Brackets(board.source)).add(board.source)
            yield from record_items(title_in(record), brackets.items(context))
        else:
            (row := split_row(board.source)).context = context
            yield from record_items(title_in(record), iter([row]))

    def _record(self, line: Piece) -> dict[str, Fact]:
        """The fields that are not empty."""
        record, start = {}, 0
        for name, text in zip(self.names, _fields(line.text, self.delimiter), strict=False):
            start = max(line.text.find(text, start), start)  # a field with quotes in it is not found as it is
            if text:
                record[name] = Fact(text, Piece(line.line, line.start + start, text))
            start += len(text)
        return record


def _ends_in_quotes(text: str) -> bool:
    return text.count('"') % 2 == 1 and bool(_OPEN_FIELD.search(text))


def _fields(text: str, delimiter: str) -> list[str]:
    try:
        return [value.strip() for value in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []
