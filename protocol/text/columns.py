"""Tables of boards: a header row that names a `tiles` or `board` column, then one board a line."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from taquin.protocol.errors import InvalidBoardError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.brackets import opens_brackets, read_brackets
from taquin.protocol.text.cells import Heading, Item, read_sides, split_row

_BOARD_COLUMNS = ("tiles", "board", "puzzle", "state")
_OPEN_FIELD = re.compile(r'(?:^|[\t,;]) ?"(?:[^"]++|"")*$')
_MENTION = re.compile("|".join(_BOARD_COLUMNS), re.IGNORECASE)


def with_rest_of_field(text: str, lines: Iterator[tuple[int, str]]) -> str:
    """A quoted field may run over several lines, as a grid in one cell of a spreadsheet does."""
    for _ in range(MAX_SIDE):
        if text.count('"') % 2 == 0 or not _OPEN_FIELD.search(text) or (more := next(lines, None)) is None:
            break
        text += "/" + more[1]
    return text


@dataclass(slots=True)
class Table:
    delimiter: str
    names: list[str]
    board_column: str

    @staticmethod
    def from_header(text: str) -> "Table | None":
        if len(text) > 10_000 or not _MENTION.search(text):
            return None
        for delimiter in "\t|;,":
            names = [name.lower() for name in _fields(text, delimiter)]
            column = next((name for name in _BOARD_COLUMNS if name in names), None)
            if column and len(names) > 1:
                return Table(delimiter, names, column)
        return None

    def holds_board(self, text: str) -> bool:
        """Whether this line bears the header out. Else that was only a title."""
        return len(self._record(text).get(self.board_column, "")) >= 7

    def read(self, line: int, text: str) -> Iterator[Item]:
        record = self._record(text)
        board = record.get(self.board_column)
        if board and board.lower() == self.board_column:  # the header again, where files were joined
            return
        if not board:
            raise InvalidBoardError(f"the column {self.board_column} is empty")
        size = read_sides(record.get("rows"), record.get("cols") or record.get("columns"))
        title = record.get("id") or record.get("name") or record.get("title")
        yield Heading(line, title, size, record.get("goal") or None)
        yield from read_brackets(line, board) if opens_brackets(board) else [split_row(line, board)]
        yield Heading(line)

    def _record(self, text: str) -> dict[str, str]:
        return dict(zip(self.names, _fields(text, self.delimiter), strict=False))


def _fields(text: str, delimiter: str) -> list[str]:
    try:
        return [value.strip() for value in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []
