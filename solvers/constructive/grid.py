"""A board that makes a long, regular run of moves in a few slice assignments.

A step is the difference between the numbers of two neighbouring cells.
"""

import sys
from array import array
from collections.abc import Mapping

from taquin.solvers.model.problem import Problem

_LONG_WALK = 12


class Grid:
    """The tiles by cell. What the blank's cell holds means nothing."""

    def __init__(self, problem: Problem) -> None:
        self.tiles = array("H", problem.tiles)
        self.blank = problem.blank

    def find(self, tile: int) -> int:
        """The tile's cell. Searching the bytes is twenty times as fast as `index`."""
        self.tiles[self.blank] = 0xFFFF
        data, wanted = self.tiles.tobytes(), tile.to_bytes(2, sys.byteorder)
        offset = data.index(wanted)
        while offset % 2:
            offset = data.index(wanted, offset + 1)
        return offset // 2

    def walk(self, moves: str, steps: Mapping[str, int]) -> None:
        """Move the blank. Straight runs at the start of a long walk take one slice each."""
        tiles, blank = self.tiles, self.blank
        while len(moves) > _LONG_WALK and moves[0] in moves[1:3]:
            step, rest = steps[moves[0]], moves.lstrip(moves[0])
            count, moves = len(moves) - len(rest), rest
            tiles[_span(blank, step, count)] = tiles[_span(blank + step, step, count)]
            blank += step * count
        for letter in moves:
            target = blank + steps[letter]
            tiles[blank] = tiles[target]
            blank = target
        self.blank = blank

    def carry_straight(self, ahead: int, side: int, count: int) -> None:
        """Walk `-ahead, side, ahead, ahead, -side` `count` times. The tile behind the blank follows it."""
        tiles, start = self.tiles, self.blank - ahead
        lane, next_lane = _span(start, ahead, count + 2), _span(start + side, ahead, count + 2)
        own, beside = tiles[lane], tiles[next_lane]
        tiles[lane] = beside[:1] + beside[2:-1] + own[:2]
        tiles[next_lane] = beside[1:2] + own[2:-1] + beside[-1:] + own[-1:]
        self.blank += ahead * count

    def carry_diagonally(self, ahead: int, side: int, count: int) -> None:
        """Walk `-ahead, side, ahead, -side, ahead, side` `count` times. The tile behind the blank follows it."""
        tiles, start, stride = self.tiles, self.blank - ahead, ahead + side
        carried = tiles[start]
        # The tile's diagonal and the blank's each trade their tiles with the diagonal on their outer side.
        for first, outward in (start, side), (self.blank, ahead):
            outer = _span(first + outward, stride, count)
            displaced = tiles[outer]
            tiles[outer] = tiles[_span(first + stride, stride, count)]
            tiles[_span(first, stride, count)] = displaced
        tiles[start + stride * count] = carried
        self.blank += stride * count


def _span(start: int, step: int, count: int) -> slice:
    stop = start + step * count
    return slice(start, stop if stop >= 0 else None, step)
