"""Beam search under any rules: level by level, keep the boards that the tables rank best.

A board's score is the sum of its groups' values, each raised to a power, since a board that is evenly far from home is
nearer than one with a straggler. Most of each tile's plain distance is then taken off again. What the tables add to
that comes from tiles in each other's way, which cost far more moves than they count.
"""

import math
import random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import BLANK
from taquin.solvers.beams.pacing import Pacer
from taquin.solvers.general.estimator import Heuristic, Wish, choose_tables
from taquin.solvers.general.frontier import LINK_BYTES, BreadthFirst, reach_of
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.levels import CHILDREN, NOISE_BITS
from taquin.solvers.general.task import GeneralBeam
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Search

Clicks: TypeAlias = list[tuple[int, int]]

_TABLE_SHARE = 0.35  # of the time
_ADDITIVE = Wish(reach=0, fewest=2, most=6, most_choices=24)
_EVERY_MOVE = Wish(reach=1, fewest=2, most=6, most_choices=64)
_MIX = 0.0
_PARTIAL = 0.6  # with targets on a smaller share of the cells, the tables count every move
_POWER = 1.3
_PLAIN_DISTANCE = 0.75  # how much of it is taken off
_PULL = 1.0  # the weight of a look-alike tile's distance from its nearest home
_SCALE = 16  # scores are whole numbers

_SEEN_A_MEMBER, _LEAST_SEEN = 32, 2**13
_NARROWEST, _WIDEST = 16, 2**18
_HEADROOM = 3  # how much wider than first planned a beam can get
_UNITS_A_CHILD = 130  # of a network whose members take as long
_SECONDS_A_MEMBER_AND_CELL = 8e-7  # about, in a whole search
_STRETCH = 1.6  # the moves that a beam takes for each of the bound
_SPARE_LEVELS = 10
_LEAST_SHARE_LEFT = 0.25  # of the levels that were planned: a beam that seems to be there may be far from it


def run_beam(task: GeneralBeam, graph: CellGraph, context: Context) -> Search[None]:
    backward = graph.reversed() if task.variant % 2 else None
    heuristic = Heuristic(backward or graph)
    yield from _build_tables(task, heuristic, context, seed=0 if backward else task.variant % 2)
    clicks = yield from _search(task, heuristic, context)
    if clicks is not None:
        yield Found(graph.moves([(cell, blank) for blank, cell in reversed(clicks)] if backward else clicks))


def _build_tables(task: GeneralBeam, heuristic: Heuristic, context: Context, seed: int) -> Search[None]:
    graph, wish = heuristic.graph, _ADDITIVE
    is_timed = task.width is None
    seconds = _TABLE_SHARE * (context.seconds_left() if is_timed else _expected_seconds(task, graph))
    chosen = []
    if graph.counts[BLANK] == 1 and len(graph.targets) < _PARTIAL * len(graph):
        wish = _EVERY_MOVE._replace(reach=reach_of(graph, context.problem.shape.metric))
        if _MIX:
            chosen = choose_tables(graph, _ADDITIVE._replace(most=3), seconds * _MIX, context.memory // 2, seed)
    chosen += choose_tables(graph, wish, seconds * (1 - _MIX * bool(chosen)), context.memory // 2, seed)
    yield from heuristic.build(chosen, 1.5 * seconds if is_timed else math.inf)


def _expected_seconds(task: GeneralBeam, graph: CellGraph) -> float:
    return (task.width or _WIDEST) * len(graph) * _SECONDS_A_MEMBER_AND_CELL


def _set_scores(heuristic: Heuristic) -> int:
    """Returns the start's."""
    graph, estimator = heuristic.graph, heuristic.estimator
    estimator.worth[:] = _SCALE * np.arange(256) ** _POWER
    estimator.pull[:] *= int(_PULL * _SCALE * max(len(heuristic.partitions), 1))
    additive = sum(not partition[0][1].reach for partition in heuristic.partitions)
    for cell, tile in graph.targets:
        if graph.counts[tile] == 1:
            estimator.pull[tile] = -int(_PLAIN_DISTANCE * _SCALE) * additive * graph.distances[cell]
    return heuristic.pull + int(estimator.worth[0, heuristic.values].sum() if heuristic.values else 0)


def _search(task: GeneralBeam, heuristic: Heuristic, context: Context) -> Search[Clicks | None]:
    graph, bound, left = heuristic.graph, heuristic.lower_bound(1), context.seconds_left()
    levels = _STRETCH * bound / math.sqrt(reach_of(graph, context.problem.shape.metric))
    deepest = 10 * bound + 50 * len(graph)  # a beam that goes so deep is trapped, and might wander for ever
    score = _set_scores(heuristic)
    search = BreadthFirst(heuristic, context, heuristic.values, score, random.Random(task.variant).getrandbits(63))
    pacer = Pacer(_UNITS_A_CHILD * search.most_children, left) if task.width is None and left < math.inf else None
    wanted = _HEADROOM * pacer.width(int(min(levels, context.best_length))) if pacer else _WIDEST
    capacity = _capacity(task, search, context.memory - heuristic.size, wanted, 2 * int(levels) + _SPARE_LEVELS)
    seen = np.zeros(max(1 << (_SEEN_A_MEMBER * capacity).bit_length() - 1, _LEAST_SEEN), np.int64)
    room, kept, width = capacity * search.most_children, np.zeros(1, np.int64), capacity
    buffers = search.new_level(room), search.new_level(room)
    history_room = context.memory - heuristic.size - seen.nbytes - 2 * room * search.node_bytes
    while len(kept) and search.depth + 1 < min(deepest, context.best_length) and left > 0:
        if search.history_bytes > history_room:
            if task.width:
                raise OutOfMemoryError
            break
        search.descend(kept, buffers[search.depth % 2])
        yield from search.expand(seen, room)
        if search.status["goal"] >= 0:
            return search.clicks()
        ranks, left = search.levels[CHILDREN].ranks[: search.status["children"]], context.seconds_left()
        if pacer and left > 0 and len(ranks):
            pacer.record(len(kept), left)
            share = max((max(int(ranks.min()) >> NOISE_BITS, 0) / max(score, 1)) ** (1 / _POWER), _LEAST_SHARE_LEFT)
            moves_left = min(int(levels * share) + _SPARE_LEVELS, context.best_length - search.depth)
            width = min(max(pacer.width(moves_left), _NARROWEST), capacity)
        kept = _best(ranks, width)
    context.collect_counts(search.status)
    return None


def _capacity(task: GeneralBeam, search: BreadthFirst, memory: int, wanted: int, levels: int) -> int:
    """The greatest width."""
    fits = memory // (2 * search.most_children * search.node_bytes + 8 * _SEEN_A_MEMBER + LINK_BYTES * levels)
    if fits < (task.width or 1):
        raise OutOfMemoryError
    return task.width or min(max(wanted, _NARROWEST), fits, _WIDEST)


def _best(ranks: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Their places, in order, so that the next level is read from memory in one sweep."""
    if len(ranks) <= count:
        return np.arange(len(ranks))
    return np.flatnonzero(ranks <= np.partition(ranks, count - 1)[count - 1])[:count]
