"""What of a line holds no cells: a comment, or a drawn rule. Their marks may also be a blank or a wall."""

import re
from collections.abc import Callable

from taquin.protocol.text.cells import Above, is_letter, read_cell
from taquin.protocol.text.context import DIRECTIVE, Settings, goal_name
from taquin.protocol.text.source import UNREADABLE, Piece
from taquin.protocol.text.tiles import is_nearly_board, spells_board

# A comment begins at # or //, but not in quotes or in "Case #1".
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*+"|[^#/"]++|"|/(?!/)|(?<=\w )\#(?=[0-9]))*""")
LISP_COMMENT = re.compile(r"\s*+;++ (?! *+(?:[0-9]{1,3}|\w) *+$)[^;]*+")  # but `; 3` is a blank and a tile
# A line of a box (but no boxed blank), a spreadsheet's empty row, a Markdown fence, or Excel's note of the separator.
_RULE = re.compile(r"""(?!\| *+[._*#] *+\|$)[\W_]{3,}+|[,;|+"'/]*+|(?:```|~~~)\w*+|sep=.?""")
_BLANKS = re.compile(r"[._](?:[ ,;\t]*+[._])+|-(?:[ ,;\t]++-)+")
_TILE = re.compile("[0-9]{1,5}|[A-Za-z]")
_WORD = re.compile(r"[^\s,;|/]+")
_SPELLED = re.compile(r"[\w#]++|[\w#]{2,}+/[\w#/]++")
# Beside a delimiter other than a space, and with no word after it.
_HASH_AMONG_CELLS = re.compile(
    r"(?:\w[\s,;|/]++# *+[,;|/\t]|(?:^|:)[\s|]*+# *+[,;|/](?= *\w)|\w[,;] ?#$)(?!.*[A-Za-z]{2})"
)


def is_rule(text: str, settings: Settings) -> bool:
    if any(mark and mark in text for mark in ("?", UNREADABLE, settings.wall)) or text[:2] == "[[":
        return False
    return bool(_RULE.fullmatch(text)) and not (_BLANKS.fullmatch(text) and not goal_name(settings.goal))


def before_comment(whole: Piece, settings: Settings, above: Above, below: Callable[[], str]) -> Piece:
    text = whole.text
    if "taquin" in text.lower() and (directive := DIRECTIVE.search(text)):
        return whole.part(0, directive.start())
    if "#" not in text and "//" not in text:
        return whole
    is_named = "#" in (settings.blank, settings.wall) and not re.search("[a-z]{3}", text)
    if is_named or _HASH_AMONG_CELLS.search(text[:1000]) or _hash_fills_row(text[:100_000], above, below):
        return whole
    return whole.part(0, before.end()) if (before := _BEFORE_COMMENT.match(text)) else whole


def _hash_fills_row(text: str, above: Above, below: Callable[[], str]) -> bool:
    """Whether the line, with its one # as the blank, is a board or a row as wide as those around it."""
    bare = re.sub(r"^[^#:]*+:", "", text).strip(" \t|")
    is_spelled = bool(_SPELLED.fullmatch(bare))
    words = [*bare.replace("/", "")] if is_spelled else _WORD.findall(bare)
    if [word for word in words if not _TILE.fullmatch(word)] != ["#"]:
        return False
    cells = [*map(read_cell, words)]
    if "#" in cells[1:-2] and len(cells) >= 9 and is_nearly_board(cells):
        return True
    if len(set(cells)) < len(cells) or (0 in cells and not above.has_hash and len(cells) not in (9, 16, 25)):
        return False  # with a 0 in it, it is more likely a board that is commented out
    if is_spelled:
        beside = (above.row.source.text if above.row else "", below())
        return spells_board(bare) or any(len(line.strip(" \t|")) == len(bare) for line in beside if "#" not in line)
    if cells[0] == "#" and not above.width and len(_WORD.findall(below()[:100_000])) == len(cells) - 1 > 2:
        return False  # it numbers the columns below
    narrowest = 2 if max(map(len, words)) == 1 and (above.has_hash or any(map(is_letter, cells))) else 3  # "# 22"
    return len(cells) == (above.width or max(len(cells), narrowest))
