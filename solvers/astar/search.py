"""A* and the ladder of weighted A*.

Each rung starts afresh and runs until it finds a solution shorter than the best, or shows that there is none.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.astar.expand import Expand, trace
from taquin.solvers.astar.graph import F_LEVELS, Graph, Workspace, parent_of_root, workspace_for
from taquin.solvers.astar.packing import packed
from taquin.solvers.astar.storage import Storage
from taquin.solvers.astar.task import AStar, Ladder
from taquin.solvers.heuristics.estimator import estimator_for
from taquin.solvers.heuristics.root import estimate_root
from taquin.solvers.model.paths import to_letters
from taquin.solvers.model.task import NO_SOLUTION, Bound, Context, Found, OutOfMemoryError, Pace, Search

_KEYS_A_MOVE = 24  # buckets for one unit of h
_WORKSPACE_BYTES = 2**16


class Root(NamedTuple):
    """What a search needs to know of its heuristic."""

    estimator: Any  # as its kernel takes it
    work: Workspace
    totals: NDArray[np.int32]
    bound: int  # no g + h is lower
    highest: int  # an estimate that the open list must have room for
    units: int  # of the estimate that ranks boards when W is above 1, in one move


def run_rungs(expand: Expand, task: AStar | Ladder, context: Context) -> Search[tuple[float, ...]]:
    problem, estimator = context.problem, estimator_for(task.heuristic, context)
    work, reach = workspace_for(estimator.geometry, estimator.words), problem.shape.reach
    totals = estimate_root(estimator, np.array(problem.tiles, np.uint16), work.recent_words[0])
    bound = max(-(-max(totals.tolist()) // reach), problem.lower_bound)
    root = Root(estimator, work, totals, bound, bound, estimator.views * reach)
    search = WeightedAStar(expand, root, context, task.solver, first_edges=1 + 10_000 // problem.shape.cells)
    return (yield from search.run_rungs(task.weights if isinstance(task, Ladder) else (1.0,)))


class WeightedAStar:
    """What the rungs of one task share."""

    def __init__(self, expand: Expand, root: Root, context: Context, solver: str, first_edges: int) -> None:
        self.bound = -1  # the highest that has been reported
        self._expand, self._root, self._context, self._names_weights = expand, root, context, solver == Ladder.solver
        # The buckets of a big board are coarser, so that they take little of the memory.
        span, problem = root.highest + F_LEVELS, context.problem
        self._keys_a_move = max(min(_KEYS_A_MOVE, context.memory // (64 * span)), 1)
        first_node = parent_of_root(root.totals, problem.blank)
        board = packed(root.work.packing, np.array(problem.tiles, np.uint16))
        self._storage = Storage(first_node, board, span * self._keys_a_move, context.memory - _WORKSPACE_BYTES)
        self._pace = Pace(first_edges)

    def run_rungs(self, weights: tuple[float, ...]) -> Search[tuple[float, ...]]:
        """Returns the weights whose rungs the time was too short for."""
        for rung, weight in enumerate(weights):
            try:
                if not (yield from self._run_rung(weight)):
                    return weights[rung:]
            except OutOfMemoryError:
                # Another weight leads another way, and may well fit.
                if rung == len(weights) - 1:
                    raise
            if self.bound >= self._context.best_length:
                break
        return ()

    def _run_rung(self, weight: float) -> Search[bool]:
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
        status["by_mean"], status["root_h"] = weight > 1, self._root.bound
        status["per_move"] = self._keys_a_move / weight
        status["per_estimate"] = self._keys_a_move / (self._root.units if weight > 1 else 1)
        return graph

    def _advance(self, graph: Graph, room: int) -> None:
        status = graph.status[0]
        nodes_before, status["generated"], status["best_length"] = int(status["nodes"]), 0, self._context.best_length
        with self._pace as edges:
            self._expand(self._root.estimator, self._root.work, graph, min(edges, room))
        self._context.expanded += int(status["nodes"]) - nodes_before
        self._context.generated += int(status["generated"])

    def _least_open_f(self, graph: Graph) -> int:
        """No solution is shorter, except for those that were pruned. A goal that has been reached counts as open."""
        open_by_f = graph.status["open_by_f"][0]
        level = int((open_by_f > 0).argmax())
        return self._root.bound + level if open_by_f[level] else NO_SOLUTION

    def _solution(self, graph: Graph, weight: float) -> Found | None:
        if not (goal := int(graph.status["goal"][0])):
            return None
        directions = np.empty(goal, np.uint8)  # a node comes after its ancestors
        directions = directions[: trace(graph.nodes, goal, directions)][::-1]
        return Found(to_letters(directions), weight if self._names_weights else None)
