"""Moves as people paste them: letters with counts, or words, perhaps under a line with their number."""

import re

from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.text.cells import Above, is_letter, runs
from taquin.protocol.text.context import Context
from taquin.protocol.text.source import Piece

_LABEL = re.compile(r"\s*+(?:(moves?)|solution|path|actions)(?: ?\([^()]{1,20}\))?\s*+[:=]\s*+", re.IGNORECASE)

_WORD = re.compile(r"\b(?:up|down|left|right)\b", re.IGNORECASE)
_GAP = r"""\s,;'"`\[\]>\N{RIGHTWARDS ARROW}|-"""
# The number of a step before a word, a full stop, and their number in brackets.
_AROUND = re.compile(
    r"(?im)^[ \t]*+(?:move |step )?[0-9]++[.):] (?=(?:up|down|left|right)\W*$)"
    r"|(?:(?<=[A-Z]{5})|(?<=up|wn|ft)|(?<=[ ,][A-Z]))\.(?=\s*+$)|\([0-9]++ moves\)"
)
_LETTERS = re.compile(rf"[{_GAP}]*+[UDLR][UDLR0-9{_GAP}]*+", re.IGNORECASE)
_NO_COUNT = re.compile(r"(?<![A-Za-z0-9])[0-9]|[0-9]{3}|[A-Za-z]0")  # as in a row of hexadecimal tiles
_RUN = re.compile(r"[UDLR]([0-9]{0,2})", re.IGNORECASE)
_SLIDE = re.compile(r"U+|D+|L+|R+")
_LENGTH_LINE = re.compile(r"\s*+([0-9]{1,9})(?: moves)?[ \t,;]*+\r?\n")
# What `taquin solve` prints beside the moves, and comments.
_ASIDE = re.compile(r"^(?:[0-9]+ (?:move|slide)s?, (?:optimal|lower bound)|solver \S+, ).*|(?:#|//).*", re.MULTILINE)
_BOARD_BEFORE_MOVES = re.compile(
    r"(?i)(?:(?:[^A-WYZ0-9]*+[0-9]++){8,10000}|[0-9_.]{9}|[\w.]{3,5}(?:/[\w.]{3,5}){2,4})[\s,;:|>\])}-]++(?=[UDLR])"
)
_ABOUT_MOVES = re.compile(r"[0-9]*+(?:\s++[^0-9].*)?\s*+|[a-z]{4,}+\s*+")  # "moves: 31", or "moves: unknown"


def split_off_moves(line: Piece, above: Above, context: Context) -> tuple[Piece | None, Piece | None]:
    """A line's text and its moves. Those with a slip in them count too, or a game would be judged without them."""
    text = line.text
    if label := _LABEL.match(text):
        value = line.part(label.end())
        is_tiles = label[1] or (above.width and re.fullmatch(r"[0-9]++[ ,][0-9 ,]++", value.text))
        if is_moves(value.text) or (is_tiles and not _ABOUT_MOVES.fullmatch(value.text)):
            return None, value
    elif (is_moves(text) or (above.width and _is_mistyped(text))) and not _is_row_of_letters(line, above, context):
        return None, line
    if (board := _BOARD_BEFORE_MOVES.match(text)) and is_moves(text[board.end() :]):
        return line.part(0, len(board[0].rstrip(" \t,;:|>-"))), line.part(board.end())
    return line, None


def _is_row_of_letters(line: Piece, above: Above, context: Context) -> bool:
    """As `D L` may be in a narrow board, or `R R R` where the goal has red tiles."""
    letters = set(re.findall("[A-Z]", line.text.upper()))
    if context.goal_cells is not None and letters <= set(str(context.settings.goal).upper()):
        return True
    cells = [piece.text for piece in runs(line.part(0, 100))]
    if "[]" in cells or re.fullmatch("[A-Za-z]-|-[A-Za-z]", line.text):  # a blank, and no mark between moves
        return True
    if not all(is_letter(cell) or cell == "-" for cell in cells) or len(set(cells)) < len(cells):
        return False
    if len(cells) == 1 or not above.row:
        return not above.width
    return len(above.row.filled) == len(cells) and any(map(is_letter, {*above.row.filled} - {"x", "X"}))


def is_moves(text: str) -> bool:
    """Whether it is all directions."""
    return bool(_LETTERS.fullmatch(letters := _initials(text))) and not _NO_COUNT.search(letters)


def _is_mistyped(text: str) -> bool:
    """Whether it is directions but for a slip. Some repeat, which the tiles of a row do not."""
    word = text.strip()
    directions = [letter for letter in word if letter in "UDLR"]
    return 4 * len(directions) >= 3 * len(word) and len(set(directions)) < len(directions)


def lengths(text: str) -> set[int]:
    """What their writer may give as the number of these directions: single moves, or slides."""
    letters = re.sub("[^UDLR]+", "", _initials(text).upper())
    return {sum(int(count or 1) for count in _RUN.findall(_initials(text))), len(_SLIDE.findall(letters))}


def plain_moves(text: str) -> str:
    """Just the letters and their counts, or else the tiles, as they are written."""
    text = _ASIDE.sub("", text)
    text = text[label.end() :] if (label := _LABEL.match(text)) else text
    if length := _LENGTH_LINE.match(text):
        stated, rest = int(length[1]), text[length.end() :].strip()
        if is_moves(rest) and stated not in lengths(rest):
            raise InvalidParamsError(f"the line above the moves says {stated}, but there are {max(lengths(rest))}")
        if is_moves(rest) or ("\n" not in rest and 1 < stated == len(rest.replace(",", " ").split())):
            text = rest
    return re.sub(f"[{_GAP}]+", " ", _initials(text)).strip() if is_moves(text) else text


def _initials(text: str) -> str:
    return _WORD.sub(lambda word: word[0][0].upper(), _AROUND.sub("", text))
