"""A breadth-first search in progress. It holds the boards of three levels, and of the others only the moves."""

import time
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import BLANK
from taquin.protocol.metric import Metric
from taquin.solvers.general.estimator import Heuristic
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.levels import (
    CHILDREN,
    NO_LIMIT,
    NOISE_BITS,
    PARENTS,
    ROW_STEP,
    STATUS,
    Frontier,
    Level,
    Rules,
    expand,
)
from taquin.solvers.model.task import SLICE_SECONDS, Context, Pace

LINK_BYTES = 8


class Node(NamedTuple):
    """A board that can still be traced once its level is gone."""

    depth: int
    link: int
    tiles: bytes


def reach_of(graph: CellGraph, metric: Metric) -> int:
    """The most tiles that a move pushes."""
    return metric.reach(max(graph.board.rows, graph.board.cols) - 1)


class BreadthFirst:
    def __init__(self, heuristic: Heuristic, context: Context, values: list[int], score: int, key: int) -> None:
        """The root has these bytes for its groups, this score and this key."""
        graph, metric = heuristic.graph, context.problem.shape.metric
        self._heuristic, self._context = heuristic, context
        self._rules = Rules(np.array(graph.neighbours, np.uint8), _accepts(graph), reach_of(graph, metric))
        self._statuses = np.array([(0, 0, 0, NO_LIMIT, 0, -1, 0, 0)], STATUS)
        self.status = self._statuses[0]
        per_blank = 4 if metric is Metric.SINGLE else graph.board.rows + graph.board.cols - 2
        self.most_children = min(graph.counts[BLANK] * per_blank, 4 * len(graph))  # of one board
        row = graph.tiles + heuristic.places + values
        self._row_bytes = -(-len(row) // ROW_STEP) * ROW_STEP
        self.node_bytes = self._row_bytes + 3 * 8
        root = self.new_level(1)
        root.rows[0, : len(row)], root.keys[0], root.ranks[0], root.links[0] = row, key, score << NOISE_BITS, -1
        self.levels = self.new_level(0), self.new_level(0), root
        self.history_bytes = 0
        self._history: list[NDArray[np.int64]] = []  # by level: the links of the boards that were kept
        self._kept = np.zeros(0, np.int64)
        self._pace, self._slice_ends = Pace(100), time.perf_counter() + SLICE_SECONDS

    @property
    def depth(self) -> int:
        """That of the children."""
        return len(self._history)

    @property
    def is_level_done(self) -> bool:
        return bool(self.status["cursor"] == len(self._kept) or self.status["goal"] >= 0)

    def new_level(self, capacity: int) -> Level:
        """Memory that the level does not reach is never touched."""
        return Level(np.empty((capacity, self._row_bytes), np.uint8), *np.empty((3, capacity), np.int64))

    def descend(self, kept: NDArray[np.int64], children: Level) -> None:
        """Make some of the children the parents."""
        self._kept, self.levels = kept, (self.levels[PARENTS], self.levels[CHILDREN], children)
        self._history.append(self.levels[PARENTS].links.take(kept))
        self.history_bytes += LINK_BYTES * len(kept)
        self.status["cursor"] = self.status["children"] = 0

    def expand(self, seen: NDArray[np.int64], room: int) -> Generator[None, None, None]:
        """Until the level is done, there are more than `room` children, or the time ends."""
        frontier, status = Frontier(self._statuses, self.levels, self._kept, seen), self.status
        status["room"] = room
        while not self.is_level_done and status["children"] <= room:
            if len(self._kept) - status["cursor"] < self._pace.steps:  # a short call says nothing of the speed
                expand(self._rules, self._heuristic.estimator, frontier, self._pace.steps)
            else:
                with self._pace as steps:
                    expand(self._rules, self._heuristic.estimator, frontier, steps)
            if time.perf_counter() > self._slice_ends or status["goal"] >= 0:
                self._context.collect_counts(status)
                yield None
                self._slice_ends = time.perf_counter() + SLICE_SECONDS * 0.75
                if self._context.seconds_left() <= 0:
                    return

    def node(self, child: int) -> Node:
        children = self.levels[CHILDREN]
        return Node(
            self.depth, children.links.item(child), children.rows[child, : len(self._rules.neighbours)].tobytes()
        )

    def clicks(self, node: Node) -> list[tuple[int, int]]:
        """The way to it: for each move, the blank's cell and the cell clicked."""
        link, clicks = node.link, []
        for links in reversed(self._history[: node.depth]):
            clicks.append((link >> 8 & 255, link & 255))
            link = links.item(link >> 24)
        return clicks[::-1]


def _accepts(graph: CellGraph) -> NDArray[np.uint8]:
    accepts = np.equal.outer(np.arange(graph.classes), graph.wanted).astype(np.uint8)
    for cell, wanted in enumerate(graph.wanted):
        if not graph.is_strict(wanted):
            accepts[:, cell] = [graph.board.accepts(graph.origins[cell], tile) for tile in range(graph.classes)]
    return accepts
