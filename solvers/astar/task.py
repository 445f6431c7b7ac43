"""The tasks of A* and weighted A*. With the heuristic "pattern-db" they need `tables`."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.task import Task

DEFAULT_WEIGHTS = (5.0, 3.0, 2.0, 1.7, 1.5, 1.4, 1.35, 1.3, 1.25, 1.2, 1.15, 1.1, 1.0)
# An estimate that is admissible for slides is about a third of the truth, so it takes more weight.
DEFAULT_SLIDE_WEIGHTS = (40.0, 20.0, 12.0, 8.0, 6.0, 5.0, 4.5, 4.0, 3.5, 3.0, 2.5, 2.0, 1.0)


class AStar(Task):
    """Find a shortest solution, or prove that the best so far is one."""

    module = "taquin.solvers.astar.single"
    solver = "astar"

    heuristic: str


class Ladder(Task):
    """Weighted A* with each weight in turn. Its outcome is the weights that the time was too short for."""

    module = "taquin.solvers.astar.single"
    solver = "weighted-astar"

    heuristic: str
    weights: tuple[float, ...] = DEFAULT_WEIGHTS


class SlideAStar(AStar):
    module = "taquin.solvers.astar.slides"
    heuristic_name = "slide-bound"  # `heuristic` only ranks, and only above W = 1


class SlideLadder(Ladder):
    module = "taquin.solvers.astar.slides"

    weights: tuple[float, ...] = DEFAULT_SLIDE_WEIGHTS


ASTARS = {Metric.SINGLE: AStar, Metric.MULTI: SlideAStar}
LADDERS = {Metric.SINGLE: Ladder, Metric.MULTI: SlideLadder}
