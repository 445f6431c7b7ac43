"""Ways to see a board with several blanks as one with a single blank, and one without walls as a plain problem."""

import math
import random
from collections.abc import Callable, Generator
from heapq import heappop, heappush, nsmallest
from itertools import combinations
from typing import NamedTuple

from taquin.protocol.classes import ANYTHING, BLANK, ClassedBoard
from taquin.protocol.floor import Region, adjacent, regions
from taquin.protocol.metric import Metric
from taquin.protocol.solvability import blank_homes, blanks_in, ends
from taquin.solvers.model.problem import Problem, Shape, Symmetry, canonical
from taquin.solvers.naming.matching import cheapest_match, match, swap_cost
from taquin.solvers.naming.recorder import Recorder

_MOST_OPENING_MOVES = 8
_MOST_BLANKS_TRIED = 3
_MOST_SWAPS = 16

_Swap = tuple[int, int]  # two cells whose tiles trade destinations


class Lone(NamedTuple):
    """A board that one blank can solve. Any other blanks have become tiles that are like it."""

    board: ClassedBoard
    blank: int
    end: int  # a cell where it can end


class Naming(NamedTuple):
    blank: int
    destinations: tuple[int, ...]  # for each cell

    def problem(self, rows: int, cols: int, metric: Metric) -> tuple[Problem, Symmetry]:
        """The canonical problem, and the symmetry that led to it."""
        end = self.destinations[self.blank]
        symmetry = canonical(rows, cols, end, metric)[1]
        return Problem(Shape(rows, cols, end, metric), self.destinations).turned(symmetry), symmetry


def single_out_blank(recorder: Recorder, region: Region) -> Generator[None, None, Lone | None]:
    """Find a blank that can solve the region alone, after a few moves of the others if need be.

    In a region of one block, one move is always enough: two blanks on cells of one colour differ in parity.
    """
    chance = random.Random(0)
    for _ in range(_MOST_OPENING_MOVES):
        board = recorder.board
        blanks = blanks_in(board, region)
        for blank in blanks[:_MOST_BLANKS_TRIED]:
            alone = _without_other_blanks(board, blank)
            for end, obstacle in ends(alone, region, region.blocks(blank), _preference(board)):
                if obstacle is None:
                    return Lone(alone, blank, end)
                yield None
        moves = [(blank, cell) for blank in blanks for cell in adjacent(blank, board.rows, board.cols)]
        yield from recorder.follow(chance.choice([move for move in moves if board.tiles[move[1]] > BLANK]))
    return None


def cheapest_naming(lone: Lone) -> Generator[None, None, Naming]:
    """For a board without walls."""
    (region,) = regions(lone.board)
    destinations = yield from match(lone.board, region.blocks(lone.blank)[0], lone.end)
    return Naming(lone.blank, tuple(map(destinations.__getitem__, region.cells)))


def naming_with_blanks(board: ClassedBoard) -> Generator[None, None, Naming]:
    """For a board without walls, and a search that moves all its blanks. They share one destination."""
    blank, end = board.tiles.index(BLANK), choose_end(board)
    homes = yield from cheapest_match(_without_other_blanks(board, blank), regions(board)[0].blocks(blank)[0], end)
    return Naming(blank, tuple(end if tile == BLANK else homes[cell] for cell, tile in enumerate(board.tiles)))


def cheap_namings(lone: Lone, count: int) -> Generator[None, None, list[Naming]]:
    """Up to so many solvable ones, about the cheapest first."""
    first, cols = (yield from cheapest_naming(lone)), lone.board.cols
    if count == 1:
        return [first]
    swaps = nsmallest(_MOST_SWAPS, _swaps(lone.board), key=lambda pair: swap_cost(first.destinations, pair, cols))
    return (yield from _swapped(first, swaps, cols, count))


def has_one_goal(board: ClassedBoard) -> bool:
    return not board.like_blank and ANYTHING not in board.wanted


def has_one_end(board: ClassedBoard) -> bool:
    """Whether there is one blank and one solved board. Then every solution is one of some naming's, move for move."""
    return has_one_goal(board) and board.tiles.count(BLANK) == 1


def every_naming(board: ClassedBoard) -> Generator[None, None, list[Naming]]:
    """The solvable ones of a board without walls that `has_one_end`."""
    first = yield from cheapest_naming(Lone(board, board.tiles.index(BLANK), board.wanted.index(BLANK)))
    return (yield from _swapped(first, _swaps(board), board.cols, math.inf))


def count_namings(board: ClassedBoard, most: int) -> int:
    """Of `every_naming`, or `most` if that is less."""
    count = 1
    for cells in _alike_cells(board):
        count = min(count * math.factorial(min(len(cells), most)), 2 * most)
    return max(count // 2, 1)


def choose_end(board: ClassedBoard) -> int:
    """Of a board without walls: its only blank's in `single_out_blank`, or that of several in `naming_with_blanks`."""
    (region,) = regions(board)
    homes = blank_homes(board, region.cells)
    if len(homes) > 1 and board.tiles.count(BLANK) == 1:
        tried = ends(board, region, region.blocks(board.tiles.index(BLANK)), _preference(board))
        return next((end for end, obstacle in tried if obstacle is None), homes[0])
    return min(homes, key=_preference(board)) if homes[1:] else homes[0]


def _swapped(first: Naming, swaps: list[_Swap], cols: int, count: float) -> Generator[None, None, list[Naming]]:
    """The solvable namings that these swaps lead to, by best-first search. Each swap changes the parity."""
    found, seen, heap = list[Naming](), {first.destinations}, [(0.0, True, first.destinations)]
    while heap and len(found) < count:
        cost, is_solvable, destinations = heappop(heap)
        found += [Naming(first.blank, destinations)] * is_solvable
        for one, other in swaps:
            swapped = list(destinations)
            swapped[one], swapped[other] = swapped[other], swapped[one]
            if (child := tuple(swapped)) not in seen:
                seen.add(child)
                heappush(heap, (cost + swap_cost(destinations, (one, other), cols), not is_solvable, child))
        yield None
    return found


def _swaps(board: ClassedBoard) -> list[_Swap]:
    return [pair for cells in _alike_cells(board) for pair in combinations(cells, 2)]


def _alike_cells(board: ClassedBoard) -> list[list[int]]:
    classes: dict[int, list[int]] = {}
    for cell, tile in enumerate(board.tiles):
        classes.setdefault(tile, []).append(cell)
    return [cells for cells in classes.values() if len(cells) > 1]


def _without_other_blanks(board: ClassedBoard, blank: int) -> ClassedBoard:
    if board.tiles.count(BLANK) == 1:
        return board
    like_blank = board.like_blank or max(board.tiles) + 1
    tiles = tuple(like_blank if tile == BLANK and cell != blank else tile for cell, tile in enumerate(board.tiles))
    return board._replace(tiles=tiles, like_blank=like_blank)


def _preference(board: ClassedBoard) -> Callable[[int], tuple[bool, float]]:
    """Of the blank's ends: a corner, for which there are networks, and far from the cells that are to be filled."""
    rows, cols = board.rows, board.cols
    places = [divmod(cell, cols) for cell, wanted in enumerate(board.wanted) if wanted > BLANK] or [(0, 0)]
    middle_row, middle_col = (sum(line) / len(places) for line in zip(*places, strict=True))
    corners = {0, cols - 1, rows * cols - cols, rows * cols - 1}
    return lambda end: (end not in corners, -abs(end // cols - middle_row) - abs(end % cols - middle_col))
