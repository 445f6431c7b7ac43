"""The ways in which a shape's boards can be looked up in tables of slides."""

from functools import lru_cache
from typing import NamedTuple

from taquin.solvers.model.problem import SYMMETRIES, Shape, Symmetry
from taquin.solvers.tables.slides.layout import MOST_VIEWS, SlideTableSpec


class SlideView(NamedTuple):
    table: SlideTableSpec
    symmetry: Symmetry  # from the board to the table
    class_of: tuple[int, ...]  # by tile; the blank's is 0


@lru_cache(maxsize=256)
def slide_views(shape: Shape, labellings: tuple[str, ...]) -> tuple[list[SlideView], list[SlideView]]:
    """Those for solutions whose last slide is vertical, and those where it is horizontal.

    A table does not say where in its row the goal has the blank. So it can always be read in a mirror too.
    """
    found: tuple[dict[tuple[int, ...], SlideView], ...] = {}, {}
    for table in map(SlideTableSpec.of, labellings):
        for symmetry in SYMMETRIES:
            turned = shape.turned(symmetry)
            if (turned.rows, turned.cols, turned.home // turned.cols) == (table.rows, table.cols, table.blank_row):
                classes = (*table.classes[: turned.home], 0, *table.classes[turned.home :])
                class_of = tuple(classes[cell] for cell in symmetry.cells(shape.rows, shape.cols))
                tiles = class_of[: shape.home] + class_of[shape.home + 1 :]
                first_alike = tuple(map(tiles.index, tiles))  # the same for views that only name their classes apart
                found[not symmetry.transpose].setdefault(first_alike, SlideView(table, symmetry, class_of))
    return list(found[0].values())[:MOST_VIEWS], list(found[1].values())[:MOST_VIEWS]
