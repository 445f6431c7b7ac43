"""What a Dask worker is sent: a chunk of boards to solve whole, or one task of a plan that runs elsewhere."""

import math
import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from taquin.daemon.cluster.checkpoint import Saved, save
from taquin.daemon.cluster.plans import Map, can_spread, needs_of, read_params, reply
from taquin.daemon.cluster.provisioner import PROVISIONER
from taquin.protocol.errors import DaemonError, InternalError, TaquinError
from taquin.protocol.requests import SolveParams
from taquin.protocol.results import Progress
from taquin.protocol.version import VERSION
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import StaleTablesError
from taquin.solvers.runtime.local import drive
from taquin.solvers.runtime.runner import Ended, Event, Run


class Visit(NamedTuple):
    """What an errand knows of the command that sent it."""

    command: str
    is_wanted: Callable[[], bool]  # Dask cannot stop a task, so a task stops itself


@dataclass
class Report:
    """What came of an errand. `busy` says why it was left undone, in whole or in part."""

    results: list[Any] = field(default_factory=list)
    busy: Progress | None = None
    fault: InternalError | None = None
    seconds: float = 0.0
    expanded: int = 0
    generated: int = 0


class Hard(NamedTuple):
    """A board whose proof was broken off."""

    params: SolveParams
    saved: Saved


@dataclass
class Chunk:
    """Its results are the replies, errors and `Hard` boards of as many of the first items as it had time for."""

    items: Sequence[Map | TaquinError]
    tier: str
    seconds: float
    hard_seconds: float  # a proof that takes longer is sent back, to be spread over the cluster

    def run(self, visit: Visit) -> Report:
        report, began = Report(), time.monotonic()
        for item in self.items:
            result = item if isinstance(item, TaquinError) else self._attempt(item, visit)
            if isinstance(result, Progress):
                report.busy = result
                break
            report.results.append(result)
            report.seconds = time.monotonic() - began
            if report.seconds > self.seconds:
                break
        return report

    def _attempt(self, item: Map, visit: Visit) -> Map | TaquinError | Hard | Progress:
        try:
            return self._solve(read_params(item), visit)
        except DaemonError:
            raise
        except TaquinError as error:
            return error
        except Exception as fault:  # one board's bug must not stop the others
            return InternalError(f"unexpected {type(fault).__name__}: {fault}")

    def _solve(self, params: SolveParams, visit: Visit) -> Map | Hard | Progress:
        plan, loader = SolvePlan(params), PROVISIONER.loader
        needs = needs_of(plan, self.tier)
        if busy := PROVISIONER.provide(needs, visit.command):
            return busy
        patience = self.hard_seconds if can_spread(params) and params.time_limit == math.inf else math.inf
        began, had_tables = time.monotonic(), needs.shape in loader.resources.tables
        for _ in drive(plan, loader, params.time_limit, PROVISIONER.memory):
            if had_tables and needs.shape not in loader.resources.tables:
                return Progress(phase="building")
            if not visit.is_wanted():
                return Progress(phase="searching")
            if plan.stop is None and (elapsed := time.monotonic() - began) > patience:
                return Hard(params, save(plan, elapsed))
        return reply(plan, time.monotonic() - began)


@dataclass
class Piece:
    """Its results are the task's events. Without a task, it only has the worker get ready."""

    needs: Needs
    task: Task | None
    puzzle: Puzzle
    best_length: int

    def run(self, visit: Visit) -> Report:
        report, task, loader = (
            Report(busy=PROVISIONER.provide(self.needs, visit.command)),
            self.task,
            PROVISIONER.loader,
        )
        if task is None or report.busy:
            return report
        if task.tables:  # this machine's may be stronger, and a span means the same under any
            task = replace(task, tables=loader.resources.tables.get(task.tables.shape, task.tables))
        run = Run(task, self.puzzle, loader, PROVISIONER.memory, self.best_length)
        event: Event | None = None
        try:
            while not isinstance(event, Ended) and visit.is_wanted():
                if (event := run.step()) is not None:
                    report.results.append(event)
            report.expanded, report.generated = run.take_counts()
        except StaleTablesError:
            loader.forget(self.puzzle.shape)
        except Exception as fault:
            report.fault = InternalError(f"{task.solver} failed: {fault}")
        finally:
            run.close()
        return report


Errand: TypeAlias = Chunk | Piece


def perform(version: str, command: str, errand: bytes) -> bytes:
    """The function of every Dask task. It takes and gives bytes, which Dask does not search for nested tasks."""
    from distributed import get_worker

    if version != VERSION:
        raise DaemonError(f"a worker has taquin {VERSION}, but this command is of {version}")
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return pickle.dumps(pickle.loads(errand).run(Visit(command, lambda: state.state != "cancelled")))
