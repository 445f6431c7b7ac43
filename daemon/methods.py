"""Gives a request to the engine, or first to the express path."""

from taquin.daemon.scheduling.engine import Engine, OnEnd
from taquin.daemon.scheduling.express import Glance
from taquin.daemon.workers.messages import ExpressResult
from taquin.protocol import requests, wire
from taquin.solvers.methods.dispatch import start
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.request import Request
from taquin.solvers.plans.solve import SolvePlan


class Methods:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hinter = Hinter(engine.submit)

    def begin(self, request: Request, params: requests.Params, on_end: OnEnd, plan: SolvePlan | None = None) -> None:
        """`plan` is a solve's, if a worker has begun it."""
        start(request, params, self._hinter, plan)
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
