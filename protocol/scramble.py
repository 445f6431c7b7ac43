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
from itertools import count, pairwise
from typing import Any, NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import after, opposite, undo

_ENUMERATED_CELLS = 9
_STEPS_BETWEEN_PAUSES = 250
_PATIENCE = 20  # fruitless steps for each move wanted, before a walk is allowed another move homeward
# The longest optimal solutions when the blank's home is a corner.
# Those in slides are from lightln2/SlidingTilesSolver.
_DIAMETERS = {
    Metric.SINGLE: {(2, 2): 6, (2, 3): 21, (2, 4): 36, (2, 5): 55, (2, 6): 80, (3, 3): 31, (3, 4): 53, (4, 4): 80},
    Metric.MULTI: {(2, 2): 6, (2, 3): 20, (2, 4): 25, (2, 5): 36, (2, 6): 41, (3, 3): 24, (3, 4): 33, (4, 4): 43},
}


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
        if not goal.is_met_by(board := Board(goal.rows, goal.cols, tuple(tiles))):
            return board


def at_distance(goal: Goal, seed: int, distance: int, metric: Metric = Metric.SINGLE) -> Scrambling:
    """A board whose shortest solution has exactly `distance` moves. It may ask for ever if there is none."""
    _require_within(goal, distance, _farthest(goal, metric), metric)
    random = _Random(f"{goal.rows}x{goal.cols} {seed} {distance}" + f" {metric}" * (metric is not Metric.SINGLE))
    if 1 in (goal.rows, goal.cols):
        cells = [cell for cell in range(len(goal.tiles)) if metric.length("R" * abs(cell - goal.blank)) == distance]
        return _blank_moved_to(goal, cells[random.below(len(cells))])
    if len(goal.tiles) <= _ENUMERATED_CELLS:
        return (yield from _draw_from_layer(goal, distance, metric, random))
    return (yield from _walk_away(goal, distance, metric, random))


def _farthest(goal: Goal, metric: Metric) -> int | None:
    """A distance that no board exceeds, where one is known."""
    row, col = divmod(goal.blank, goal.cols)
    if 1 in (goal.rows, goal.cols):
        return metric.length("R" * max(goal.blank, len(goal.tiles) - 1 - goal.blank))
    diameter = _DIAMETERS[metric].get((min(goal.rows, goal.cols), max(goal.rows, goal.cols)))
    to_a_corner = "U" * min(row, goal.rows - 1 - row) + "L" * min(col, goal.cols - 1 - col)
    return diameter and diameter + metric.length(to_a_corner)


def _require_within(goal: Goal, distance: int, farthest: int | None, metric: Metric) -> None:
    if farthest is not None and distance > farthest:
        raise InvalidParamsError(
            f"distance is {distance}, but no {goal.rows}x{goal.cols} board is more than"
            f" {farthest} {metric.unit}{'s' * (farthest != 1)} from this goal"
        )


def _blank_moved_to(line: Board, cell: int) -> Board:
    tiles = [tile for tile in line.tiles if tile]
    tiles.insert(cell, 0)
    return Board(line.rows, line.cols, tuple(tiles))


def _exits(rows: int, cols: int, cell: int, metric: Metric) -> dict[str, range]:
    """For each legal move that counts one, the cells that the blank passes, from the one after its own."""
    row, col = divmod(cell, cols)
    ways = ("U", row, -cols), ("D", rows - 1 - row, cols), ("L", col, -1), ("R", cols - 1 - col, 1)
    return {
        letter * tiles: range(cell + step, cell + step * (tiles + 1), step)
        for letter, room, step in ways
        for tiles in range(1, metric.reach(room) + 1)
    }


class _Layers:
    """A small shape's boards by distance, found breadth first by whoever needs them next.

    A board is a number with four bits a cell: 0 for the blank, else one more than the tile's home.
    """

    def __init__(self, rows: int, cols: int, home: int, metric: Metric) -> None:
        self.found: list[array[int]] = []
        self.search = self._search(rows, cols, home, metric)

    def _search(self, rows: int, cols: int, home: int, metric: Metric) -> Iterator[bool]:
        cells = range(rows * cols)
        earlier: list[set[int]] = [set() for _ in cells]  # by the blank's cell
        latest: list[set[int]] = [set() for _ in cells]
        latest[home].add(sum((cell + 1) << 4 * cell for cell in cells if cell != home))
        while any(latest):
            layer = array("Q")
            coming: list[set[int]] = [set() for _ in cells]
            for blank, boards in enumerate(latest):
                layer.extend(sorted(boards))
                for path in _exits(rows, cols, blank, metric).values():
                    yield True
                    moved = boards
                    for into, cell in pairwise([blank, *path]):
                        shift, slide = 4 * cell, 16**into - 16**cell
                        moved = {board + (board >> shift & 15) * slide for board in moved}
                    coming[cell] |= moved - earlier[cell] - latest[cell]
            self.found.append(layer)
            earlier, latest = latest, coming


_layers = lru_cache(maxsize=16)(_Layers)


def _draw_from_layer(goal: Goal, distance: int, metric: Metric, random: _Random) -> Scrambling:
    """Any of the boards at that distance, with equal chance."""
    layers = _layers(goal.rows, goal.cols, goal.blank, metric)
    while len(layers.found) <= distance and next(layers.search, False):
        yield None
    _require_within(goal, distance, len(layers.found) - 1, metric)
    layer = layers.found[distance]
    board, tiles = layer[random.below(len(layer))], (0, *goal.tiles)
    return Board(goal.rows, goal.cols, tuple(tiles[board >> 4 * cell & 15] for cell in range(len(goal.tiles))))


class _Walk:
    """Moves of the blank from the goal, and how far the tiles of the board that they lead to are from home."""

    def __init__(self, goal: Goal, metric: Metric) -> None:
        self.moves: list[str] = []  # each counts one
        self._goal, self._metric = goal, metric
        self._vertical = self._horizontal = 0
        self._blank = goal.blank
        self._homes = list(range(len(goal.tiles)))  # of the tile in each cell
        self._steps = {"U": -goal.cols, "D": goal.cols, "L": -1, "R": 1}
        self._reach = metric.reach(goal.rows - 1), metric.reach(goal.cols - 1)
        self.detour = metric.step * math.prod(self._reach)  # the `waste` that puts a proof one bound further off

    @property
    def waste(self) -> int:
        """How far the moves fell short of each taking as many tiles away from home as one can."""
        down, across = self._reach
        return len(self.moves) * down * across - self._vertical * across - self._horizontal * down

    def onward(self) -> list[str]:
        """The legal moves that neither undo the last nor would count as one with it."""
        last = self.moves[-1][0] if self.moves else ""
        barred = opposite(last) + last * (self._metric is Metric.MULTI)
        exits = _exits(self._goal.rows, self._goal.cols, self._blank, self._metric)
        return [move for move in exits if move[0] not in barred]

    def play(self, move: str) -> None:
        for letter in move:
            self._slide(self._steps[letter])
        self.moves.append(move)

    def rewind(self, moves: int) -> None:
        for _ in range(moves):
            for letter in self.moves.pop():
                self._slide(-self._steps[letter])

    def measure(self) -> Generator[Question, int | None, int]:
        """The true distance, which needs no proof if the tiles are too far from home for any shorter way."""
        bound = self._metric.distance_bound(self._vertical, self._horizontal, self._goal.rows, self._goal.cols)
        if bound == len(self.moves):
            return bound
        distance = yield Question(self.board(), undo("".join(self.moves)))
        assert distance is not None
        return distance

    def board(self) -> Board:
        return after(self._goal, "".join(self.moves))

    def _slide(self, step: int) -> None:
        cols, source, target = self._goal.cols, self._blank + step, self._blank
        home = self._homes[target] = self._homes[source]
        if step in (1, -1):
            self._horizontal += abs(target % cols - home % cols) - abs(source % cols - home % cols)
        else:
            self._vertical += abs(target // cols - home // cols) - abs(source // cols - home // cols)
        self._blank = source


def _walk_away(goal: Goal, distance: int, metric: Metric, random: _Random) -> Scrambling:
    """Walk away from the goal, ask how far that is, and walk on for what is lacking."""
    walk = _Walk(goal, metric)
    yield from _wander(walk, distance, _detours(goal, distance, metric), random)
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
    while reached > distance:  # each move changes the distance by one at most, so going back cannot skip it
        walk.rewind(reached - distance)
        reached = yield from walk.measure()
    return walk.board()


def _detours(goal: Goal, distance: int, metric: Metric) -> int:
    """How many moves of the first walk may take a tile homeward, or in slides, how many whole ones it may waste.

    Each makes the puzzle less plain, as its solution must take a tile away from home, and its proof dearer.
    """
    if metric is Metric.MULTI:
        return distance if len(goal.tiles) <= 16 else 3 + 30 // max(goal.rows, goal.cols)
    if len(goal.tiles) <= 16:
        return distance // 7
    return max(0, min(distance // 7, 7 - distance // 16))


def _wander(walk: _Walk, length: int, detours: int, random: _Random) -> Generator[None, int | None, None]:
    """Add `length` random moves, depth first, with so many evenly spread detours at most, or more if it must."""
    start, waste = len(walk.moves), walk.waste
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
            taken = (walk.waste - waste) // walk.detour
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
