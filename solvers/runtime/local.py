"""Runs a request in this thread, one task after another."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing

from taquin.solvers.methods.request import Request
from taquin.solvers.model.events import Deadline
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

MEMORY = 2**31
_IDLE_SECONDS = 0.001


def drive(request: Request, loader: Loader, memory: int = MEMORY) -> Generator[None, None, None]:
    """Yields about every slice, until the request is over. The loader must have its needs, or get them meanwhile."""
    while not request.is_over:
        if task := request.offer(Offer(loader.resources, request.deadline - time.perf_counter())):
            yield from run_task(task, request, loader, memory)
        else:
            time.sleep(_IDLE_SECONDS)
            _check_deadline(request)
            yield


def run_task(task: Task, request: Request, loader: Loader, memory: int = MEMORY) -> Iterator[None]:
    """Yields about every slice, until the task ends or its plan does."""
    plan = request.plan
    with closing(Run(task, plan.puzzle, loader, memory, plan.best_length)) as run:
        while not run.is_over and request.plan is plan:
            run.deadline = request.deadline
            for event in run.advance():
                if request.plan is plan:
                    request.apply(event, task)
            _check_deadline(request)
            yield


def _check_deadline(request: Request) -> None:
    if time.perf_counter() >= request.deadline:
        request.apply(Deadline())
