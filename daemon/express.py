"""The express path: a small solve goes to one worker whole, and comes back as its reply.

The worker runs the plan only while it owes its first answer, which a lookup or a few milliseconds of proof may give.
A plan that is not done by then comes back as it stands, and goes on like any other.
"""

from collections.abc import Generator
from functools import lru_cache

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply, Request, Steps
from taquin.solvers.methods.solve import solve, stamp
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.resources import Needs
from taquin.solvers.plans.auto import SHORTCUT_CELLS, Lookup, is_patient
from taquin.solvers.plans.plan import BRIEF_SECONDS, FunctionPlan, Offer, Phase
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

_MEMORY = 2**24


def solve_express(request: Request, params: SolveParams) -> Steps[Reply]:
    """As `solve`, for any params."""
    plan: SolvePlan | None = None
    if _is_small(params):
        needs, is_lookup = _kind_of(params.goal, params.metric, params.optimal)
        if is_lookup or is_patient(params):
            task = FunctionTask(function=_open, arguments=(params,), seconds=BRIEF_SECONDS, wants_loader=True)
            # A proof is a search: it takes its turn, and is given up at the deadline.
            yield (express := FunctionPlan(task, Phase.QUICK_ANSWER if is_lookup else Phase.SEARCH, needs))
            if isinstance(express.outcome, Reply):
                return stamp(request, express.outcome, needs)
            plan = express.outcome
    return (yield from solve(request, plan or SolvePlan(params)))


def _is_small(params: SolveParams) -> bool:
    board = params.board
    is_plain = params.solver == "auto" and not params.stream and params.known is None and not params.all_solutions
    is_trivial = board.rows == 1 or board.cols == 1 or params.goal.is_met_by(board)
    return is_plain and len(board.tiles) <= SHORTCUT_CELLS and not is_trivial


@lru_cache(maxsize=256)
def _kind_of(goal: Goal, metric: Metric, optimal: bool) -> tuple[Needs, bool]:
    """What any board's plan for this goal needs, and whether it is a lookup."""
    plan = SolvePlan(SolveParams(Board(goal.rows, goal.cols, goal.tiles[::-1]), goal, optimal=optimal, metric=metric))
    return plan.needs, isinstance(plan.strategy, Lookup)


def _open(params: SolveParams, loader: Loader) -> Generator[None, None, Reply | SolvePlan]:
    """The worker's part."""
    plan, offer = SolvePlan(params), Offer(loader.resources)
    while plan.phase is Phase.QUICK_ANSWER and (task := plan.offer(offer)):
        with Run(task, plan.puzzle, loader, _MEMORY) as run:
            while not run.is_over:
                for event in (events := run.advance()):
                    plan.apply(event, task)
                if not events:
                    yield
    best = plan.state.best
    return Reply(plan.result(), best.encoded) if best and plan.stop else plan
