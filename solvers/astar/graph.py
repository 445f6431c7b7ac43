"""What one rung stores.

Only expanded boards are nodes. An open board is just an *edge*: 4 * its parent's number + the direction of the move.
So the open list takes no memory of its own: each bucket is a stack of edges, linked through their parents.

Node 0 stands in for the root's parent. It has the root's board, and one edge that moves nothing.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar.packing import Packed, Packing, packing_of
from taquin.solvers.heuristics.estimator import EXAMPLE, MOST_VIEWS
from taquin.solvers.heuristics.geometry import Geometry
from taquin.solvers.heuristics.slide_bound import new_crossings

EDGE_TO_ROOT = 1  # edge 0 means none
BATCH = 16  # edges that are taken together, so that their reads from memory overlap
RECENT = 256  # nodes whose words are kept; an older one's are worked out again from its board
F_LEVELS = 512  # of g + h above the root's; any that is higher counts as the last

NODE = np.dtype(
    [
        ("edge", np.uint32),  # that led here
        ("g", np.int32),
        ("totals", np.int32, MOST_VIEWS),
        ("next_edge", np.uint32, 4),  # by direction: the edge under that one in its bucket
        ("rises", np.uint16),  # bit direction * MOST_VIEWS + view: whether that child's total is higher
        ("blank", np.int16),
    ]
)
STATUS = np.dtype(
    [
        ("nodes", np.int64),  # how many there are
        ("open", np.int64),  # edges
        ("generated", np.int64),
        ("goal", np.int64),  # its node, once it is found
        ("best_length", np.int64),
        ("root_h", np.int64),
        ("lowest_key", np.int64),  # no bucket before it has an edge
        # An edge's key is g + W * h in another unit, rounded down. h is the totals' sum if `by_mean`, else f - g.
        ("per_move", np.float64),
        ("per_estimate", np.float64),
        ("by_mean", np.int64),
        ("open_by_f", np.int64, F_LEVELS),  # how many edges are open, by g + h above the root's
    ]
)
_TAKEN = np.dtype(
    [
        ("edge", np.int64),
        ("move", np.int64, 3),
        ("code", np.int64),  # its board's hash
        ("node", np.int64),  # 0 if it is not to be expanded
        ("directions", np.int64),  # of its children, as bits
        ("pending", np.int64, (4, MOST_VIEWS, 2)),  # by direction and view
    ]
)


class Graph(NamedTuple):
    nodes: NDArray[Any]
    boards: Packed  # by node
    slots: NDArray[np.int64]
    buckets: NDArray[np.uint32]  # the top edge of each
    status: NDArray[Any]


class Workspace(NamedTuple):
    packing: Packing
    tiles: NDArray[np.uint16]  # the board in hand, when it has to be unpacked
    recent_words: NDArray[np.int64]  # by node, modulo RECENT
    batch: NDArray[Any]
    crossings: NDArray[np.int32]  # of the board in hand, for the bound on slides


def workspace_for(geometry: Geometry, words: int) -> Workspace:
    cells, recent_words = len(geometry.row_of), np.empty((RECENT, words), np.int64)
    tiles, batch = np.empty(cells, np.uint16), np.empty(BATCH, _TAKEN)
    return Workspace(packing_of(cells), tiles, recent_words, batch, new_crossings(geometry))


def parent_of_root(totals: NDArray[np.int32], blank: int) -> NDArray[Any]:
    """Node 0, for a root with these totals."""
    node = np.zeros(1, NODE)
    node["g"], node["blank"], node["totals"][0, : len(totals)] = -1, blank, totals + 1
    return node


def empty_graph(nodes: NDArray[Any], boards: Packed, slots: int, keys: int) -> Graph:
    """A graph in which only the root is open."""
    graph = Graph(nodes, boards, np.zeros(slots, np.int64), np.zeros(keys, np.uint32), np.zeros(1, STATUS))
    status = graph.status[0]
    status["nodes"] = status["open"] = status["open_by_f"][0] = 1
    graph.buckets[0] = EDGE_TO_ROOT
    return graph


WORKSPACE = numba.typeof(workspace_for(EXAMPLE.geometry, 0))
GRAPH = numba.typeof(empty_graph(np.empty(1, NODE), np.empty((1, 1), np.uint32), 1, 1))
