"""The way back to a hinted line, for a player who has strayed from it by a few slides.

Eight single moves lead to a few thousand boards, which can all be looked up. Eight slides lead to millions, so each
board where the player may have left a line gets a depth-first search, which prunes only what cannot succeed. It is
plain Python, since hints keep their promises before any kernel is compiled.
"""

from collections.abc import Generator, Iterable
from itertools import product
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.metric import Metric
from taquin.protocol.moves import undo

_VERTICAL, _HORIZONTAL = 0, 1
# After it has pushed a tile, the blank must go round it. So the tile moves again three slides later at the soonest, or
# four on the same axis, and eight slides take it three cells at most.
_TURN, _STRAIGHT, _FARTHEST = 3, 4, 3
_TOO_FAR = complex(10**6, 10**6)
_MOST_TRIES = 500_000  # slides in all, which take a few seconds. On a larger board each counts for more.


class Trail(NamedTuple):
    """The part of a line that a player may be on."""

    start: Board
    moves: str  # the blank's

    @property
    def size(self) -> int:
        return len(self.start.tiles) + len(self.moves)


def ways_back(board: Board, trails: Iterable[Trail], slides: int) -> Generator[None, None, list[str]]:
    """For each trail within so many slides (eight at most), the moves to it that leave the fewest slides in all."""
    search, ways = _Search(board), []
    for trail in trails:
        search.begin(trail.start)
        search.play(trail.moves)
        most, best = slides, None
        for slide in *Metric.MULTI.pieces(undo(trail.moves)), "":
            if (stray := (yield from search.shortest(most))) is not None:
                best, most = undo(stray), Metric.MULTI.length(stray) - 1
            if best is not None and (most := most - 1) < 0:  # each place is one slide further from the goal
                break
            search.play(slide)
        if best is not None:
            ways.append(best)
        yield
    return ways


class _Search:
    """Looks for slides that lead to the player's board. Each tile is named by its place there.

    Rows have twice the width, so that the difference of two places tells the way between them. A distance is a complex
    number, vertical and horizontal, so that one addition follows both.
    """

    def __init__(self, target: Board) -> None:
        rows, cols = self._sides = target.rows, target.cols
        width = self._width = 2 * cols
        self._places = [row * width + col for row in range(rows) for col in range(cols)]
        self._names = dict(zip(target.tiles, self._places, strict=True))
        self._steps = {"U": -width, "D": width, "L": -1, "R": 1}
        self._distances = {
            down * width + right: complex(abs(down), abs(right))
            for down, right in product(range(-_FARTHEST, _FARTHEST + 1), repeat=2)
            if abs(down) + abs(right) <= _FARTHEST and abs(right) < cols
        }
        self._column, self._row = sum(1 << row * width for row in range(rows)), (1 << cols) - 1
        self._tries_left = _MOST_TRIES * 2000 // (2000 + rows * cols)

    def begin(self, board: Board) -> None:
        self._tiles = {place: self._names[tile] for place, tile in zip(self._places, board.tiles, strict=True)}
        self._blank = self._places[board.blank]
        wrong = [(place, tile) for place, tile in self._tiles.items() if self._blank != place != tile]
        self._misplaced = sum(1 << place for place, _ in wrong)
        self._distance = sum((self._distances.get(tile - place, _TOO_FAR) for place, tile in wrong), 0j)

    def play(self, moves: str) -> None:
        for letter in moves:
            self._push(self._steps[letter])

    def shortest(self, most: int) -> Generator[None, None, str | None]:
        if self._distance.real < _TOO_FAR.real:
            self._frame = self._span(_VERTICAL), self._span(_HORIZONTAL)
            for slides, axis in product(range(most + 1), (_VERTICAL, _HORIZONTAL)):
                if self._may_arrive(slides, axis) and (moves := (yield from self._descend(slides, axis))) is not None:
                    return moves
        return None

    def _span(self, axis: int) -> tuple[int, int]:
        """The first and last row, or column, in which the boards differ. Eight slides cannot go beyond and undo it."""
        wrong = self._misplaced | 1 << self._blank | 1 << self._names[0]
        step = self._steps["DR"[axis]]
        lines = [line for line in range(self._sides[axis]) if wrong & self._line(line * step, 1 - axis)]
        return lines[0], lines[-1]

    def _descend(self, slides: int, axis: int) -> Generator[None, None, str | None]:
        """Exactly so many slides, which alternate from this axis on. The board is left as it was."""
        if not slides:
            return ""
        if slides > _STRAIGHT:
            yield
        line, rest = divmod(self._blank, self._width)[axis], None
        for letter, edge in zip(("UD", "LR")[axis], self._frame[axis], strict=True):
            step, pushed, room = self._steps[letter], 0, abs(edge - line)
            while rest is None and pushed < room and self._tries_left:
                pushed, self._tries_left = pushed + 1, self._tries_left - 1
                if (way := self._push(step)) and _slides_to_go(way, axis) >= slides:
                    break  # a longer slide would leave that tile there too
                if self._may_arrive(slides - 1, 1 - axis):
                    rest = yield from self._descend(slides - 1, 1 - axis)
            for _ in range(pushed):
                self._push(-step)
            if rest is not None:
                return letter * pushed + rest
        return None

    def _push(self, step: int) -> complex:
        """Returns the tile's distance from its place."""
        target, source = self._blank, self._blank + step
        tile = self._tiles[target] = self._tiles[source]
        way = self._distances.get(tile - target, _TOO_FAR)
        self._distance += way - self._distances.get(tile - source, _TOO_FAR)
        self._misplaced ^= (tile != source) << source | (tile != target) << target
        self._blank = source
        return way

    def _may_arrive(self, slides: int, axis: int) -> bool:
        """The slides must be long enough, and their lines must cover the misplaced tiles. Two lines are given."""
        vertical, horizontal = (slides + 1 - axis) // 2, (slides + axis) // 2
        (top, bottom), (left, right) = self._frame
        if self._distance.real > vertical * (bottom - top) or self._distance.imag > horizontal * (right - left):
            return False
        given = self._line(self._blank, axis) | self._line(self._names[0], (axis + slides - 1) % 2)
        between = max(slides - 2, 0)
        return self._can_cover(self._misplaced & ~given, (between + axis) // 2, (between + 1 - axis) // 2)

    def _can_cover(self, places: int, columns: int, rows: int) -> bool:
        if not places or rows >= self._sides[0] or columns >= self._sides[1]:
            return True
        last = places.bit_length() - 1
        if columns and self._can_cover(places & ~self._line(last, _VERTICAL), columns - 1, rows):
            return True
        return rows > 0 and self._can_cover(places & ~self._line(last, _HORIZONTAL), columns, rows - 1)

    def _line(self, place: int, axis: int) -> int:
        """The places of its column or its row, as bits."""
        col = place % self._width
        return self._column << col if axis == _VERTICAL else self._row << place - col


def _slides_to_go(way: complex, axis: int) -> float:
    """No fewer bring a tile to its place, if it has just been pushed on this axis."""
    across = way.imag if axis == _VERTICAL else way.real
    return _TURN * (way.real + way.imag) + (0 if across else _STRAIGHT - _TURN)
