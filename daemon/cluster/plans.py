"""What a cluster reads from a solve's plan, on a worker or in the command."""

from dataclasses import replace

from taquin.protocol.requests import SolveParams, read_solve
from taquin.protocol.signatures import Map
from taquin.solvers.methods.request import Host, Request
from taquin.solvers.methods.solve import solve
from taquin.solvers.model.resources import Needs
from taquin.solvers.plans.auto import Auto
from taquin.solvers.plans.proving import Proving
from taquin.solvers.plans.solve import SolvePlan


def read_params(params: Map) -> SolveParams:
    """The daemon leaves cores to a game unless it is told otherwise, which a cluster need not."""
    return replace(read_solve(params), max_workers=params.get("max_workers"))


def can_distribute(params: SolveParams) -> bool:
    """Whether it asks for a proof that splits into subtrees."""
    return params.solver == "idastar" or (params.solver == "auto" and params.optimal)


def needs_of(plan: SolvePlan, tier: str) -> Needs:
    return plan.needs._replace(tier=tier) if plan.state.params.time_limit else Needs()


def proving_of(plan: SolvePlan) -> Proving | None:
    strategy = plan.strategy.proving if isinstance(plan.strategy, Auto) else plan.strategy
    return strategy if isinstance(strategy, Proving) else None


def start_solve(plan: SolvePlan, earlier_seconds: float = 0) -> Request:
    """A cluster has no other work to give way to, so it knows no priority."""
    request = Request("solve", Host())
    request.start(solve(request, plan.state.params, plan), plan.state.params.time_limit)
    request.arrived -= earlier_seconds
    return request
