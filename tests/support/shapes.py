"""Shapes to test on."""

from taquin.solvers.problem import SYMMETRIES, Shape


def small_shapes(rows, cols):
    """Every home of the blank on a board of this size, as the canonical shapes that searches are given."""
    return sorted({min(map(Shape(rows, cols, home).turned, SYMMETRIES)) for home in range(rows * cols)})
