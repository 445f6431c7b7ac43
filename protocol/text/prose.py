"""Tells a line of cells from a line of prose. What has a board's tiles is never prose, whatever stands around them."""

import re
from dataclasses import replace

from taquin.protocol.text.cells import BULLETS, Cell, Row, is_word, spelled, split_row
from taquin.protocol.text.context import Context
from taquin.protocol.text.source import Piece
from taquin.protocol.text.tiles import is_nearly_board, spells_board

# "Board 1:", "start =", "7)" or "7."
LABEL = re.compile(r"\s*+(?:([^:=]++(?:[:=][^:=]++)*)[:=]|\(?([0-9]++)(?:\)(?=\s)|\.(?=\s++\w++(?:[\s,]|$))))")
_ROW_LABEL = re.compile(r"(?:row|line|r)? ?[0-9]+", re.IGNORECASE)
# "AB D", "ab d" or "I.KM"
_SPELLED = re.compile(
    r"[0-9A-Z._*?=#-]++ [0-9A-Z._*?=#-]++|[0-9a-z._*?-]++ [0-9a-z._*?-]++|[\w.*?=#\u25a0-\u2b1c-]{2,36}+"
)
# "Start", "Level 12", or numbers joined as in a date
_NOT_SPELLED = re.compile(r"[A-WYZ][a-z]{3,}+|[A-Za-z]{3,}+ [0-9]++|[0-9]++-[0-9]++-[0-9/-]++|(?:[0-9]++\.){4}.*")
_DATE = re.compile(
    r"\s*+(?:(?:.*: *)?(?:[0-9]++/[0-9]++/[0-9]{4}|[0-9]{4}/[0-9]++/[0-9]++)|\D*: *[0-9]++/[0-9]++/[0-9]{2})\s*+"
)
_COMMA_IN_PROSE = re.compile(r"(?<=[A-Za-z][a-z]),(?= [a-z]{2,}+ )")
WORD = re.compile(r"[^\s,;|\"'`:]+")
_EMPTY_BRACKETS = re.compile(r"\[ ?\]|\( ?\)")
NO_BRACKETS = str.maketrans("[](){}", "      ")


def labelled_row(text: Piece, context: Context) -> tuple[Row, bool]:
    """The cells after its label, and whether they are more likely a row or a board than prose."""
    head = text.text[:500]
    has_wall = context.settings.wall == "=" or re.fullmatch(r"[0-9\s,;|/=]++", head)
    label = LABEL.match(head.replace("=", " ") if has_wall else head)
    name, rest = label and (label[1] or label[2]).strip(), text.part(label.end() if label else 0)
    marked = _EMPTY_BRACKETS.sub(lambda found: "_" * len(found[0]), _COMMA_IN_PROSE.sub(" ", rest.text))
    row = split_row(replace(rest, text=marked.translate(NO_BRACKETS)))
    row.label, cells, words = name, len(row.filled), sum(map(is_word, row.filled))
    if name and not _ROW_LABEL.fullmatch(name):
        is_row = cells - words > max(words, 2)
    elif cells > 1 and row.filled[0] in BULLETS and is_word(row.filled[1]):  # "- easy"
        is_row = cells > 2 * (words + 1)
    else:
        is_row = cells > 2 * words or _may_be_spelled(row)
    if has_tiles(row.filled):
        return row, True
    for word in rest.part(0, 500).find_all(WORD)[-1:] if words or row.parts or cells == 1 or not is_row else ():
        fills_goal = "/" in word.text and len(word.text.replace("/", "")) == context.goal_cells
        if (fills_goal or spells_board(word.text)) and (board := spelled(split_row(word))):
            board.label = name or rest.text[: word.start - rest.start].strip(" \t,;|\"'`") or None
            return board, True
    return row, is_row and not _DATE.fullmatch(head)


def has_tiles(cells: list[Cell]) -> bool:
    return len(numbers := [cell for cell in cells if isinstance(cell, int)]) >= 8 and is_nearly_board([*numbers])


def _may_be_spelled(row: Row) -> bool:
    """Whether it may have a cell to each character, as in `ABCD`, `12_/345` or `7 1234_5678`."""
    text = row.source.text.strip()
    if _NOT_SPELLED.fullmatch(text.strip(' \t,;"')):
        return False
    same_lengths = len({len(token) for token in text.replace("/", " ").replace(",", " ").split()}) == 1
    return bool(_SPELLED.fullmatch(text)) or (same_lengths and all(_SPELLED.fullmatch(str(c)) for c in row.filled))
