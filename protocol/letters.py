"""Letters as players write them: in either case, with gaps, and with counts as in R2U3."""

import re
from collections.abc import Iterator

from taquin.protocol.errors import InvalidParamsError, describe
from taquin.protocol.limits import MAX_SIDE

OTHER_NOTATION = {"blank": "tile", "tile": "blank"}
MEANINGS = {"blank": "the way the blank moves", "tile": "the way the tile slides"}

_PLAIN_MOVES = 10_000  # in one piece
_GAP = re.compile(r"[\s,]*+")
_PLAIN = re.compile(rf"[UDLRudlr\s,]{{1,{_PLAIN_MOVES}}}(?![\s0-9])")
_COUNTED = re.compile(r"(?:[UDLRudlr]\s*+[0-9]*+[\s,]*+){1,200}")
_RUN = re.compile(r"([UDLRudlr])\s*+(0*+)([0-9]{0,4})")


def letter_pieces(text: str) -> Iterator[str]:
    """The moves as plain capitals, a bounded number at a time."""
    position = 0
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < len(text):
        if piece := _COUNTED.match(text, position):
            plain = _PLAIN.match(text, position)
            if plain and plain.end() >= piece.end():
                piece = plain
                yield "".join(piece[0].replace(",", " ").split()).upper()
            else:
                yield "".join(map(_expand, _RUN.finditer(text, position, piece.end()))).upper()
            position = piece.end()
        else:
            raise InvalidParamsError(
                "moves must be the letters U, D, L and R, each with an optional count after it as in R2U3,"
                f" but has {describe(text[position])} at position {position}"
            )


def _expand(run: re.Match[str]) -> str:
    """No side is long enough for MAX_SIDE moves one way, so a count's first digits tell all there is to know."""
    letter, zeros, digits = run.groups()
    return letter * min(int(digits or 0), MAX_SIDE) if zeros or digits else letter
