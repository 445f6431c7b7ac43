"""Remembers the lines that were hinted, so that a hint is immediate and does not change its mind.

Each board of a line is an entry under its hash. Every entry leads on to one with fewer moves left, and an entry is
replaced only by a shorter way, so following hints ends.
"""

import random
from collections.abc import Generator
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.metric import Metric
from taquin.protocol.moves import opposite
from taquin.solvers.model.puzzle import Puzzle

STRAY_MOVES = 8  # how far off a line a player can be and still be led back
WINDOW = 512  # boards of a line that are indexed at a time, which takes about a millisecond
CAPACITY = 50_000  # entries in each of two generations
_MOVES_AN_ENTRY = 200  # this many letters take the memory of one entry


@dataclass(eq=False)
class Effort:
    """The background searches that a line, and the lines that come of it, have had."""

    searches: int = 0
    is_searching: bool = False


@dataclass(eq=False, slots=True)
class _Line:
    moves: str
    effort: Effort
    generation: int
    cursor: int = 0  # the place that was last asked about
    has_rival: bool = False  # another line began near it or crossed it, and may be the one that its player is on


class Way(NamedTuple):
    """A solution of some board, as the blank's moves."""

    moves: str
    lower_bound: int
    effort: Effort
    is_followed: bool = True  # false if the player may have strayed here from a shorter line

    @property
    def is_optimal(self) -> bool:
        return self.lower_bound == len(self.moves)


class Position(NamedTuple):
    """A board, with all about it that takes a large board long to work out."""

    board: Board
    key: int  # a hash of the board and its goal, of about 128 bits
    lower_bound: int


def locate(puzzle: Puzzle, secret: int) -> Position:
    tile_keys, cell_keys, home_keys = _keys(secret)
    key = puzzle.board.cols
    for board, keys in ((puzzle.board, cell_keys), (puzzle.goal, home_keys)):
        key += sum(map(mul, map(tile_keys.__getitem__, board.tiles), keys))
    return Position(puzzle.board, key, puzzle.problem.lower_bound)


class Hasher:
    """Follows a position's key through moves, each of which changes two of its terms."""

    def __init__(self, position: Position, secret: int) -> None:
        board, self.key = position.board, position.key
        self._tile_keys, self._cell_keys, _ = _keys(secret)
        self._tiles, self._blank, self._cols = list(board.tiles), board.blank, board.cols
        self._steps = {"U": -board.cols, "D": board.cols, "L": -1, "R": 1}

    def move(self, move: str) -> None:
        self._move_to(self._blank + self._steps[move])

    def around(self) -> Generator[None, None, dict[int, str]]:
        """The keys of the boards within STRAY_MOVES, each with a shortest way there."""
        ways = {self.key: ""}
        for move in self._exits(""):
            self._explore(move, ways)
            yield
        return ways

    def _explore(self, moves: str, ways: dict[int, str]) -> None:
        origin = self._blank
        self.move(moves[-1])
        if self.key not in ways or len(ways[self.key]) > len(moves):
            ways[self.key] = moves
            if len(moves) < STRAY_MOVES:
                for move in self._exits(moves[-1]):
                    self._explore(moves + move, ways)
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


def surroundings(position: Position, secret: int) -> Generator[None, None, dict[int, str]]:
    """The slow half of finding the way back to a line, for a worker to do."""
    return Hasher(position, secret).around()


class HintMemory:
    """The memory. When the young generation is full it becomes the old one, and the old one is forgotten."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.secret = random.SystemRandom().getrandbits(128)  # so that no client can make two boards collide
        self._capacity = capacity
        self._young: dict[int, tuple[_Line, int, int]] = {}  # a line, the board's place on it, and its lower bound
        self._old: dict[int, tuple[_Line, int, int]] = {}
        self._generation = self._weight = 0

    def __bool__(self) -> bool:
        return bool(self._young or self._old)

    def recall(self, position: Position) -> Way | None:
        """The remembered way from a board."""
        if (entry := self._entry(position.key)) is None:
            return None
        line, place, lower_bound = entry
        way = Way(line.moves[place:], max(lower_bound, position.lower_bound), line.effort)
        if line.has_rival or not 0 <= place - line.cursor <= 2 * STRAY_MOVES:
            return way._replace(is_followed=False)
        line.cursor = place
        is_fading = line.generation < self._generation or (place > WINDOW // 2 and len(line.moves) > WINDOW)
        return self.remember(position, way) if is_fading else way

    def way_back(self, position: Position, ways: dict[int, str]) -> Way | None:
        """The shortest solution that joins a line at one of the boards that `surroundings` gave."""
        near = (ways.keys() & self._young.keys()) | (ways.keys() & self._old.keys())
        joins = [(ways[key], *entry) for key in near if (entry := self._entry(key))]
        if not joins:
            return None
        for _, line, _, _ in joins:
            line.has_rival = True
        detour, line, place, _ = min(
            joins, key=lambda join: (len(join[0]) + len(join[1].moves) - join[2], len(join[0]))
        )
        lower_bound = max(position.lower_bound, *(bound - len(moves) for moves, _, _, bound in joins))
        return Way(detour + line.moves[place:], lower_bound, Effort() if detour else line.effort)

    def remember(self, position: Position, way: Way) -> Way:
        """Returns the way that now stands: from where it meets a line that is no longer, it follows that line."""
        hasher, moves, lower_bound = Hasher(position, self.secret), way.moves, way.lower_bound
        visited: list[tuple[int, int]] = []
        followed = None
        for place in range(WINDOW + 1):
            if (entry := self._entry(hasher.key)) is not None:
                line, its_place, its_bound = entry
                lower_bound = max(lower_bound, its_bound)
                line.has_rival |= len(line.moves) - its_place > len(moves) - place
                if line is not followed and len(line.moves) - its_place <= len(moves) - place:
                    moves, followed = moves[:place] + line.moves[its_place:], line
            visited.append((hasher.key, lower_bound))
            if place == len(moves):
                break
            hasher.move(moves[place])
            lower_bound = Metric.SINGLE.round_up(max(lower_bound - 1, 0), len(moves) - place - 1)
        self._make_room(len(visited) + len(moves) // _MOVES_AN_ENTRY)
        new_line = _Line(moves, way.effort, self._generation)
        self._young.update({key: (new_line, place, bound) for place, (key, bound) in enumerate(visited)})
        _, place, lower_bound = self._young[visited[0][0]]  # a way with a loop may come by its start again
        return Way(moves[place:], lower_bound, way.effort)

    def _entry(self, key: int) -> tuple[_Line, int, int] | None:
        return self._young.get(key) or self._old.get(key)

    def _make_room(self, weight: int) -> None:
        if self._weight + weight > self._capacity:
            self._young, self._old = {}, self._young
            self._generation, self._weight = self._generation + 1, 0
        self._weight += weight
