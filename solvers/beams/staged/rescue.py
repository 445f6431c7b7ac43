"""Places tiles by the constructive method, which cannot fail, when the beam is stuck or has no time left."""

from collections.abc import Generator
from itertools import islice

from taquin.solvers.constructive import search as constructive
from taquin.solvers.constructive.grid import Grid
from taquin.solvers.constructive.line import Line, View
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Context, Found


def fill_line(problem: Problem, is_column: bool, count: int) -> Generator[None, None, str]:
    """Moves that place at least the first `count` tiles of the last row or column, from the far corner on."""
    shape = problem.shape
    if shape.cells <= 4:
        return (yield from finish(problem))
    view = View(shape.cells - 1, -shape.cols, -1, shape.rows, shape.cols)
    view = view.transposed() if is_column else view
    # The last two tiles of a line go in together.
    moves = "".join(islice(Line(Grid(problem), view, shape.metric).fill(), count if count <= view.width - 2 else None))
    yield None
    return moves


def finish(problem: Problem) -> Generator[None, None, str]:
    """A whole solution."""
    moves = ""
    for event in constructive.run(Fringe(), Context(problem)):
        moves = event.moves if isinstance(event, Found) else moves
        yield None
    return moves
