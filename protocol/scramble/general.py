"""Scrambles under other rules than the plain puzzle's."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from math import factorial, prod

from taquin.protocol.board import Board
from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import Replay, moves_from_clicks, opposite
from taquin.protocol.scramble.walk import Question, Random, Scrambling, Walk, exits, require_within, walk_away
from taquin.protocol.shuffling import another_solved, shuffle_solved

_ENUMERATED_CELLS = 16  # that are no walls
_ENUMERATED_BOARDS = factorial(9)
_BOARDS_BETWEEN_PAUSES = 200
_DEALS = 40  # after so many boards that are no use, the rules are taken to allow no others


def uniform(goal: Goal, seed: int) -> Board:
    random, solved = Random(f"{goal.rows}x{goal.cols} {seed} rules"), goal.classify(goal)
    for _ in range(_DEALS):
        if not goal.is_met_by(board := _rearranged(goal, shuffle_solved(solved, random))):
            break
    return board


def at_distance(goal: Goal, seed: int, distance: int, metric: Metric) -> Scrambling:
    random, solved = Random(f"{goal.rows}x{goal.cols} {seed} {distance} {metric} rules"), goal.classify(goal)
    counts = Counter(tile for tile in solved.tiles if tile != WALL)
    cells = counts.total()
    if cells <= _ENUMERATED_CELLS and factorial(cells) // prod(map(factorial, counts.values())) <= _ENUMERATED_BOARDS:
        return (yield from _draw_from_layer(goal, distance, metric, random))
    for _ in range(_DEALS):
        walk = _RuledWalk(goal, metric, _rearranged(goal, another_solved(solved, random)))
        if not distance or walk.onward():
            return (yield from walk_away(walk, distance, random))
    raise InvalidParamsError(f"distance is {distance}, but the locked tiles let no tile move")


def _rearranged(goal: Goal, sources: Sequence[int]) -> Board:
    return Board(goal.rows, goal.cols, tuple(goal.tiles[source] for source in sources))


class _Layers:
    """The boards by their distance from the nearest solved one, found breadth first by whoever needs them next.

    A board is the class on each cell of the `floor`, a byte each.
    """

    def __init__(self, solved: ClassedBoard, metric: Metric) -> None:
        self.floor = [cell for cell, tile in enumerate(solved.tiles) if tile != WALL]
        self.found: list[bytes] = []  # each layer's boards, sorted and joined
        self.search = self._search(solved, metric)

    def _search(self, solved: ClassedBoard, metric: Metric) -> Iterator[bool]:
        pushes, steps = [self._pushes(solved, cell, metric) for cell in self.floor], count()
        earlier, latest = set[bytes](), set[bytes]()
        for board in self._solved_boards(solved):
            latest.add(board)
            if next(steps) % _BOARDS_BETWEEN_PAUSES == 0:
                yield True
        while latest:
            self.found.append(b"".join(sorted(latest)))
            coming = set[bytes]()
            for board in latest:
                for blank in [index for index, tile in enumerate(board) if tile == BLANK]:
                    for push in pushes[blank]:
                        child = bytearray(board)
                        for into, source in push:
                            child[into], child[source] = child[source], BLANK
                        if all(child[into] for into, _ in push):
                            coming.add(bytes(child))
                if next(steps) % _BOARDS_BETWEEN_PAUSES == 0:
                    yield True
            earlier, latest = latest, coming - latest - earlier

    def _pushes(self, solved: ClassedBoard, blank: int, metric: Metric) -> list[list[tuple[int, int]]]:
        """For each move that meets no wall: where each of its tiles goes, and where it comes from."""
        paths = exits(solved.rows, solved.cols, blank, metric).values()
        return [list(pairwise(map(self.floor.index, [blank, *path]))) for path in paths if set(path) <= {*self.floor}]

    def _solved_boards(self, solved: ClassedBoard) -> Iterator[bytes]:
        """The open cells are filled last, so that no choice is a dead end."""
        order = sorted(range(len(self.floor)), key=lambda index: solved.wanted[self.floor[index]] == ANYTHING)
        left, board = Counter(solved.tiles[cell] for cell in self.floor), bytearray(len(order))

        def fill(done: int) -> Iterator[bytes]:
            if done == len(order):
                yield bytes(board)
                return
            for tile in left:
                if left[tile] and solved.accepts(self.floor[order[done]], tile):
                    board[order[done]], left[tile] = tile, left[tile] - 1
                    yield from fill(done + 1)
                    left[tile] += 1

        return fill(0)


_layers = lru_cache(maxsize=2)(_Layers)


def _draw_from_layer(goal: Goal, distance: int, metric: Metric, random: Random) -> Scrambling:
    """Any of the boards at that distance, with equal chance."""
    layers = _layers(solved := goal.classify(goal), metric)
    while len(layers.found) <= distance and next(layers.search, False):
        yield None
    require_within(goal, distance, len(layers.found) - 1, metric)
    layer, size, numbers = layers.found[distance], len(layers.floor), defaultdict[int, list[int]](list)
    start, tiles = size * random.below(len(layer) // size), list(goal.tiles)
    for cell in layers.floor:
        numbers[solved.tiles[cell]].append(goal.tiles[cell])
    for alike in numbers.values():
        random.shuffle(alike)
    for cell, kind in zip(layers.floor, layer[start : start + size], strict=True):
        tiles[cell] = numbers[kind].pop()
    return Board(goal.rows, goal.cols, tuple(tiles))


class _RuledWalk(Walk):
    """From one of the solved boards. Each move begins with its blank's selector, and a tile's home is its start."""

    def __init__(self, goal: Goal, metric: Metric, start: Board) -> None:
        super().__init__(goal, metric)
        self._start, self._blanks = start, {cell for cell, tile in enumerate(start.tiles) if tile == BLANK}

    def onward(self) -> list[str]:
        """At a dead end, the walk may turn back."""
        rows, cols, obstacles = self.goal.rows, self.goal.cols, self._blanks | self.goal.walls
        legal = [
            chr(SELECTOR + blank) + letters
            for blank in sorted(self._blanks)
            for letters, path in exits(rows, cols, blank, self.metric).items()
            if obstacles.isdisjoint(path)
        ]
        if not self.moves:
            return legal
        last, (_, blank) = self.moves[-1][1], self._ends(self.moves[-1])
        barred = [chr(SELECTOR + blank) + letter for letter in opposite(last) + last * (self.metric is Metric.MULTI)]
        return [move for move in legal if move[:2] not in barred] or legal

    def play(self, move: str) -> None:
        self._shift(*self._ends(move), self._steps[move[1]])
        self.moves.append(move)

    def rewind(self, moves: int) -> None:
        for move in [self.moves.pop() for _ in range(moves)]:
            self._shift(*self._ends(move)[::-1], -self._steps[move[1]])

    def measure(self) -> Generator[Question, int | None, int]:
        board = self.board()
        if (bound := self.goal.classify(board).lower_bound(self.metric)) in (0, len(self.moves)):
            return bound
        way_back = moves_from_clicks(board, (self._ends(move)[::-1] for move in reversed(self.moves)))
        distance = yield Question(board, way_back)
        assert distance is not None
        return distance

    def board(self) -> Board:
        replay = Replay(self._start)
        replay.play("".join(self.moves))
        return replay.board

    def _ends(self, move: str) -> tuple[int, int]:
        """The blank's cell before the move, and after it."""
        start = ord(move[0]) - SELECTOR
        return start, start + self._steps[move[1]] * (len(move) - 1)

    def _shift(self, start: int, end: int, step: int) -> None:
        self._blank, self._blanks = start, self._blanks - {start} | {end}
        while self._blank != end:
            self._slide(step)
