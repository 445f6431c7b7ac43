"""A task of the plain puzzle, to be run on a board under other rules."""

from taquin.solvers.model.task import Task
from taquin.solvers.naming.namings import Naming


class Named(Task):
    """For a board without walls. It passes on solutions and the outcome, but no bound: that is one naming's alone."""

    module = "taquin.solvers.naming.search"

    plain: Task
    naming: Naming | None = None  # without one, the worker finds the cheapest

    @property
    def solver(self) -> str:  # type: ignore[override]
        return self.plain.solver

    @property
    def heuristic_name(self) -> str | None:
        return self.plain.heuristic_name
