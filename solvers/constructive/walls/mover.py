"""Carries tiles about within a block, and pushes them into ears. Each step yields often, for a chance to pause."""

from collections.abc import Iterator, Mapping, Sequence

from taquin.solvers.constructive.walls.ears import Ear, Paths, members


class Mover:
    """`free` is the set of cells that may be disturbed. It must be a block, and have the blank."""

    def __init__(self, paths: Paths, tiles: Mapping[int, int], blank: int, free: int) -> None:
        self.paths, self.free = paths, free
        self.tiles = dict(tiles)  # by cell. What the blank's holds means nothing
        self.cells = {tile: cell for cell, tile in tiles.items() if cell != blank}
        self.trail = [blank]  # every cell that the blank has been on

    @property
    def blank(self) -> int:
        return self.trail[-1]

    def copy(self) -> "Mover":
        """With a trail that starts here."""
        return Mover(self.paths, self.tiles, self.blank, self.free)

    def walk(self, path: Sequence[int]) -> None:
        """The path leaves out the blank's own cell."""
        tiles, cells, blank = self.tiles, self.cells, self.blank
        for cell in path:
            tile = tiles[blank] = tiles[cell]
            cells[tile], blank = blank, cell
        self.trail += path

    def go_to(self, ends: int, free: int) -> None:
        self.walk(self.paths.shortest(self.blank, ends, free)[1:])

    def carry(self, tile: int, home: int, free: int) -> Iterator[None]:
        """The blank takes the nearest cell that brings the tile closer, so it goes diagonally where it can."""
        for closer in self.paths.layers(home, 1 << self.cells[tile], free)[-2::-1]:
            cell = self.cells[tile]
            ahead = self.paths.around[cell] & closer
            self.walk([*self.paths.shortest(self.blank, ahead, free & ~(1 << cell))[1:], cell])
            yield None

    def fill(self, ear: Ear, tiles: Sequence[int]) -> Iterator[None]:
        """Put these tiles on the first cells of an ear, which is no part of `free`. The blank must not be in it."""
        for placed, tile in enumerate(reversed(tiles)):
            yield from self.fetch(tile, ear, keeps_place=placed > 0)
            yield from self._push(tile, ear)

    def fetch(self, tile: int, ear: Ear, keeps_place: bool) -> Iterator[None]:
        """Get a tile out of an ear, if it is there. With `keeps_place` the tiles behind it end where they were."""
        pushes = len(ear.cells) - ear.cells.index(self.cells[tile]) if self.cells[tile] in ear.cells else 0
        for way in [ear] * pushes + [ear.reversed()] * pushes * keeps_place:
            self.go_to(1 << way.outlet, self.free)
            near = way.mouth, *members(self.paths.around[way.mouth] & self.free)
            other = next(self.tiles[cell] for cell in near if cell != self.blank and self.tiles[cell] != tile)
            yield from self._push(other, way)

    def _push(self, tile: int, ear: Ear) -> Iterator[None]:
        yield from self.carry(tile, ear.mouth, self.free)
        self.go_to(1 << ear.outlet, self.free & ~(1 << ear.mouth))
        self.walk([*reversed(ear.cells), ear.mouth])
        yield None
