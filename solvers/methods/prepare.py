"""The method `prepare`."""

from taquin.protocol.requests import PrepareParams
from taquin.solvers.methods.request import Reply, Request, Steps
from taquin.solvers.model.problem import Shape
from taquin.solvers.plans.general import needs_for
from taquin.solvers.plans.prepare import PreparePlan, enough_for, everything_for
from taquin.solvers.tables.catalog import table_sets


def prepare(request: Request, params: PrepareParams) -> Steps[Reply]:
    shape = Shape.of(params.goal, params.metric)
    if not params.goal.is_plain and not params.options.is_textbook:
        needs = needs_for(params.goal, params.metric)._replace(tier=params.tier)
    elif params.solver is None:
        needs = everything_for(shape, params.tier)
    else:
        needs = enough_for(shape, params.tier, params.solver, params.options)
    yield (plan := PreparePlan(needs))
    if plan.stop != "finished":
        raise request.explain(plan.missing("anything prepared"))
    strongest = table_sets(needs.shape, params.tier)[-1:] if needs.shape else ()
    tables = [{"name": spec.filename, "bytes": spec.size} for table_set in strongest for spec in table_set.tables]
    return Reply({"tier": params.tier, "tables": tables, "elapsed": request.elapsed})
