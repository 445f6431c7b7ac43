"""The one record of a request, from its arrival to its reply. The daemon, Dask and in-process use share it."""

import logging
import math
import time
from collections.abc import Callable, Generator, Hashable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import msgpack

from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.names import PROGRESS, SOLUTION
from taquin.protocol.pausing import complete
from taquin.solvers.model.events import Cancel, Deadline, Event
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Bound, Task
from taquin.solvers.plans.plan import FunctionPlan, Offer, Phase, Plan
from taquin.solvers.plans.solve import SolvePlan

Result = TypeVar("Result")
Steps: TypeAlias = Generator[Plan, None, Result]  # a method at work. It is resumed when its plan is DONE.
Notify: TypeAlias = Callable[[str, dict[str, Any], bytes | None], None]  # a notification's method, params and moves

SMALL_CELLS = 400  # work on so many cells or moves is too short to be worth a worker
_NO_PLAN = Plan()
_log = logging.getLogger(__name__)


class Reply(NamedTuple):
    result: dict[str, Any]
    moves: bytes | None = None  # the field of that name, already encoded


def to_map(fields: dict[str, Any], moves: bytes | None) -> dict[str, Any]:
    """A solution or a reply, as the wire has it."""
    return {"moves": msgpack.unpackb(moves), **fields} if moves else fields


class Host:
    """What a method may ask of whatever runs it. This one has all that it needs before it begins."""

    now: Callable[[], float] = time.perf_counter

    def is_warm(self, needs: Needs) -> bool:
        """Whether waiting would bring nothing more."""
        return True

    def warnings(self, needs: Needs | None = None) -> list[str]:
        """Why searches with these needs, or any, are weaker than they should be."""
        return []

    def progress(self, needs: Needs) -> dict[str, Any] | None:
        """How far the needs are from being met, if anything is being built for them."""
        return None


class Request:
    """It has a plan's face, and goes from one plan to the next by itself."""

    id: Hashable = None
    client: Hashable = None  # whose share of the workers it runs on
    notify: Notify | None = None  # set if it streams
    plan = _NO_PLAN
    is_over = False
    outcome: Any = None  # by then: what the method returned, or a TaquinError
    deadline = math.inf
    search_seconds = math.inf  # a background request's time limit, which falls only while it runs
    is_background = False
    worker_losses = 0.0  # since a task of it last ended
    _interruption: Deadline | Cancel | None = None  # it holds for every later plan too
    _last_progress: dict[str, Any] | None = None

    def __init__(self, method: str, host: Host, arrived: float | None = None) -> None:
        self.method, self.host = method, host
        self.arrived = host.now() if arrived is None else arrived

    @property
    def elapsed(self) -> float:
        return self.host.now() - self.arrived

    @property
    def owes_answer(self) -> bool:
        return self.plan.phase < Phase.SEARCH

    def postpone(self, seconds: float) -> None:
        """Leave so many seconds out of its time."""
        self.arrived += seconds
        self.deadline += seconds

    def start(self, steps: Steps[Any], time_limit: float = math.inf, priority: str = "interactive") -> None:
        """Fix the deadline, and take the method to its first plan."""
        self._steps, self.is_background = steps, priority == "background"
        if self.is_background:
            self.search_seconds = time_limit
        else:
            self.deadline = self.arrived + time_limit
        if self.search_seconds <= 0 or self.deadline <= self.host.now():
            self._interruption = self._interruption or Deadline()
        self._advance()

    def offer(self, offer: Offer) -> Task | None:
        try:
            return self.plan.offer(offer)
        except Exception as fault:  # one request's bug must not stop the others
            self._advance(fault)
            return None

    def apply(self, event: Event, task: Task | None = None) -> None:
        """`task` must be one of the current plan's."""
        plan, best_length = self.plan, self.plan.best_length
        if isinstance(event, Deadline | Cancel) and not isinstance(self._interruption, Cancel):
            self._interruption = event
        if plan is _NO_PLAN:  # it has not been started, or is over
            return
        try:
            plan.apply(event, task)
            if plan.best_length < best_length:
                self._send_solution(plan)
            elif isinstance(event, Bound) and plan.phase is not Phase.DONE:
                self.send_progress(is_running=True)
        except Exception as fault:
            self._advance(fault)
            return
        if plan.phase is Phase.DONE:
            self._advance(plan.error)

    def end(self, outcome: Any) -> None:
        self.plan, self.is_over, self.outcome = _NO_PLAN, True, outcome

    def result(self) -> Any:
        """What the method returned. Raises its error instead."""
        if isinstance(self.outcome, TaquinError):
            raise self.outcome
        return self.outcome

    def _send_solution(self, plan: Plan) -> None:
        if self.notify and isinstance(plan, SolvePlan) and plan.state.best:
            self.notify(
                SOLUTION,
                {**plan.state.solution(plan.expanded, plan.generated), "elapsed": self.elapsed},
                plan.state.best.encoded,
            )

    def send_progress(self, *, is_running: bool) -> None:
        if self.notify:
            progress = (None if is_running else self.host.progress(self.plan.needs)) or self.plan.progress()
            if progress is not None and progress != self._last_progress:
                self._last_progress = progress
                self.notify(PROGRESS, progress, None)

    def explain(self, error: TaquinError) -> TaquinError:
        """Add to the error of a plan that found nothing whatever is known of the cause."""
        causes = self.host.warnings(self.plan.needs)
        if self.plan.stop == "time_limit" and not self.host.is_warm(self.plan.needs):
            causes.append(
                "the solvers are still compiling or loading: try again shortly, allow more time,"
                " or first wait for `prepare` (`taquin tables build RxC`)"
            )
        error.message = "; ".join([error.message, *causes])
        return error

    def _advance(self, error: Exception | None = None) -> None:
        """Take the method to its next plan that has to wait, or to its end. `error` is raised in it."""
        try:
            while True:
                self.plan = plan = self._steps.throw(error) if error else next(self._steps)
                if self._interruption:
                    plan.apply(self._interruption)
                if plan.phase is not Phase.DONE:
                    return
                error = plan.error
        except StopIteration as end:
            self.end(end.value)
        except TaquinError as refusal:
            self.end(refusal.with_traceback(None))
        except Exception as fault:
            _log.exception("a %s request failed", self.method)
            self.end(InternalError(f"taquin failed on this request: {fault!r}"))


def call(request: Request, what: str, function: Callable[..., Any], *arguments: Any, is_small: bool) -> Steps[Any]:
    """A small call is made on the spot, and any other in a worker. `what` names its result, for errors."""
    if not is_small:
        return (yield from call_in_worker(request, what, FunctionTask(function=function, arguments=arguments)))
    return complete(function(*arguments))


def call_in_worker(request: Request, what: str, task: FunctionTask) -> Steps[Any]:
    yield (plan := FunctionPlan(task, Phase.SLOW_ANSWER, Needs()))
    if plan.stop != "finished":
        raise request.explain(plan.missing(what))
    return plan.outcome
