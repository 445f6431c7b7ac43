"""The way back to a hinted line, for a player who has strayed from it by a few slides.

Eight single moves lead to a few thousand boards, which can all be looked up. Eight slides lead to millions, so a beam
is steered toward the boards where the player may have left a line. It is plain Python, since hints keep their promises
before any kernel is compiled.
"""

from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.metric import Metric
from taquin.protocol.moves import after, undo

# On a small board Manhattan distance says less about which trail is the player's, and a beam costs less.
_LEAST_TARGETS, _TARGETS_TIMES_CELLS = 3, 300
# The children on a level of a beam. Nearly every way is found by the first, and those that it misses differ by the
# direction, so each of the others starts from the other end.
_EFFORTS = (500, 500, 4000, 4000, 24_000)
_NODES_BETWEEN_PAUSES = 64


class Trail(NamedTuple):
    """The part of a line that a player may be on."""

    start: Board
    moves: str  # the blank's
    asked: int  # so many of its letters lead to the board that was last asked about

    @property
    def size(self) -> int:
        return len(self.start.tiles) + len(self.moves)


def ways_back(board: Board, trails: Iterable[Trail], slides: int) -> Generator[None, None, list[str]]:
    """Moves that lead to a trail within so many slides."""
    near: list[tuple[int, Trail, int]] = []
    homes = board.cells_by_tile()
    for trail in trails:
        near += _places_within(slides, trail, homes)
        yield
    near.sort(key=itemgetter(0))
    most = max(_LEAST_TARGETS, _TARGETS_TIMES_CELLS // len(board.tiles))
    places = [(trail, letters) for _, trail, letters in near]
    asked = [(trail, letters) for trail, letters in places if letters == trail.asked]
    boards = [after(trail.start, trail.moves[:letters]) for trail, letters in asked[:most] + places[:most]]
    targets = list(dict.fromkeys(boards))
    ways = []
    for target in targets:
        if (way := (yield from _beam(board, target, slides, _EFFORTS[0]))) is not None:
            ways.append(way)
    for attempt, effort in enumerate(_EFFORTS[1:] if targets and not ways else ()):
        start, end = (board, targets[0]) if attempt % 2 else (targets[0], board)
        if (way := (yield from _beam(start, end, slides, effort))) is not None:
            return [way if start is board else undo(way)]
    return ways


class _Node(NamedTuple):
    """A board on the way to a target."""

    tiles: list[int]  # each is named by its cell in the target
    blank: int
    distances: list[int]  # the tiles' total from there: vertically, and horizontally
    moves: str


class _Direction(NamedTuple):
    letter: str
    step: int
    axis: int  # the index in `distances`
    lines: list[int]  # each cell's row or column, signed so that it rises by one with each step
    edge: int  # the last of those


def _places_within(slides: int, trail: Trail, homes: list[int]) -> Iterator[tuple[int, Trail, int]]:
    """The trail's boards that may be within reach, each as its Manhattan distance and the letters that lead to it."""
    rows, cols, letters = trail.start.rows, trail.start.cols, 0
    directions = _directions(rows, cols)
    tiles, blank, distances, _ = _root(trail.start, homes)
    for slide in "", *Metric.MULTI.pieces(trail.moves):
        for _, step, axis, lines, _ in map(directions.__getitem__, slide):
            tile = tiles[blank] = tiles[blank + step]
            distances[axis] += -1 if lines[tile] <= lines[blank] else 1
            blank += step
        letters += len(slide)
        if Metric.MULTI.distance_bound(distances[0], distances[1], rows, cols) <= slides:
            yield sum(distances), trail, letters


def _beam(board: Board, target: Board, slides: int, effort: int) -> Generator[None, None, str | None]:
    """Ranks by Manhattan distance and half the tiles moved so far, or long slides would crowd out short ones."""
    rows, cols = board.rows, board.cols
    level = [_root(board, target.cells_by_tile())]
    for left in reversed(range(slides)):
        children = []
        for index, node in enumerate(level):
            for slide, step, distances in _slides_from(node, rows, cols):
                if not any(distances):
                    return node.moves + slide
                if Metric.MULTI.distance_bound(distances[0], distances[1], rows, cols) <= left:
                    children.append((2 * sum(distances) + len(node.moves) + len(slide), index, slide, step, distances))
            if index % _NODES_BETWEEN_PAUSES == 0:
                yield
        kept = nsmallest(2 * effort // (rows + cols), children)
        level = [_pushed(level[index], slide, step, distances) for _, index, slide, step, distances in kept]
    return None


def _root(board: Board, homes: list[int]) -> _Node:
    tiles, blank, cols = [homes[tile] for tile in board.tiles], board.blank, board.cols
    misplaced = [(cell, tile) for cell, tile in enumerate(tiles) if blank != cell != tile]
    vertical = sum(abs(cell // cols - tile // cols) for cell, tile in misplaced)
    return _Node(tiles, blank, [vertical, sum(abs(cell % cols - tile % cols) for cell, tile in misplaced)], "")


def _slides_from(node: _Node, rows: int, cols: int) -> Iterator[tuple[str, int, list[int]]]:
    """Each slide across the last one, with its step and the distances that it leaves."""
    directions = _directions(rows, cols)
    for letter, step, axis, lines, edge in directions.values():
        if not node.moves or directions[node.moves[-1]].axis != axis:
            distances, blank = node.distances, node.blank
            for pushed in range(1, edge - lines[blank] + 1):
                distances = distances.copy()
                distances[axis] += -1 if lines[node.tiles[blank + step]] <= lines[blank] else 1
                blank += step
                yield letter * pushed, step, distances


def _pushed(node: _Node, slide: str, step: int, distances: list[int]) -> _Node:
    tiles, blank = node.tiles.copy(), node.blank
    for _ in slide:
        tiles[blank] = tiles[blank + step]
        blank += step
    return _Node(tiles, blank, distances, node.moves + slide)


@lru_cache(maxsize=16)
def _directions(rows: int, cols: int) -> dict[str, _Direction]:
    row_of, col_of = [cell // cols for cell in range(rows * cols)], list(range(cols)) * rows
    return {
        "U": _Direction("U", -cols, 0, [-row for row in row_of], 0),
        "D": _Direction("D", cols, 0, row_of, rows - 1),
        "L": _Direction("L", -1, 1, [-col for col in col_of], 0),
        "R": _Direction("R", 1, 1, col_of, cols - 1),
    }
