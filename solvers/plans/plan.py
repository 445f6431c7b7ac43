"""What a scheduler sees of a plan, and the simplest plan."""

import math
from dataclasses import dataclass
from typing import Any

from taquin.protocol.errors import InternalError, NotFoundError, RequestCancelledError, TaquinError
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.model.task import NO_SOLUTION, Bound, Task
from taquin.solvers.runtime.runner import Ended

BRIEF_SECONDS = 0.01  # a task this short runs to its end unpaused, and so needs no room to wait in


@dataclass(slots=True)
class Offer:
    """A free worker, and what the request can expect of it."""

    resources: Resources
    seconds: float = math.inf  # of running time on this worker before the deadline
    longest: float = math.inf  # the longest task that the worker has room for
    turn: float = 0.1  # a good length for a task that can be cut to any
    workers: int = 1  # that the request's share comes to


class Plan:
    """Hands out tasks until `stop` is set."""

    puzzle: Puzzle | None = None
    needs = Needs()
    stop: str | None = None
    best_length = NO_SOLUTION
    owes_answer = False  # it goes before other plans, and on past its deadline
    has_quick_task = False
    is_hurried = False  # its time is so short that other workers should not wait for its quick task
    expanded = generated = 0

    def quick_task(self, resources: Resources, is_alone: bool = False) -> Task | None:
        """A task of a millisecond or so that gives the first answer. Called only while `has_quick_task`.

        A plan that `is_alone` on the daemon holds nobody up, and its task may take a few.
        """
        return None

    def next_task(self, offer: Offer) -> Task | None:
        """None means: not until a task reports, the resources change, or a worker has room for a longer task."""
        return None

    def record(self, event: Solved | Bound) -> None:
        """Take in what a task found."""

    def count(self, expanded: int, generated: int) -> None:
        self.expanded += expanded
        self.generated += generated

    def finish(self, task: Task, ended: Ended) -> None:
        """Take in the end of a task."""

    def lose(self, task: Task) -> None:
        """The task will never end, and may be handed out again."""

    def survives(self, task: Task, error: TaquinError) -> bool:
        """The task has failed. False makes that the request's error."""
        return False

    def expire(self) -> None:
        """The time is up."""
        self.halt("time_limit")

    def notice_failures(self, resources: Resources) -> None:
        """Stop rather than wait for a kernel or a table that has failed to build."""
        if not resources.failures.keys().isdisjoint(self.needs.kernels):
            self.halt("finished")

    def halt(self, reason: str) -> None:
        self.stop = self.stop or reason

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


class FunctionPlan(Plan):
    """One chore. With `needs` it is a search, which waits for its kernels and takes its turn."""

    def __init__(self, chore: FunctionTask, *, needs: Needs | None = None, phase: str | None = None) -> None:
        self._chore, self._phase, self._is_out = chore, phase, False
        self._outcome: Ended | None = None
        self.owes_answer = needs is None
        self.needs = needs or Needs()

    def next_task(self, offer: Offer) -> Task | None:
        if self._is_out or offer.longest <= BRIEF_SECONDS or not offer.resources.kernels.issuperset(self.needs.kernels):
            return None
        self._is_out = True
        return self._chore

    def finish(self, task: Task, ended: Ended) -> None:
        self._outcome = None if ended.out_of_memory else ended
        self.halt("memory_limit" if ended.out_of_memory else "finished")

    def expire(self) -> None:
        if not self.owes_answer:
            super().expire()

    def lose(self, task: Task) -> None:
        self._is_out = False

    def progress(self) -> dict[str, Any] | None:
        return {"phase": self._phase} if self._phase else None

    def result(self, what: str) -> Any:
        if self._outcome is None:
            raise self.missing(what)
        return self._outcome.outcome
