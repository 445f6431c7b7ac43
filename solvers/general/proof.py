"""Breadth-first IDA* (Zhou and Hansen, 2006): each iteration visits, once, every board that is within its bound.

Walls, look-alike tiles and several blanks all give many ways to one board, which a depth-first search would follow
each in turn. The first goal of an iteration is a nearest one, so the bound may rise by many moves at a time.
"""

import math
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import BLANK
from taquin.solvers.general.estimator import Heuristic, Partition, Wish, choose_tables
from taquin.solvers.general.frontier import BreadthFirst, reach_of
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.levels import enter_nodes
from taquin.solvers.general.task import GeneralProof, Progress
from taquin.solvers.model.task import NO_SOLUTION, Bound, Context, Found, OutOfMemoryError, Search
from taquin.solvers.system import running_time

_GROWTH = 6  # of the nodes from one iteration to the next, if the bounds can be chosen so
_LAST_GROWTH = 30  # and to one that would end the proof
_LEAST_GROWTH = 1.1
_UNBOUNDED = NO_SOLUTION // 2  # once a higher bound has let in no more boards: they may all have been seen
_LEAST_TABLE_SECONDS = 0.001
_TABLE_GROWTH = 3  # of the time for tables, before they are chosen anew
_OVERRUN = 2  # an iteration that is forecast to take so many times the time that is left is not begun
_PARTIAL = 0.75  # with targets for a smaller share of the tiles, some tables count every move
_ADDITIVE = Wish(0, 1, 2, 32)
_EVERY_MOVE = Wish(1, 2, 8, 256)
_NODES_A_SLICE = 50_000
_MOST_NODES = 2**29  # in a level


def run_proof(task: GeneralProof, graph: CellGraph, context: Context) -> Search[Progress]:
    return _Deepening(graph, context, task.progress).run()


class _Deepening:
    def __init__(self, graph: CellGraph, context: Context, progress: Progress) -> None:
        self._graph, self._context, self._progress = graph, context, progress
        self._metric = context.problem.shape.metric
        self._step = self._metric.step if graph.board.parity is not None else 1
        self._heuristic, self._table_seconds = Heuristic(graph), 0.0
        self._rise = self._step  # of the bound, the last time
        self._comparable_nodes = 0  # of the last iteration, if it had the same tables
        self._is_stalled = False

    def run(self) -> Search[Progress]:
        context, is_first = self._context, True
        while self._least < context.best_length and not self._progress.is_unsolvable:
            if not is_first and self._progress.seconds_for(self._least) > _OVERRUN * context.seconds_left():
                break
            yield from self._improve_tables()
            if self._least < context.best_length and not (yield from self._iterate(self._next_bound())):
                break
            is_first = False
        return self._progress

    @property
    def _least(self) -> int:
        """The least length that a solution may still have."""
        return self._graph.board.round_up(self._progress.bound + 1, self._metric)

    def _next_bound(self) -> int:
        progress, best, step = self._progress, self._context.best_length, self._step
        if self._is_stalled and best == NO_SOLUTION:
            return _UNBOUNDED
        moves = 1 / math.log(progress.growth)
        if best - step - progress.bound <= min(moves * math.log(_LAST_GROWTH), 4 * self._rise):
            return best - step
        rise = min(int(moves * math.log(_GROWTH)), 2 * self._rise)
        return min(max(progress.bound + rise // step * step, self._least), best - step)

    def _improve_tables(self) -> Search[None]:
        """Get tables that are worth as much time as the next iteration."""
        seconds = min(self._progress.seconds_for(self._next_bound()), self._context.seconds_left() / 2)
        if self._table_seconds and seconds < _TABLE_GROWTH * self._table_seconds:
            return
        self._table_seconds = max(seconds, _LEAST_TABLE_SECONDS)
        if (chosen := _choose(self._graph, self._context, self._table_seconds)) != self._heuristic.partitions:
            self._heuristic, self._comparable_nodes = Heuristic(self._graph), 0
            yield from self._heuristic.build(chosen)
        bound = self._graph.board.round_up(
            self._heuristic.lower_bound(reach_of(self._graph, self._metric)), self._metric
        )
        if bound > self._least:
            self._progress = self._progress._replace(bound=bound - self._step)
            yield Bound(bound)

    def _iterate(self, bound: int) -> Search[bool]:
        """Returns whether the proof can go on."""
        context, heuristic = self._context, self._heuristic
        began, before, search = running_time(), context.expanded, _start(heuristic, context)
        reached = yield from _search_within(search, context, bound, self._step, context.memory - heuristic.size)
        context.collect_counts(search.status)
        if search.status["goal"] >= 0:
            yield Bound(search.depth)
            yield Found(self._graph.moves(search.clicks(search.node(search.status["goal"]))))
        elif reached == _UNBOUNDED:
            self._progress = self._progress._replace(is_unsolvable=True)
        elif reached is not None:
            self._note(reached, context.expanded - before, running_time() - began)
            yield Bound(reached + 1)
        return reached is not None

    def _note(self, bound: int, nodes: int, seconds: float) -> None:
        growth, self._rise = self._progress.growth, max(bound - self._progress.bound, self._step)
        if self._comparable_nodes:
            growth = max(nodes / self._comparable_nodes, _LEAST_GROWTH) ** (1 / self._rise)
        self._is_stalled, self._comparable_nodes = nodes == self._comparable_nodes, nodes
        self._progress = Progress(bound, seconds, growth)


def _choose(graph: CellGraph, context: Context, seconds: float) -> list[Partition]:
    reach, memory = reach_of(graph, context.problem.shape.metric), context.memory // 4
    if graph.counts[BLANK] > 1 or (reach == 1 and len(graph.targets) > _PARTIAL * len(graph)):
        return choose_tables(graph, _ADDITIVE, seconds, 2 * memory)
    additive = choose_tables(graph, _ADDITIVE._replace(most=1), seconds / 4, memory)
    return additive + choose_tables(graph, _EVERY_MOVE._replace(reach=reach), seconds, memory)


def _start(heuristic: Heuristic, context: Context) -> BreadthFirst:
    additive, values = heuristic.estimator.additive, heuristic.values
    witnesses = [0] * (len(values) - additive)
    return BreadthFirst(heuristic, context, values[:additive] + witnesses, heuristic.pull, key=0)


def _search_within(search: BreadthFirst, context: Context, bound: int, step: int, memory: int) -> Search[int | None]:
    """Returns a length that no solution has or is under, unless a goal is found or the time ends."""
    status, earlier, parents = search.status, 0, 1
    while parents and search.depth < bound:
        bound = min(bound, context.best_length - step)
        room = min(2 * parents + 64, parents * search.most_children)
        fits = (memory - search.history_bytes) // (search.node_bytes + 40) - earlier - parents
        capacity = min(parents * search.most_children, fits, _MOST_NODES)
        search.descend(np.arange(parents), search.new_level(max(capacity, 0) + search.most_children))
        status["moves_left"] = max(bound - search.depth, 0)
        while not search.is_level_done:
            if context.seconds_left() <= 0:
                return None
            if status["children"] > capacity:
                raise OutOfMemoryError
            room = min(max(room, 2 * int(status["children"])), capacity)
            seen = yield from _enter_levels(search, (earlier, parents, int(status["children"])), room)
            yield from search.expand(seen, max(room, 0))
        if status["goal"] >= 0:
            return None
        earlier, parents = parents, int(status["children"])
    return bound


def _enter_levels(
    search: BreadthFirst, counts: tuple[int, int, int], room: int
) -> Generator[None, None, NDArray[np.int64]]:
    """A table of the three levels. Every move can be undone, so no child is a board of a level before those."""
    most = counts[0] + counts[1] + max(room, 0) + search.most_children
    seen = np.zeros(1 << (3 * most // 2).bit_length(), np.int64)
    for level, count in enumerate(counts):
        for first in range(0, count, _NODES_A_SLICE):
            enter_nodes(seen, search.levels[level].keys, level, first, min(first + _NODES_A_SLICE, count))
            if count > _NODES_A_SLICE:
                yield None
    return seen
