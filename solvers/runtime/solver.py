"""The client's methods, run in the calling thread."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from taquin.protocol import names, signatures
from taquin.protocol.errors import DaemonError
from taquin.protocol.locations import cache_dir
from taquin.protocol.pausing import complete
from taquin.protocol.requests import Params, SolveParams, read_params
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Closing, Map, method_of
from taquin.solvers.methods.dispatch import start
from taquin.solvers.methods.hint import Hinter
from taquin.solvers.methods.request import Host, Reply, Request, to_map
from taquin.solvers.model.events import Cancel, Provisioned
from taquin.solvers.plans.auto import SHORTCUT_CELLS
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.builder import OverCapError, provide
from taquin.solvers.runtime.loader import Loader, StaleTablesError
from taquin.solvers.runtime.local import drive
from taquin.solvers.runtime.shortcut import settle
from taquin.solvers.runtime.warmup import WarmUp

T = TypeVar("T")

_PROGRESS_SECONDS = 0.25


class SolverStream(Closing, Generic[T]):
    """The solutions of one search, which runs only while the next is waited for. The last is the reply."""

    def __init__(self, solver: "Solver", call: signatures.Request[T]) -> None:
        call.params["stream"] = True
        self._wants_cancel = False
        self._solutions = (call.read(solution) for solution in solver._run(call, lambda: self._wants_cancel))

    def __iter__(self) -> Generator[T, None, None]:
        try:
            for solution in self._solutions:  # noqa: UP028 (leaving the loop must leave the reply to be read)
                yield solution
        finally:
            self.cancel()

    def __next__(self) -> T:
        return next(self._solutions)

    def cancel(self) -> None:
        """End the search. The reply still comes. Safe in any thread and in a signal handler."""
        self._wants_cancel = True

    def close(self) -> None:
        """End the search, and discard what has not been read."""
        self._solutions.close()


class Solver(Closing):
    """`Client`'s methods with no daemon and no socket, on one core. It shares the daemon's cache.

    A call first compiles and builds whatever it lacks, and that does not count against its time limit.
    """

    def __init__(self) -> None:
        self._cache, self._loader, self._host = Path(cache_dir()), Loader(), Host()
        self._hinter = Hinter(submit=None)
        self._lock = threading.RLock()  # threads take turns, a slice each

    def close(self) -> None:
        """Let go of the tables. A later call maps them again."""
        with self._lock:
            self._loader = Loader()

    def _reply(self, call: signatures.Request[T]) -> T:
        return call.read(deque(self._run(call, bool), maxlen=1)[0])

    def _run(self, call: signatures.Request[Any], wants_cancel: Callable[[], bool]) -> Generator[Map, None, None]:
        """Each streamed solution, and last the reply."""
        request, params, loader = Request(call.method, self._host), _read(call), self._loader
        begun = self._shortcut(params, request.arrived)
        if isinstance(begun, Reply):
            yield to_map(*begun)
            return
        notifications: deque[tuple[str, Map, bytes | None]] = deque()
        if call.params.get("stream"):
            request.notify = lambda *notification: notifications.append(notification)
        with self._lock:
            start(request, params, self._hinter, begun)
        slices, provided, reported_at = drive(request, loader), None, request.arrived
        while not request.is_over:
            with self._lock:
                if wants_cancel() and not request.owes_answer:
                    request.apply(Cancel("cancelled"))
                elif isinstance(request.plan, SolvePlan) and request.owes_answer:
                    next(slices)  # a first answer waits for no compiler
                elif request.plan is not provided or not loader.resources.meets(request.plan.needs):
                    provided = request.plan
                    self._provide(request, loader, call.on_progress or bool)
                else:
                    next(slices)
            if request.notify and time.perf_counter() - reported_at > _PROGRESS_SECONDS:
                reported_at = time.perf_counter()
                request.send_progress(is_running=True)
            while notifications:
                method, fields, moves = notifications.popleft()
                if method == names.SOLUTION:
                    paused_at = time.perf_counter()
                    yield to_map(fields, moves)
                    request.postpone(time.perf_counter() - paused_at)
                elif call.on_progress:
                    call.on_progress(Progress.from_wire(fields))
        slices.close()
        yield to_map(*request.result())

    def _shortcut(self, params: Params, arrived: float) -> Reply | SolvePlan | None:
        if not isinstance(params, SolveParams) or len(params.board.tiles) > SHORTCUT_CELLS:
            return None
        if params.stream or params.solver != "auto":
            return None
        try:
            outcome: Reply | SolvePlan | None = complete(settle(params, arrived, self._loader))
        except StaleTablesError:
            return None
        return outcome

    def _provide(self, request: Request, loader: Loader, on_progress: Callable[[Progress], object]) -> None:
        began, plan = time.perf_counter(), request.plan
        if not loader.resources.meets(plan.needs):
            try:
                provide(plan.needs, loader, self._cache, 1, on_progress)
            except (OSError, OverCapError) as error:
                advice = "make room, or set TAQUIN_CACHE_DIR"
                raise DaemonError(f"cannot fill the cache {self._cache} ({error}): {advice}") from None
            for item in plan.needs.items:
                WarmUp(loader).catch_up(item)
        if isinstance(plan, SolvePlan) and (function := plan.state.params.options.function) is not None:
            loader.module("taquin.solvers.guided.own").compile_ahead(function)
        request.postpone(time.perf_counter() - began)
        request.apply(Provisioned(loader.resources, is_met=True))

    solve = method_of(signatures.solve, _reply)
    stream = method_of(signatures.solve, SolverStream, "stream")
    hint = method_of(signatures.hint, _reply)
    scramble = method_of(signatures.scramble, _reply)
    verify = method_of(signatures.verify, _reply)
    review = method_of(signatures.review, _reply)
    prepare = method_of(signatures.prepare, _reply)


def _read(call: signatures.Request[Any]) -> Params:
    """All but a function goes through the wire's encoding, so that it means what it does there."""
    params, options = call.params, call.params.get("options")
    function = options.get("heuristic") if isinstance(options, Mapping) else None
    if callable(function):
        params = {**params, "options": {**params["options"], "heuristic": None}}
    params = signatures.as_on_the_wire(params, call.method)
    if callable(function):
        params["options"]["heuristic"] = function
    read = read_params(call.method, params)
    if isinstance(read, SolveParams):
        read.priority = "interactive"  # there is no other work to give way to
    return read
