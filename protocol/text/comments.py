"""What of a line holds no cells: a comment, or a drawn rule. Their marks may also be a blank or a wall."""

import re
from collections.abc import Callable

from taquin.protocol.text.cells import Above
from taquin.protocol.text.context import DIRECTIVE, Settings, goal_name
from taquin.protocol.text.source import UNREADABLE, Piece
from taquin.protocol.text.tiles import spells_board

# A comment begins at # or //, but not in quotes or in "Case #1".
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*+"|[^#/"]++|"|/(?!/)|(?<=\w )\#(?=[0-9]))*""")
LISP_COMMENT = re.compile(r"\s*+;++ [^;]*+")
# A line of a box (but no boxed blank), a spreadsheet's empty row, a Markdown fence, or Excel's note of the separator.
_RULE = re.compile(r"""(?!\| *+[._*#] *+\|$)[\W_]{3,}+|[,;|+"'/]*+|(?:```|~~~)\w*+|sep=.?""")
_BLANKS = re.compile(r"[._](?:[ ,;\t]*+[._])+|-(?:[ ,;\t]++-)+")
_TILE = re.compile("[0-9]{1,5}|[A-Za-z]")
_HASH_AMONG_CELLS = re.compile(r"(?:\w[\s,;|/]++# *+[,;|/\t]|^[\s|]*+# *+[,;|/](?= *\w)|\w[,;] ?#$)(?!.*[A-Za-z]{2})")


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
    """Whether its row, with # as the blank, is as wide as the rows around it."""
    first, *rows = (row.split() for row in text.split("/"))
    if len(rows) > 1 and "#" not in first and any("#" in row for row in rows) and len({*map(len, rows)}) == 1:
        return True
    bare = re.sub(r"^[^#:]*+:", "", text).strip(" \t|")
    cells = re.findall(r"[^\s,;|/]+", bare)
    fits = len(cells) == (above.width or max(len(cells), 3))
    if re.fullmatch(r"[\w#/]++", bare) and not ("/" in bare and "#" in cells):  # a cell to each character
        cells, beside = [*bare.replace("/", "")], (above.row.source.text if above.row else "", below())
        fits = spells_board(bare) or any(len(line.strip(" \t|")) == len(bare) for line in beside if "#" not in line)
    tiles = {cell.lstrip("0") for cell in cells if _TILE.fullmatch(cell)} - {""}
    return fits and "#" in cells and len(cells) == len(tiles) + 1
