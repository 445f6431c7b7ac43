"""The plan of a `prepare` request. It has no tasks: it only has needs, and ends when every worker has them met."""

from dataclasses import replace

from taquin.protocol.errors import NotFoundError
from taquin.protocol.goal import Goal
from taquin.protocol.moves import after
from taquin.protocol.requests import Options, SolveParams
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
from taquin.solvers.plans.solve import SolvePlan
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


def enough_for(shape: Shape, tier: str, solver: str, options: Options) -> Needs:
    """What one solver needs for a good answer. `auto` gets that from its exact table, or else from its beams."""
    if shape.rows == 1:
        return Needs()
    if solver == "auto" and not is_enumerated(shape):
        solver = "beam"
    needs = SolvePlan(replace(easy_request(shape, solver), options=options)).needs
    return Needs(needs.kernels[:1] if solver == "auto" else needs.kernels, needs.shape, tier)


def easy_request(shape: Shape, solver: str) -> SolveParams:
    goal = Goal(shape.rows, shape.cols, (*range(1, shape.home + 1), 0, *range(shape.home + 1, shape.cells)))
    return SolveParams(after(goal, "RD"), goal, solver, stream=True, metric=shape.metric)


class PreparePlan(Plan):
    def __init__(self, needs: Needs) -> None:
        self.needs = needs

    def _take(self, event: Event, task: Task | None) -> None:
        if not isinstance(event, Provisioned):
            return
        resources = event.resources
        failures = [resources.failures[item] for item in self.needs.items if item in resources.failures]
        if event.is_met:
            self.stop = "finished"
        elif failures and not resources.meets(self.needs):
            self.error = NotFoundError(failures[0])
