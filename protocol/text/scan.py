"""Turns lines into rows and headings: drops comments and rules, and gathers what stands in brackets."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from taquin.protocol.errors import InvalidBoardError, TaquinError, TooLargeError
from taquin.protocol.text.brackets import depth_change, opens_brackets, read_brackets
from taquin.protocol.text.cells import MAX_TEXT_CHARACTERS, SIZE, Heading, Item, Row, is_word, split_row
from taquin.protocol.text.columns import Table, with_rest_of_field

# No pattern of the reader repeats a group possessively, which early releases of Python 3.11 get wrong.
_ONLY_NUMBERS = re.compile(r" *+[0-9]{1,9}+(?: ++[0-9]{1,9}+){0,10001} *+|[0-9]{1,9}+(?:, ?[0-9]{1,9}+){1,10001}")
# A comment begins at # or //, but not in quotes or in "Case #1".
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*+"|[^#/"]++|"|/(?!/)|(?<=\w )\#(?=[0-9]))*""")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]{3,6}[!?]|(?<![\w/.])#?(?:N/A|n/a)(?![\w/.])")  # no comment, and no two rows
# "Board 1:", "start =", "7)" or "7."
_LABEL = re.compile(r"\s*+(?:([^:=]++(?:[:=][^:=]++)*)[:=]|\(?([0-9]++)(?:\)(?=\s)|\.(?=\s++\w++(?:[\s,]|$))))")
_ROW_LABEL = re.compile(r"(?:row|line|r)? ?[0-9]+", re.IGNORECASE)
# A line of a box, an empty row of a spreadsheet, a Markdown fence, or Excel's note of the separator.
_RULE = re.compile(r"""[\W_]{3,}+|[,;|+"']*+|(?:```|~~~)\w*+|sep=.?""")
# "AB D", "ab d" or "I.KM"
_SPELLED = re.compile(r"[0-9A-Z._*?-]++ [0-9A-Z._*?-]++|[0-9a-z._*?-]++ [0-9a-z._*?-]++|[\w.*?-]{2,36}+")
_NAME_AND_NUMBER = re.compile(r"[A-Za-z]{3,}+ [0-9]++")
_OPENERS = re.compile(r"[\[({]*+")
_NO_BRACKETS = str.maketrans("[](){}", "      ")
_LOOKALIKES = {
    **dict.fromkeys(range(0x2500, 0x2580), "-"),  # box drawing
    **dict.fromkeys(map(ord, "\u2502\u2503\u2506\u2507\u250a\u250b\u254e\u254f\u2551\u00a6"), "|"),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d"), '"'),
    0x3001: ",",
}


def scan(lines: Iterable[str], blank: str | None) -> Iterator[Item]:
    scanner = _Scanner(has_comments=blank != "#")
    numbered = enumerate((piece for line in lines for piece in line.splitlines() or [""]), 1)
    for line, text in numbered:
        if not scanner.is_busy and _ONLY_NUMBERS.fullmatch(text):  # a million such lines should read quickly
            yield scanner.placed(Row(line, text, list(map(int, text.replace(",", " ").split()))))
            continue
        try:
            yield from scanner.read(line, with_rest_of_field(text, numbered) if scanner.table else text)
        except TaquinError as error:
            error.data.setdefault("line", line)
            yield error
    yield from scanner.give_up_brackets()


class _Scanner:
    def __init__(self, has_comments: bool) -> None:
        self._has_comments = has_comments
        self._after_gap = False
        self._width: int | None = None  # of the last row
        self.table: Table | None = None
        self._table_is_certain = False
        self._open_lines: list[str] = []  # since a bracket opened
        self._opened_on = self._depth = self._open_characters = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._open_lines or self.table)

    def placed(self, item: Row | Heading) -> Row | Heading:
        """Notes what came before the item, and what it is to those that follow."""
        item.after_gap, self._after_gap = self._after_gap, False
        if isinstance(item, Row) and len(item.filled) > 2:
            self._width = len(item.filled)
        return item

    def read(self, line: int, raw: str) -> Iterator[Item]:
        if len(raw) > MAX_TEXT_CHARACTERS:
            raise TooLargeError(f"the line is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        whole = _plain(raw)
        text = self._uncommented(whole)
        if self._open_lines and self._begins_afresh(text):
            yield from self.give_up_brackets()
        if self._open_lines or (not self.table and opens_brackets(text)):
            yield from self._gather(line, text)
        elif not text.strip() and whole.strip():
            return  # a comment parts nothing
        elif _RULE.fullmatch(text.strip()):
            self._after_gap = True
        elif self.table and (self._table_is_certain or self.table.holds_board(whole)):
            self._table_is_certain = True
            yield from self.table.read(line, whole)
        elif self.table:
            self.table = None
            yield from self.read(line, raw)
        else:
            self.table = Table.from_header(text)
            yield self.placed(Heading(line) if self.table else _row_or_title(line, text))

    def give_up_brackets(self) -> Iterator[Item]:
        if self._open_lines:
            self._open_lines = []
            yield InvalidBoardError("a bracket is never closed", line=self._opened_on)

    def _uncommented(self, text: str) -> str:
        if not self._has_comments or ("#" not in text and "//" not in text) or self._has_hash_for_blank(text):
            return text
        return before[0] if (before := _BEFORE_COMMENT.match(text)) else text

    def _has_hash_for_blank(self, text: str) -> bool:
        cells = re.findall(r"[^\s,;|/]+", text)
        numbers = {int(cell) for cell in cells if cell.isdecimal() and len(cell) < 6} - {0}
        return "#" in cells and len(cells) == len(numbers) + 1 == (self._width or max(len(cells), 3))

    def _begins_afresh(self, text: str) -> bool:
        """In a file with a value on each line, one that lacks a bracket must not swallow the rest."""
        first = self._open_lines[0].rstrip()
        if len(self._open_lines) > 1 or first.endswith((",", ":", "[", "(", "{")) or depth_change(text):
            return False
        openers = [match[0] for match in map(_OPENERS.match, (first, text)) if match]
        return openers[0] == openers[1] != ""

    def _gather(self, line: int, text: str) -> Iterator[Item]:
        if not self._open_lines:
            self._opened_on, self._depth, self._open_characters = line, 0, 0
        self._open_lines.append(text)
        self._depth += depth_change(text)
        self._open_characters += len(text) + 1
        if self._open_characters > MAX_TEXT_CHARACTERS:
            self._open_lines = []
            raise TooLargeError(
                f"these brackets hold more than the limit of {MAX_TEXT_CHARACTERS:,} characters:"
                " write one board a line instead",
                line=self._opened_on,
            )
        if self._depth <= 0:
            gathered, self._open_lines = self._open_lines, []
            label = _LABEL.match(re.split(r"[\[({]", gathered[0], maxsplit=1)[0])
            for item in read_brackets(self._opened_on, "\n".join(gathered)):
                if isinstance(item, Row):
                    item.label = label and (label[1] or label[2]).strip()
                    self.placed(item)
                yield item


def _plain(text: str) -> str:
    """Without what only looks like ASCII, and without anything that a terminal would obey."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    if not text.replace("\t", "").isprintable():
        text = "".join(letter for letter in _COLOUR_CODE.sub("", text) if letter.isprintable() or letter == "\t")
    return _SPREADSHEET_ERROR.sub("NA", text) if "/" in text or "#" in text else text


def _row_or_title(line: int, text: str) -> Row | Heading:
    label = _LABEL.match(text[:500])
    name = label and (label[1] or label[2]).strip()
    rest = " " * label.end() + text[label.end() :] if label else text
    row = split_row(line, rest.translate(_NO_BRACKETS))
    row.label = name
    cells = row.filled
    words = sum(map(is_word, cells))
    if name and not _ROW_LABEL.fullmatch(name):
        is_spelled_board = len(cells) == 1 and len(set(rest.strip())) == len(rest.strip()) in (9, 16)
        is_row = len(cells) - words > max(words, 2) or is_spelled_board
    else:
        is_row = len(cells) > 2 * words or _is_spelled(row)
    if is_row:
        return row
    size = SIZE.search(text)
    return Heading(line, text.strip(' \t,;|:="*'), size and (int(size[1]), int(size[2])), is_prose=True)


def _is_spelled(row: Row) -> bool:
    """Whether it may have a cell to each character, as in `ABCD`, `12_/345` or `7 1234_5678`."""
    if _NAME_AND_NUMBER.fullmatch(row.text.strip(' \t,;"')):
        return False
    tokens = [str(cell) for cell in row.filled]
    same_lengths = len({len(token) for token in row.text.replace("/", " ").replace(",", " ").split()}) == 1
    return bool(_SPELLED.fullmatch(row.text.strip())) or (same_lengths and all(map(_SPELLED.fullmatch, tokens)))
