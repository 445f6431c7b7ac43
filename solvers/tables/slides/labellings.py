"""Which tiles look alike in each of a shape's tables of slides.

A labelling is a picture of the goal, turned so that the last slide is horizontal: a letter for each tile's class, and
a dot for the blank.
"""

from taquin.solvers.model.problem import Shape


def labellings_for(shape: Shape, tier: str) -> list[tuple[str, ...]]:
    return []
