"""Manhattan distance plus linear conflicts (Hansson, Mayer and Yung, 1992).

Tiles that are in their home line cannot pass each other within it, so all but a subsequence that is in order must
step out and back: two more moves each. Counting the pairs in conflict instead would overestimate three or more.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.geometry import Geometry
from taquin.solvers.heuristics.manhattan import manhattan, manhattan_change

_WORD = 62  # places a word; two words cover the longest side

# Patience sorting: bit p is set if the tile with home place p is the least that can end an ordered subsequence of
# some length. With the two words goes the greatest such length.
_Piles = tuple[int, int, int]


@step
def linear_conflict(geometry: Geometry, tiles: NDArray[Any]) -> int:
    total = manhattan(geometry, tiles)
    for row in range(geometry.rows):
        total += 2 * _must_leave(geometry, tiles, True, row)
    for col in range(geometry.cols):
        total += 2 * _must_leave(geometry, tiles, False, col)
    return total


@step
def linear_conflict_change(geometry: Geometry, tiles: NDArray[Any], tile: int, source: int, target: int) -> int:
    """1 or -1, when the tile slides from the source cell to the target. `tiles` may be from before or after."""
    change = manhattan_change(geometry, tile, source, target)
    # 1. Only the tile's home line can change, and only if the tile enters or leaves it.
    is_row = bool(geometry.col_of[source] == geometry.col_of[target])
    line_of, place_of = (geometry.row_of, geometry.col_of) if is_row else (geometry.col_of, geometry.row_of)
    line = line_of[tile]
    if line_of[source] != line and line_of[target] != line:
        return change
    # 2. The tile is in conflict there unless it lengthens the longest ordered subsequence.
    first, stride, count = _cells_of_line(geometry, is_row, int(line))
    with_it = without = (0, 0, 0)
    for place in range(count):
        other = tiles[np.uint64(first + place * stride)]
        if place == place_of[source]:
            with_it = _deal(with_it, place_of[tile])
        elif line_of[other] == line and other != geometry.home:
            with_it, without = _deal(with_it, place_of[other]), _deal(without, place_of[other])
    return change if with_it[2] > without[2] else -change


@step
def _must_leave(geometry: Geometry, tiles: NDArray[Any], is_row: bool, line: int) -> int:
    line_of, place_of = (geometry.row_of, geometry.col_of) if is_row else (geometry.col_of, geometry.row_of)
    first, stride, count = _cells_of_line(geometry, is_row, line)
    piles, at_home = (0, 0, 0), 0
    for place in range(count):
        tile = tiles[first + place * stride]
        if line_of[tile] == line and tile != geometry.home:
            piles, at_home = _deal(piles, place_of[tile]), at_home + 1
    return at_home - piles[2]


@step
def _cells_of_line(geometry: Geometry, is_row: bool, line: int) -> tuple[int, int, int]:
    """The first cell, the step to the next, and how many there are."""
    return (line * geometry.cols, 1, geometry.cols) if is_row else (line, geometry.cols, geometry.rows)


@step
def _deal(piles: _Piles, home_place: int) -> _Piles:
    """The new tile replaces the next greater one, or starts a pile if there is none."""
    low, high, count = piles
    place = int(np.int64(home_place))
    low_bit, high_bit = (1 << place, 0) if place < _WORD else (0, 1 << place - _WORD)
    greater_low = low & -low_bit
    greater_high = 0 if greater_low else high & -max(high_bit, 1)
    return (
        low ^ (greater_low & -greater_low) | low_bit,
        high ^ (greater_high & -greater_high) | high_bit,
        count + ((greater_low | greater_high) == 0),
    )
