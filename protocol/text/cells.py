"""The cells of one line, and the rows and headings that the reader's stages pass on."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from taquin.protocol.errors import TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.text.context import NO_CONTEXT, Context
from taquin.protocol.text.source import Piece, Span

MAX_TEXT_CHARACTERS = 4_000_000  # of one line, or of one value in brackets
MAX_CELLS = 2 * MAX_SIDE**2  # with room for empty columns, and to name the size of a board a little too large
MAX_SPELLED = 80  # characters of a line, or cells of a board, with a cell to each character
BULLETS = ("-", "*", "+", "\N{BULLET}")

Cell: TypeAlias = int | str  # a number, a letter or a word as written; "" for an empty cell

_WHOLE = re.compile(r"[-+]?[0-9]{1,15}(?:[.,]0*)?|[-+]?[0-9](?:\.[0-9]{1,30})?[eE]\+?0?[0-9]")
_BLANK_MARK = re.compile(r"[^\w\s]{1,5}|_+|x+|blank|empty|gap|hole|space|null|none|nil|nan?|<na>", re.IGNORECASE)
_DELIMITERS = "/|;\t,"  # those that more often end a row come first
_TOKEN = re.compile(r"""(?:" *"|' *'|\S)+""")
_DASHED = re.compile(r"\w++(?:-\w++){3,10000}")
_RUN = re.compile(r"[^\s,;/|\"']+")


@dataclass(slots=True)
class Row:
    """A line of cells: a board's row, a whole board, or perhaps a header or a title."""

    source: Piece
    cells: list[Cell]
    locate: Callable[[], list[Piece]]  # each cell's text. Few callers ask for it.
    parts: tuple[int, ...] = ()  # the lengths of the rows, if the line itself is split into rows
    context: Context = NO_CONTEXT
    label: str | None = None
    after_gap: bool = False
    is_whole: bool = False  # brackets, or an id before its characters, say that this is exactly one board
    is_spelled: bool = False
    end: Piece | None = None  # its closing bracket
    fault: TaquinError | None = None  # it spoils the board that it is part of
    filled: list[Cell] = field(init=False)

    def __post_init__(self) -> None:
        self.filled = [cell for cell in self.cells if cell != ""] if "" in self.cells else self.cells

    @staticmethod
    def of(source: Piece, pieces: list[Piece], parts: tuple[int, ...] = ()) -> "Row":
        return Row(source, [read_cell(piece.text) for piece in pieces], lambda: pieces, parts)

    def only(self, indexes: Sequence[int]) -> "Row":
        """With just these cells."""
        cells = [self.cells[index] for index in indexes]
        row = Row(self.source, cells, lambda: [*map(self.locate().__getitem__, indexes)], (), self.context)
        row.fault = self.fault
        return row

    def without_empty_cells(self) -> "Row":
        return self if self.filled is self.cells else self.only([i for i, cell in enumerate(self.cells) if cell != ""])


@dataclass(slots=True)
class Heading:
    """No board runs across one."""

    title: str | None = None
    prose: Piece | None = None  # if it is a line of free text
    after_gap: bool = False
    context: Context = NO_CONTEXT
    moves: str | None = None  # if that is what the line holds


@dataclass(slots=True)
class Above:
    """The rows above a line tell whether its # or its letters are cells too."""

    row: Row | None = None
    width: int | None = None  # of the last row that can be no size and no title
    has_hash: bool = False  # among a row's cells, where it could begin no line of comment

    def note(self, row: Row) -> None:
        self.row, self.has_hash = row, self.has_hash or "#" in row.source.text.lstrip()[1:]
        if len(row.filled) > 2 and not any(map(is_word, row.filled[:3])):
            self.width = len(row.filled)


Item: TypeAlias = Row | Heading | TaquinError


def span_of(rows: Sequence[Row]) -> Span:
    return Span(*rows[0].source.span[:2], *(rows[-1].end or rows[-1].source).span[2:])


def read_cell(token: str) -> Cell:
    if len(token) < 9 and token.isdecimal():
        return int(token)
    token = token.strip().strip("\"'`").strip()
    if _WHOLE.fullmatch(token) and (number := float(token.replace(",", "."))).is_integer():
        return int(number)
    return token


def is_word(cell: Cell) -> bool:
    """Neither a number, a letter, nor a usual way to write the blank."""
    return isinstance(cell, str) and len(cell) > 1 and not _BLANK_MARK.fullmatch(cell)


def is_letter(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell) == 1 and cell.isascii() and cell.isalpha()


def repeats(cells: list[Cell], seen: set[Cell]) -> bool:
    """Whether these cells have too much in common with earlier ones to be of the same board."""
    return 2 * len(seen.intersection(cells)) > min(len(set(cells)), len(seen))


def runs(source: Piece) -> list[Piece]:
    """What stands between delimiters of any kind."""
    return source.find_all(_RUN)


def split_row(source: Piece) -> Row:
    text = source.text
    if sum(map(text.count, _DELIMITERS)) > MAX_CELLS or len(text.split(None, 3 * MAX_CELLS)) > 3 * MAX_CELLS:
        raise TooLargeError(f"the line has more cells than the largest board, {MAX_SIDE}x{MAX_SIDE}")
    rows = _split(source, _DELIMITERS)
    return Row.of(source, [piece for row in rows for piece in row], tuple(map(len, rows)) if len(rows) > 1 else ())


def _split(source: Piece, delimiters: str) -> list[list[Piece]]:
    """A slash ends rows. So does another delimiter that sets off several groups of cells."""
    delimiter = next((delimiter for delimiter in delimiters if delimiter in source.text), None)
    if delimiter is None:
        tokens = source.find_all(_TOKEN)
        if len(tokens) == 1 and _DASHED.fullmatch(tokens[0].text):
            return [tokens[0].split("-")]
        return [[token for token in tokens if len(token.text) > 1 or token.text not in "\"'`"]]
    pieces = source.split(delimiter)
    if delimiter == "|" and not (pieces[0].text + pieces[-1].text).strip():  # a box's borders
        pieces = pieces[1:-1]
    finer = delimiters.partition(delimiter)[2]
    groups = [[cell for row in _split(piece, finer) for cell in row] for piece in pieces]
    if sum(len(group) > 1 for group in groups) > 1 or (delimiter == "/" and all(len(group) == 1 for group in groups)):
        return [group for group in groups if group]
    return [[cell for piece, group in zip(pieces, groups, strict=True) for cell in group or [piece.part(0, 0)]]]


def spelled(row: Row) -> Row | None:
    """The row with a cell to each character, as in `ABCD`, `AB D`, `123/456/780` or `7 123456780`."""
    if row.is_spelled:
        return row
    if len(row.filled) > 10 or len(row.source.text) > MAX_SPELLED:
        return None
    if row.context.goal_cells is None and re.fullmatch(r"([0-9])x\1", row.source.text):  # a row has no tile twice
        return None
    tokens = [run for piece in row.locate() for run in runs(piece)]
    lengths, label, parts = tuple(len(token.text) for token in tokens), row.label, tuple[int, ...]()
    if len(tokens) == 2 and (lengths[1] >= 9 or (lengths[0] < lengths[1] == 4 and tokens[0].text.isdecimal())):
        label, tokens, row = tokens[0].text, tokens[1:], replace(row, is_whole=True)
    elif len(tokens) == 2 and lengths[0] in (9, 16) and lengths[1] <= 2 and isinstance(row.filled[-1], int):
        del tokens[1]  # its length
    elif len(tokens) > 1 and set(lengths) == {max(lengths[0], 2)} and (len(tokens) > 2 or " " not in row.source.text):
        parts = lengths
    elif not 0 < len(tokens) <= 2:
        return None
    elif " " in row.source.text:  # a space is a cell too
        bare = row.source.text.strip(",;|\"'")
        tokens = [row.source.part(row.source.text.find(bare)).part(0, len(bare))]
    pieces = [token.part(at, at + 1) for token in tokens for at in range(len(token.text))]
    cells = [read_cell(piece.text) for piece in pieces]
    return replace(row, cells=cells, locate=lambda: pieces, parts=parts, label=label, is_spelled=True)
