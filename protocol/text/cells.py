"""The cells of one line, and the rows and headings that the reader's stages pass on."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from taquin.protocol.errors import TaquinError, TooLargeError
from taquin.protocol.limits import MAX_SIDE

MAX_TEXT_CHARACTERS = 4_000_000  # of one line, or of one value in brackets
MAX_CELLS = 2 * MAX_SIDE**2  # with room for empty columns, and to name the size of a board a little too large

Cell: TypeAlias = int | str  # a number, a letter or a word as written; "" for an empty cell
Size: TypeAlias = tuple[int, int]

SIZE = re.compile(r"(?<![0-9.])([0-9]{1,9}) ?[x\N{MULTIPLICATION SIGN}] ?([0-9]{1,9})(?![0-9])", re.IGNORECASE)

_WHOLE = re.compile(r"[-+]?[0-9]{1,15}(?:[.,]0*)?|[-+]?[0-9](?:\.[0-9]{1,30})?[eE]\+?0?[0-9]")
_BLANK_MARK = re.compile(r"[^\w\s]{1,5}|_+|x+|blank|empty|gap|hole|space|null|none|nil|nan?|<na>", re.IGNORECASE)
_DELIMITERS = "/|;\t,"  # those that more often end a row come first
_QUOTED_NOTHING = re.compile(r"\" *\"|' *'")
_DASHED = re.compile(r"\w++(?:-\w++){3,10000}")


@dataclass(slots=True)
class Row:
    """A line of cells: a board's row, a whole board, or perhaps a header or a title."""

    line: int
    text: str
    cells: list[Cell]
    parts: tuple[int, ...] = ()  # the lengths of the rows, if the line itself is split into rows
    label: str | None = None
    after_gap: bool = False
    is_whole: bool = False  # brackets say that this is exactly one board
    filled: list[Cell] = field(init=False)

    def __post_init__(self) -> None:
        self.filled = [cell for cell in self.cells if cell != ""] if "" in self.cells else self.cells


@dataclass(slots=True)
class Heading:
    """What the text says of the boards that follow. No board runs across one."""

    line: int
    title: str | None = None
    size: Size | None = None
    goal: str | None = None
    blank: Cell | None = None
    is_prose: bool = False  # a line of free text, whose `size` is only a hint
    after_gap: bool = False


Item: TypeAlias = Row | Heading | TaquinError


def read_cell(token: str) -> Cell:
    token = token.strip().strip("\"'`").strip()
    if token.startswith("**") and token.endswith("**"):
        token = token.strip("*") or token
    if _WHOLE.fullmatch(token) and (number := float(token.replace(",", "."))).is_integer():
        return int(number)
    return token


def read_size(text: str) -> Size | None:
    """Rows and columns from `3x4`, or from `4` for a square."""
    match = SIZE.fullmatch(text.strip()) or re.fullmatch(r"(?=([0-9]{1,9}))(\1)", text.strip())
    return match and (int(match[1]), int(match[2]))


def read_sides(rows: str | None, cols: str | None) -> Size | None:
    """A size from two fields of a record."""
    return read_size(f"{read_cell(rows or '')}x{read_cell(cols or '')}")


def is_word(cell: Cell) -> bool:
    """Neither a number, a letter, nor a usual way to write the blank."""
    return isinstance(cell, str) and len(cell) > 1 and not _BLANK_MARK.fullmatch(cell)


def repeats(cells: list[Cell], seen: set[Cell], seen_cells: int) -> bool:
    """Whether these cells and `seen_cells` earlier ones have too much in common to be of one board."""
    return 2 * len(seen.intersection(cells)) > min(len(cells), seen_cells)


def split_row(line: int, text: str) -> Row:
    if sum(map(text.count, _DELIMITERS)) > MAX_CELLS or len(text.split(None, 3 * MAX_CELLS)) > 3 * MAX_CELLS:
        raise TooLargeError(f"the line has more cells than the largest board, {MAX_SIDE}x{MAX_SIDE}")
    rows = _split(text, _DELIMITERS)
    return Row(line, text, [cell for row in rows for cell in row], tuple(map(len, rows)) if len(rows) > 1 else ())


def _split(text: str, delimiters: str) -> list[list[Cell]]:
    """A delimiter ends rows if it sets off several groups of cells, and cells if it sets off single ones."""
    delimiter = next((delimiter for delimiter in delimiters if delimiter in text), None)
    if delimiter is None:
        tokens = _QUOTED_NOTHING.sub("''", text).split()
        if len(tokens) == 1 and _DASHED.fullmatch(tokens[0]):
            tokens = tokens[0].split("-")
        cells = [read_cell(token) for token in tokens]
        return [[cell for cell, token in zip(cells, tokens, strict=True) if cell != "" or token == "''"]]
    pieces = text.split(delimiter)
    if delimiter == "|" and not pieces[0].strip():  # a box's borders
        pieces = pieces[1 : len(pieces) - (not pieces[-1].strip())]
    finer = delimiters.partition(delimiter)[2]
    groups = [[cell for row in _split(piece, finer) for cell in row] for piece in pieces]
    if sum(len(group) > 1 for group in groups) > 1:
        return [group for group in groups if group]
    return [[cell for group in groups for cell in group or [""]]]
