"""A plan decides which tasks a request needs. It does no I/O and reads no clock.

Whoever runs it does two things: `offer` it a worker, and `apply` an event. Only `apply` changes its phase:

    QUICK_ANSWER or SLOW_ANSWER  ──►  SEARCH  ──►  DONE

A deadline ends a plan only in SEARCH, and is remembered until then. A cancel or an error ends it in any phase.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from taquin.protocol.errors import InternalError, NotFoundError, RequestCancelledError, TaquinError
from taquin.solvers.model.events import Cancel, Counted, Deadline, Ended, Event, Failed, Lost, Provisioned
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.model.task import NO_SOLUTION, Task

BRIEF_SECONDS = 0.01  # a task this short runs to its end unpaused, and so needs no room to wait in


class Phase(IntEnum):
    QUICK_ANSWER = 0  # it owes an answer, and its next task gives one within a millisecond or two
    SLOW_ANSWER = 1  # it owes an answer that takes longer, as a 100x100's does
    SEARCH = 2
    DONE = 3


@dataclass(slots=True)
class Offer:
    """A free worker, and what the request can expect of it."""

    resources: Resources
    seconds: float = math.inf  # of search on this worker before the deadline
    longest: float = math.inf  # the longest task that the worker has room for
    turn: float = 0.1  # a good length for a task that can be cut to any
    workers: int = 1  # that the request's share comes to


class Plan:
    phase = Phase.SEARCH
    stop: str | None = None  # why it is DONE, as the wire says it
    error: TaquinError | None = None  # set instead, if the request must fail
    puzzle: Puzzle | None = None
    needs = Needs()
    max_workers: int | None = 1  # None for all
    best_length = NO_SOLUTION
    expanded = generated = 0
    _is_expired = False

    def offer(self, offer: Offer) -> Task | None:
        """None means: not until an event, or a worker with room for a longer task."""
        return None

    def apply(self, event: Event, task: Task | None = None) -> None:
        """`task` is the one that the event comes from, if any."""
        if self.phase is Phase.DONE:
            return
        if isinstance(event, Counted):
            self.expanded += event.expanded
            self.generated += event.generated
            return
        if isinstance(event, Cancel):
            self.stop = event.reason
        elif isinstance(event, Deadline):
            self._is_expired = True
        else:
            self._take(event, task)
        if self.stop is None and self._is_expired and self.phase is Phase.SEARCH:
            self.stop = "time_limit"
        if self.stop or self.error:
            self.phase = Phase.DONE

    def progress(self) -> dict[str, Any] | None:
        """The parameters of a `taquin/progress`, if there is anything to say."""
        return None

    def missing(self, what: str) -> TaquinError:
        """The error for a plan that stopped before it had a result."""
        if self.stop in ("cancelled", "shutdown"):
            cause = "the request was cancelled" if self.stop == "cancelled" else "the daemon stopped"
            return RequestCancelledError(f"{cause} before there was {what}", stop=self.stop)
        if self.stop == "worker_lost":
            return InternalError(f"workers died twice before there was {what}", stop=self.stop)
        causes = {
            "time_limit": "time ran out",
            "memory_limit": "memory ran out",
            "target_length": "target_length was shown to be out of reach",
        }
        return NotFoundError(
            f"{causes.get(self.stop or '', 'the search ended')} before there was {what}", stop=self.stop
        )

    def _take(self, event: Event, task: Task | None) -> None:
        """Take in a task's event, or a change of the resources. It may set `phase`, `stop` or `error`."""


class FunctionPlan(Plan):
    """One call of a function, in a worker that has the `awaited` kernels."""

    def __init__(self, task: FunctionTask, phase: Phase, needs: Needs, awaited: tuple[str, ...] = ()) -> None:
        self._task, self.phase, self.needs, self._awaited = task, phase, needs, awaited
        self._is_out = False
        self.outcome: Any = None

    def offer(self, offer: Offer) -> Task | None:
        if self._is_out or offer.longest <= BRIEF_SECONDS or not offer.resources.kernels.issuperset(self._awaited):
            return None
        self._is_out = True
        return self._task

    def _take(self, event: Event, task: Task | None) -> None:
        if isinstance(event, Ended):
            self.outcome, self.stop = event.outcome, "memory_limit" if event.out_of_memory else "finished"
        elif isinstance(event, Failed):
            self.error = event.error
        elif isinstance(event, Lost):
            self._is_out = False
        elif isinstance(event, Provisioned) and not event.resources.failures.keys().isdisjoint(self._awaited):
            self.stop = "finished"
