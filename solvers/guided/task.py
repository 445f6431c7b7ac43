"""The tasks of the searches that call their heuristic on each whole board. Each serves both metrics."""

from collections.abc import Callable
from typing import Any, NamedTuple

from taquin.solvers.model.task import Task


class OwnHeuristic(NamedTuple):
    """The caller's function, and how to show it a search's board as the caller would write it."""

    function: Callable[[Any, Any], float]
    board: tuple[int, ...]
    goal: tuple[int, ...]  # with OPEN where anything may end
    images: tuple[int, ...]  # for each of the caller's cells, the search's


class Guided(Task):
    heuristic: str  # "misplaced", "zero", or the name of `own`
    own: OwnHeuristic | None = None
    weights: tuple[float, ...] = (1.0,)
    width: int | None = None  # without one, ever wider beams


class GuidedAStar(Guided):
    module, solver = "taquin.solvers.guided.astar", "astar"


class GuidedLadder(Guided):
    module, solver = "taquin.solvers.guided.astar", "weighted-astar"


class GuidedDeepening(Guided):
    module, solver = "taquin.solvers.guided.idastar", "idastar"


class GuidedBeam(Guided):
    module, solver = "taquin.solvers.guided.beam", "beam"


GUIDED = {task.solver: task for task in (GuidedAStar, GuidedLadder, GuidedDeepening, GuidedBeam)}
