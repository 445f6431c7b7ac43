"""Beam search under any rules: level by level, keep the boards that the tables rank best."""

import math
import random

import numpy as np

from taquin.protocol.classes import BLANK
from taquin.solvers.beams.pacing import Pacer
from taquin.solvers.general.estimator import Heuristic, Wish, choose_tables
from taquin.solvers.general.frontier import LINK_BYTES, BreadthFirst, reach_of
from taquin.solvers.general.graph import CellGraph, distances
from taquin.solvers.general.levels import CHILDREN
from taquin.solvers.general.task import GeneralBeam
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Search

_TABLE_SHARE = 0.35  # of the time
_FEWEST, _MOST = 2, 6  # partitions
_MOST_CHOICES = 64
_PARTIAL = 0.6  # with targets for a smaller share of the tiles, the tables count every move
_POWER = 1.4  # of a group's value: a board that is evenly far from home is nearer than one with a straggler
_SCALE = 16
_PULL = 1.0
_SEEN_A_MEMBER = 32
_NARROWEST, _WIDEST = 16, 2**18
_UNITS = 400  # of a network whose members take as long
_STRETCH = 1.6
_SPARE = 10
_SECONDS_A_MEMBER = 2e-7


def run_beam(task: GeneralBeam, graph: CellGraph, context: Context) -> Search[None]:
    backward = graph.reversed() if task.variant % 2 else None
    heuristic = Heuristic(backward or graph)
    seconds = context.seconds_left() if task.width is None else task.width * 4 * len(graph) * _SECONDS_A_MEMBER
    yield from _prepare(heuristic, context, _TABLE_SHARE * seconds)
    clicks = yield from _search(task, heuristic, context)
    if clicks is not None:
        yield Found(graph.moves([click[::-1] for click in reversed(clicks)] if backward else clicks))


def _prepare(heuristic: Heuristic, context: Context, seconds: float) -> Search[None]:
    graph = heuristic.graph
    is_partial = graph.counts[BLANK] == 1 and len(graph.targets) < _PARTIAL * len(graph)
    reach = reach_of(graph, context.problem.shape.metric) * is_partial
    chosen = choose_tables(graph, Wish(reach, _FEWEST, _MOST, _MOST_CHOICES), seconds, context.memory // 2)
    yield from heuristic.build(chosen, seconds)
    estimator = heuristic.estimator
    weights = _weights(graph)
    means = [sum(weights[target.cell] for target in group) / len(group) for part in heuristic.partitions for group, _ in part]
    estimator.worth[:] = _SCALE * np.outer(means, np.arange(256) ** _POWER)


_RING, _FAR, _RINGP = 0.0, 0.0, 1.0


def _weights(graph: CellGraph) -> list[float]:
    far = distances(graph.neighbours, graph.homes(BLANK))
    top = max(far.values()) or 1
    return [(1 + _RING * ((_girth(graph, cell) - 4) / 4) ** _RINGP) * (1 + _FAR * far.get(cell, 0) / top) for cell in range(len(graph))]


def _girth(graph: CellGraph, cell: int) -> int:
    """The length of the shortest ring through the cell, or that of a square if there is none."""
    reached = {other: (other, 1) for other in graph.neighbours[cell] if other != cell}
    queue = list(reached)
    for here in queue:
        branch, far = reached[here]
        for other in graph.neighbours[here]:
            if other == cell:
                continue
            if other not in reached:
                reached[other] = branch, far + 1
                queue.append(other)
            elif reached[other][0] != branch:
                return far + reached[other][1] + 1
    return 4


def _search(task: GeneralBeam, heuristic: Heuristic, context: Context) -> Search[list[tuple[int, int]] | None]:
    estimator, graph = heuristic.estimator, heuristic.graph
    bound = heuristic.lower_bound(1)
    score = heuristic.distance
    weight = int(_PULL * _SCALE * max(len(heuristic.partitions), 1))
    estimator.pull[:] *= weight
    score = score * weight + int(estimator.worth[np.arange(len(heuristic.values)), heuristic.values].sum())
    search = BreadthFirst(heuristic, context, heuristic.values, score, random.Random(task.variant).getrandbits(63))
    status, left = search.status, context.seconds_left()
    reach = reach_of(graph, context.problem.shape.metric)
    levels = int(_STRETCH * bound / math.sqrt(reach)) + _SPARE
    deepest = min(10 * bound + 50 * len(graph), context.best_length)
    member_bytes = 2 * search.most_children * search.node_bytes + 16 * _SEEN_A_MEMBER + LINK_BYTES * 2 * levels
    fits = (context.memory - heuristic.size) // member_bytes
    if fits < (task.width or 1):
        raise OutOfMemoryError
    pacer = Pacer(_UNITS * search.most_children // 4, left) if task.width is None and left < math.inf else None
    capacity = task.width or min(
        fits, _WIDEST, max(3 * pacer.width(min(levels, deepest)), _NARROWEST) if pacer else fits
    )
    seen = np.zeros(1 << (_SEEN_A_MEMBER * max(capacity, 256)).bit_length() - 1, np.int64)
    room = capacity * search.most_children
    spare = [search.new_level(room), search.new_level(room)]
    kept = np.zeros(1, np.int64)
    while len(kept) and search.depth + 1 < min(deepest, context.best_length) and left > 0:
        if search.history_bytes + heuristic.size + 2 * room * search.node_bytes > context.memory:
            raise OutOfMemoryError
        search.descend(kept, spare[search.depth % 2])
        yield from search.expand(seen, room)
        if status["goal"] >= 0:
            return search.clicks()
        ranks, width, left = search.levels[CHILDREN].ranks[: status["children"]], capacity, context.seconds_left()
        if pacer and left > 0 and len(ranks):
            pacer.record(len(kept), left)
            share = ((int(ranks.min()) >> 16) / max(score, 1)) ** (1 / _POWER)
            moves_left = min(
                int(_STRETCH * bound * share / math.sqrt(reach)) + _SPARE, context.best_length - search.depth
            )
            width = min(max(pacer.width(moves_left), _NARROWEST), capacity)
        if len(ranks) > width:
            kept = np.flatnonzero(ranks <= np.partition(ranks, width - 1)[width - 1])[:width]
        else:
            kept = np.arange(len(ranks))
    context.collect_counts(status)
    return None
