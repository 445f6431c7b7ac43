"""A task of the plain puzzle, to be run on a board under other rules."""

from taquin.solvers.model.task import Task
from taquin.solvers.naming.namings import Naming


class Named(Task):
    """It passes on solutions and the outcome, but no bound: that is one naming's alone.

    A board with walls needs a `solution`, and a whole-board learned beam.
    """

    module = "taquin.solvers.naming.search"

    plain: Task
    naming: Naming | None = None  # without one, the worker finds the cheapest
    solution: str | None = None  # or takes the naming under which these moves solve the board
    is_backward: bool = False  # with a `solution`: the blank walks home, and the search goes from the goal to there

    @property
    def solver(self) -> str:  # type: ignore[override]
        return self.plain.solver

    @property
    def heuristic_name(self) -> str | None:
        return self.plain.heuristic_name
