"""A* and the ladder of weighted A*.

Each rung starts afresh and runs until it finds a solution shorter than the best, or shows that there is none.
"""

import numpy as np

from taquin.solvers.astar.expand import Expand, trace
from taquin.solvers.astar.graph import F_LEVELS, Graph, parent_of_root, workspace_for
from taquin.solvers.astar.packing import packed
from taquin.solvers.astar.storage import Storage
from taquin.solvers.astar.task import AStar, Ladder
from taquin.solvers.heuristics.estimator import estimator_for
from taquin.solvers.heuristics.root import estimate_root
from taquin.solvers.model.paths import to_letters
from taquin.solvers.model.task import NO_SOLUTION, Bound, Context, Found, OutOfMemoryError, Pace, Search

_KEYS_A_MOVE = 24  # buckets for one unit of h
_WORKSPACE_BYTES = 2**16


def run_rungs(expand: Expand, task: AStar | Ladder, context: Context) -> Search[tuple[float, ...]]:
    """Returns the weights whose rungs the time was too short for."""
    weights = task.weights if isinstance(task, Ladder) else (1.0,)
    search = _WeightedAStar(expand, task, context)
    for rung, weight in enumerate(weights):
        try:
            if not (yield from search.run_rung(weight)):
                return weights[rung:]
        except OutOfMemoryError:
            # Another weight leads another way, and may well fit.
            if rung == len(weights) - 1:
                raise
        if search.bound >= context.best_length:
            break
    return ()


class _WeightedAStar:
    """What the rungs of one task share."""

    def __init__(self, expand: Expand, task: AStar | Ladder, context: Context) -> None:
        self.bound = -1  # the highest that has been reported
        self._expand, self._context, self._names_weights = expand, context, isinstance(task, Ladder)
        self._estimator = estimator_for(task.heuristic, context)
        problem, tiles = context.problem, np.array(context.problem.tiles, np.uint16)
        self._work = workspace_for(self._estimator)
        totals = estimate_root(self._estimator, tiles, self._work.recent_words[0])
        self._reach = problem.shape.reach
        self._root_h = max(-(-max(totals.tolist()) // self._reach), problem.lower_bound)
        # The buckets of a big board are coarser, so that they take little of the memory.
        span = self._root_h + F_LEVELS
        self._keys_a_move = max(min(_KEYS_A_MOVE, context.memory // (64 * span)), 1)
        first_node, board = parent_of_root(totals, problem.blank), packed(self._work.packing, tiles)
        self._storage = Storage(first_node, board, span * self._keys_a_move, context.memory - _WORKSPACE_BYTES)
        self._pace = Pace(1 + 10_000 // len(tiles))

    def run_rung(self, weight: float) -> Search[bool]:
        """Run one rung. Returns whether it ended before the time did."""
        context, graph = self._context, self._new_graph(weight)
        while True:
            if (bound := min(self._least_open_f(graph), context.best_length)) > self.bound:
                self.bound = bound
                yield Bound(bound)
            if self.bound >= context.best_length or graph.status["goal"][0]:
                return True
            if context.seconds_left() <= 0:
                return False
            if room := self._storage.room(graph):
                self._advance(graph, room)
                yield self._solution(graph, weight)
            else:
                graph = yield from self._storage.grown(graph, context.seconds_left)

    def _new_graph(self, weight: float) -> Graph:
        graph = self._storage.new_graph()
        status = graph.status[0]
        # The views' mean is admissible too, and leads to a solution sooner. Their maximum makes a proof shorter.
        status["by_mean"], status["root_h"] = weight > 1, self._root_h
        status["per_move"] = self._keys_a_move / weight
        status["per_estimate"] = self._keys_a_move / (self._estimator.views * self._reach if weight > 1 else 1)
        return graph

    def _advance(self, graph: Graph, room: int) -> None:
        status = graph.status[0]
        nodes_before, status["generated"], status["best_length"] = int(status["nodes"]), 0, self._context.best_length
        with self._pace as edges:
            self._expand(self._estimator, self._work, graph, min(edges, room))
        self._context.expanded += int(status["nodes"]) - nodes_before
        self._context.generated += int(status["generated"])

    def _least_open_f(self, graph: Graph) -> int:
        """No solution is shorter, except for those that were pruned. A goal that has been reached counts as open."""
        open_by_f = graph.status["open_by_f"][0]
        level = int((open_by_f > 0).argmax())
        return self._root_h + level if open_by_f[level] else NO_SOLUTION

    def _solution(self, graph: Graph, weight: float) -> Found | None:
        if not (goal := int(graph.status["goal"][0])):
            return None
        directions = np.empty(goal, np.uint8)  # a node comes after its ancestors
        directions = directions[: trace(graph.nodes, goal, directions)][::-1]
        return Found(to_letters(directions), weight if self._names_weights else None)
