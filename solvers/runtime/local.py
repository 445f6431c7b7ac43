"""Runs a plan to its end in this process, one task after another."""

import math
import time
from collections.abc import Generator

from taquin.protocol.errors import InternalError
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer, Plan
from taquin.solvers.runtime.loader import Loader, StaleTablesError
from taquin.solvers.runtime.runner import Ended, Run

MEMORY = 2**31
_IDLE_SECONDS = 0.001


def drive(plan: Plan, loader: Loader, seconds: float = math.inf, memory: int = MEMORY) -> Generator[None, None, None]:
    """Yields about every slice. The loader must have the plan's `needs`, or get them meanwhile."""
    deadline = time.monotonic() + seconds
    while plan.stop is None:
        if (left := deadline - time.monotonic()) <= 0:
            plan.expire()
            if plan.stop is not None:
                return
        task = plan.quick_task(loader.resources) if plan.has_quick_task else None
        if task := task or plan.next_task(Offer(loader.resources, left)):
            yield from _run(task, plan, loader, deadline, memory)
        else:
            time.sleep(_IDLE_SECONDS)
            yield


def _run(task: Task, plan: Plan, loader: Loader, deadline: float, memory: int) -> Generator[None, None, None]:
    run = Run(task, plan.puzzle, loader, memory, plan.best_length)
    run.deadline = deadline
    try:
        while plan.stop is None:
            event = run.step()
            plan.count(*run.take_counts())
            if isinstance(event, Ended):
                return plan.finish(task, event)
            if event is not None:
                plan.record(event)
            elif time.monotonic() >= deadline:
                plan.expire()
            yield
    except StaleTablesError:
        if task.tables is not None:
            loader.forget(task.tables.shape)
        plan.lose(task)
    except Exception as fault:
        if not plan.survives(task, InternalError(f"{task.solver} failed: {fault}")):
            raise
    finally:
        run.close()
