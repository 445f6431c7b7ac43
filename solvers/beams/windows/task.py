"""Which problems the window beam serves. Importing this does not load Numba."""

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.task import SHIPPED_WEIGHTS, weights_path
from taquin.solvers.model.problem import Problem, Shape

SHORTEST_SIDE, LONGEST_SIDE = 4, 32

_LEAST_CELLS = 37
_BEATEN = {None, SHIPPED_WEIGHTS / "8x8.weights"}  # any other network of the board's size comes first
# With less time the other beams do better. Past the longest side that it was trained on, it needs much more.
_SECONDS_A_UNIT, _SECONDS_A_CELL, _TRAINED_SIDE = 3e-5, 1.2e-4, 20
_NARROW_FACTOR = 3  # and so it does on the narrowest boards, where it is often stuck


def has_windows(shape: Shape) -> bool:
    fits = shape.cells >= _LEAST_CELLS and shape.rows >= SHORTEST_SIDE and shape.cols <= LONGEST_SIDE
    if not fits or shape.metric is not Metric.SINGLE:
        return False
    return {weights_path(shape), weights_path(shape._replace(home=0))} <= _BEATEN


def suits_windows(problem: Problem, seconds: float) -> bool:
    """Whether the window beam is the best one for this problem, in so much time."""
    cells = problem.shape.cells
    if not has_windows(problem.shape) or problem.manhattan <= cells:
        return False
    unit_seconds = _SECONDS_A_UNIT * max(problem.shape.cols / _TRAINED_SIDE, 1) ** 2
    unit_seconds *= _NARROW_FACTOR if problem.shape.rows == SHORTEST_SIDE else 1
    return seconds >= unit_seconds * problem.manhattan + _SECONDS_A_CELL * cells
