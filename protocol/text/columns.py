"""Tables of boards: a header row that names a `tiles` or `board` column, then one board a line."""

import csv
import re
from dataclasses import dataclass

from taquin.protocol.text.context import Fact, field_name
from taquin.protocol.text.source import Piece

_BOARD_COLUMNS = ("tiles", "board", "puzzle", "state", "scramble", "start", "start state", "initial state")
_MENTION = re.compile("|".join(_BOARD_COLUMNS), re.IGNORECASE)
_OPEN_FIELD = re.compile(r'(?:^|[\t,;]) ?"(?:[^"]++|"")*$')


def ends_in_quotes(text: str) -> bool:
    """A quoted field may run over several lines, as a grid in one cell of a spreadsheet does."""
    return text.count('"') % 2 == 1 and bool(_OPEN_FIELD.search(text))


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
        return len(board) >= 7 or (len(board.split()) > 2 and len(fields) == len(self.names))

    def record(self, line: Piece) -> dict[str, Fact]:
        """The fields that are not empty."""
        record, start = {}, 0
        for name, text in zip(self.names, _fields(line.text, self.delimiter), strict=False):
            start = max(line.text.find(text, start), start)  # a field with quotes in it is not found as it is
            if text:
                record[name] = Fact(text, Piece(line.line, line.start + start, text))
            start += len(text)
        return record


def _fields(text: str, delimiter: str) -> list[str]:
    try:
        return [value.strip() for value in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []
