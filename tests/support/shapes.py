"""Shapes to test on."""

from taquin.solvers.model.problem import SYMMETRIES, Shape


def small_shapes(rows, cols):
    """Every home of the blank on a board of this size, as the canonical shapes that searches are given."""
    return sorted({min(map(Shape(rows, cols, home).turned, SYMMETRIES)) for home in range(rows * cols)})


SMALL_SHAPES = [shape for size in ((2, 2), (2, 3), (2, 4), (3, 3)) for shape in small_shapes(*size)]
