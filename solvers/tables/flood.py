"""The kernels that build a table: a breadth-first search in which a node carries the bitset of its tiles' orders."""

from typing import NamedTuple

import numba
import numpy as np
from numba import uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.tables.entry import beside, node_of, region_around, set_of, tiles_before
from taquin.solvers.tables.grid import Grid, grid_of
from taquin.solvers.tables.intrinsics import count_ones, lowest_one, take_flags


class Graph(NamedTuple):
    """The moves between nodes. Node n has `edges[first[n] : first[n + 1]]`."""

    first: NDArray[np.uint32]
    edges: NDArray[np.uint32]  # the other node << 6 | the tile's place in the order there << 3 | its place here
    side: NDArray[np.uint8]  # every move changes it
    shifts: NDArray[np.uint16]


class Flood(NamedTuple):
    """The rows of one side of `front` hold the last level, and those of the other the level before it.

    That one is all there is to subtract from the next level, so no set of visited entries is needed.
    """

    front: NDArray[np.int64]
    live: NDArray[np.bool_]  # whether a node's row of `front` has any bit set
    rows: NDArray[np.int64]  # the table
    goal_side: int


def new_graph(nodes: int, most_edges: int, shifts: NDArray[np.uint16]) -> Graph:
    return Graph(np.zeros(nodes + 1, np.uint32), np.empty(most_edges, np.uint32), np.empty(nodes, np.uint8), shifts)


def new_flood(nodes: int, words: int, goal_side: int) -> Flood:
    front, rows = (np.zeros((nodes, words), np.int64) for _ in range(2))
    return Flood(front, np.zeros(nodes, np.bool_), rows, goal_side)


_GRID = numba.typeof(grid_of(1, 1))
_GRAPH = numba.typeof(new_graph(1, 1, np.zeros((1, 1, 1), np.uint16)))
_FLOOD = numba.typeof(new_flood(1, 1, 0))


@kernel((_GRID, numba.int64[::1], numba.uint8[:, ::1]))
def number_regions(grid: Grid, masks: NDArray[np.int64], regions: NDArray[np.uint8]) -> None:
    """Number the pockets of each set's free cells from 1, leaving 0 for the largest region."""
    for number in range(len(masks)):
        free, largest, pockets = grid.cells & ~masks[number], 0, 0
        while free:
            region = region_around(grid, free, free & -free)
            free ^= region
            if count_ones(region) > count_ones(largest):
                region, largest = largest, region
            pockets += region != 0
            while region:
                regions[number, lowest_one(region)] = pockets
                region &= region - 1


@kernel((_GRID, numba.int64[::1], numba.uint8[:, ::1], numba.int64, _GRAPH))
def link_nodes(grid: Grid, masks: NDArray[np.int64], regions: NDArray[np.uint8], index: int, graph: Graph) -> None:
    node = count = 0
    for number in range(len(masks)):
        mask, region = masks[number], 0
        unseen = grid.cells & ~mask
        while unseen:
            targets = unseen
            while targets:
                target = lowest_one(targets)
                targets &= targets - 1
                if regions[number, target] != region:
                    continue
                unseen ^= 1 << target
                sources = beside(grid, 1 << target) & mask
                while sources:
                    source = lowest_one(sources)
                    sources &= sources - 1
                    after = mask ^ 1 << source ^ 1 << target
                    places = tiles_before(after, target) << 3 | tiles_before(mask, source)
                    graph.edges[count] = node_of(set_of(grid, index, after), index + source) << 6 | places
                    count += 1
            graph.side[node], graph.first[node + 1] = count_ones(mask & grid.dark) & 1, count
            node, region = node + 1, region + 1


@step
def _gather(graph: Graph, flood: Flood, node: int, found: NDArray[np.int64], flags: NDArray[np.uint8]) -> bool:
    """Collect the orders that the last level reaches in one move. False if it has no neighbour of this node."""
    words, touched = uint64(len(found)), False
    for edge in range(uint64(graph.first[node]), uint64(graph.first[node + 1])):
        packed = uint64(graph.edges[edge])
        other, there, here = packed >> uint64(6), packed >> uint64(3) & uint64(7), packed & uint64(7)
        if not flood.live[other]:
            continue
        touched = True
        if there == here:
            for place in range(words):
                found[place] |= flood.front[other, place]
            continue
        # Storing a byte, unlike setting a bit, does not wait for the store before it.
        shift = graph.shifts[there, here]
        for place in range(words):
            word = flood.front[other, place]
            while word:
                flags[shift[uint64(64 * place + lowest_one(word))]] = 255
                word &= word - 1
    return touched


@kernel((_GRAPH, _FLOOD, numba.int64, numba.types.UniTuple(numba.int64, 2), numba.int64[::1], numba.uint8[::1]))
def spread(
    graph: Graph, flood: Flood, depth: int, nodes: tuple[int, int], found: NDArray[np.int64], flags: NDArray[np.uint8]
) -> int:
    """Find and count a range of nodes' entries at `depth`. `found` and `flags` are zeroed rows of bits and of bytes."""
    entries, stored = 0, -(depth >> 1 & 1)
    for node in range(nodes[0], nodes[1]):
        if graph.side[node] != (flood.goal_side + depth) & 1:
            continue
        if not (_gather(graph, flood, node, found, flags) or flood.live[node]):
            continue
        before, front, row = entries, flood.front[node], flood.rows[node]
        for place in range(len(found)):
            word = (found[place] | take_flags(flags.ctypes.data + 64 * place)) & ~front[place]
            front[place], found[place] = word, 0
            row[place] |= word & stored
            entries += count_ones(word)
        flood.live[node] = entries > before
    return entries
