"""The staged beam as a task."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Task

DRIFT_FROM = 8.0  # tiles drift first if their mean distance from home is more than this

_SETUP_SECONDS = 0.003
_POTENTIAL_SECONDS = 0.0033  # for each unit of that distance
_SECONDS_A_CELL = 6e-5
_SECONDS_A_UNIT = 1.6e-6  # for each unit of a shuffled board's Manhattan distance, at the narrowest useful width


class StagedBeam(Task):
    """One beam that places a tile at a time, for a board of any shape. Where it suits, a window beam goes first."""

    module = "taquin.solvers.beams.staged.single"
    solver = "beam"
    heuristic = "learned"

    width: int | None = None  # without one, the beam is as wide as the time allows
    variant: int = 0  # searches of different variants take different ways


class StagedSlideBeam(StagedBeam):
    module = "taquin.solvers.beams.staged.slides"


STAGED_BEAMS = {Metric.SINGLE: StagedBeam, Metric.MULTI: StagedSlideBeam}


def least_seconds(shape: Shape) -> float:
    """Roughly the least time in which the beam clearly beats the constructive method on a shuffled board."""
    distance = (shape.rows + shape.cols) / 3  # of a tile from its home
    potential_seconds = _POTENTIAL_SECONDS * distance if distance > DRIFT_FROM else 0
    return _SETUP_SECONDS + potential_seconds + shape.cells * (_SECONDS_A_CELL + _SECONDS_A_UNIT * distance)
