"""Beam search under any rules: level by level, keep the boards that the tables rank best.

A board's score is the sum of its groups' values, each raised to a power, since a board that is evenly far from home is
nearer than one with a straggler. Most of each tile's plain distance is then taken off again. What the tables add to
that comes from tiles in each other's way, which cost far more moves than they count.
"""

import math
import random
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import BLANK
from taquin.protocol.solvability import find_obstacle
from taquin.solvers.beams.pacing import Pacer
from taquin.solvers.constructive import search as constructive
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.general.estimator import Heuristic, Wish, choose_tables
from taquin.solvers.general.frontier import LINK_BYTES, BreadthFirst, Node, reach_of
from taquin.solvers.general.graph import CellGraph
from taquin.solvers.general.levels import CHILDREN, NOISE_BITS
from taquin.solvers.general.task import GeneralBeam
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Search

Clicks: TypeAlias = list[tuple[int, int]]

_TABLE_SHARE = 0.45  # of the time
_ADDITIVE = Wish(reach=0, fewest=2, most=6, most_choices=24)
_EVERY_MOVE = Wish(reach=1, fewest=2, most=6, most_choices=64)
_PARTIAL = 0.6  # with targets on a smaller share of the cells, the tables count every move
_POWER, _EVERY_MOVE_POWER = 1.3, 2.0
_PLAIN_DISTANCE = 0.75  # how much of it is taken off
_PULL = 1.0  # the weight of a look-alike tile's distance from its nearest home
_SCALE = 16  # scores are whole numbers

_SEEN_A_MEMBER, _LEAST_SEEN = 32, 2**13
_NARROWEST, _WIDEST = 48, 2**18
_HEADROOM = 3  # how much wider than first planned a beam can get
_UNITS_A_CHILD = 130  # of a network whose members take as long
_SECONDS_A_MEMBER_AND_CELL = 8e-7  # about, in a whole search
_STRETCH = 1.8  # the moves that a beam takes for each of the bound
_SPARE_LEVELS = 10
_RESCUE_STRETCH = 1.15  # a solution that is no longer than this times the planned levels is not beaten by a rescue
_RESCUE_SECONDS, _RESCUE_SECONDS_A_SQUARE_CELL = 0.003, 2e-6
_RESCUES, _RESCUE_STEP = 24, 2  # the most boards that are finished, and how many records apart they lie
_STALLED_LEVELS = 25  # without a record, after which a beam is likely to be trapped
_TRAPPED_RESERVE = 5  # such a beam leaves so many times as long for its rescues
_LEAST_SHARE_LEFT = 0.25  # of the levels that were planned: a beam that seems to be there may be far from it


def run_beam(task: GeneralBeam, graph: CellGraph, context: Context) -> Search[None]:
    backward = graph.reversed() if task.variant % 2 else None
    heuristic = Heuristic(backward or graph)
    yield from _build_tables(task, heuristic, context, seed=0 if backward else task.variant % 2)
    # What the constructive solver takes from a board is much a matter of chance, so it is tried from several.
    for clicks, tiles in (yield from _Beam(task, heuristic, context).run()):
        yield from _finish(clicks, tiles, graph, context, backward=backward is not None)
        if not 0 < context.seconds_left() < math.inf:
            return


def _finish(clicks: Clicks, tiles: bytes, graph: CellGraph, context: Context, *, backward: bool) -> Search[None]:
    moves = graph.moves([(cell, blank) for blank, cell in reversed(clicks)] if backward else clicks)
    reached = graph.tiles_on_board(tiles)
    rest = graph.board._replace(wanted=reached) if backward else graph.board._replace(tiles=reached)
    if rest.is_solved:
        yield Found(moves)
        return
    # A beam that is trapped has still placed most tiles, in far fewer moves than the constructive solver takes.
    for event in () if find_obstacle(rest) else constructive.run(Fringe(), replace(context, classed=rest)):
        yield Found(event.moves + moves if backward else moves + event.moves) if isinstance(event, Found) else None


def _build_tables(task: GeneralBeam, heuristic: Heuristic, context: Context, seed: int) -> Search[None]:
    graph, wish, left = heuristic.graph, _ADDITIVE, context.seconds_left()
    seconds = _TABLE_SHARE * min(left, (task.width or _WIDEST) * len(graph) * _SECONDS_A_MEMBER_AND_CELL)
    if graph.counts[BLANK] == 1 and len(graph.targets) < _PARTIAL * len(graph):
        wish = _EVERY_MOVE._replace(reach=reach_of(graph, context.problem.shape.metric))
    chosen = choose_tables(graph, wish, seconds, context.memory // 2, seed)
    yield from heuristic.build(chosen, lambda: context.seconds_left() < (1 - _TABLE_SHARE) * left)


def _power(heuristic: Heuristic) -> float:
    return _POWER if heuristic.estimator.additive else _EVERY_MOVE_POWER


def _set_scores(heuristic: Heuristic) -> int:
    """Returns the start's."""
    graph, estimator = heuristic.graph, heuristic.estimator
    estimator.worth[:] = _SCALE * np.arange(256) ** _power(heuristic)
    estimator.pull[:] *= int(_PULL * _SCALE * max(len(heuristic.partitions), 1))
    additive = sum(not partition[0][1].reach for partition in heuristic.partitions)
    for cell, tile in graph.targets:
        if graph.counts[tile] == 1:
            estimator.pull[tile] = -int(_PLAIN_DISTANCE * _SCALE) * additive * graph.distances[cell]
    return heuristic.pull + int(estimator.worth[0, heuristic.values].sum() if heuristic.values else 0)


class _Beam:
    def __init__(self, task: GeneralBeam, heuristic: Heuristic, context: Context) -> None:
        graph, bound, left = heuristic.graph, heuristic.lower_bound(1), context.seconds_left()
        self._task, self._context, self._power = task, context, _power(heuristic)
        self._levels = _STRETCH * bound / math.sqrt(reach_of(graph, context.problem.shape.metric))  # as planned
        self._deepest = 6 * bound + 20 * len(graph)  # a beam that goes so deep is trapped, and might wander for ever
        self._score, key = _set_scores(heuristic), random.Random(task.variant).getrandbits(63)
        self._search = search = BreadthFirst(heuristic, context, heuristic.values, self._score, key)
        self._may_rescue = context.best_length > _RESCUE_STRETCH * self._levels
        rescue_seconds = _RESCUE_SECONDS + _RESCUE_SECONDS_A_SQUARE_CELL * len(graph) ** 2
        self._reserve = min(rescue_seconds, left / 6) if self._may_rescue else 0.0
        is_timed = task.width is None and left < math.inf
        self._pacer = Pacer(_UNITS_A_CHILD * search.most_children, left - self._reserve) if is_timed else None
        memory, level_bytes = context.memory - heuristic.size, 2 * search.most_children * search.node_bytes
        member_bytes = level_bytes + 8 * _SEEN_A_MEMBER
        self._capacity = self._greatest_width(memory // (member_bytes + LINK_BYTES * int(2 * self._levels + 1)))
        self._history_room = memory - self._capacity * member_bytes

    def run(self) -> Search[list[tuple[Clicks, bytes]]]:
        """A goal, or else the best boards that it saw if they are of any use, each with the way to it."""
        search, context, room = self._search, self._context, self._capacity * self._search.most_children
        seen = np.zeros(max(1 << (_SEEN_A_MEMBER * self._capacity).bit_length() - 1, _LEAST_SEEN), np.int64)
        buffers, kept = (search.new_level(room), search.new_level(room)), np.zeros(1, np.int64)
        records, least_score = list[Node](), self._score
        while search.depth + 1 < min(self._deepest, context.best_length) and search.history_bytes < self._history_room:
            search.descend(kept, buffers[search.depth % 2])
            yield from search.expand(seen, room)
            if search.status["goal"] >= 0:
                goal = search.node(search.status["goal"])
                return [(search.clicks(goal), goal.tiles)]
            ranks, left = search.levels[CHILDREN].ranks[: search.status["children"]], context.seconds_left()
            is_trapped = bool(records) and search.depth - records[-1].depth > _STALLED_LEVELS
            if not len(ranks) or left <= self._reserve * (_TRAPPED_RESERVE if is_trapped else 1):
                break
            leader = int(ranks.argmin())
            if (score := ranks.item(leader) >> NOISE_BITS) < least_score:
                records.append(search.node(leader))
                least_score = score
            kept = _best(ranks, self._width(len(kept), score, left - self._reserve))
        context.collect_counts(search.status)
        is_of_use = self._may_rescue and context.best_length > _RESCUE_STRETCH * self._levels
        return [(search.clicks(node), node.tiles) for node in records[::-_RESCUE_STEP][:_RESCUES]] if is_of_use else []

    def _greatest_width(self, fits: int) -> int:
        if fits < (self._task.width or 1):
            raise OutOfMemoryError
        levels = int(min(self._levels, self._context.best_length))
        wanted = _HEADROOM * self._pacer.width(levels) if self._pacer else _WIDEST
        return self._task.width or min(max(wanted, _NARROWEST), fits, _WIDEST)

    def _width(self, expanded: int, score: int, seconds_left: float) -> int:
        if self._pacer is None:
            return self._capacity
        self._pacer.record(expanded, seconds_left)
        share = max((max(score, 0) / max(self._score, 1)) ** (1 / self._power), _LEAST_SHARE_LEFT)
        moves_left = min(int(self._levels * share) + _SPARE_LEVELS, self._context.best_length - self._search.depth)
        return min(max(self._pacer.width(moves_left), _NARROWEST), self._capacity)


def _best(ranks: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Their places, in order, so that the next level is read from memory in one sweep."""
    if len(ranks) <= count:
        return np.arange(len(ranks))
    return np.flatnonzero(ranks <= np.partition(ranks, count - 1)[count - 1])[:count]
