"""Seeded scrambles: uniform ones, and ones at an exact distance from the goal.

Games store seeds, so THE BOARD THAT A SEED GIVES MUST NEVER CHANGE. It depends on the seed and on true distances
alone, and every constant and every draw of a random number in this file is part of that promise.
"""

import hashlib
import math
import struct
from array import array
from collections.abc import Generator, Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.moves import after, opposite, undo

_ENUMERATED_CELLS = 9
_STEPS_BETWEEN_PAUSES = 250
_PATIENCE = 20  # fruitless steps for each move wanted, before a walk is allowed another move homeward
# The longest optimal solutions when the blank's home is a corner.
_DIAMETERS = {(2, 2): 6, (2, 3): 21, (2, 4): 36, (2, 5): 55, (2, 6): 80, (3, 3): 31, (3, 4): 53, (4, 4): 80}


class Question(NamedTuple):
    """How long is the shortest solution of `board`? `known` is one solution, as the blank's moves."""

    board: Board
    known: str


# Yields a question, to be sent its answer, or None for a pause, to be sent None.
Scrambling: TypeAlias = Generator[Question | None, int | None, Board]


class _Random:
    """SHAKE-128 over a counter: unlike the `random` module, no release of Python can change it."""

    def __init__(self, key: str) -> None:
        blocks = (hashlib.shake_128(f"taquin {key} {block}".encode()).digest(512) for block in count())
        self._words: Iterator[int] = (word for block in blocks for word in struct.unpack("<64Q", block))

    def below(self, limit: int) -> int:
        return next(self._words) * limit >> 64

    def shuffle(self, items: list[Any]) -> None:
        for last, word in zip(range(len(items) - 1, 0, -1), self._words, strict=False):
            other = word * (last + 1) >> 64
            items[last], items[other] = items[other], items[last]


def uniform(goal: Goal, seed: int) -> Board:
    """Any board that can reach the goal, but for the goal itself, with equal chance."""
    cells = len(goal.tiles)
    if cells == 1:
        return goal
    random = _Random(f"{goal.rows}x{goal.cols} {seed}")
    if 1 in (goal.rows, goal.cols):
        return _blank_moved_to(goal, (goal.blank + 1 + random.below(cells - 1)) % cells)
    while True:
        tiles = list(goal.tiles)
        random.shuffle(tiles)
        if not goal.is_reachable_from(Board(goal.rows, goal.cols, tuple(tiles))):
            first, second = [cell for cell in range(3) if tiles[cell]][:2]
            tiles[first], tiles[second] = tiles[second], tiles[first]
        if tuple(tiles) != goal.tiles:
            return Board(goal.rows, goal.cols, tuple(tiles))


def at_distance(goal: Goal, seed: int, distance: int) -> Scrambling:
    """A board whose shortest solution has exactly `distance` moves. It may ask for ever if there is none."""
    _require_within(goal, distance, _farthest(goal))
    random = _Random(f"{goal.rows}x{goal.cols} {seed} {distance}")
    if 1 in (goal.rows, goal.cols):
        cells = [cell for cell in (goal.blank - distance, goal.blank + distance) if 0 <= cell < len(goal.tiles)]
        return _blank_moved_to(goal, cells[random.below(len(cells))])
    if len(goal.tiles) <= _ENUMERATED_CELLS:
        return (yield from _draw_from_layer(goal, distance, random))
    return (yield from _climb(goal, distance, random))


def _farthest(goal: Goal) -> int | None:
    """A distance that no board exceeds, where one is known."""
    row, col = divmod(goal.blank, goal.cols)
    if 1 in (goal.rows, goal.cols):
        return max(goal.blank, len(goal.tiles) - 1 - goal.blank)
    diameter = _DIAMETERS.get((min(goal.rows, goal.cols), max(goal.rows, goal.cols)))
    return diameter and diameter + min(row, goal.rows - 1 - row) + min(col, goal.cols - 1 - col)


def _require_within(goal: Goal, distance: int, farthest: int | None) -> None:
    if farthest is not None and distance > farthest:
        raise InvalidParamsError(
            f"distance is {distance}, but no {goal.rows}x{goal.cols} board is more than {farthest} moves from this goal"
        )


def _blank_moved_to(line: Board, cell: int) -> Board:
    tiles = [tile for tile in line.tiles if tile]
    tiles.insert(cell, 0)
    return Board(line.rows, line.cols, tuple(tiles))


def _exits(rows: int, cols: int, cell: int) -> dict[str, int]:
    """The cell that each legal move of the blank leads to."""
    row, col = divmod(cell, cols)
    moves = ("U", row > 0, -cols), ("D", row < rows - 1, cols), ("L", col > 0, -1), ("R", col < cols - 1, 1)
    return {letter: cell + step for letter, legal, step in moves if legal}


class _Layers:
    """A small shape's boards by distance, found breadth first by whoever needs them next.

    A board is a number with four bits a cell: 0 for the blank, else one more than the tile's home.
    """

    def __init__(self, rows: int, cols: int, home: int) -> None:
        self.found: list[array[int]] = []
        self.search = self._search(rows, cols, home)

    def _search(self, rows: int, cols: int, home: int) -> Iterator[bool]:
        cells = range(rows * cols)
        earlier: list[set[int]] = [set() for _ in cells]  # by the blank's cell
        latest: list[set[int]] = [set() for _ in cells]
        latest[home].add(sum((cell + 1) << 4 * cell for cell in cells if cell != home))
        while any(latest):
            layer = array("Q")
            coming: list[set[int]] = [set() for _ in cells]
            for blank, boards in enumerate(latest):
                layer.extend(sorted(boards))
                for cell in _exits(rows, cols, blank).values():
                    yield True
                    shift, slide = 4 * cell, 16**blank - 16**cell
                    coming[cell] |= {board + (board >> shift & 15) * slide for board in boards} - earlier[cell]
            self.found.append(layer)
            earlier, latest = latest, coming


_layers = lru_cache(maxsize=16)(_Layers)


def _draw_from_layer(goal: Goal, distance: int, random: _Random) -> Scrambling:
    """Any of the boards at that distance, with equal chance."""
    layers = _layers(goal.rows, goal.cols, goal.blank)
    while len(layers.found) <= distance and next(layers.search, False):
        yield None
    _require_within(goal, distance, len(layers.found) - 1)
    layer = layers.found[distance]
    board, tiles = layer[random.below(len(layer))], (0, *goal.tiles)
    return Board(goal.rows, goal.cols, tuple(tiles[board >> 4 * cell & 15] for cell in range(len(goal.tiles))))


class _Walk:
    """Moves of the blank from the goal, and the Manhattan distance of the board that they lead to."""

    def __init__(self, goal: Goal) -> None:
        self.moves: list[str] = []
        self.manhattan = 0
        self._goal = goal
        self._blank = goal.blank
        self._homes = list(range(len(goal.tiles)))  # of the tile in each cell
        self._steps = {"U": -goal.cols, "D": goal.cols, "L": -1, "R": 1}

    def onward(self) -> list[str]:
        """The legal moves that do not undo the last."""
        back = self.moves and opposite(self.moves[-1])
        return [move for move in _exits(self._goal.rows, self._goal.cols, self._blank) if move != back]

    def play(self, move: str) -> None:
        self._slide(self._steps[move])
        self.moves.append(move)

    def rewind(self, moves: int) -> None:
        for _ in range(moves):
            self._slide(-self._steps[self.moves.pop()])

    def measure(self) -> Generator[Question, int | None, int]:
        """The true distance, which needs no proof if no tile ever went homeward."""
        if self.manhattan == len(self.moves):
            return self.manhattan
        distance = yield Question(self.board(), undo("".join(self.moves)))
        assert distance is not None
        return distance

    def board(self) -> Board:
        return after(self._goal, "".join(self.moves))

    def _slide(self, step: int) -> None:
        cols, source, target = self._goal.cols, self._blank + step, self._blank
        home = self._homes[target] = self._homes[source]
        if step in (1, -1):
            self.manhattan += abs(target % cols - home % cols) - abs(source % cols - home % cols)
        else:
            self.manhattan += abs(target // cols - home // cols) - abs(source // cols - home // cols)
        self._blank = source


def _climb(goal: Goal, distance: int, random: _Random) -> Scrambling:
    """Walk away from the goal, ask how far that is, and walk on for what is lacking."""
    walk = _Walk(goal)
    yield from _wander(walk, distance, _detours(goal, distance), random)
    reached = yield from walk.measure()
    setbacks = 0
    while reached < distance:
        # The longer that no walk gets farther, the more of this one is done again, to leave the dead end.
        redone = min(random.below(2 * setbacks + 1), len(walk.moves))
        kept = len(walk.moves) - redone
        old_end = walk.moves[kept:]
        walk.rewind(redone)
        yield from _wander(walk, redone + distance - reached, random.below(setbacks // 4 + 1) % 4, random)
        measured = yield from walk.measure()
        setbacks = 0 if measured > reached else setbacks + 1
        if measured >= reached:
            reached = measured
        else:
            walk.rewind(len(walk.moves) - kept)
            for move in old_end:
                walk.play(move)
    while reached > distance:  # each move changes the distance by one, so going back cannot skip it
        walk.rewind(reached - distance)
        reached = yield from walk.measure()
    return walk.board()


def _detours(goal: Goal, distance: int) -> int:
    """How many moves of the first walk may take a tile homeward.

    Each makes the puzzle less plain, as its solution must take a tile away from home, and its proof dearer.
    """
    if len(goal.tiles) <= 16:
        return distance // 7
    return max(0, min(distance // 7, 7 - distance // 16))


def _wander(walk: _Walk, length: int, detours: int, random: _Random) -> Generator[None, int | None, None]:
    """Add `length` random moves, depth first, with so many evenly spread detours at most, or more if it must."""
    start, manhattan = len(walk.moves), walk.manhattan
    untried: list[list[str]] = []
    deepest = fruitless = 0
    for step in count(1):
        made = len(walk.moves) - start
        if made == length:
            return
        if len(untried) == made:
            untried.append(walk.onward())
            random.shuffle(untried[-1])
        if untried[-1]:
            walk.play(untried[-1].pop())
            taken = (made + 1 - (walk.manhattan - manhattan)) // 2
            if taken > math.ceil(detours * (made + 1) / length):
                walk.rewind(1)
        else:
            untried.pop()
            walk.rewind(min(made, 1))
        deepest, fruitless = (made, 0) if made > deepest else (deepest, fruitless + 1)
        if not untried or fruitless > _PATIENCE * length:
            detours, fruitless = detours + 1, 0
        if step % _STEPS_BETWEEN_PAUSES == 0:
            yield
