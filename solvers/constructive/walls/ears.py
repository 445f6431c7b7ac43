"""Shortest paths within sets of cells, and the order in which a block is filled. A set has a bit for each cell.

A block can be built up from one ring by adding *ears*: paths whose two ends join what is there (Whitney, 1932). At
each stage it is a block, in which any tile can be brought to any cell. So the ears can be filled, last first.
"""

from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from taquin.protocol.floor import adjacent


def as_set(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


def members(cells: int) -> Iterator[int]:
    while cells:
        yield (cell := cells.bit_length() - 1)
        cells ^= 1 << cell


class Paths:
    def __init__(self, rows: int, cols: int) -> None:
        self.cols = cols
        self.around = [as_set(adjacent(cell, rows, cols)) for cell in range(rows * cols)]
        self._has_left = as_set(cell for cell in range(rows * cols) if cell % cols)

    def beside(self, cells: int) -> int:
        return cells << self.cols | cells >> self.cols | (cells << 1) & self._has_left | (cells & self._has_left) >> 1

    def layers(self, start: int, ends: int, free: int) -> list[int]:
        """The free cells at each distance from a cell, up to the nearest end, or else to an empty layer."""
        layers = [layer := 1 << start]
        while layer and not layer & ends:
            free &= ~layer
            layers.append(layer := self.beside(layer) & free)
        return layers

    def shortest(self, start: int, ends: int, free: int) -> list[int]:
        """The cells from `start` to the nearest of the ends, or none if there is no way."""
        path: list[int] = []
        for layer in reversed(self.layers(start, ends, free)):
            if not layer:
                break
            path.append(cell := (layer & ends).bit_length() - 1)
            ends = self.around[cell]
        return path[::-1]


paths_of = lru_cache(maxsize=16)(Paths)


class Ear(NamedTuple):
    """Tiles are pushed in from the cell `mouth`, and come out on the cell `outlet`."""

    mouth: int
    cells: list[int]
    outlet: int

    def reversed(self) -> "Ear":
        return Ear(self.outlet, self.cells[::-1], self.mouth)


def smallest_ring(paths: Paths, block: int, wanted: int, end: int) -> Generator[None, None, list[int]]:
    """Its cells, in order. Of several, it is one with few wanted cells, and near the blank's end."""
    cols, rings = paths.cols, []
    for cell in members(block):
        square = [cell, cell + 1, cell + 1 + cols, cell + cols]
        if (cell + 1) % cols and not as_set(square) & ~block:
            rings.append(square)
    for cell in () if rings else members(block):
        if (around := paths.around[cell] & block).bit_count() > 2:
            free = block & ~(1 << cell)
            rings += [[cell, *paths.shortest(first, around & ~(1 << first), free)] for first in members(around)]
            yield None
    return min(
        rings, key=lambda ring: (len(ring), (as_set(ring) & wanted).bit_count(), _distance(ring[0], end, paths.cols))
    )


def ears_round(paths: Paths, ring: list[int], block: int, wanted: int) -> Generator[None, None, list[Ear]]:
    """In the order of building. Those with no wanted cell come first, since then they need not be filled."""
    built, ears = as_set(ring), []

    def ear_from(cell: int) -> Ear:
        mouth = (paths.around[cell] & built).bit_length() - 1
        *cells, outlet = paths.shortest(cell, built, block & ~(1 << mouth))
        return Ear(mouth, cells, outlet)

    def rank(ear: Ear) -> tuple[bool, int, int]:
        return bool(as_set(ear.cells) & wanted), len(ear.cells), _distance(ear.cells[0], ring[0], paths.cols)

    known: dict[int, tuple[tuple[bool, int, int], Ear]] = {}
    while built != block:
        for cell in members(paths.beside(built) & block & ~built):
            if cell not in known:
                known[cell] = rank(ear := ear_from(cell)), ear
        ears.append(min(known.values())[1])
        built |= (added := as_set(ears[-1].cells))
        changed = added | paths.beside(added)
        known = {cell: entry for cell, entry in known.items() if not as_set(entry[1].cells) & changed}
        yield None
    return ears


def _distance(cell: int, other: int, cols: int) -> int:
    return abs(cell // cols - other // cols) + abs(cell % cols - other % cols)
