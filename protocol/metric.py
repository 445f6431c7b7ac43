"""How moves are counted. Nothing else in taquin may take a solution's length to be the number of its letters."""

import re
from enum import StrEnum
from math import ceil

_SLIDE = re.compile("U+|D+|L+|R+")


def count_slides(moves: str) -> int:
    """The letters that differ from the one before. As one long number, they are all compared at once."""
    letters = int.from_bytes(moves.encode())
    return len(moves) - (letters ^ letters >> 8).to_bytes(len(moves)).count(0)


class Metric(StrEnum):
    """Its methods take the blank's moves, a letter a tile."""

    SINGLE = "single"  # each tile that moves counts one
    MULTI = "multi"  # pushing any number of tiles along one row or column counts one

    __hash__ = str.__hash__  # an enum's own is written in Python

    def length(self, moves: str) -> int:
        return len(moves) if self is Metric.SINGLE else count_slides(moves)

    def pieces(self, moves: str) -> list[str]:
        """The moves, cut into pieces that count one each."""
        return list(moves) if self is Metric.SINGLE else _SLIDE.findall(moves)

    def first(self, moves: str, start: int = 0) -> str:
        """The first of the `pieces` from that letter on, or nothing."""
        slide = None if self is Metric.SINGLE else _SLIDE.match(moves, start)
        return slide[0] if slide else moves[start : start + 1]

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

    def distance_bound(self, vertical: int, horizontal: int, rows: int, cols: int) -> int:
        """A length that no solution is shorter than, from the tiles' total distances from home along each axis."""
        if self is Metric.SINGLE:
            return vertical + horizontal
        # A slide moves a side's tiles less one at most, and the slides of a shortest solution alternate axes.
        fewer, more = sorted((ceil(vertical / max(rows - 1, 1)), ceil(horizontal / max(cols - 1, 1))))
        return max(fewer + more, 2 * more - 1)
