"""Starts the method that a request names."""

from taquin.daemon.express import solve_express
from taquin.daemon.scheduling.engine import Engine, OnEnd
from taquin.protocol import requests
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.prepare import prepare
from taquin.solvers.methods.request import Request
from taquin.solvers.methods.scramble import scramble
from taquin.solvers.methods.verify import verify


class Methods:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hinter = Hinter(engine.submit)

    def begin(self, request: Request, params: requests.Params, on_end: OnEnd) -> None:
        match params:
            case requests.SolveParams():
                request.start(solve_express(request, params), params.time_limit, params.priority)
            case requests.HintParams():
                request.start(self._hinter.hint(request, params), params.time_limit)
            case requests.ScrambleParams():
                request.start(scramble(request, params), params.time_limit)
            case requests.VerifyParams():
                request.start(verify(request, params))
            case requests.PrepareParams():
                request.start(prepare(request, params))
        self._engine.submit(request, on_end)
