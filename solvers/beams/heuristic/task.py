"""The beam on an admissible heuristic, as a task. With the heuristic "pattern-db" it needs `tables`."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.task import Task


class HeuristicBeam(Task):
    """One beam over the whole board. It may end without a solution."""

    module = "taquin.solvers.beams.heuristic.single"
    solver = "beam"

    heuristic: str
    width: int | None = None  # without one, the beam is as wide as the time and the memory allow
    variant: int = 0  # beams of different variants break ties differently


class HeuristicSlideBeam(HeuristicBeam):
    module = "taquin.solvers.beams.heuristic.slides"


HEURISTIC_BEAMS = {Metric.SINGLE: HeuristicBeam, Metric.MULTI: HeuristicSlideBeam}
