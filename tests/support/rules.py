"""The truth about small puzzles under any rules, by plain breadth-first search, and seeded puzzles of every kind.

Nothing here uses the product's own reading of the rules. Moves are the blank's letters, and with several blanks
`chr(SELECT + cell)` picks the blank on that cell.
"""

import random
from collections import Counter
from functools import cache
from itertools import chain, combinations, islice
from math import factorial, prod
from typing import NamedTuple

from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.metric import Metric

SELECT = 0x100
RULES = ("alike", "alike-blank", "locked", "repeats", "open", "blanks")
COMBINATIONS = [frozenset(rules) for count in range(len(RULES) + 1) for rules in combinations(RULES, count)]
SIZES = [(1, 4), (5, 1), (1, 6), (2, 2), (2, 3), (3, 2), (2, 3), (2, 4), (4, 2), (3, 3), (3, 3), (2, 5), (3, 4), (4, 3)]
_STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


@cache
def _lines(rows, cols, cell):
    """By letter: the cells from this one to the edge, nearest first."""
    (row, col), lines = divmod(cell, cols), {}
    for letter, (down, right) in _STEPS.items():
        places = [(row + down * far, col + right * far) for far in range(1, max(rows, cols))]
        lines[letter] = [row * cols + col for row, col in places if 0 <= row < rows and 0 <= col < cols]
    return lines


def children(board, tiles, metric):
    """For each move that counts one: the tiles after it, the blank's cell before it, and its letters."""
    for origin in [cell for cell, tile in enumerate(tiles) if tile == BLANK]:
        for letter, line in _lines(board.rows, board.cols, origin).items():
            child, blank = list(tiles), origin
            for far, cell in enumerate(line if metric is Metric.MULTI else line[:1], 1):
                if child[cell] in (BLANK, WALL):
                    break
                child[blank], child[cell], blank = child[cell], BLANK, cell
                yield tuple(child), origin, letter * far


def reachable(board, metric=Metric.SINGLE):
    """Every position's tiles, nearest first, each with its distance and the moves that lead to it."""
    is_picked = board.tiles.count(BLANK) > 1
    seen, queue = {board.tiles}, [(board.tiles, 0, "")]
    for tiles, distance, moves in queue:
        yield tiles, distance, moves
        for child, origin, letters in children(board, tiles, metric):
            if child not in seen:
                seen.add(child)
                queue.append((child, distance + 1, moves + chr(SELECT + origin) * is_picked + letters))


def shortest_solution(board, metric=Metric.SINGLE):
    """Its length and its moves, or None if the board is unsolvable."""
    cells = range(len(board.tiles))
    return next((found[1:] for found in reachable(board, metric) if all(map(board.accepts, cells, found[0]))), None)


def shortest(board, metric=Metric.SINGLE):
    """The optimal length, or None if the board is unsolvable."""
    return (shortest_solution(board, metric) or [None])[0]


def play(board, moves):
    """The board after the moves, which must all be legal."""
    tiles = list(board.tiles)
    blank = tiles.index(BLANK) if tiles.count(BLANK) == 1 else None
    for move in moves:
        if move not in _STEPS:
            blank = ord(move) - SELECT
            assert tiles[blank] == BLANK
            continue
        row, col = blank // board.cols + _STEPS[move][0], blank % board.cols + _STEPS[move][1]
        cell = row * board.cols + col
        assert 0 <= row < board.rows
        assert 0 <= col < board.cols
        assert tiles[cell] not in (BLANK, WALL)
        tiles[blank], tiles[cell], blank = tiles[cell], BLANK, cell
    return board._replace(tiles=tuple(tiles))


class Case(NamedTuple):
    """One puzzle, as a request's params and as classes. The product may number the classes otherwise."""

    params: dict  # `board`, `goal`, and perhaps `alike` and `locked`
    board: ClassedBoard


def small_case(seed, rules=None, sizes=SIZES, most_states=3000):
    """A `random_case` that reaches at most so many positions. Seeds in a row go through all COMBINATIONS."""
    rng = random.Random(seed)
    rules = COMBINATIONS[seed % len(COMBINATIONS)] if rules is None else rules
    while True:
        case = random_case(rng, *rng.choice(sizes), rules)
        counts = Counter(tile for tile in case.board.tiles if tile != WALL)
        if factorial(counts.total()) // prod(map(factorial, counts.values())) <= most_states:
            return case
        if "locked" in rules and not any(islice(reachable(case.board), most_states, None)):
            return case


def random_case(rng, rows, cols, rules):
    """A puzzle with some of RULES, as far as its size has room for them. Half are shuffled, and may be unsolvable."""
    cells = rows * cols
    goal = rng.sample(range(cells), cells)
    loose = rng.sample(range(1, cells), cells - 1)  # the tiles that no rule has taken yet

    def take(rule, least, most):
        count = rng.randint(least, max(least, most)) if rule in rules else 0
        return [loose.pop() for _ in range(min(count, len(loose)))]

    locked = take("locked", 1, cells // 3)
    numbers = dict.fromkeys(take("blanks", 1, min(cells // 3, 3)), 0)
    if repeats := take("repeats", 2, cells // 2):
        numbers.update(dict.fromkeys(repeats, repeats[0]))
    loose += repeats[:1]  # a repeated number may be in a group too
    rng.shuffle(loose)
    alike = [take("alike", 2, cells // 2), [0, *take("alike-blank", 1, cells // 3)], take("alike", 0, 3)]
    alike = [group for group in alike if len(group) > 1]
    goal = [numbers.get(tile, tile) for tile in goal]

    floor = [cell for cell in range(cells) if goal[cell] not in locked]
    tiles = _mixed(rng, cols, goal, floor)
    for cell in rng.sample(floor, rng.randint(1, len(floor) - 1)) if "open" in rules and floor[1:] else ():
        goal[cell] = ANYTHING
    params = {"board": _rows(tiles, cols), "goal": _rows(goal, cols), "alike": alike, "locked": locked}
    return Case({name: value for name, value in params.items() if value}, _classed(cols, tiles, goal, alike, locked))


def _mixed(rng, cols, goal, floor):
    tiles = list(goal)
    if rng.random() < 0.5:
        for cell, source in zip(floor, rng.sample(floor, len(floor)), strict=True):
            tiles[cell] = goal[source]
        return tiles
    floor = set(floor)
    for blank in [cell for cell, tile in enumerate(goal) if tile == 0] * 3:
        for _ in range(rng.randrange(10 * min(len(goal), 30))):
            line = rng.choice([*_lines(len(goal) // cols, cols, blank).values()])
            if line and line[0] in floor and tiles[blank] == 0:
                tiles[blank], tiles[line[0]], blank = tiles[line[0]], 0, line[0]
    return tiles


def _rows(tiles, cols):
    return [tiles[start : start + cols] for start in range(0, len(tiles), cols)]


def _classed(cols, tiles, goal, alike, locked):
    alone = sorted(set(tiles) - {0, *locked, *chain(*alike)})
    groups = [*alike, *([tile] for tile in alone)]
    classes = {tile: number for number, group in enumerate(groups, 1) for tile in group}
    like_blank = classes.get(0, BLANK)
    classes |= {0: BLANK, ANYTHING: ANYTHING, **dict.fromkeys(locked, WALL)}
    return ClassedBoard(len(tiles) // cols, cols, *(tuple(map(classes.get, row)) for row in (tiles, goal)), like_blank)
