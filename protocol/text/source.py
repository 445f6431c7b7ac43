"""Pieces of the text, which know where they stand in it."""

import re
import unicodedata
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from taquin.protocol.errors import InvalidBoardError, TaquinError

UNREADABLE = "\N{REPLACEMENT CHARACTER}"
NOT_TEXT = 'this line has a NUL or a byte that is not UTF-8: save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")'

_LINE_END = re.compile(r"\r\n?|\n")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")
_MAY_BE_MARKUP = re.compile(r"[#<>*\\]|/[Aa]")
_MARKUP = re.compile(
    r"(?P<word>#[A-Z/0]{3,6}[!?]|(?<![\w/.])#?(?:N/A|n/a)(?![\w/.]))"  # a spreadsheet's error
    r"|(?P<cell></t[dh]>|<tr>)|(?P<row></tr>|<br ?/?>)|</?(?:t[rdh]|table|tbody)\b[^<>]{0,200}>"
    r"|^>[> ]*(?= |$)|\*\*(?=\w)|(?<=[\w:])\*\*|(?<=[\w ])\\\\?$"  # Markdown
)
_PLAIN = {
    **dict.fromkeys(map(chr, range(0x2500, 0x2580)), "-"),  # box drawing
    **dict.fromkeys("\u2502\u2503\u2506\u2507\u250a\u250b\u254e\u254f\u2551\u00a6", "|"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\v\f\x1c\x1d\x1e\x85\u2028\u2029", "\n"),  # these end a row, but no line of an editor's
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys("\ufe0f\u20e3", ""),  # these make an emoji of a digit
    **dict(zip("\u2018\u2019\u3001\t\0\n", f"'',\t{UNREADABLE}/", strict=True)),
}


class Span(NamedTuple):
    """Counted from 0, in code points, up to but not including the end."""

    line: int = 0
    column: int = 0
    end_line: int = 0
    end_column: int = 0

    @staticmethod
    def of(error: TaquinError) -> "Span":
        return Span(*(error.data.get(name, 0) for name in Span._fields))

    def fault(self, message: str) -> InvalidBoardError:
        return InvalidBoardError(message, **self._asdict())


class Lines:
    """The text's lines with their numbers. Those taken for a bracket or a quote that is never closed are given back."""

    def __init__(self, lines: Iterable[str]) -> None:
        ended = (line.removesuffix("\n").removesuffix("\r") for line in lines)
        self._lines = enumerate(piece for line in ended for piece in _LINE_END.split(line))
        self._given_back: deque[tuple[int, str]] = deque()

    def take(self) -> tuple[int, str] | None:
        return self._given_back.popleft() if self._given_back else next(self._lines, None)

    def give_back(self, taken: list[tuple[int, str]]) -> None:
        self._given_back.extendleft(reversed(taken))

    def peek(self) -> str:
        if numbered := self.take():
            self.give_back([numbered])
        return numbered[1] if numbered else ""


@dataclass(slots=True)
class Line:
    """`text` is `raw` without what only looks like ASCII, markup, and anything that a terminal would obey."""

    number: int
    raw: str  # several lines, if a quoted field runs over them
    text: str
    _ends: list[int] | None = None  # of each raw character in `text`

    @staticmethod
    def of(number: int, raw: str) -> "Line":
        text = raw if raw.isascii() and raw.replace("\t", "").isprintable() else "".join(_plain_characters(raw))
        if _MAY_BE_MARKUP.search(text):
            stand_ins = {"word": "NA", "cell": "|", "row": "/"}
            text = _MARKUP.sub(lambda found: stand_ins.get(found.lastgroup or "", "").ljust(len(found[0])), text)
        return Line(number, raw, text)

    def position(self, index: int) -> tuple[int, int]:
        """The line and column of a character of `text`."""
        if self.text == self.raw:
            return self.number, index
        self._ends = self._ends or list(accumulate(map(len, _plain_characters(self.raw))))
        index = bisect_right(self._ends, index)
        return self.number + self.raw.count("\n", 0, index), index - self.raw.rfind("\n", 0, index) - 1


@dataclass(slots=True)
class Piece:
    line: Line
    start: int
    text: str

    @property
    def span(self) -> Span:
        line, column = self.line.position(self.start + max(len(self.text) - 1, 0))
        return Span(*self.line.position(self.start), line, column + bool(self.text))

    def part(self, start: int, end: int | None = None) -> "Piece":
        return Piece(self.line, self.start + start, self.text[start:end])

    def split(self, delimiter: str) -> list["Piece"]:
        texts = self.text.split(delimiter)
        starts = accumulate((len(text) + 1 for text in texts), initial=self.start)
        return [Piece(self.line, start, text) for start, text in zip(starts, texts, strict=False)]

    def find_all(self, pattern: re.Pattern[str]) -> list["Piece"]:
        return [Piece(self.line, self.start + found.start(), found[0]) for found in pattern.finditer(self.text)]


def _plain_characters(raw: str) -> "map[str]":
    return map(_plain, _COLOUR_CODE.sub(lambda code: "\x1b" * len(code[0]), raw))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    usual = unicodedata.normalize("NFKC", character)
    return _PLAIN.get(usual, usual if usual.isprintable() else "")
