"""Breadth-first IDA* (Zhou and Hansen, 2006): each iteration visits, once, every board that is within its bound.

Walls, look-alike tiles and several blanks all give many ways to one board, which a depth-first search would follow
each in turn. The first goal of an iteration is a nearest one, so the bound may rise by many moves at a time.
"""

import math
import time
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

_GROWTH = 6  # of the nodes from one iteration to the next, if the bounds can be chosen so
_LAST_GROWTH = 30  # and to one that would end the proof
_UNBOUNDED = NO_SOLUTION // 2
_LEAST_TABLE_SECONDS = 0.001
_TABLE_SHARE = 1.0  # of the next iteration's time
_PARTIAL = 0.75  # with targets for a smaller share of the tiles, some tables count every move
_ADDITIVE = Wish(0, 1, 2, 32)
_EVERY_MOVE = Wish(1, 2, 8, 256)
_NODES_A_SLICE = 50_000
_MOST_NODES = 2**29  # in a level


def run_proof(task: GeneralProof, graph: CellGraph, context: Context) -> Search[Progress]:
    progress, metric = task.progress, context.problem.shape.metric
    step = metric.step if graph.board.parity is not None else 1
    heuristic, chosen, earlier, jump = Heuristic(graph), None, Progress(), step
    while (least := graph.board.round_up(progress.bound + 1, metric)) < context.best_length:
        # 1. Get tables that are worth as much time as the iteration.
        last = context.best_length - step
        bound = _next_bound(progress, least, last, step, jump)
        if progress.bound > task.progress.bound and progress.seconds_for(least) > 2 * context.seconds_left():
            break
        seconds = min(_TABLE_SHARE * progress.seconds_for(bound), context.seconds_left() / 2)
        better = _choose(graph, context, max(seconds, _LEAST_TABLE_SECONDS))
        if is_new := better != chosen:
            heuristic, chosen = Heuristic(graph), better
            yield from heuristic.build(chosen)
            if (known := graph.board.round_up(heuristic.lower_bound(reach_of(graph, metric)), metric)) > least:
                progress = progress._replace(bound=known - step, nodes=0)
                yield Bound(known)
                continue
        if context.best_length == NO_SOLUTION and progress.nodes == earlier.nodes > 0:
            bound = _UNBOUNDED
        # 2. Search.
        began, before = time.perf_counter(), context.expanded
        search = _start(heuristic, context)
        reached = yield from _iterate(search, context, bound, step, context.memory - heuristic.size)
        context.collect_counts(search.status)
        if search.status["goal"] >= 0:
            yield Bound(search.depth)
            yield Found(graph.moves(search.clicks()))
            return progress._replace(bound=search.depth - 1)
        if reached is None:
            break
        if reached == _UNBOUNDED:
            return progress._replace(is_unsolvable=True)
        # 3. Note how the work grows.
        nodes, growth, jump = context.expanded - before, progress.growth, max(reached - progress.bound, step)
        if progress.nodes and not is_new:
            growth = max(nodes / progress.nodes, 1.1) ** (1 / jump)
        earlier, progress = progress, Progress(reached, nodes, time.perf_counter() - began, growth)
        yield Bound(reached + 1)
    return progress


def _next_bound(progress: Progress, least: int, last: int, step: int, jump: int) -> int:
    """`least` and `last` are the bounds that are of any use, and `jump` is the last rise."""
    if not progress.nodes:
        return least
    moves = 1 / math.log(progress.growth)
    if last - progress.bound <= min(moves * math.log(_LAST_GROWTH), 4 * jump):
        return last
    rise = min(int(moves * math.log(_GROWTH)), 2 * jump)
    return min(max(progress.bound + rise // step * step, least), last)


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


def _iterate(search: BreadthFirst, context: Context, bound: int, step: int, memory: int) -> Search[int | None]:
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
