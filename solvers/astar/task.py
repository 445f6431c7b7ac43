"""The tasks of A* and weighted A*. With the heuristic "pattern-db" they need `tables`."""

from dataclasses import dataclass

from taquin.solvers.model.task import Task

DEFAULT_WEIGHTS = (5.0, 3.0, 2.0, 1.7, 1.5, 1.4, 1.35, 1.3, 1.25, 1.2, 1.15, 1.1, 1.0)


@dataclass(frozen=True, kw_only=True)
class AStar(Task):
    """Find a shortest solution, or prove that the best so far is one."""

    module = "taquin.solvers.astar.search"
    solver = "astar"

    heuristic: str


@dataclass(frozen=True, kw_only=True)
class Ladder(Task):
    """Weighted A* with each weight in turn. Its outcome is the weights that the time was too short for."""

    module = "taquin.solvers.astar.search"
    solver = "weighted-astar"

    heuristic: str
    weights: tuple[float, ...] = DEFAULT_WEIGHTS
