"""A seeded walk away from the goal, for as long as it takes to be at a given distance."""

import hashlib
import math
import struct
from collections.abc import Generator, Iterator
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import after, opposite, undo

_STEPS_BETWEEN_PAUSES = 250
_PATIENCE = 20  # fruitless steps for each move wanted, before a walk is allowed another move homeward


class Question(NamedTuple):
    """How long is the shortest solution of `board`? `known` is one solution, as the blank's moves."""

    board: Board
    known: str


# Yields a question, to be sent its answer, or None for a pause, to be sent None.
Scrambling: TypeAlias = Generator[Question | None, int | None, Board]


class Random:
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


def require_within(goal: Goal, distance: int, farthest: int | None, metric: Metric) -> None:
    if farthest is not None and distance > farthest:
        raise InvalidParamsError(
            f"distance is {distance}, but no {goal.rows}x{goal.cols} board is more than"
            f" {farthest} {metric.unit}{'s' * (farthest != 1)} from this goal",
            farthest=farthest,
        )


def exits(rows: int, cols: int, cell: int, metric: Metric) -> dict[str, range]:
    """For each legal move that counts one, the cells that the blank passes, from the one after its own."""
    row, col = divmod(cell, cols)
    ways = ("U", row, -cols), ("D", rows - 1 - row, cols), ("L", col, -1), ("R", cols - 1 - col, 1)
    return {
        letter * tiles: range(cell + step, cell + step * (tiles + 1), step)
        for letter, room, step in ways
        for tiles in range(1, metric.reach(room) + 1)
    }


class Walk:
    """Moves of the blank from the goal, and how far the tiles of the board that they lead to are from home."""

    def __init__(self, goal: Goal, metric: Metric) -> None:
        self.moves: list[str] = []  # each counts one
        self.goal, self.metric = goal, metric
        self._vertical = self._horizontal = 0
        self._blank = goal.blank
        self._homes = list(range(len(goal.tiles)))  # of the tile in each cell
        self._steps = {"U": -goal.cols, "D": goal.cols, "L": -1, "R": 1}
        self._reach = metric.reach(goal.rows - 1 or 1), metric.reach(goal.cols - 1 or 1)
        self.detour = metric.step * math.prod(self._reach)  # the `waste` that puts a proof one bound further off

    @property
    def waste(self) -> int:
        """How far the moves fell short of each taking as many tiles away from home as one can."""
        down, across = self._reach
        return len(self.moves) * down * across - self._vertical * across - self._horizontal * down

    def onward(self) -> list[str]:
        """The legal moves that neither undo the last nor would count as one with it."""
        last = self.moves[-1][0] if self.moves else ""
        barred = opposite(last) + last * (self.metric is Metric.MULTI)
        moves = exits(self.goal.rows, self.goal.cols, self._blank, self.metric)
        return [move for move in moves if move[0] not in barred]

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
        bound = self.metric.distance_bound(self._vertical, self._horizontal, self.goal.rows, self.goal.cols)
        if bound == len(self.moves):
            return bound
        distance = yield Question(self.board(), undo("".join(self.moves)))
        assert distance is not None
        return distance

    def board(self) -> Board:
        return after(self.goal, "".join(self.moves))

    def _slide(self, step: int) -> None:
        cols, source, target = self.goal.cols, self._blank + step, self._blank
        home = self._homes[target] = self._homes[source]
        if step in (1, -1):
            self._horizontal += abs(target % cols - home % cols) - abs(source % cols - home % cols)
        else:
            self._vertical += abs(target // cols - home // cols) - abs(source // cols - home // cols)
        self._blank = source


def walk_away(walk: Walk, distance: int, random: Random) -> Scrambling:
    """Walk away from the goal, ask how far that is, and walk on for what is lacking."""
    yield from _wander(walk, distance, _detours(walk.goal, distance, walk.metric), random)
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


def _wander(walk: Walk, length: int, detours: int, random: Random) -> Generator[None, int | None, None]:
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
