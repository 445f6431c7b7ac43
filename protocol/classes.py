"""A board and its goal under any rules, reduced to what a search must tell apart."""

from typing import NamedTuple

BLANK, ANYTHING, WALL = 0, -1, -2


class ClassedBoard(NamedTuple):
    """Tiles that may end on each other's cells share a class. Classes are numbered from 1, with no gaps."""

    rows: int
    cols: int
    tiles: tuple[int, ...]  # for each cell: its tile's class, BLANK or WALL
    wanted: tuple[int, ...]  # for each cell: the class that must end there, BLANK, WALL or ANYTHING
    like_blank: int = BLANK  # the class, if there is one, whose tiles and the blanks may end on each other's cells

    def accepts(self, cell: int, tile: int) -> bool:
        """Whether a tile of this class, or a BLANK, may end on the cell."""
        wanted, blank_like = self.wanted[cell], (BLANK, self.like_blank)
        return wanted in (tile, ANYTHING) or (wanted in blank_like and tile in blank_like)

    @property
    def is_solved(self) -> bool:
        return all(map(self.accepts, range(len(self.tiles)), self.tiles))
