"""Finds shortcuts between the boards of a solution in slides, by searches that meet in the middle.

Every board within a few slides of each of the solution's goes into a table. One that is already there, from an earlier
board of the solution, joins the two. A way is the slides from a board of the solution, as a path has them, in one
integer with the last in the lowest bits.
"""

from typing import Any

import numba
import numpy as np
from numba import int64
from numpy.typing import NDArray

from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.geometry import GEOMETRY, WALL, Geometry
from taquin.solvers.model.paths import ONE_MORE_TILE
from taquin.solvers.shorten.sweep import Sweep, new_sweep

# `check` mixes the board's key with that of the solution's board, so it fails once the solution has changed there.
_SURROUNDING = np.dtype([("check", np.int64), ("way", np.int64), ("start", np.int32), ("slides", np.int32)])
SURROUNDING_BYTES = _SURROUNDING.itemsize
_WAY_BITS = 63


def longest_way(most_tiles: int) -> int:
    return _WAY_BITS // (ONE_MORE_TILE * most_tiles - 1).bit_length()


def new_surroundings(length: int, slots: int) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The key of the board after each number of kept slides, and the table."""
    return np.ones(length + 1, np.int64), np.zeros(1 << slots.bit_length() - 1, _SURROUNDING)


@step
def _push(geometry: Geometry, sweep: Sweep, direction: int, tiles: int, key: int) -> int:
    """Make a slide. Returns the new key."""
    status = sweep.status[0]
    for _ in range(tiles):
        source = int64(geometry.neighbours[status.blank, direction])
        tile = sweep.origins[status.blank] = sweep.origins[source]
        key, status.blank = key ^ key_change(int64(tile), source, status.blank), source
    return key


@step
def _parts(slide: int) -> tuple[int, int]:
    """Its direction, and how many tiles it pushes."""
    return slide % ONE_MORE_TILE, slide // ONE_MORE_TILE + 1


@step
def _turns(direction: int, last: int) -> bool:
    return direction + last != 3 and direction != last


@step
def _search(
    geometry: Geometry, radius: int, bits: int, keys: NDArray[np.int64], table: NDArray[Any], sweep: Sweep
) -> tuple[int, int, int, int]:
    """Go through the surroundings of the last kept board, depth first.

    Returns how many there were, and for the best shortcut its slot, or -1, and the way there with its length.
    """
    status, best, best_saving = sweep.status[0], (-1, 0, 0), 0
    key, way, slides, boards = keys[status.kept], 0, 0, 0
    while True:
        # 1. Look this board up. An entry is kept if it is on a shorter way from the start, or on the best shortcut.
        slot, boards = key >> 32 & len(table) - 1, boards + 1
        entry = table[slot]
        is_known = entry.start <= status.kept and entry.check == key + 3 * keys[entry.start]
        saving = status.kept - entry.start - entry.slides - slides
        if is_known and saving > best_saving:
            best, best_saving = (slot, way, slides), saving
        if slot != best[0] and not (is_known and saving + 2 * slides > 0):
            entry.check, entry.way, entry.start, entry.slides = key + 3 * keys[status.kept], way, status.kept, slides
        # 2. Find the next: begin a further slide, or else push one more tile, or else take slides back until one can.
        direction, tiles = 0 if slides < radius else 4, 0
        while not (
            direction < 4
            and (slides == 0 or _turns(direction, way & 3))
            and geometry.neighbours[status.blank, direction] != WALL
        ):
            if direction < 4:
                key, direction, tiles = _push(geometry, sweep, 3 - direction, tiles, key), direction + 1, 0
            elif slides:
                (direction, tiles), way, slides = _parts(way & (1 << bits) - 1), way >> bits, slides - 1
            else:
                return boards, best[0], best[1], best[2]
        key = _push(geometry, sweep, direction, 1, key)
        way, slides = way << bits | ONE_MORE_TILE * tiles + direction, slides + 1


@step
def _splice(geometry: Geometry, bits: int, entry: Any, way: int, slides: int, sweep: Sweep) -> None:
    """Go back to where the shortcut starts, and make it the next slides to be read."""
    status, mask = sweep.status[0], (1 << bits) - 1
    while status.kept > entry.start:
        status.kept -= 1
        direction, tiles = _parts(int64(sweep.moves[status.kept]))
        _push(geometry, sweep, 3 - direction, tiles, 0)
    status.read -= slides
    for index in range(slides):
        sweep.moves[status.read + index] = (way >> bits * index & mask) ^ 3  # backwards
    for index in range(entry.slides):
        status.read -= 1
        sweep.moves[status.read] = entry.way >> bits * index & mask


_SWEEP = numba.typeof(new_sweep(np.zeros(1, np.uint16), 1, 0))


@kernel(numba.void(GEOMETRY, int64, int64[::1], numba.from_dtype(_SURROUNDING)[::1], _SWEEP, int64), _nrt=False)
def take_shortcuts(
    geometry: Geometry, radius: int, keys: NDArray[np.int64], table: NDArray[Any], sweep: Sweep, steps: int
) -> None:
    """Go on along the solution, until about `steps` boards have been looked at."""
    status, moves, bits = sweep.status[0], sweep.moves, min(_WAY_BITS // radius, 16)
    while steps > 0 and status.read < len(moves):
        # The first board's surroundings come before any slide.
        if status.read or table[keys[0] >> 32 & len(table) - 1].check:
            direction, tiles = _parts(int64(moves[status.read]))
            keys[status.kept + 1] = _push(geometry, sweep, direction, tiles, keys[status.kept])
            moves[status.kept] = moves[status.read]
            status.kept, status.read = status.kept + 1, status.read + 1
        boards, slot, way, slides = _search(geometry, radius, bits, keys, table, sweep)
        steps -= boards
        if slot >= 0:
            _splice(geometry, bits, table[slot], way, slides, sweep)
