"""Sorts the ring that is left of a block with no 2x2 square in it, by way of its filled ear.

With the ear there are two loops. Going round one, round the other, and back round each in turn permutes only three
tiles, or two pairs. To apply that to any tiles, bring them to its cells, and afterwards retrace the way.
"""

from collections.abc import Generator, Iterator, Sequence

from taquin.solvers.constructive.walls.ears import Ear
from taquin.solvers.constructive.walls.mover import Mover

_EFFECTS = {3: (1, 2, 0), 4: (1, 0, 3, 2)}  # whose place each of so many tiles takes


def sort_ring(mover: Mover, ring: list[int], ear: Ear, wanted: list[int]) -> Iterator[None]:
    """Put the ring's tiles in the wanted cyclic order, an even permutation. The ear has three cells or more."""
    cells = [cell for cell in ring if cell != mover.blank]
    order = [mover.tiles[cell] for cell in cells]
    turns = (wanted[turn:] + wanted[:turn] for turn in range(len(wanted)))
    wanted = max(turns, key=lambda turned: sum(map(int.__eq__, order, turned)))
    if order == wanted:
        return
    commutator, size = yield from _commutator(mover, ring, ear)
    while wrong := [index for index, tile in enumerate(order) if tile != wanted[index]]:
        places = _next_permutation(order, wanted, wrong, size)
        tiles = [order[place] for place in places]
        way = yield from _gather(mover.copy(), tiles, ear)
        mover.trail += way[1:] + commutator[1:] + way[-2::-1]
        for tile, place in zip(tiles, (places[index] for index in _EFFECTS[size]), strict=True):
            order[place] = mover.tiles[cells[place]] = tile
            mover.cells[tile] = cells[place]


def _next_permutation(order: list[int], wanted: list[int], wrong: list[int], size: int) -> list[int]:
    """The places of three tiles to cycle, or of two pairs to swap, so that the first is then right."""
    first = [order.index(wanted[wrong[0]]), wrong[0]]
    if size == 3:
        return [*first, next(place for place in (wanted.index(order[wrong[0]]), *wrong) if place not in first)]
    useful = ([place, order.index(wanted[place])] for place in wrong)
    right = [place for place in range(len(order)) if place not in wrong]  # two of these, swapped now and back next
    return first + next((pair for pair in useful if set(first).isdisjoint(pair)), right[:2])


def _commutator(mover: Mover, ring: list[int], ear: Ear) -> Generator[None, None, tuple[list[int], int]]:
    """The blank's path that permutes the tiles that `_gather` has brought, and how many those are."""
    start = ring.index(ear.mouth)
    loop = ring[start:] + ring[: start + 1]
    other_loop = [ear.mouth, *ear.cells, *loop[loop.index(ear.outlet) :]]
    path = loop + other_loop[1:] + loop[-2::-1] + other_loop[-2::-1]
    names = {cell: cell for cell in ring + ear.cells}
    trial = Mover(mover.paths, names, ear.mouth, mover.free)
    trial.walk(path[1:])
    moved: list[int] = []
    for tile, cell in trial.cells.items():
        while tile != cell and tile not in moved:
            moved.append(tile)
            tile, cell = cell, trial.cells[cell]
    way = yield from _gather(Mover(mover.paths, names, ear.mouth, mover.free), moved, ear)
    return way[::-1] + path[1:] + way[1:], len(moved)


def _gather(mover: Mover, tiles: Sequence[int], ear: Ear) -> Generator[None, None, list[int]]:
    """The blank's path that puts three tiles in the ear, any fourth at its mouth, and the blank at its outlet."""
    yield from mover.fill(ear, tiles[:3])
    for tile in tiles[3:]:
        yield from mover.fetch(tile, ear, keeps_place=True)
        yield from mover.carry(tile, ear.mouth, mover.free)
    mover.go_to(1 << ear.outlet, mover.free & ~(1 << ear.mouth) if tiles[3:] else mover.free)
    return mover.trail
