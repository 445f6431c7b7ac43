"""A board and its goal under any rules, reduced to what a search must tell apart."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from taquin.protocol.metric import Metric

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

    def lower_bound(self, metric: Metric) -> int:
        """One that takes no search. Each class is matched to its cells along each axis alone, as if through walls."""
        have, want = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for cell, (tile, wanted) in enumerate(zip(self.tiles, self.wanted, strict=True)):
            have[tile].append(cell)
            if wanted > BLANK and wanted != self.like_blank:
                want[wanted].append(cell)
        vertical, horizontal, cols = 0, 0, self.cols
        for kind, homes in want.items():
            vertical += _least_travel([cell // cols for cell in have[kind]], [home // cols for home in homes])
            horizontal += _least_travel([cell % cols for cell in have[kind]], [home % cols for home in homes])
        bound = metric.distance_bound(vertical, horizontal, self.rows, cols, blanks=len(have[BLANK]))
        return self.round_up(bound or int(not self.is_solved), metric)

    def round_up(self, bound: int, metric: Metric) -> int:
        """The least length from `bound` on that a solution can have."""
        parity = self.parity if metric is Metric.SINGLE else None
        return bound if parity is None else metric.round_up(bound, parity)

    @property
    def parity(self) -> int | None:
        """That of the single moves in every solution, if they share one: each takes a blank to the other colour."""
        colours = [sum(divmod(cell, self.cols)) % 2 for cell in range(len(self.tiles))]
        now = [colour for colour, tile in zip(colours, self.tiles, strict=True) if tile == BLANK]
        ends = [colour for colour, wanted in zip(colours, self.wanted, strict=True) if wanted == BLANK]
        if len(ends) < len(now) or self.like_blank:
            possible = {colour for cell, colour in enumerate(colours) if self.accepts(cell, BLANK)}
            if len(possible) > 1:
                return None
            ends = [*possible] * len(now)
        return (sum(now) + sum(ends)) % 2


def _least_travel(places: list[int], homes: list[int]) -> int:
    """Along a line, so that each home gets a tile. Where there are tiles to spare, each home counts its nearest."""
    places.sort()
    if len(places) == len(homes):
        return sum(abs(place - home) for place, home in zip(places, sorted(homes), strict=True))
    nearest = ((home, bisect_left(places, home, 1)) for home in homes)
    return sum(min(abs(place - home) for place in places[at - 1 : at + 1]) for home, at in nearest)
