"""Which tables each shape gets."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from taquin.solvers.problem import SYMMETRIES, Shape
from taquin.solvers.tables.grid import beside, grid_of
from taquin.solvers.tables.layout import FORMAT, LOW_AT, MOST_CELLS, MOST_TILES, low_cells, row_words
from taquin.solvers.tables.partitions import Partition, groups_of, partitions_by_tier, reflection

TIERS = ("standard", "best")
SUFFIX = ".table"


@dataclass(frozen=True, order=True)
class TableSpec:
    """One file: the table of the tiles with these homes, and of a blank whose home is in the region of cell `blank`."""

    rows: int
    cols: int
    homes: tuple[int, ...]
    blank: int

    @property
    def filename(self) -> str:
        return f"{self.rows}x{self.cols}-{'.'.join(map(str, self.homes))}-blank{self.blank}-v{FORMAT}{SUFFIX}"

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        cells, tiles = self.rows * self.cols, len(self.homes)
        row_bytes = 8 * row_words(tiles) * _mean_regions(self.rows, self.cols, tiles)
        halves = (1 << low_cells(cells)) + (1 << cells - low_cells(cells))
        return LOW_AT + 4 * halves + int(math.comb(cells, tiles) * (8 + row_bytes))


class Group(NamedTuple):
    """Some tiles' table, which may be that of their mirror image: `frame[cell]` is where the table has that cell."""

    table: TableSpec
    frame: tuple[int, ...]


View: TypeAlias = tuple[Group, ...]


@dataclass(frozen=True)
class TableSet:
    """The tables that a search uses together."""

    shape: Shape
    tier: str
    partitions: tuple[Partition, ...]

    @property
    def name(self) -> str:
        """Such as "6-6-3", or "6-6-6-6 x3" for three partitions."""
        sizes = sorted(map(len, groups_of(self.partitions[0])), reverse=True)
        copies = f" x{len(self.partitions)}" if len(self.partitions) > 1 else ""
        return "exact" if self.exact else "-".join(map(str, sizes)) + copies

    @property
    def exact(self) -> bool:
        """Whether one table holds every board's true distance."""
        return len(self.views[0]) == 1

    @property
    def views(self) -> tuple[View, ...]:
        """Each partition, and after it its reflection if that is another."""
        return _views(self)

    @property
    def tables(self) -> tuple[TableSpec, ...]:
        return _tables(self)


@lru_cache(maxsize=256)
def table_sets(shape: Shape, tier: str) -> tuple[TableSet, ...]:
    """The shape's sets up to that tier, weakest first."""
    if min(shape.rows, shape.cols) < 2 or shape.cells > MOST_CELLS:
        return ()
    by_tier = partitions_by_tier(shape, MOST_TILES)
    tiers = TIERS[: TIERS.index(tier) + 1]
    return tuple(TableSet(shape, name, partitions) for name in tiers for partitions in by_tier[name])


@lru_cache(maxsize=256)
def _views(table_set: TableSet) -> tuple[View, ...]:
    shape = table_set.shape
    partitions = dict.fromkeys(each for one in table_set.partitions for each in (one, reflection(shape, one)))
    return tuple(tuple(_group(shape, homes) for homes in groups_of(partition)) for partition in partitions)


@lru_cache(maxsize=256)
def _tables(table_set: TableSet) -> tuple[TableSpec, ...]:
    return tuple(dict.fromkeys(group.table for view in table_set.views for group in view))


def _group(shape: Shape, homes: tuple[int, ...]) -> Group:
    """Groups share a table if one is the other turned or mirrored, along with the region of the blank's home."""
    rows, cols, grid = shape.rows, shape.cols, grid_of(shape.rows, shape.cols)
    free, region = grid.cells - sum(1 << home for home in homes), 1 << shape.home
    while grown := beside(grid, region) & free & ~region:
        region |= grown
    blanks = [cell for cell in range(shape.cells) if region >> cell & 1]
    frames = [symmetry.cells(rows, cols) for symmetry in SYMMETRIES if symmetry.size(rows, cols) == (rows, cols)]
    images = [(sorted(map(frame.__getitem__, homes)), min(map(frame.__getitem__, blanks)), frame) for frame in frames]
    image, blank, frame = min(images)
    return Group(TableSpec(rows, cols, tuple(image), blank), frame)


def _mean_regions(rows: int, cols: int, tiles: int) -> float:
    """By Euler's formula: the free cells, less their adjacent pairs, plus the faces that they enclose."""
    cells = rows * cols

    def chance(free: int, taken: int = 0) -> float:
        return math.comb(max(cells - free - taken, 0), tiles - taken) / math.comb(cells, tiles)

    pairs, squares, inner = 2 * cells - rows - cols, (rows - 1) * (cols - 1), (rows - 2) * (cols - 2)
    islands = 1.4 * inner * chance(8, 1) if cells > 9 else 0  # most are of one tile
    return max(1.0, cells - tiles - pairs * chance(2) + squares * chance(4) + islands)
