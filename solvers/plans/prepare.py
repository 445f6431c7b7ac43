"""The plan of a `prepare` request. It has no tasks: it only has needs, and ends when every worker has them met."""

from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.solvers.astar.task import Ladder
from taquin.solvers.beams.heuristic.task import HeuristicBeam
from taquin.solvers.idastar.tasks import WITH_TABLES, WITHOUT_TABLES
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.plans.auto import is_enumerated
from taquin.solvers.plans.beams import learned_kernels
from taquin.solvers.plans.plan import Plan
from taquin.solvers.plans.shortening import shortening_kernels
from taquin.solvers.tables.catalog import table_sets
from taquin.solvers.tables.exact import DESCENTS


def everything_for(shape: Shape, tier: str) -> Needs:
    """What any solver could use on the shape."""
    if shape.rows == 1:
        return Needs()
    has_tables = bool(table_sets(shape, tier))
    kernels = [DESCENTS[shape.metric].module] * is_enumerated(shape, "best")
    kernels += [*learned_kernels(shape), Ladder.module, WITHOUT_TABLES[shape.metric].module, HeuristicBeam.module]
    kernels += shortening_kernels(shape)
    kernels += [WITH_TABLES[shape.metric].module] * has_tables
    return Needs(tuple(kernels), shape if has_tables else None, tier)


class PreparePlan(Plan):
    def __init__(self, goal: Goal, tier: str, metric: Metric) -> None:
        self.needs = everything_for(Shape.of(goal, metric), tier)
        self.failure: str | None = None

    def notice_failures(self, resources: Resources) -> None:
        for item in (*self.needs.kernels, self.needs.shape):
            if item in resources.failures and not resources.meets(self.needs):
                self.failure = resources.failures[item]
                self.halt("finished")
