"""What a cluster reads from a solve's plan, on a worker or in the command."""

from dataclasses import replace
from typing import Any, TypeAlias

import msgpack

from taquin.protocol.requests import SolveParams, read_solve
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.auto import Auto
from taquin.solvers.plans.proving import Proving
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Ended, Run

Map: TypeAlias = dict[str, Any]


def read_params(params: Map) -> SolveParams:
    """The daemon leaves cores to a game unless it is told otherwise, which a cluster need not."""
    return replace(read_solve(params), max_workers=params.get("max_workers"))


def can_spread(params: SolveParams) -> bool:
    """Whether it asks for a proof that splits into subtrees."""
    return params.solver == "idastar" or (params.solver == "auto" and params.optimal)


def needs_of(plan: SolvePlan, tier: str) -> Needs:
    return plan.needs._replace(tier=tier) if plan.state.params.time_limit else Needs()


def proving_of(plan: SolvePlan) -> Proving | None:
    strategy = plan.strategy.proving if isinstance(plan.strategy, Auto) else plan.strategy
    return strategy if isinstance(strategy, Proving) else None


def run_here(task: Task, plan: SolvePlan) -> Ended:
    """Run a task that needs no kernel or table, and tell the plan what it finds."""
    run = Run(task, plan.puzzle, Loader(), memory=0, best_length=plan.best_length)
    while not isinstance(event := run.step(), Ended):
        if event is not None:
            plan.record(event)
    return event


def improvement(plan: SolvePlan, elapsed: float) -> Map:
    """The wire's `solve/solution`."""
    fields = plan.solution()
    assert plan.state.best is not None
    return {"moves": msgpack.unpackb(plan.state.best.encoded), **fields, "elapsed": elapsed}


def reply(plan: SolvePlan, elapsed: float) -> Map:
    """The wire's result of a plan that has stopped. Raises if it has no solution."""
    result = improvement(plan, elapsed) | plan.result() | {"warm": True}
    if plan.warnings:
        result["warnings"] = plan.warnings
    return result | run_here(plan.listing(), plan).outcome if plan.state.params.all_solutions else result
