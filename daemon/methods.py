"""Starts the method that a request names."""

from taquin.daemon.scheduling.engine import Engine, OnEnd
from taquin.daemon.scheduling.express import Glance
from taquin.daemon.workers.messages import ExpressResult
from taquin.protocol import requests, wire
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.prepare import prepare
from taquin.solvers.methods.request import Request
from taquin.solvers.methods.review import review
from taquin.solvers.methods.scramble import scramble
from taquin.solvers.methods.solve import solve
from taquin.solvers.methods.verify import verify
from taquin.solvers.plans.solve import SolvePlan


class Methods:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hinter = Hinter(engine.submit)

    def begin(self, request: Request, params: requests.Params, on_end: OnEnd, plan: SolvePlan | None = None) -> None:
        """`plan` is a solve's, if a worker has begun it."""
        match params:
            case requests.SolveParams():
                request.start(solve(request, params, plan), params.time_limit, params.priority)
            case requests.HintParams():
                request.start(self._hinter.hint(request, params), params.time_limit)
            case requests.ScrambleParams():
                request.start(scramble(request, params), params.time_limit)
            case requests.VerifyParams():
                request.start(verify(request, params))
            case requests.ReviewParams():
                request.start(review(request, params), params.time_limit)
            case requests.PrepareParams():
                request.start(prepare(request, params))
        self._engine.submit(request, on_end)

    def begin_express(self, request: Request, frame: bytes, small: Glance, on_end: OnEnd) -> bool:
        """False if it must be read and begun as usual. Its outcome may be the encoded reply."""

        def take(result: ExpressResult) -> None:
            outcome = wire.read_message(frame) if result is None else result
            if isinstance(outcome, SolvePlan):
                self.begin(request, outcome.state.params, on_end, outcome)
            elif isinstance(outcome, wire.Request):
                self.begin(request, outcome.params, on_end)
            else:
                request.end(outcome.error if isinstance(outcome, wire.Refusal) else outcome)
                on_end(request)

        # Only the daemon knows the warnings that a reply must carry.
        return not self._engine.provisioner.is_impaired and self._engine.express.admit(request, frame, small, take)
