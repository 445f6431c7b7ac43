"""A* and weighted A* on a guide.

A node keeps, by direction, each child's estimate in `totals` and whether it is the goal in `rises`. In slides an edge
still moves one tile, and costs nothing if it goes on in the direction of the last.
"""

import math
from functools import partial
from typing import Any

import numba
import numpy as np

from taquin.solvers.astar.expand import build_expand, open_edge
from taquin.solvers.astar.graph import EDGE_TO_ROOT, Graph, Workspace, workspace_for
from taquin.solvers.astar.packing import Packed, tile_at
from taquin.solvers.astar.search import Root, WeightedAStar
from taquin.solvers.astar.visited import hash_of, salted
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.guided.guide import GUIDE, Guide, estimate, push
from taquin.solvers.guided.runner import run_guided
from taquin.solvers.guided.task import Guided
from taquin.solvers.heuristics.geometry import WALL
from taquin.solvers.model.task import Context, Search

_PARTS = 1024  # of a move, in which an estimate waits as a whole number


def _search(guide: Guide, task: Guided, context: Context) -> Search[tuple[float, ...]]:
    # An estimate may be of any size, so the open list gets room for twice the root's.
    highest = 2 * math.ceil(_estimate(guide, np.array(context.problem.tiles, np.uint16)))
    root = Root(guide, workspace_for(guide.geometry, 0), np.full(4, -1, np.int32), 0, highest, 1)
    return WeightedAStar(_expand, root, context, task.solver, first_edges=1).run_rungs(task.weights)


@kernel(numba.float64(GUIDE, numba.uint16[::1]), _nrt=False)
def _estimate(guide: Guide, tiles: Any) -> float:
    return estimate(guide, tiles)[0]


@step
def _code_of(guide: Guide, board: Packed, edge: int) -> int:
    return salted(hash_of(board), edge & 3) if guide.reach > 1 else hash_of(board)


@step
def _g_after(guide: Guide, node: Any, direction: int) -> int:
    return int(node.g + (guide.reach == 1 or node.edge == EDGE_TO_ROOT or node.edge & 3 != direction))


@step
def _arrive(guide: Guide, graph: Graph, child: Any) -> tuple[int, bool]:
    parent, direction = graph.nodes[child.edge >> 2], numba.int64(child.edge) & 3
    child.g = _g_after(guide, parent, direction)
    return child.g + parent.totals[direction], parent.rises >> direction & 1 == 1


@step
def _estimate_children(guide: Guide, work: Workspace, graph: Graph, taken: Any) -> None:
    node, tiles, blank = graph.nodes[taken.node], work.tiles, taken.move[1]
    for cell in range(len(tiles)):
        tiles[cell] = tile_at(work.packing, graph.boards[taken.node], cell)
    taken.directions = node.rises = 0
    for direction in range(4):
        is_back = direction == 3 - (taken.edge & 3) and taken.edge != EDGE_TO_ROOT
        if is_back or guide.geometry.neighbours[blank, direction] == WALL:
            continue
        moved = push(guide, tiles, blank, direction)
        h, is_goal = estimate(guide, tiles)
        push(guide, tiles, moved, direction ^ 3)
        h = max(h - (guide.reach > 1), 0.0)  # a board's first slide may go on from this one, for nothing
        node.totals[direction], taken.pending[direction, 0, 0] = math.ceil(h), h * _PARTS
        taken.directions |= 1 << direction
        node.rises |= is_goal << direction


@step
def _open_children(guide: Guide, graph: Graph, taken: Any) -> None:
    node = graph.nodes[taken.node]
    for direction in range(4):
        if taken.directions >> direction & 1:
            g, h = _g_after(guide, node, direction), taken.pending[direction, 0, 0] / _PARTS
            open_edge(graph, node, 4 * taken.node + direction, g, g + node.totals[direction], h)


_expand = build_expand(_code_of, _arrive, _estimate_children, _open_children, GUIDE)
run = partial(run_guided, _search)
