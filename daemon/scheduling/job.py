"""A request in progress: a script that hands the daemon one plan after another, and then returns the reply."""

import asyncio
import math
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from taquin.daemon.scheduling.scheduler import Ticket
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.plans.plan import FunctionPlan, Plan

Result = TypeVar("Result")


class Work(NamedTuple):
    """Asks for a plan to be run until it stops."""

    plan: Plan
    time_limit: float = math.inf  # from the request's arrival
    max_workers: int | None = 1  # None for all
    background: bool = False
    on_better: Callable[[], None] | None = None  # called when the plan has a shorter solution


class Reply(NamedTuple):
    result: dict[str, Any]
    moves: bytes | None = None  # the field of that name, already encoded


Script: TypeAlias = Generator[Work, None, Result]


@dataclass(eq=False, slots=True)
class Job:
    method: str
    client: Hashable  # whose share it runs on
    arrived: float
    on_end: Callable[["Job", Any], None]  # is given what the script returned, or a TaquinError
    id: Hashable = None
    notify: Callable[[str, dict[str, Any], bytes | None], None] | None = None  # set if the request streams
    script: Script[Any] | None = None
    work: Work | None = None
    ticket: Ticket | None = None
    timer: asyncio.TimerHandle | None = None
    halted: str | None = None
    last_progress: dict[str, Any] | None = None
    strikes: float = 0  # for workers that died under it
    last_lost_run: int = -1


def perform(chore: FunctionTask, what: str, *, is_small: bool) -> Script[Any]:
    """A small chore is done on the spot, and any other by a worker."""
    if not is_small:
        yield Work(plan := FunctionPlan(chore))
        return plan.result(what)
    steps = chore.function(*chore.arguments)
    while isinstance(steps, Generator):
        try:
            next(steps)
        except StopIteration as end:
            return end.value
    return steps
