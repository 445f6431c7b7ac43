"""Scrambles of the plain puzzle."""

from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.scramble.walk import Random, Scrambling, Walk, exits, require_within, walk_away

_ENUMERATED_CELLS = 9
# The longest optimal solutions when the blank's home is a corner.
# Those in slides are from lightln2/SlidingTilesSolver.
_DIAMETERS = {
    Metric.SINGLE: {(2, 2): 6, (2, 3): 21, (2, 4): 36, (2, 5): 55, (2, 6): 80, (3, 3): 31, (3, 4): 53, (4, 4): 80},
    Metric.MULTI: {(2, 2): 6, (2, 3): 20, (2, 4): 25, (2, 5): 36, (2, 6): 41, (3, 3): 24, (3, 4): 33, (4, 4): 43},
}


def uniform(goal: Goal, seed: int) -> Board:
    cells = len(goal.tiles)
    if cells == 1:
        return goal.board
    random = Random(f"{goal.rows}x{goal.cols} {seed}")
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


def at_distance(goal: Goal, seed: int, distance: int, metric: Metric) -> Scrambling:
    require_within(goal, distance, _farthest(goal, metric), metric)
    random = Random(f"{goal.rows}x{goal.cols} {seed} {distance}" + f" {metric}" * (metric is not Metric.SINGLE))
    if 1 in (goal.rows, goal.cols):
        cells = [cell for cell in range(len(goal.tiles)) if metric.length("R" * abs(cell - goal.blank)) == distance]
        return _blank_moved_to(goal, cells[random.below(len(cells))])
    if len(goal.tiles) <= _ENUMERATED_CELLS:
        return (yield from _draw_from_layer(goal, distance, metric, random))
    return (yield from walk_away(Walk(goal, metric), distance, random))


def _farthest(goal: Goal, metric: Metric) -> int | None:
    """A distance that no board exceeds, where one is known."""
    row, col = divmod(goal.blank, goal.cols)
    if 1 in (goal.rows, goal.cols):
        return metric.length("R" * max(goal.blank, len(goal.tiles) - 1 - goal.blank))
    diameter = _DIAMETERS[metric].get((min(goal.rows, goal.cols), max(goal.rows, goal.cols)))
    to_a_corner = "U" * min(row, goal.rows - 1 - row) + "L" * min(col, goal.cols - 1 - col)
    return diameter and diameter + metric.length(to_a_corner)


def _blank_moved_to(line: Board, cell: int) -> Board:
    tiles = [tile for tile in line.tiles if tile]
    tiles.insert(cell, 0)
    return Board(line.rows, line.cols, tuple(tiles))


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
                for path in exits(rows, cols, blank, metric).values():
                    yield True
                    moved = boards
                    for into, cell in pairwise([blank, *path]):
                        shift, slide = 4 * cell, 16**into - 16**cell
                        moved = {board + (board >> shift & 15) * slide for board in moved}
                    coming[cell] |= moved - earlier[cell] - latest[cell]
            self.found.append(layer)
            earlier, latest = latest, coming


_layers = lru_cache(maxsize=16)(_Layers)


def _draw_from_layer(goal: Goal, distance: int, metric: Metric, random: Random) -> Scrambling:
    """Any of the boards at that distance, with equal chance."""
    layers = _layers(goal.rows, goal.cols, goal.blank, metric)
    while len(layers.found) <= distance and next(layers.search, False):
        yield None
    require_within(goal, distance, len(layers.found) - 1, metric)
    layer = layers.found[distance]
    board, tiles = layer[random.below(len(layer))], (0, *goal.tiles)
    return Board(goal.rows, goal.cols, tuple(tiles[board >> 4 * cell & 15] for cell in range(len(goal.tiles))))
