"""The kernels of weighted A*.

Duplicates are found when an edge is taken from the open list, not when it is put there: that halves both the memory
and the reads of the hash table. A board that is reached again more cheaply is opened again, as a new node, so the
least g + h of the open edges is always a lower bound.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar import visited
from taquin.solvers.astar.graph import BATCH, EDGE_TO_ROOT, F_LEVELS, GRAPH, NODE, RECENT, WORKSPACE, Graph, Workspace
from taquin.solvers.astar.packing import Packing, copy_row, tile_at, toggle
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.estimator import (
    ESTIMATOR,
    MOST_VIEWS,
    Estimator,
    begin_move,
    finish_move,
    update_words,
)
from taquin.solvers.heuristics.geometry import WALL, Geometry
from taquin.solvers.heuristics.pattern_db import encode
from taquin.solvers.tables.intrinsics import prefetch

_NODES_FOR_ONE_MORE = 1024  # a small search stays in the cache, and is better off in strict order


@step
def _take_edges(graph: Graph, batch: NDArray[Any]) -> int:
    """Take the best edge, and some more whose keys are less than one move above it. Returns how many."""
    status = graph.status[0]
    wanted, key, last_key = min(1 + status.nodes // _NODES_FOR_ONE_MORE, BATCH, status.open), status.lowest_key, 0.0
    taken = 0
    while taken < wanted and (taken == 0 or key < last_key):
        edge = numba.int64(graph.buckets[np.uint64(key)])
        if edge == 0:
            key += 1
            continue
        if taken == 0:
            last_key = key + status.per_move
        batch[taken].edge, taken = edge, taken + 1
        following = numba.int64(graph.nodes[edge >> 2].next_edge[edge & 3])
        graph.buckets[np.uint64(key)] = following
        prefetch(graph.boards.ctypes.data + (edge >> 2) * graph.boards.strides[0])
        prefetch(graph.nodes.ctypes.data + (following >> 2) * graph.nodes.strides[0])
    status.lowest_key = key
    status.open -= taken
    return taken


@step
def _make_board(geometry: Geometry, packing: Packing, graph: Graph, taken: Any, row: int) -> None:
    """Put an edge's board in a row that no node has yet, and ask for its slot."""
    parent, board = taken.edge >> 2, graph.boards[row]
    copy_row(graph.boards, parent, row)
    target = numba.int64(graph.nodes[parent].blank)
    source = numba.int64(geometry.neighbours[target, taken.edge & 3]) if parent else target
    tile = tile_at(packing, board, source)
    toggle(packing, board, source, tile ^ geometry.home)
    toggle(packing, board, target, tile ^ geometry.home)
    taken.move[0], taken.move[1], taken.move[2] = tile, source, target
    taken.code = visited.hash_of(board)
    prefetch(graph.slots.ctypes.data + 8 * visited.first_slot(graph.slots, taken.code))


@step
def _admit(graph: Graph, views: int, taken: Any, row: int) -> int:
    """Make the edge a node, unless it is stale or pruned. Returns the node if it is to be expanded, or else 0."""
    status, parent = graph.status[0], graph.nodes[taken.edge >> 2]
    node = status.nodes
    child, h = graph.nodes[node], 0
    child.edge, child.g, child.blank = taken.edge, parent.g + 1, taken.move[1]
    for view in range(views):
        child.totals[view] = parent.totals[view] + 2 * (parent.rises >> (taken.edge & 3) * MOST_VIEWS + view & 1) - 1
        h = max(h, child.totals[view])
    if h == 0 and child.g < status.best_length:
        status.goal, status.best_length, status.nodes = node, child.g, node + 1
        return 0
    status.open_by_f[min(child.g + h - status.root_h, F_LEVELS - 1)] -= 1
    slot, earlier = visited.look_up(graph.slots, graph.boards, row, taken.code)
    if child.g + h >= status.best_length or (earlier and graph.nodes[earlier].g <= child.g):
        return 0
    copy_row(graph.boards, row, node)
    visited.enter(graph.slots, slot, node, taken.code)
    status.nodes = node + 1
    return int(node)


@step
def _look_up_children(estimator: Estimator, work: Workspace, board: NDArray[np.uint32], taken: Any, rises: int) -> None:
    """Bring the new node's words up to date, and begin the moves to its children. `rises` are its parent's."""
    node, parent, arrival = taken.node, taken.edge >> 2, taken.edge & 3
    words, is_recent = work.recent_words[node & RECENT - 1], parent > 0 and node - parent < RECENT
    if estimator.uses_conflicts or (estimator.uses_patterns and not is_recent):
        for cell in range(len(work.tiles)):
            work.tiles[cell] = tile_at(work.packing, board, cell)
    if estimator.uses_patterns and is_recent:
        copy_row(work.recent_words, parent & RECENT - 1, node & RECENT - 1)
        for view in range(estimator.views):
            move = taken.move[0], taken.move[1], taken.move[2]
            update_words(estimator.patterns, view, words, move, rises >> arrival * MOST_VIEWS + view & 1)
    elif estimator.uses_patterns:
        encode(estimator.patterns, work.tiles, words)
    blank, taken.directions = taken.move[1], 0
    for direction in range(4):
        source = numba.int64(estimator.geometry.neighbours[np.uint64(blank), direction])
        if source != WALL and (direction != 3 - arrival or taken.edge == EDGE_TO_ROOT):
            taken.directions |= 1 << direction
            move = tile_at(work.packing, board, source), source, blank
            for view in range(estimator.views):
                word, address = begin_move(estimator, view, work.tiles, words, move)
                taken.pending[direction, view, 0], taken.pending[direction, view, 1] = word, address


@step
def _open_children(graph: Graph, views: int, taken: Any) -> None:
    """Put those on the open list that could lead to a shorter solution."""
    status, node = graph.status[0], graph.nodes[taken.node]
    g, rises = node.g + 1, 0
    for direction in range(4):
        if not taken.directions >> direction & 1:
            continue
        highest = total = 0
        for view in range(views):
            rise = finish_move((taken.pending[direction, view, 0], taken.pending[direction, view, 1]))
            rises |= rise << direction * MOST_VIEWS + view
            h = node.totals[view] + 2 * rise - 1
            highest, total = max(highest, h), total + h
        status.generated += 1
        if g + highest < status.best_length:
            key = int(g * status.per_move + (total if status.by_mean else highest) * status.per_estimate)
            key = min(key, len(graph.buckets) - 1)
            node.next_edge[direction], graph.buckets[key] = graph.buckets[key], 4 * taken.node + direction
            status.lowest_key = min(status.lowest_key, key)
            status.open += 1
            status.open_by_f[min(g + highest - status.root_h, F_LEVELS - 1)] += 1
    node.rises = rises


@kernel(numba.void(ESTIMATOR, WORKSPACE, GRAPH, numba.int64), _nrt=False)
def expand(estimator: Estimator, work: Workspace, graph: Graph, edges: int) -> None:
    """Take that many edges, or stop at the goal or an empty open list. There must be room for BATCH nodes more."""
    status = graph.status[0]
    while edges > 0 and status.open and not status.goal:
        count, first_row = _take_edges(graph, work.batch), status.nodes
        edges -= count
        for index in range(count):
            _make_board(estimator.geometry, work.packing, graph, work.batch[index], first_row + index)
        for index in range(count):
            taken = work.batch[index]
            taken.node = _admit(graph, estimator.views, taken, first_row + index)
            if taken.node:
                rises = numba.int64(graph.nodes[taken.edge >> 2].rises)
                _look_up_children(estimator, work, graph.boards[taken.node], taken, rises)
        for index in range(count):
            if work.batch[index].node:
                _open_children(graph, estimator.views, work.batch[index])


@kernel(numba.void(numba.from_dtype(NODE)[::1], numba.int64, numba.uint8[::1]), _nrt=False)
def trace(nodes: NDArray[Any], node: int, directions: NDArray[np.uint8]) -> None:
    """Fill in the moves from the root to a node."""
    for index in range(len(directions) - 1, -1, -1):
        edge = numba.int64(nodes[node].edge)
        directions[index], node = edge & 3, edge >> 2
