"""The learned beam as a task, and which shapes have a network for it."""

import os
from functools import lru_cache
from pathlib import Path

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Task

WEIGHTS_VARIABLE = "TAQUIN_WEIGHTS_DIR"
SHIPPED_WEIGHTS = Path(__file__).parent / "weights"


class LearnedBeam(Task):
    """One beam over the whole board, for a shape that `has_network`."""

    module = "taquin.solvers.beams.learned.single"
    solver = "beam"
    heuristic = "learned"

    width: int | None = None  # without one, the beam is as wide as the time allows
    variant: int = 0  # searches of different variants take different ways


class LearnedSlideBeam(LearnedBeam):
    module = "taquin.solvers.beams.learned.slides"


class LearnedBlanksBeam(LearnedBeam):
    """For a problem in which several cells have the blank's name. Its solution selects among them."""

    module = "taquin.solvers.beams.learned.blanks"


LEARNED_BEAMS = {Metric.SINGLE: LearnedBeam, Metric.MULTI: LearnedSlideBeam}


def has_network(shape: Shape) -> bool:
    return weights_path(shape) is not None


def weights_name(shape: Shape) -> str:
    return str(shape).replace("@", "-home") + ".weights"


def weights_path(shape: Shape) -> Path | None:
    """The user's own file for the shape, or else the shipped one."""
    return _find(shape, os.environ.get(WEIGHTS_VARIABLE))


@lru_cache(maxsize=1024)
def _find(shape: Shape, own_folder: str | None) -> Path | None:
    folders = [Path(own_folder), SHIPPED_WEIGHTS] if own_folder else [SHIPPED_WEIGHTS]
    return next((path for folder in folders if (path := folder / weights_name(shape)).is_file()), None)
