"""A board's key in the memory of hinted lines, and the keys of the boards around it."""

import hashlib
import random
from collections.abc import Generator, Iterator
from functools import lru_cache
from itertools import chain
from operator import mul
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.classes import WALL
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import opposite
from taquin.protocol.names import METRICS
from taquin.solvers.methods.hint_detours import Trail, ways_back
from taquin.solvers.model.puzzle import Puzzle

STRAY_MOVES = 8  # how far off a line a player can be and still be led back
NEAREST_BOARDS = 3000  # under other rules, where those moves lead to too many, so many of the nearest are looked up


class Position(NamedTuple):
    """A board, with all about it that takes a large board long to work out."""

    board: Board  # under other rules than the plain puzzle's, its tiles are classes
    metric: Metric
    rules: int  # a hash of the goal and the metric
    key: int  # a hash of those and the board, of about 128 bits
    lower_bound: int
    step: int  # the lengths of its solutions differ by multiples of this
    is_plain: bool = True
    has_several_blanks: bool = False


def locate(puzzle: Puzzle, secret: int) -> Position:
    if not puzzle.goal.is_plain:
        return _locate_by_classes(puzzle, secret)
    tile_keys, cell_keys, home_keys = _keys(secret)
    board, goal = (
        sum(map(mul, map(tile_keys.__getitem__, tiles), keys))
        for tiles, keys in ((puzzle.board.tiles, cell_keys), (puzzle.goal.tiles, home_keys))
    )
    rules = goal + puzzle.board.cols + MAX_SIDE * METRICS.index(puzzle.metric)
    return Position(puzzle.board, puzzle.metric, rules, rules + board, puzzle.lower_bound, puzzle.metric.step)


def _locate_by_classes(puzzle: Puzzle, secret: int) -> Position:
    (tile_keys, cell_keys, _), classed, metric = _keys(secret), puzzle.classed, puzzle.metric
    board = Board(classed.rows, classed.cols, classed.tiles)
    rules = int.from_bytes(hashlib.shake_128(repr((secret, classed._replace(tiles=()), metric)).encode()).digest(16))
    key = rules + sum(map(mul, map(tile_keys.__getitem__, board.tiles), cell_keys))
    step = 1 if classed.parity is None else metric.step
    return Position(board, metric, rules, key, puzzle.lower_bound, step, False, board.has_several_blanks)


class Hasher:
    """Follows a position's key through moves, each of which changes two of its terms."""

    def __init__(self, position: Position, secret: int) -> None:
        board, self.key = position.board, position.key
        self._metric, self._is_in_slides = position.metric, position.metric is Metric.MULTI
        self._tile_keys, self._cell_keys, _ = _keys(secret)
        self._tiles, self._blank, self._cols = list(board.tiles), board.blank, board.cols
        self._steps = {"U": -board.cols, "D": board.cols, "L": -1, "R": 1}
        self._has_several_blanks = position.has_several_blanks

    def move(self, letters: str) -> None:
        for letter in letters:
            if step := self._steps.get(letter):
                self._move_to(self._blank + step)
            else:
                self._blank = ord(letter) - SELECTOR

    def selector_for(self, letter: str) -> str:
        """What moves that go on with this letter must begin with, to stand alone."""
        return chr(SELECTOR + self._blank) if self._has_several_blanks and letter in self._steps else ""

    def around(self) -> Generator[None, None, dict[int, str]]:
        """The keys of the boards within STRAY_MOVES, each with a shortest way there."""
        ways = {self.key: ""}
        for move in self._exits(""):
            self._explore(move, 1, ways)
            yield
        return ways

    def nearest(self) -> Generator[None, None, dict[int, str]]:
        """As `around`, for any rules, but only the NEAREST_BOARDS. Each is kept as the cells that have changed."""
        ways, blanks = {self.key: ""}, [cell for cell, tile in enumerate(self._tiles) if not tile]
        queue: list[tuple[int, int, dict[int, int]]] = [(self.key, 0, {})]
        for key, length, changed in queue:
            for blank in dict.fromkeys(cell for cell in chain(blanks, changed) if not changed.get(cell)):
                if length == STRAY_MOVES or len(ways) >= NEAREST_BOARDS:
                    return ways
                selector = chr(SELECTOR + blank) * self._has_several_blanks
                for letters, child_key, child in self._pushes(key, changed, blank):
                    if child_key not in ways:
                        ways[child_key] = ways[key] + selector + letters
                        queue.append((child_key, length + 1, child))
                        if len(queue) % 200 == 0:
                            yield
        return ways

    def _pushes(self, key: int, changed: dict[int, int], blank: int) -> Iterator[tuple[str, int, dict[int, int]]]:
        """Each move into this blank that counts one: its letters, and the key and the changed cells after it."""
        for letter, step in self._steps.items():
            letters, child_key, child, into = "", key, changed, blank
            while letter in _exits(len(self._tiles), self._cols, into, "") and (self._is_in_slides or not letters):
                if (tile := child.get(into + step, self._tiles[into + step])) <= 0:
                    break
                child_key += self._tile_keys[tile] * (self._cell_keys[into] - self._cell_keys[into + step])
                letters, child, into = letters + letter, {**child, into: tile, into + step: 0}, into + step
                yield letters, child_key, child

    def _explore(self, moves: str, length: int, ways: dict[int, str]) -> None:
        origin, last = self._blank, moves[-1]
        if self._tiles[origin + self._steps[last]] == WALL:
            return
        self._move_to(origin + self._steps[last])
        if self.key not in ways or self._metric.length(ways[self.key]) > length:
            ways[self.key] = moves
        if length < STRAY_MOVES or self._is_in_slides:
            for move in self._exits(last):
                if (longer := length + (move != last or not self._is_in_slides)) <= STRAY_MOVES:
                    self._explore(moves + move, longer, ways)
        self._move_to(origin)

    def _exits(self, last: str) -> str:
        return _exits(len(self._tiles), self._cols, self._blank, last)

    def _move_to(self, cell: int) -> None:
        tile = self._tiles[self._blank] = self._tiles[cell]
        self.key += self._tile_keys[tile] * (self._cell_keys[self._blank] - self._cell_keys[cell])
        self._blank = cell


@lru_cache(maxsize=4096)
def _exits(cells: int, cols: int, cell: int, last: str) -> str:
    legal = {"U": cell >= cols, "D": cell < cells - cols, "L": cell % cols > 0, "R": cell % cols < cols - 1}
    return "".join(move for move in legal if legal[move] and move != opposite(last))


@lru_cache(maxsize=1)
def _keys(secret: int) -> tuple[list[int], list[int], list[int]]:
    """For tiles, cells and homes. The blank's is 0."""
    words = memoryview(random.Random(secret).randbytes(8 * 30_000)).cast("Q").tolist()
    return [0, *words[1:10_000]], words[10_000:20_000], words[20_000:]


def has_few_neighbours(position: Position) -> bool:
    """Whether the boards within STRAY_MOVES are a few thousand. In slides they are, up to the 3x4 and the 2x7."""
    is_small = (position.board.rows - 1) * (position.board.cols - 1) <= 6
    return not position.has_several_blanks and (position.metric is Metric.SINGLE or is_small)


def surroundings(position: Position, trails: list[Trail], secret: int) -> Generator[None, None, dict[int, str]]:
    """The slow half of finding the way back to a line, for a worker to do: boards' keys, each with a way there."""
    if has_few_neighbours(position):
        return (yield from Hasher(position, secret).around())
    if not position.is_plain:
        return (yield from Hasher(position, secret).nearest())
    ways = {position.key: ""}
    for detour in sorted((yield from ways_back(position.board, trails, STRAY_MOVES)), key=position.metric.length):
        hasher = Hasher(position, secret)
        for made, letter in enumerate(detour, 1):
            hasher.move(letter)
            ways.setdefault(hasher.key, detour[:made])
    return ways
