"""Gives a graph room as it grows, within a memory limit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar.graph import BATCH, NODE, Graph, empty_graph
from taquin.solvers.astar.packing import Packed
from taquin.solvers.astar.visited import move_entries
from taquin.solvers.model.task import OutOfMemoryError, Pace, Search

_MOST_NODES = 2**30  # an edge has 32 bits
_FIRST_BYTES = 2**18  # most rungs fit in this much, which the allocator has at hand without asking for new pages
_FIRST_SLOTS = 2**11
_GROWTH = 4
_LOAD = 0.5  # of the table, when it grows
_LAST_LOAD = 0.75  # when memory is full
_TABLE_BYTES_A_NODE = 8 / _LAST_LOAD * (1 + 1 / _GROWTH)  # the last table, and the one that it is made from


class Storage:
    """Nodes are reserved for the whole limit but touched only when used, and each rung takes over those of the last."""

    def __init__(self, first_node: NDArray[Any], board: Packed, keys: int, memory: int) -> None:
        node_bytes = NODE.itemsize + board.nbytes
        self._capacity = min(int((memory - 4 * keys) / (node_bytes + _TABLE_BYTES_A_NODE)), _MOST_NODES)
        if self._capacity <= 1 + BATCH:
            raise OutOfMemoryError
        self._keys, self._most_slots = keys, int(self._capacity / _LAST_LOAD) + 1
        self._reserve(min(_FIRST_BYTES // node_bytes + BATCH, self._capacity), first_node, board[None])

    def new_graph(self) -> Graph:
        return empty_graph(self._nodes, self._boards, self._slots_above(_FIRST_SLOTS), self._keys)

    def room(self, graph: Graph) -> int:
        """How many more edges the graph can be asked to take as it is."""
        return max(min(len(graph.nodes), self._load_limit(graph)) - int(graph.status["nodes"][0]) - BATCH, 0)

    def grown(self, graph: Graph, seconds_left: Callable[[], float]) -> Search[Graph]:
        """The same graph with more room, or as it was if the time runs out first."""
        needed = int(graph.status["nodes"][0]) + BATCH
        if needed >= self._capacity:
            raise OutOfMemoryError
        if needed >= len(graph.nodes):
            self._reserve(self._capacity, graph.nodes, graph.boards)
            return graph._replace(nodes=self._nodes, boards=self._boards)
        slots, moved, pace = np.zeros(self._slots_above(len(graph.slots)), np.int64), 0, Pace(2**14)
        while moved < len(graph.slots):
            if seconds_left() <= 0:
                return graph
            with pace as steps:
                move_entries(graph.slots[moved : moved + steps], slots)
            moved += steps
            yield None
        return graph._replace(slots=slots)

    def _reserve(self, count: int, nodes: NDArray[Any], boards: Packed) -> None:
        """New arrays that begin with these."""
        self._nodes, self._boards = np.empty(count, NODE), np.empty((count, boards.shape[1]), np.uint32)
        # As bytes, since NumPy copies records field by field.
        self._nodes[: len(nodes)].view(np.uint8)[:] = nodes.view(np.uint8)
        self._boards[: len(boards)] = boards

    def _load_limit(self, graph: Graph) -> int:
        return self._capacity if len(graph.slots) == self._most_slots else int(len(graph.slots) * _LOAD)

    def _slots_above(self, count: int) -> int:
        """The next size of table. Sizes count down from the last, so that no growth is by only a little."""
        size = self._most_slots
        while size // _GROWTH > count:
            size //= _GROWTH
        return size
