"""A* and weighted A* for slides.

An edge still moves one tile, and costs nothing if it goes on in the direction of the last. So a node is a board and the
direction that it was reached in. Its first total is the heuristic's, in single moves, which only ranks. The next two
are, by axis, how far above the root's f the solutions are that go on along that axis.
"""

from functools import partial
from typing import Any

import numba

from taquin.solvers.astar.expand import build_expand, open_edge
from taquin.solvers.astar.graph import EDGE_TO_ROOT, Graph, Workspace
from taquin.solvers.astar.packing import Packed, tile_at
from taquin.solvers.astar.search import run_rungs
from taquin.solvers.astar.visited import hash_of, salted
from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.estimator import Estimator, change_without_tables
from taquin.solvers.heuristics.geometry import WALL
from taquin.solvers.heuristics.slide_bound import axis_of, count_crossings, slide_bound

_EXCESS = 1  # where the totals by axis begin


@step
def _code_of(estimator: Estimator, board: Packed, edge: int) -> int:
    return salted(hash_of(board), edge & 3)


@step
def _g_after(node: Any, direction: int) -> int:
    return int(node.g + (node.edge == EDGE_TO_ROOT or node.edge & 3 != direction))


@step
def _f_after(graph: Graph, node: Any, direction: int) -> int:
    return int(graph.status[0].root_h + node.totals[_EXCESS + axis_of(direction)])


@step
def _total_after(node: Any, direction: int) -> int:
    return int(node.totals[0] + 2 * (node.rises >> direction & 1) - 1)


@step
def _arrive(estimator: Estimator, graph: Graph, child: Any) -> tuple[int, bool]:
    edge = numba.int64(child.edge)
    parent, direction = graph.nodes[edge >> 2], edge & 3
    child.g, child.totals[0] = _g_after(parent, direction), _total_after(parent, direction)
    for axis in range(2):  # a bound on the path so far holds for all that continue it
        child.totals[_EXCESS + axis] = parent.totals[_EXCESS + axis_of(direction)]
    return _f_after(graph, parent, direction), child.totals[0] == 0


@step
def _look_up_children(estimator: Estimator, work: Workspace, graph: Graph, taken: Any) -> None:
    geometry, node, blank = estimator.geometry, graph.nodes[taken.node], taken.move[1]
    for cell in range(len(work.tiles)):
        work.tiles[cell] = tile_at(work.packing, graph.boards[taken.node], cell)
    count_crossings(geometry, work.tiles, work.crossings)
    for axis in range(2):
        is_begun = taken.edge != EDGE_TO_ROOT and axis == axis_of(taken.edge & 3)  # the first slide is counted in g
        f = node.g + slide_bound(geometry, work.tiles, work.crossings, blank, axis) - is_begun
        node.totals[_EXCESS + axis] = max(node.totals[_EXCESS + axis], f - graph.status[0].root_h)
    taken.directions = node.rises = 0
    for direction in range(4):
        source = numba.int64(geometry.neighbours[blank, direction])
        if source != WALL and (direction != 3 - (taken.edge & 3) or taken.edge == EDGE_TO_ROOT):
            taken.directions |= 1 << direction
            move = numba.int64(work.tiles[source]), source, blank
            node.rises |= (change_without_tables(estimator, work.tiles, move) > 0) << direction


@step
def _open_children(estimator: Estimator, graph: Graph, taken: Any) -> None:
    node, by_mean = graph.nodes[taken.node], graph.status[0].by_mean
    for direction in range(4):
        if taken.directions >> direction & 1:
            g, f = _g_after(node, direction), _f_after(graph, node, direction)
            estimate = _total_after(node, direction) if by_mean else f - g
            open_edge(graph, node, 4 * taken.node + direction, g, f, estimate)


run = partial(run_rungs, build_expand(_code_of, _arrive, _look_up_children, _open_children))
