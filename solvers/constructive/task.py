"""The constructive tasks. Each yields one solution, whatever time is left."""

from taquin.solvers.model.task import Task


class Rows(Task):
    """Row by row, then the last two rows column by column."""

    module = "taquin.solvers.constructive.search"
    solver = "rows"


class Fringe(Task):
    """A row, then a column, then the same on the board that is left."""

    module = "taquin.solvers.constructive.search"
    solver = "fringe"
