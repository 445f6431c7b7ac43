"""The staged beam as a task."""

from dataclasses import dataclass

from taquin.solvers.problem import Shape
from taquin.solvers.search import Task

_SETUP_SECONDS = 0.003
_SECONDS_A_CELL = 6e-5
_SECONDS_A_UNIT = 1.8e-6  # for each unit of a shuffled board's Manhattan distance, at the narrowest useful width


@dataclass(frozen=True, kw_only=True)
class StagedBeam(Task):
    """One beam that places a tile at a time, for a board of any shape."""

    module = "taquin.solvers.staged.search"
    solver = "beam"

    width: int | None = None  # without one, the beam is as wide as the time allows
    variant: int = 0  # searches of different variants take different ways


def least_seconds(shape: Shape) -> float:
    """Roughly the least time in which the beam clearly beats the constructive method on a shuffled board."""
    return _SETUP_SECONDS + shape.cells * (_SECONDS_A_CELL + _SECONDS_A_UNIT * (shape.rows + shape.cols) / 3)
