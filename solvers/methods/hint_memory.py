"""Remembers the lines that were hinted, so that a hint is immediate and does not change its mind.

Each board of a line is an entry under its hash. Every entry leads on to one with fewer moves left, and an entry is
replaced only by a shorter way, so following hints ends.
"""

import hashlib
import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import mul
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.classes import WALL
from taquin.protocol.limits import MAX_SIDE
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import opposite, stretches
from taquin.protocol.names import METRICS
from taquin.solvers.methods.hint_detours import Trail, ways_back
from taquin.solvers.model.puzzle import Puzzle

STRAY_MOVES = 8  # how far off a line a player can be and still be led back
NEAREST_BOARDS = 3000  # under other rules, where those moves lead to too many, so many of the nearest are looked up
WINDOW = 512  # letters of a line that are indexed at a time, which takes about a millisecond
CAPACITY = 50_000  # entries in each of two generations
_MOVES_AN_ENTRY = 200  # this many letters take the memory of one entry
_CELLS_AN_ENTRY = 25  # as do this many cells of a board
_TRAILS_SIZE = 40_000  # cells and letters of all trails, which a hint off every line reads through


@dataclass(eq=False)
class Effort:
    """The background searches that a line, and the lines that come of it, have had."""

    searches: int = 0
    is_searching: bool = False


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


@dataclass(eq=False, slots=True)
class _Line:
    start: Position
    moves: str
    effort: Effort
    generation: int
    cursor: int  # the moves left from the board that was last asked about
    has_rival: bool = False  # another line began near it or crossed it, and may be the one that its player is on


class _Entry(NamedTuple):
    line: _Line
    place: int  # so many of its letters lead to the board
    left: int  # the length of the rest
    lower_bound: int
    selector: str  # with several blanks, the one that the rest moves first, unless it begins by naming that

    @property
    def moves(self) -> str:
        return self.selector + self.line.moves[self.place :]


class Way(NamedTuple):
    """A solution of some board, as the blank's moves."""

    moves: str
    length: int
    lower_bound: int
    effort: Effort
    is_followed: bool = True  # false if the player may have strayed here from a shorter line

    @property
    def is_optimal(self) -> bool:
        return self.lower_bound == self.length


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


def _has_few_neighbours(position: Position) -> bool:
    """Whether the boards within STRAY_MOVES are a few thousand. In slides they are, up to the 3x4 and the 2x7."""
    is_small = (position.board.rows - 1) * (position.board.cols - 1) <= 6
    return not position.has_several_blanks and (position.metric is Metric.SINGLE or is_small)


def surroundings(position: Position, trails: list[Trail], secret: int) -> Generator[None, None, dict[int, str]]:
    """The slow half of finding the way back to a line, for a worker to do: boards' keys, each with a way there."""
    if _has_few_neighbours(position):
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


def _joined(detour: str, entry: _Entry, metric: Metric) -> tuple[str, int]:
    """The moves and then the entry's, and their length. At the seam, two slides on one axis become one."""
    rest, undone = entry.moves, 0
    while undone < min(len(detour), len(rest)) and detour[-1 - undone] == opposite(rest[undone]):
        undone += 1
    head = detour[: len(detour) - undone] + rest[undone : undone + 1]
    return head + rest[undone + 1 :], metric.length(head) + entry.left - metric.length(rest[: undone + 1])


class HintMemory:
    """The memory. When the young generation is full it becomes the old one, and the old one is forgotten."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.secret = random.SystemRandom().getrandbits(128)  # so that no client can make two boards collide
        self._capacity = capacity
        self._young: dict[int, _Entry] = {}
        self._old: dict[int, _Entry] = {}
        self._generation = self._weight = 0
        self._trails: dict[_Line, Trail] = {}  # of lines in slides, the one that was last hinted last
        self._trails_size = 0

    def __bool__(self) -> bool:
        return bool(self._young or self._old)

    def recall(self, position: Position) -> Way | None:
        """The remembered way from a board."""
        if (entry := self._entry(position.key)) is None:
            return None
        line, place, left, lower_bound, _ = entry
        way = Way(entry.moves, left, max(lower_bound, position.lower_bound), line.effort)
        if line.has_rival or not 0 <= line.cursor - left <= 2 * STRAY_MOVES:
            return way._replace(is_followed=False)
        line.cursor = left
        is_fading = line.generation < self._generation or (place > WINDOW // 2 and len(line.moves) > WINDOW)
        return self.remember(position, way) if is_fading else way

    def note_hinted(self, position: Position) -> None:
        """A player in slides is looked for only near the lines that were last hinted."""
        if _has_few_neighbours(position) or not position.is_plain:
            return
        if (entry := self._entry(position.key)) is None or not entry.left:
            return
        line = entry.line
        trail = Trail(line.start.board, next(stretches(line.moves, WINDOW)))
        if self._trails.pop(line, None) is None:
            self._trails_size += trail.size
        self._trails[line] = trail
        while self._trails_size > _TRAILS_SIZE:
            self._trails_size -= self._trails.pop(next(iter(self._trails))).size

    def trails(self, position: Position) -> list[Trail]:
        """For `surroundings`."""
        return [trail for line, trail in reversed(self._trails.items()) if line.start.rules == position.rules]

    def way_back(self, position: Position, ways: dict[int, str]) -> Way | None:
        """The shortest solution that joins a line at one of the boards that `surroundings` gave."""
        near, length = (ways.keys() & self._young.keys()) | (ways.keys() & self._old.keys()), position.metric.length
        joins = [(length(ways[key]), ways[key], entry) for key in near if (entry := self._entry(key))]
        if not joins:
            return None
        for _, _, entry in joins:
            entry.line.has_rival = True
        _, detour, best = min(joins, key=lambda join: (join[0] + join[2].left, join[0]))
        lower_bound = max(position.lower_bound, *(entry.lower_bound - moves for moves, _, entry in joins))
        return Way(*_joined(detour, best, position.metric), lower_bound, Effort() if detour else best.line.effort)

    def remember(self, position: Position, way: Way) -> Way:
        """Returns the way that now stands: from where it meets a line that is no longer, it follows that line."""
        hasher, metric = Hasher(position, self.secret), position.metric
        moves, left, lower_bound, effort, _ = way
        visited: list[tuple[int, int, int, str]] = []  # each board's key, place, lower bound and selector
        place, followed = 0, None
        while True:
            if (entry := self._entry(hasher.key)) is not None:
                lower_bound = max(lower_bound, entry.lower_bound)
                entry.line.has_rival |= entry.left > left
                if entry.line is not followed and entry.left <= left:
                    (moves, length), left, followed = _joined(moves[:place], entry, metric), entry.left, entry.line
                    if length < len(visited) + left:  # the seam has changed the moves that led here
                        return self.remember(position, Way(moves, length, way.lower_bound, effort))
            visited.append((hasher.key, place, lower_bound, hasher.selector_for(moves[place : place + 1])))
            if not left or place >= WINDOW:
                break
            hasher.move(move := metric.first(moves, place))
            place, left = place + len(move), left - 1
            lower_bound = max(lower_bound - 1, 0)
            lower_bound += (left - lower_bound) % position.step
        length = len(visited) - 1 + left
        self._make_room(len(visited) + len(moves) // _MOVES_AN_ENTRY + len(position.board.tiles) // _CELLS_AN_ENTRY)
        line = _Line(position, moves, effort, self._generation, length)
        for made, (key, place, lower_bound, selector) in enumerate(visited):
            self._young[key] = _Entry(line, place, length - made, lower_bound, selector)
        first = self._young[position.key]  # a way with a loop may come by its start again
        return Way(first.moves, first.left, first.lower_bound, effort)

    def _entry(self, key: int) -> _Entry | None:
        return self._young.get(key) or self._old.get(key)

    def _make_room(self, weight: int) -> None:
        if self._weight + weight > self._capacity:
            self._young, self._old = {}, self._young
            self._generation, self._weight = self._generation + 1, 0
        self._weight += weight
