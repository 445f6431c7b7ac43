"""Builds a table into the cache. This is a kernel module: import it through `kernels.load`."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.tables.flood import Flood, Graph, link_nodes, new_flood, new_graph, number_regions, spread
from taquin.solvers.tables.grid import grid_of
from taquin.solvers.tables.index import cell_sets, make_index, rank_shifts
from taquin.solvers.tables.layout import row_words

if TYPE_CHECKING:
    from taquin.solvers.tables.catalog import TableSpec
    from taquin.solvers.tables.store import TableStore

_RANGES_A_THREAD = 8  # a level's work is uneven over the nodes


def ensure(spec: "TableSpec", store: "TableStore", threads: int, progress: Callable[[float], None]) -> None:
    """Build the table unless the store has it. Raises OSError if the disk is full or read-only."""
    if not store.has(spec):
        store.add(spec, lambda: _build(spec, threads, progress))
    progress(1.0)


def _build(spec: "TableSpec", threads: int, progress: Callable[[float], None]) -> tuple[memoryview, memoryview]:
    """The table's index and its rows."""
    grid, cells, tiles = grid_of(spec.rows, spec.cols), spec.rows * spec.cols, len(spec.homes)
    masks = cell_sets(cells, tiles)
    regions = np.zeros((len(masks), cells), np.uint8)
    number_regions(grid, masks, regions)
    index = make_index(masks, regions, tiles)
    nodes_by_set = regions.max(axis=1).astype(np.int64) + 1
    graph = new_graph(int(nodes_by_set.sum()), 4 * tiles * len(masks), rank_shifts(tiles, spec.cols))
    link_nodes(grid, masks, regions, index.ctypes.data, graph)

    goal_set = np.searchsorted(masks, sum(1 << home for home in spec.homes))
    goal = nodes_by_set[:goal_set].sum() + regions[goal_set, spec.blank]
    flood = new_flood(len(graph.side), row_words(tiles), int(graph.side[goal]))
    flood.front[goal, 0], flood.live[goal] = 1, True
    return index.data, _fill(graph, flood, threads, progress).data.cast("B")


def _fill(graph: Graph, flood: Flood, threads: int, progress: Callable[[float], None]) -> NDArray[np.int64]:
    nodes, words = flood.rows.shape
    ranges = list(pairwise(np.linspace(0, nodes, _RANGES_A_THREAD * threads + 1, dtype=int).tolist()))
    entries, reached = nodes * math.factorial(len(graph.shifts)), 0

    def spread_range(depth: int, nodes: tuple[int, int]) -> int:
        return spread(graph, flood, depth, nodes, np.zeros(words, np.int64), np.zeros(64 * words, np.uint8))

    with ThreadPoolExecutor(threads) as pool:
        for depth in count(1):
            if not (found := sum(pool.map(partial(spread_range, depth), ranges))):
                break
            reached += found
            progress(reached / entries)
    return flood.rows
