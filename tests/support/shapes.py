"""Shapes to test on."""

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import SYMMETRIES, Shape


def small_shapes(rows, cols, metric=Metric.SINGLE):
    """Every home of the blank on a board of this size, as the canonical shapes that searches are given."""
    return sorted({min(map(Shape(rows, cols, home, metric).turned, SYMMETRIES)) for home in range(rows * cols)})


SMALL_SHAPES = [shape for size in ((2, 2), (2, 3), (2, 4), (3, 3)) for shape in small_shapes(*size)]
SMALL_SLIDE_SHAPES = [Shape(shape.rows, shape.cols, shape.home, Metric.MULTI) for shape in SMALL_SHAPES]
