"""Solves stretches of a solution again.

Name each tile by its cell at the start of a stretch. The board at its end is then a small puzzle, however large the
board is, since few tiles have moved. The stretch's *slack* is its length less that puzzle's Manhattan distance. It can
be shortened only if it has some, and the cost of searching it grows with the slack rather than with the length.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.geometry import GEOMETRY, WALL, Geometry
from taquin.solvers.heuristics.manhattan import manhattan_change
from taquin.solvers.shorten.sweep import LONGEST_STRETCH, SWEEP, Sweep

_OVERLAP = 4  # stretches that a move is part of
_UPHILL, _NO_CHOICE = 4, 8  # a choice is a direction: first those that bring a tile nearer, then _UPHILL + the others


@step
def _move(geometry: Geometry, origins: NDArray[np.int16], blank: int, direction: int) -> tuple[int, int]:
    """Returns the blank's new cell, and the change in Manhattan distance."""
    source = numba.int64(geometry.neighbours[np.uint64(blank), np.uint64(direction)])
    tile = origins[np.uint64(blank)] = origins[np.uint64(source)]
    return source, manhattan_change(geometry, numba.int64(tile), source, blank)


@step
def _search(geometry: Geometry, sweep: Sweep, start: tuple[int, int], bound: int, budget: int) -> tuple[int, int]:
    """Search depth first from a (blank, h) back to the stretch's start, and leave the tiles as they were.

    Returns the length of a way within the bound, or -1, and the nodes that it took.
    """
    way, origins, (blank, h) = sweep.status[0].way, sweep.origins, start
    depth = choice = nodes = 0
    while h and nodes < budget:
        if choice == _NO_CHOICE or (choice == _UPHILL and depth + h + 2 > bound):
            if depth == 0:
                break
            depth -= 1
            blank, change = _move(geometry, origins, blank, ~way[depth] & 3)
            h, choice = h + change, way[depth] + 1
            continue
        source = numba.int64(geometry.neighbours[np.uint64(blank), np.uint64(choice & 3)])
        if source != WALL and (depth == 0 or choice & 3 != ~way[depth - 1] & 3):
            change = manhattan_change(geometry, numba.int64(origins[np.uint64(source)]), source, blank)
            if (change > 0) == (choice >= _UPHILL):
                origins[np.uint64(blank)], way[depth] = origins[np.uint64(source)], choice
                blank, h, depth, choice, nodes = source, h + change, depth + 1, 0, nodes + 1
                continue
        choice += 1
    for index in range(depth - 1, -1, -1):
        blank = _move(geometry, origins, blank, ~way[index] & 3)[0]
    return -1 if h else depth, nodes


@kernel(numba.void(GEOMETRY, numba.int64, numba.int64, SWEEP, numba.int64), _nrt=False)
def solve_stretches(geometry: Geometry, slack: int, budget: int, sweep: Sweep, steps: int) -> None:
    """Go on along the solution for about `steps` moves and nodes, with at most `budget` nodes for a stretch."""
    status, moves = sweep.status[0], sweep.moves
    while steps > 0 and status.read < len(moves):
        # 1. Play the longest stretch that has no more slack than is allowed.
        blank, h, end = status.blank, 0, status.read
        while end < min(len(moves), status.read + LONGEST_STRETCH):
            blank, change = _move(geometry, sweep.origins, blank, numba.int64(moves[end]))
            if end + 1 - status.read - h - change > slack:
                blank = _move(geometry, sweep.origins, blank, 3 - numba.int64(moves[end]))[0]
                break
            h, end = h + change, end + 1
        length = end - status.read
        # 2. Look for a shorter way, and take the stretch back.
        shorter, nodes = _search(geometry, sweep, (blank, h), length - 2, budget) if length > h else (-1, 0)
        for index in range(end - 1, status.read - 1, -1):
            blank = _move(geometry, sweep.origins, blank, 3 - numba.int64(moves[index]))[0]
        sweep.origins[blank] = blank
        steps -= length + nodes
        # 3. Put the shorter way in and try again from here, or else move on by a part of the stretch.
        if shorter >= 0:
            for index in range(shorter):
                moves[end - 1 - index] = ~status.way[index] & 3
            status.read = end - shorter
            continue
        for _ in range(length // _OVERLAP + 1):
            moves[status.kept] = moves[status.read]
            status.blank = geometry.neighbours[status.blank, moves[status.read]]
            status.kept, status.read = status.kept + 1, status.read + 1
