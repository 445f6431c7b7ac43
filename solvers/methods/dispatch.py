"""Starts the method that a request's params are for."""

from taquin.protocol import requests
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.prepare import prepare
from taquin.solvers.methods.request import Request
from taquin.solvers.methods.review import review
from taquin.solvers.methods.scramble import scramble
from taquin.solvers.methods.solve import solve
from taquin.solvers.methods.verify import verify
from taquin.solvers.plans.solve import SolvePlan


def start(request: Request, params: requests.Params, hinter: Hinter, plan: SolvePlan | None = None) -> None:
    """`plan` is a solve's, if it was begun elsewhere."""
    match params:
        case requests.SolveParams():
            request.start(solve(request, params, plan), params.time_limit, params.priority)
        case requests.HintParams():
            request.start(hinter.hint(request, params), params.time_limit)
        case requests.ScrambleParams():
            request.start(scramble(request, params), params.time_limit)
        case requests.VerifyParams():
            request.start(verify(request, params))
        case requests.ReviewParams():
            request.start(review(request, params), params.time_limit)
        case requests.PrepareParams():
            request.start(prepare(request, params))
