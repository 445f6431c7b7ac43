"""A lower bound on single moves for one board of any size: the vertical moves that it needs, and the horizontal ones.

Seen along one axis, a tile makes a *detour* when it crosses a cut between two rows, there and back, more often than it
must. The axis needs the tiles' distances, and two moves for each detour. These force one:

*Linear conflict.* A tile that must step out of its home row makes a detour at one of the cuts beside it.

*The blank's walk.* The blank must visit every row that has a tile out of place. Its first step over a cut moves one of
the tiles that start just beyond it, and its last leaves one at home there. Unless one of those has to cross, that
is a detour.

Apart from that, a vertical move takes a tile past `cols` - 1 others in reading order, and a horizontal one past none.
That limits the inversions that a move can mend (Takahashi's inversion distance).
"""

from bisect import bisect_left
from collections.abc import Generator, Sequence

from taquin.solvers.model.problem import Problem, Symmetry

_TILES_A_SLICE = 1000


def axis_bound(problem: Problem) -> Generator[None, None, int]:
    """It is never less than linear conflict, and has a solution's parity. It yields between slices of its work."""
    vertical = yield from _vertical_moves(problem)
    return vertical + (yield from _vertical_moves(problem.turned(Symmetry(transpose=True))))


def _vertical_moves(problem: Problem) -> Generator[None, None, int]:
    distance, cuts = problem.distances[0], _forced_detours(problem)
    yield None
    cuts |= _forced_detours(problem.inverse)
    detours = _fewest_detours([_must_leave(problem, row) for row in range(problem.shape.rows)], cuts)
    inversions = yield from _inversions([tile for tile in problem.tiles if tile != problem.shape.home])
    mending = -(-inversions // max(problem.shape.cols - 1, 1))
    return max(distance + 2 * detours, mending + (mending - distance) % 2)


def _fewest_detours(conflicts: Sequence[int], cuts: set[int]) -> int:
    """Given each row's conflicts. The detour at a cut may serve one conflict as well, of the row above or below it."""
    unshared = set(cuts)
    for row, tiles in enumerate(conflicts):
        # The cut above goes first, since no later row can share it.
        unshared.difference_update([cut for cut in (row - 1, row) if cut in unshared][:tiles])
    return sum(conflicts) + len(unshared)


def _forced_detours(problem: Problem) -> set[int]:
    """The cuts, each named after the row above it, at which the blank's first step is a detour."""
    tiles, cols, start = problem.tiles, problem.shape.cols, problem.blank // problem.shape.cols
    misplaced = [problem.blank, *(cell for cell, tile in enumerate(tiles) if tile != cell)]

    def has_a_tile_to_cross(cut: int) -> bool:
        below = (cut + 1) * cols
        return min(tiles[below : below + cols]) < below if cut >= start else max(tiles[below - cols : below]) >= below

    return {cut for cut in range(min(misplaced) // cols, max(misplaced) // cols) if not has_a_tile_to_cross(cut)}


def _must_leave(problem: Problem, row: int) -> int:
    """Of the tiles in their home row, all but a longest subsequence that is in order."""
    cols, piles = problem.shape.cols, list[int]()
    tiles = problem.tiles[row * cols : (row + 1) * cols]
    at_home = [tile for tile in tiles if tile // cols == row and tile != problem.shape.home]
    for tile in at_home:
        place = bisect_left(piles, tile)
        piles[place : place + 1] = [tile]
    return len(at_home) - len(piles)


def _inversions(tiles: Sequence[int]) -> Generator[None, None, int]:
    earlier, total = list[int](), 0
    for count, tile in enumerate(tiles):
        place = bisect_left(earlier, tile)
        earlier.insert(place, tile)
        total += count - place
        if count % _TILES_A_SLICE == 0:
            yield None
    return total
