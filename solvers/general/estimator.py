"""Chooses the tables that a search can afford, and lays them out for the kernel.

Tables that count only their own tokens' steps add up over a partition of the goal's cells. Those that count every move
do not, but they see the blank's journeys, which are most of a solution when few tiles matter. Where tiles look alike,
a group's value is the least of its table over every choice of tiles for its tokens.
"""

import math
import time
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import ANYTHING, BLANK
from taquin.solvers.general import tables
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.groups import Group, Partitioner
from taquin.solvers.general.tables import BYTES_TO_BUILD, MOST_ENTRIES, MOST_TOKENS, TableSpec
from taquin.solvers.heuristics.geometry import FAR
from taquin.solvers.model.task import SLICE_SECONDS, Pace, Search

Partition: TypeAlias = list[tuple[Group, TableSpec]]

_SECONDS_AN_ENTRY = {"additive": 5e-9, "every move": 12e-9, "no blank": 25e-9}
_SECONDS_TO_USE, _SECONDS_A_TABLE = 3e-5, 8e-5  # for one that is kept, and one that is not, however small
_CACHED, _UNCACHED = 2**21, 2.0  # a table of more entries misses the cache, and each takes so many times as long

GROUP = np.dtype(
    [
        ("table", np.int64),  # its address
        ("pieces", np.int32),  # the digits of its index
        ("first", np.int32),  # its rows of `choices`
        ("end", np.int32),
        ("ends_sum", np.int32),  # whether it is the last of a partition
    ]
)


class Estimator(NamedTuple):
    """A piece is a blank, or a tile of a class that some table is about. Pieces are numbered class by class."""

    groups: NDArray[Any]  # the additive ones first
    additive: int
    choices: NDArray[np.uint8]  # each row has a piece for each token, and then the blank
    first_piece: NDArray[np.int32]  # by class
    first_role: NDArray[np.int32]  # by class
    roles: NDArray[np.int32]  # the groups whose value changes when a piece of the class moves
    worth: NDArray[np.int32]  # by group and value: its part of a board's score
    pull: NDArray[np.int32]  # by class and cell: a tile's part of the score


class Wish(NamedTuple):
    """The tables of one kind that a search would like."""

    reach: int  # as in a `TableSpec`
    fewest: int  # partitions: with fewer, smaller groups do better
    most: int
    most_choices: int


def choose_tables(graph: CellGraph, wish: Wish, seconds: float, memory: int, seed: int = 0) -> list[Partition]:
    """The largest groups, and then the most partitions, that can be built in the time. Kept tables take none."""
    for size in range(min(MOST_TOKENS, len(graph.targets)), 1, -1):
        sample = _spec(graph, tuple(graph.targets[:size]), wish.reach)
        count = 1 if size == len(graph.targets) else len(graph.targets) // size * wish.fewest
        fits = sample.entries <= MOST_ENTRIES and (count + BYTES_TO_BUILD) * sample.entries <= memory
        if fits and (count * _seconds_for(sample) <= seconds or tables.kept.has_any_like(sample)):
            partitioner = Partitioner(graph, size, wish.most_choices, seed, is_additive=not wish.reach)
            spare = seconds - 2 * count * _seconds_for(sample), memory // 2 - count * sample.entries
            larger = 0 if wish.reach or count == 1 else _count_larger(graph, size + 1, *spare)
            room = memory - BYTES_TO_BUILD * sample.entries * (len(graph) if larger else 1)
            chosen, is_whole = _affordable(graph, partitioner, wish, larger, seconds, room)
            if is_whole or len(chosen) >= min(wish.fewest, count):
                return chosen
    return [[((target,), _spec(graph, (target,), wish.reach)) for target in graph.targets]] if graph.targets else []


def _count_larger(graph: CellGraph, size: int, seconds: float, memory: int) -> int:
    """How many tables of the next size there is room for. They go to the corridors, where small groups see least."""
    sample = _spec(graph, tuple(graph.targets[:size]), 0)
    if size > MOST_TOKENS or sample.entries > MOST_ENTRIES:
        return 0
    return max(int(min(seconds / _seconds_for(sample), memory // sample.entries - BYTES_TO_BUILD)), 0)


def _affordable(
    graph: CellGraph, partitioner: Partitioner, wish: Wish, larger: int, seconds: float, memory: int
) -> tuple[list[Partition], bool]:
    """The first partitions, and whether those are all that were wished for. They share the `larger` groups."""
    chosen, known = list[Partition](), set[TableSpec]()
    for number in range(wish.most):
        share = len(range(number, larger, wish.most))
        partition = [(group, _spec(graph, group, wish.reach)) for group in partitioner.next(share)]
        new = {spec for _, spec in partition} - known
        seconds -= sum(_SECONDS_TO_USE if spec in tables.kept else _seconds_for(spec) for spec in new)
        memory -= sum(spec.entries for spec in new)
        if memory < 0 or seconds < 0:
            return chosen, False
        if new:
            chosen.append([(group, spec) for group, spec in partition if spec in new or not wish.reach])
        known |= new
    return chosen, True


class Heuristic:
    """Some partitions' tables, which it holds for as long as a search reads them by address."""

    def __init__(self, graph: CellGraph) -> None:
        self.graph = graph
        self.partitions: list[Partition] = []
        self.tables: dict[TableSpec, NDArray[np.uint8]] = {}

    def build(self, chosen: list[Partition], is_late: Callable[[], bool] = bool) -> Search[None]:
        """The additive partitions must come first. The later ones are left out once it `is_late`."""
        pace, slice_ends = Pace(10_000), time.perf_counter() + SLICE_SECONDS
        for count, partition in enumerate(chosen):
            if count and is_late() and not all(spec in tables.kept for _, spec in partition):
                return
            for _, spec in partition:
                if spec not in self.tables:
                    self.tables[spec] = yield from tables.kept.get(spec, pace)
                if time.perf_counter() > slice_ends:
                    yield None
                    slice_ends = time.perf_counter() + SLICE_SECONDS
            self.partitions.append(partition)

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables.values())

    @cached_property
    def estimator(self) -> Estimator:
        """`worth` is left at 0, and `pull` is the distance from the nearest home, for the tiles that look alike."""
        graph, tracked = self.graph, {BLANK, *(target.tile for target in self.graph.targets)}
        first_piece = [0, *accumulate(graph.counts[tile] * (tile in tracked) for tile in range(graph.classes))]
        groups, choices, end = list[tuple[int, ...]](), [_choices(())[:0]], 0
        roles: list[list[int]] = [[] for _ in range(graph.classes)]
        for partition in self.partitions:
            for group, spec in partition:
                classes = [target.tile for target in group]
                for tile in {BLANK} if spec.reach else set(classes):
                    roles[tile].append(len(groups))
                classes += [BLANK] * bool(spec.blank_homes)
                choices.append(_choices(tuple(range(first_piece[tile], first_piece[tile + 1]) for tile in classes)))
                first, end = end, end + len(choices[-1])
                groups.append((self.tables[spec].ctypes.data, len(classes), first, end, group is partition[-1][0]))
        return Estimator(
            np.array(groups, GROUP),
            sum(not spec.reach for _, spec in chain(*self.partitions)),
            np.concatenate(choices),
            np.array(first_piece, np.int32),
            np.array([0, *accumulate(map(len, roles))], np.int32),
            np.array([*chain(*roles)], np.int32),
            np.zeros((len(groups), 256), np.int32),
            _distances_from_home(graph),
        )

    @cached_property
    def places(self) -> list[int]:
        """Each piece's cell at the start."""
        tiles, counts = self.graph.tiles, np.diff(self.estimator.first_piece).tolist()
        return sorted((cell for cell, tile in enumerate(tiles) if counts[tile]), key=tiles.__getitem__)

    @cached_property
    def values(self) -> list[int]:
        """Each group's value at the start."""
        groups, size = self.estimator.groups, len(self.graph)
        padded = np.array(self.places)[self.estimator.choices]
        powers = groups["pieces"].repeat(groups["end"] - groups["first"])[:, None] - np.arange(1, MOST_TOKENS + 2)
        indices = (padded * size ** np.maximum(powers, 0) * (powers >= 0)).sum(axis=1).tolist()
        own = (self.tables[spec] for _, spec in chain(*self.partitions))
        spans = zip(own, groups["first"].tolist(), groups["end"].tolist(), strict=True)
        return [min(map(table.item, indices[first:end])) for table, first, end in spans]

    @property
    def pull(self) -> int:
        """The tiles' part of the start's score."""
        return int(self.estimator.pull[self.graph.tiles, np.arange(len(self.graph))].sum())

    def lower_bound(self, reach: int) -> int:
        """For the start, in moves that push up to so many tiles."""
        values, bounds = iter(self.values), [math.ceil(self.pull / reach)]
        for partition in self.partitions:
            own = list(islice(values, len(partition)))
            bounds.append(max(own) if partition[0][1].reach else math.ceil(sum(own) / reach))
        return max(bounds)


@lru_cache(maxsize=1024)
def _choices(pieces: tuple[range, ...]) -> NDArray[np.uint8]:
    """Every way to take a different piece from each range."""
    padding = (0,) * (MOST_TOKENS + 1 - len(pieces))
    return np.array([way + padding for way in product(*pieces) if len(set(way)) == len(way)], np.uint8)


def _distances_from_home(graph: CellGraph) -> NDArray[np.int32]:
    pull = np.zeros((graph.classes, len(graph)), np.int32)
    for tile, count in graph.counts.items():
        if tile != BLANK and count > 1 and ANYTHING not in graph.wanted:
            pull[tile] = graph.distances[graph.homes(tile)].min(axis=0, initial=FAR)
    return pull


def _spec(graph: CellGraph, group: Group, reach: int) -> TableSpec:
    return TableSpec(graph.layout, tuple(target.cell for target in group), graph.blank_homes, reach)


def _seconds_for(spec: TableSpec) -> float:
    kind = "every move" if spec.reach else "additive" if spec.blank_homes else "no blank"
    return _SECONDS_A_TABLE + _SECONDS_AN_ENTRY[kind] * spec.entries * (_UNCACHED if spec.entries > _CACHED else 1)
