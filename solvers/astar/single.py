"""A* and weighted A* for single-tile moves. A move raises or lowers the total of each view by one."""

from functools import partial
from typing import Any

import numba
import numpy as np

from taquin.solvers.astar.expand import build_expand, open_edge
from taquin.solvers.astar.graph import EDGE_TO_ROOT, RECENT, Graph, Workspace
from taquin.solvers.astar.packing import Packed, copy_row, tile_at
from taquin.solvers.astar.search import run_rungs
from taquin.solvers.astar.visited import hash_of
from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.estimator import MOST_VIEWS, Estimator, begin_move, finish_move, update_words
from taquin.solvers.heuristics.geometry import WALL
from taquin.solvers.heuristics.pattern_db import encode


@step
def _code_of(estimator: Estimator, board: Packed, edge: int) -> int:
    return hash_of(board)


@step
def _arrive(estimator: Estimator, graph: Graph, child: Any) -> tuple[int, bool]:
    edge = numba.int64(child.edge)
    parent, h = graph.nodes[np.uint64(edge >> 2)], 0
    child.g = parent.g + 1
    for view in range(estimator.views):
        child.totals[view] = parent.totals[view] + 2 * (parent.rises >> (edge & 3) * MOST_VIEWS + view & 1) - 1
        h = max(h, child.totals[view])
    return child.g + h, h == 0


@step
def _look_up_children(estimator: Estimator, work: Workspace, graph: Graph, taken: Any) -> None:
    """Bring the new node's words up to date, and begin the moves to its children."""
    node, parent, arrival = taken.node, taken.edge >> 2, taken.edge & 3
    board, rises = graph.boards[np.uint64(node)], numba.int64(graph.nodes[np.uint64(parent)].rises)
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
def _open_children(estimator: Estimator, graph: Graph, taken: Any) -> None:
    node, by_mean = graph.nodes[np.uint64(taken.node)], graph.status[0].by_mean
    g, rises = node.g + 1, 0
    for direction in range(4):
        if not taken.directions >> direction & 1:
            continue
        highest = total = 0
        for view in range(estimator.views):
            rise = finish_move((taken.pending[direction, view, 0], taken.pending[direction, view, 1]))
            rises |= rise << direction * MOST_VIEWS + view
            h = node.totals[view] + 2 * rise - 1
            highest, total = max(highest, h), total + h
        open_edge(graph, node, 4 * taken.node + direction, g, g + highest, total if by_mean else highest)
    node.rises = rises


run = partial(run_rungs, build_expand(_code_of, _arrive, _look_up_children, _open_children))
