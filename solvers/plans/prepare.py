"""The plan of a `prepare` request. It has no tasks: it only has needs, and ends when every worker has them met."""

from taquin.protocol.errors import NotFoundError
from taquin.solvers.astar.task import LADDERS
from taquin.solvers.beams.heuristic.task import HEURISTIC_BEAMS
from taquin.solvers.idastar.tasks import WITH_TABLES, WITHOUT_TABLES
from taquin.solvers.model.events import Event, Provisioned
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.auto import is_enumerated
from taquin.solvers.plans.beams import learned_kernels
from taquin.solvers.plans.plan import Plan
from taquin.solvers.plans.shortening import shortening_kernels
from taquin.solvers.tables.catalog import table_sets
from taquin.solvers.tables.exact import DESCENTS


def everything_for(shape: Shape, tier: str) -> Needs:
    """What any solver could use on the shape."""
    if shape.rows == 1:
        return Needs(shape=shape)
    has_tables = bool(table_sets(shape, tier))
    kernels = [DESCENTS[shape.metric].module] * is_enumerated(shape)
    kernels += learned_kernels(shape)
    kernels += [tasks[shape.metric].module for tasks in (LADDERS, WITHOUT_TABLES, HEURISTIC_BEAMS)]
    kernels += shortening_kernels(shape)
    kernels += [WITH_TABLES[shape.metric].module] * has_tables
    return Needs(tuple(kernels), shape, tier)


class PreparePlan(Plan):
    def __init__(self, shape: Shape, tier: str) -> None:
        self.needs = everything_for(shape, tier)

    def _take(self, event: Event, task: Task | None) -> None:
        if not isinstance(event, Provisioned):
            return
        resources = event.resources
        failures = [resources.failures[item] for item in self.needs.items if item in resources.failures]
        if event.is_met:
            self.stop = "finished"
        elif failures and not resources.meets(self.needs):
            self.error = NotFoundError(failures[0])
