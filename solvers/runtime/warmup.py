"""Runs each newly loaded search once, on an easy board of each shape in use.

A first run reads the shape's network, and has Numba work out the arguments' types. That takes several milliseconds,
which a request with a short time limit does not have.
"""

from dataclasses import replace

from taquin.solvers.model.events import TaskEvent
from taquin.solvers.model.problem import Shape
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.prepare import easy_request
from taquin.solvers.plans.solve import QUICK_CELLS, SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

_MEMORY = 2**26
_SECONDS = 0.5  # enough to read a network


class WarmUp:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._done: dict[Shape, set[object]] = {Shape(4, 4): set()}

    def catch_up(self, loaded: str | Shape) -> list[TaskEvent]:
        """A search that fails here, as on damaged weights, is left for the request that needs it to report."""
        events = []
        for shape in [loaded] if isinstance(loaded, Shape) else list(self._done):
            if shape.rows > 1 and shape.cells <= QUICK_CELLS:
                for solver in ("auto", "weighted-astar", "beam", "idastar"):
                    events += self._run_once(SolvePlan(easy_request(shape, solver)), shape)
        return events

    def _run_once(self, plan: SolvePlan, shape: Shape) -> list[TaskEvent]:
        done, task = self._done.setdefault(shape, set()), plan.offer(Offer(self._loader.resources, BRIEF_SECONDS))
        if task is None or (task.module, task.tables) in done:
            return []
        done.add((task.module, task.tables))
        return Run(replace(task, seconds=_SECONDS), plan.puzzle, self._loader, _MEMORY).finish()
