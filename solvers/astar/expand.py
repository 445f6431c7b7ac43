"""The kernels of weighted A*, but for the steps that depend on the metric and the heuristic.

Duplicates are found when an edge is taken from the open list, not when it is put there: that halves both the memory
and the reads of the hash table. A board that is reached again more cheaply is opened again, as a new node, so the
least g + h of the open edges is always a lower bound.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar import visited
from taquin.solvers.astar.graph import BATCH, EDGE_TO_ROOT, F_LEVELS, GRAPH, NODE, WORKSPACE, Graph, Workspace
from taquin.solvers.astar.packing import Packing, copy_row, tile_at, toggle
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.estimator import ESTIMATOR, Estimator
from taquin.solvers.heuristics.geometry import Geometry
from taquin.solvers.tables.intrinsics import prefetch

Expand = Callable[[Any, Workspace, Graph, int], None]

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
    """Put an edge's board in a row that no node has yet."""
    parent, board = taken.edge >> 2, graph.boards[np.uint64(row)]
    copy_row(graph.boards, parent, row)
    target = numba.int64(graph.nodes[np.uint64(parent)].blank)
    source = numba.int64(geometry.neighbours[target, taken.edge & 3]) if parent else target
    tile = tile_at(packing, board, source)
    toggle(packing, board, source, tile ^ geometry.home)
    toggle(packing, board, target, tile ^ geometry.home)
    taken.move[0], taken.move[1], taken.move[2] = tile, source, target


@step
def _f_level(status: Any, f: int) -> Any:
    return np.uint64(min(f - status.root_h, F_LEVELS - 1))


@step
def _admit(graph: Graph, taken: Any, row: int, f: int, is_goal: bool) -> int:
    """Keep the next node, unless it is stale or pruned. Returns it if it is to be expanded, or else 0."""
    status = graph.status[0]
    node, g = status.nodes, graph.nodes[np.uint64(status.nodes)].g
    if is_goal and g < status.best_length:
        status.goal, status.best_length, status.nodes = node, g, node + 1
        return 0
    status.open_by_f[_f_level(status, f)] -= 1
    slot, earlier = visited.look_up(graph.slots, graph.boards, row, taken.code)
    if f >= status.best_length or (earlier and graph.nodes[earlier].g <= g):
        return 0
    copy_row(graph.boards, row, node)
    visited.enter(graph.slots, slot, node, taken.code)
    status.nodes = node + 1
    return int(node)


@step
def open_edge(graph: Graph, node: Any, edge: int, g: int, f: int, estimate: float) -> None:
    """Put an edge of the node on the open list, if it could lead to a shorter solution."""
    status = graph.status[0]
    status.generated += 1
    if f < status.best_length:
        key = min(int(g * status.per_move + estimate * status.per_estimate), len(graph.buckets) - 1)
        node.next_edge[edge & 3], graph.buckets[np.uint64(key)] = graph.buckets[np.uint64(key)], edge
        status.lowest_key = min(status.lowest_key, key)
        status.open += 1
        status.open_by_f[_f_level(status, f)] += 1


def build_expand(
    code_of: Any, arrive: Any, look_up_children: Any, open_children: Any, estimator_type: Any = ESTIMATOR
) -> Expand:
    """The kernel for one metric and kind of heuristic, from its steps.

    `code_of` hashes an edge's board. `arrive` fills in its node's g and totals, and gives its f and whether it is the
    goal. The other two estimate a new node's children, and open them.
    """

    @kernel(numba.void(estimator_type, WORKSPACE, GRAPH, numba.int64), _nrt=False)
    def expand(estimator: Estimator, work: Workspace, graph: Graph, edges: int) -> None:
        """Take that many edges, or stop at the goal or an empty open list. There must be room for BATCH nodes more."""
        status = graph.status[0]
        while edges > 0 and status.open and not status.goal:
            count, first_row = _take_edges(graph, work.batch), status.nodes
            edges -= count
            for index in range(count):
                taken = work.batch[index]
                _make_board(estimator.geometry, work.packing, graph, taken, first_row + index)
                taken.code = code_of(estimator, graph.boards[np.uint64(first_row + index)], taken.edge)
                prefetch(graph.slots.ctypes.data + 8 * visited.first_slot(graph.slots, taken.code))
            for index in range(count):
                taken, child = work.batch[index], graph.nodes[np.uint64(status.nodes)]
                child.edge, child.blank = taken.edge, taken.move[1]
                f, is_goal = arrive(estimator, graph, child)
                taken.node = _admit(graph, taken, first_row + index, f, is_goal)
                if taken.node:
                    look_up_children(estimator, work, graph, taken)
            for index in range(count):
                if work.batch[index].node:
                    open_children(estimator, graph, work.batch[index])

    return expand


@kernel(numba.int64(numba.from_dtype(NODE)[::1], numba.int64, numba.uint8[::1]), _nrt=False)
def trace(nodes: NDArray[Any], node: int, directions: NDArray[np.uint8]) -> int:
    """Write the moves from a node back to the root. Returns how many there are."""
    count = 0
    while nodes[node].edge != EDGE_TO_ROOT:
        edge = numba.int64(nodes[node].edge)
        directions[count], node, count = edge & 3, edge >> 2, count + 1
    return count
