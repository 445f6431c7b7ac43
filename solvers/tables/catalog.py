"""Which tables each shape gets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple, TypeAlias

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import SYMMETRIES, Shape
from taquin.solvers.tables.grid import beside, grid_of
from taquin.solvers.tables.layout import FORMAT, LOW_AT, MOST_CELLS, MOST_TILES, low_cells, row_words
from taquin.solvers.tables.partitions import (
    POOLS,
    Collection,
    Partition,
    chosen_partitions,
    compact_partitions,
    groups_of,
    partitions_into,
    pinwheels,
    reflection,
)
from taquin.solvers.tables.slides.labellings import labellings_for
from taquin.solvers.tables.slides.layout import SlideTableSpec

SUFFIX = ".table"

_QUICK_PLACEMENTS = 3e7  # of tiles, over all tables of the set that comes first: about a second's work
_BUDGETS = {"standard": 100e6, "best": 2e9}  # bytes for a shape, with the tiers before


@dataclass(frozen=True, order=True)
class TableSpec:
    """One file: the table of the tiles with these homes, and of a blank whose home is in the region of cell `blank`."""

    rows: int
    cols: int
    homes: tuple[int, ...]
    blank: int

    @staticmethod
    def parse(shape: Shape, text: str) -> "TableSpec":
        """From text such as "1.2.5/0"."""
        homes, blank = text.split("/")
        return TableSpec(shape.rows, shape.cols, tuple(map(int, homes.split("."))), int(blank))

    @property
    def filename(self) -> str:
        return f"{self.rows}x{self.cols}-{'.'.join(map(str, self.homes))}-blank{self.blank}-v{FORMAT}{SUFFIX}"

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        return _table_bytes(self.rows, self.cols, len(self.homes))


AnyTableSpec: TypeAlias = TableSpec | SlideTableSpec


class Group(NamedTuple):
    """Some tiles' table, which may be that of their mirror image: `frame[cell]` is where the table has that cell."""

    table: TableSpec
    frame: tuple[int, ...]


View: TypeAlias = tuple[Group, ...]


@dataclass(frozen=True)
class TableSet:
    """The tables that a search uses together."""

    builder: ClassVar[str] = "taquin.solvers.tables.build"  # the kernel module with their `ensure`

    shape: Shape
    tier: str
    partitions: Collection

    @property
    def name(self) -> str:
        """Such as "6-6-3", or "6-6-6-6 x3" for three partitions."""
        sizes = sorted(map(len, groups_of(self.partitions[0])), reverse=True)
        copies = f" x{len(self.partitions)}" if len(self.partitions) > 1 else ""
        return "exact" if self.exact else "-".join(map(str, sizes)) + copies

    @cached_property
    def exact(self) -> bool:
        """Whether one table holds every board's true distance."""
        return len(self.views[0]) == 1

    @property
    def views(self) -> tuple[View, ...]:
        """Each partition, and after it its reflection if that is another."""
        return _views(self)

    @property
    def tables(self) -> tuple[AnyTableSpec, ...]:
        return _tables(self)


@dataclass(frozen=True)
class PooledTableSet(TableSet):
    """After its own partitions, it has every other that its tables can make. A proof chooses among them."""

    pool: tuple[TableSpec, ...]

    @property
    def name(self) -> str:
        """Such as "6-6-6-6 from 60"."""
        return f"{super().name} from {len(self.pool)}"

    @cached_property
    def exact(self) -> bool:
        return False

    @property
    def views(self) -> tuple[View, ...]:
        shape = self.shape
        images = {tuple(sorted(frame[home] for home in spec.homes)) for spec in self.pool for frame in _frames(shape)}
        groups = [homes for homes in images if shape.home not in homes and _group(shape, homes).table in self.pool]
        return tuple(dict.fromkeys(_views(self) + tuple(view_of(shape, one) for one in partitions_into(shape, groups))))

    @property
    def tables(self) -> tuple[TableSpec, ...]:
        return self.pool


@dataclass(frozen=True)
class SlideTableSet(TableSet):
    """Its partitions are labellings, and each is one table."""

    builder = "taquin.solvers.tables.slides.build"

    @property
    def name(self) -> str:
        """Such as "4-4-4-3 alike x6", by the classes of its last table and the number of tables."""
        sizes = "-".join(map(str, self.tables[-1].class_sizes))
        return "exact" if self.exact else f"{sizes} alike x{len(self.partitions)}"

    @cached_property
    def exact(self) -> bool:
        return self.tables[0].class_sizes[0] == 1

    @property
    def views(self) -> tuple[View, ...]:
        """None that add up: see `slide_views`."""
        return ()

    @property
    def tables(self) -> tuple[SlideTableSpec, ...]:
        return tuple(map(SlideTableSpec.of, self.partitions))


@lru_cache(maxsize=256)
def table_sets(shape: Shape, tier: str) -> tuple[TableSet, ...]:
    """The shape's sets up to that tier, weakest first."""
    if min(shape.rows, shape.cols) < 2 or shape.cells > MOST_CELLS:
        return ()
    sets = table_sets(shape, "standard") if tier == "best" else ()
    if shape.metric is Metric.MULTI:
        return sets + tuple(SlideTableSet(shape, tier, labellings) for labellings in labellings_for(shape, tier))
    if tier == "best" and shape in POOLS:
        pool = tuple(TableSpec.parse(shape, text) for text in POOLS[shape].split())
        return (*sets, PooledTableSet(shape, tier, sets[-1].partitions, pool))
    if chosen := chosen_partitions(shape, tier):
        return sets + tuple(TableSet(shape, tier, partitions) for partitions in chosen)
    sets = sets or (_quick_set(shape),)
    stronger = None if sets[0].exact else _strongest_set(shape, tier, sets)
    return (*sets, stronger) if stronger else sets


def _quick_set(shape: Shape) -> TableSet:
    """On a small shape its one group holds every tile, which makes it exact."""
    size = max(
        size
        for size in range(1, MOST_TILES + 1)
        if sum(math.perm(shape.cells, tiles) for tiles in _group_sizes(shape, size)) <= _QUICK_PLACEMENTS
    )
    return TableSet(shape, "standard", compact_partitions(shape, size, 1))


def _strongest_set(shape: Shape, tier: str, earlier: tuple[TableSet, ...]) -> TableSet | None:
    """The largest groups that fit the budget in two views, and for the best tier with one partition more.

    A second view saves more nodes than one more tile a group does. It is free on a shape that has a reflection.
    """
    for partitions in _options(shape, tier):
        option = TableSet(shape, tier, partitions)
        tables = {spec for table_set in (*earlier, option) for spec in table_set.tables}
        if sum(spec.size for spec in tables) <= _BUDGETS[tier]:
            return option if partitions != earlier[-1].partitions else None
    return None


def _options(shape: Shape, tier: str) -> Iterator[Collection]:
    """Strongest first, leaving out those that are plainly too large."""
    fewest = 1 if len(shape.symmetries) > 1 else 2
    if shape.rows == shape.cols == 5:
        yield pinwheels(shape.home)[:fewest] + compact_partitions(shape, 6, 1 if tier == "best" else 0)
    for size in range(MOST_TILES, 1, -1):
        one = sum(_table_bytes(shape.rows, shape.cols, tiles) for tiles in _group_sizes(shape, size))
        for count in (fewest + 1, fewest) if tier == "best" else (fewest,):
            if count * one <= 1.5 * _BUDGETS[tier]:  # some groups may share a table
                yield compact_partitions(shape, size, count)


def _group_sizes(shape: Shape, size: int) -> list[int]:
    return [min(size, left) for left in range(shape.cells - 1, 0, -size)]


@lru_cache(maxsize=256)
def _views(table_set: TableSet) -> tuple[View, ...]:
    shape = table_set.shape
    partitions = dict.fromkeys(each for one in table_set.partitions for each in (one, reflection(shape, one)))
    return tuple(view_of(shape, partition) for partition in partitions)


def view_of(shape: Shape, partition: Partition) -> View:
    return tuple(_group(shape, homes) for homes in groups_of(partition))


@lru_cache(maxsize=256)
def _tables(table_set: TableSet) -> tuple[TableSpec, ...]:
    return tuple(dict.fromkeys(group.table for view in table_set.views for group in view))


@lru_cache(maxsize=2048)
def _group(shape: Shape, homes: tuple[int, ...]) -> Group:
    """Groups share a table if one is the other turned or mirrored, along with the region of the blank's home."""
    rows, cols, grid = shape.rows, shape.cols, grid_of(shape.rows, shape.cols)
    free, region = grid.cells - sum(1 << home for home in homes), 1 << shape.home
    while grown := beside(grid, region) & free & ~region:
        region |= grown
    blanks = [cell for cell in range(shape.cells) if region >> cell & 1]
    frames = _frames(shape)
    images = [(sorted(map(frame.__getitem__, homes)), min(map(frame.__getitem__, blanks)), frame) for frame in frames]
    image, blank, frame = min(images)
    return Group(TableSpec(rows, cols, tuple(image), blank), frame)


def _frames(shape: Shape) -> list[tuple[int, ...]]:
    size = shape.rows, shape.cols
    return [symmetry.cells(*size) for symmetry in SYMMETRIES if symmetry.size(*size) == size]


@lru_cache(maxsize=256)
def _table_bytes(rows: int, cols: int, tiles: int) -> int:
    cells = rows * cols
    halves = (1 << low_cells(cells)) + (1 << cells - low_cells(cells))
    bytes_a_set = 8 + 8 * row_words(tiles) * _mean_regions(rows, cols, tiles)
    return LOW_AT + 4 * halves + int(math.comb(cells, tiles) * bytes_a_set)


def _mean_regions(rows: int, cols: int, tiles: int) -> float:
    """By Euler's formula: the free cells, less their adjacent pairs, plus the faces that they enclose."""
    cells = rows * cols

    def chance(free: int, taken: int = 0) -> float:
        return math.comb(max(cells - free - taken, 0), tiles - taken) / math.comb(cells, tiles)

    pairs, squares, inner = 2 * cells - rows - cols, (rows - 1) * (cols - 1), (rows - 2) * (cols - 2)
    islands = 1.4 * inner * chance(8, 1) if cells > 9 else 0  # most are of one tile
    return max(1.0, cells - tiles - pairs * chance(2) + squares * chance(4) + islands)
