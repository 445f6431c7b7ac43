"""Remembers the lines that were hinted, so that a hint is immediate and does not change its mind.

Each board of a line is an entry under its hash. Every entry leads on to one with fewer moves left, and an entry is
replaced only by a shorter way, so following hints ends.
"""

import random
from dataclasses import dataclass
from typing import NamedTuple

from taquin.protocol.metric import Metric
from taquin.protocol.moves import opposite, stretches
from taquin.solvers.methods.hint_detours import Trail
from taquin.solvers.methods.hint_keys import STRAY_MOVES, Hasher, Position, has_few_neighbours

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
        if has_few_neighbours(position) or not position.is_plain:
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
