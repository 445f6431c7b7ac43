"""How moves are counted. Nothing else in taquin may take a solution's length to be the number of its letters."""

import re
from enum import StrEnum
from math import ceil

SELECTOR = 0x100  # with several blanks, chr(SELECTOR + cell) names the blank that the letters after it move

_MOVE = re.compile("[^UDLR]?[UDLR]")
_SLIDE = re.compile("[^UDLR]?(?:U+|D+|L+|R+)")


def count_slides(moves: str) -> int:
    """The letters that differ from the one before. As one long number, they are all compared at once."""
    letters = int.from_bytes(moves.encode("ascii", "replace"))
    return count_tiles(moves) - (letters ^ letters >> 8).to_bytes(len(moves)).count(0)


def count_tiles(moves: str) -> int:
    """The letters, without the selectors."""
    return len(moves if moves.isascii() else moves.encode("ascii", "ignore"))


class Metric(StrEnum):
    """Its methods take the blank's moves, a letter a tile. A selector counts nothing, and ends a slide."""

    SINGLE = "single"  # each tile that moves counts one
    MULTI = "multi"  # pushing any number of tiles along one row or column counts one

    __hash__ = str.__hash__  # an enum's own is written in Python

    def length(self, moves: str) -> int:
        return count_tiles(moves) if self is Metric.SINGLE else count_slides(moves)

    def pieces(self, moves: str) -> list[str]:
        """The moves, cut into pieces that count one each. A selector goes with the move after it."""
        if self is Metric.MULTI:
            return _SLIDE.findall(moves)
        return list(moves) if moves.isascii() else _MOVE.findall(moves)

    def first(self, moves: str, start: int = 0) -> str:
        """The first of the `pieces` from that letter on, or nothing."""
        piece = (_MOVE if self is Metric.SINGLE else _SLIDE).match(moves, start)
        return piece[0] if piece else ""

    def reach(self, tiles: int) -> int:
        """How many of so many tiles, in a line from the blank, one move can push."""
        return min(tiles, 1) if self is Metric.SINGLE else tiles

    @property
    def unit(self) -> str:
        """What people call a move that counts one."""
        return "move" if self is Metric.SINGLE else "slide"

    @property
    def step(self) -> int:
        """The lengths of a board's solutions differ by multiples of this, as long as the goal fixes the blank's cell.

        A single-tile move takes the blank to the other colour of a chessboard, and a slide may or may not.
        """
        return 2 if self is Metric.SINGLE else 1

    def round_up(self, bound: int, possible: int) -> int:
        """The least length from `bound` on that a solution can have, if one could have the length `possible`."""
        return bound + (possible - bound) % self.step

    def distance_bound(self, vertical: int, horizontal: int, rows: int, cols: int, blanks: int = 1) -> int:
        """A length that no solution is shorter than, from the tiles' total distances from home along each axis."""
        if self is Metric.SINGLE:
            return vertical + horizontal
        # A slide moves a side's tiles less one at most, and one blank's slides alternate axes in a shortest solution.
        fewer, more = sorted((ceil(vertical / max(rows - 1, 1)), ceil(horizontal / max(cols - 1, 1))))
        return max(fewer + more, 2 * more - 1) if blanks == 1 else fewer + more
