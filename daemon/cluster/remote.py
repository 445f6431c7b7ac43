"""What a Dask worker is sent: a chunk of boards to solve whole, or one task of a plan that runs elsewhere."""

import math
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from taquin.daemon.cluster.checkpoint import Saved, save
from taquin.daemon.cluster.plans import can_distribute, needs_of, read_params, start_solve
from taquin.daemon.cluster.provisioner import PROVISIONER
from taquin.protocol.errors import DaemonError, InternalError, TaquinError
from taquin.protocol.requests import SolveParams
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Map
from taquin.protocol.version import VERSION
from taquin.solvers.methods.request import to_map
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.local import drive
from taquin.solvers.runtime.runner import Run


class Caller(NamedTuple):
    """What a call knows of the command that sent it."""

    command: str
    is_wanted: Callable[[], bool]  # Dask cannot stop a task, so a task stops itself


@dataclass
class Response:
    """What came of a call. `busy` says why it was left undone, in whole or in part."""

    results: list[Any] = field(default_factory=list)
    busy: Progress | None = None
    seconds: float = 0.0


class UnfinishedProof(NamedTuple):
    """A board whose proof was broken off."""

    params: SolveParams
    saved: Saved


@dataclass
class Chunk:
    """Its results are the replies, errors and unfinished proofs of as many of the first items as it had time for."""

    items: Sequence[Map | TaquinError]
    tier: str
    seconds: float
    hard_seconds: float  # a proof that takes longer is sent back, to be spread over the cluster

    def run(self, caller: Caller) -> Response:
        response, began = Response(), time.perf_counter()
        for item in self.items:
            result = item if isinstance(item, TaquinError) else self._attempt(item, caller)
            if isinstance(result, Progress):
                response.busy = result
                break
            response.results.append(result)
            response.seconds = time.perf_counter() - began
            if response.seconds > self.seconds:
                break
        return response

    def _attempt(self, item: Map, caller: Caller) -> Map | TaquinError | UnfinishedProof | Progress:
        try:
            return self._solve(read_params(item), caller)
        except DaemonError:
            raise
        except TaquinError as error:
            return error
        except Exception as fault:  # one board's bug must not stop the others
            return InternalError(f"unexpected {type(fault).__name__}: {fault}")

    def _solve(self, params: SolveParams, caller: Caller) -> Map | UnfinishedProof | Progress:
        plan, loader = SolvePlan(params), PROVISIONER.loader
        needs = needs_of(plan, self.tier)
        if busy := PROVISIONER.provide(needs, caller.command):
            return busy
        patience = self.hard_seconds if can_distribute(params) and params.time_limit == math.inf else math.inf
        request, had_tables = start_solve(plan), needs.shape in loader.resources.tables
        for _ in drive(request, loader, PROVISIONER.memory):
            if had_tables and needs.shape not in loader.resources.tables:
                return Progress(phase="building")
            if not caller.is_wanted():
                return Progress(phase="searching")
            if request.plan is plan and request.elapsed > patience:
                return UnfinishedProof(params, save(plan, request.elapsed))
        return to_map(*request.result())


@dataclass
class RemoteTask:
    """Its results are the task's events. Without a task, it only has the worker get ready."""

    needs: Needs
    task: Task | None
    puzzle: Puzzle
    best_length: int

    def run(self, caller: Caller) -> Response:
        response = Response(busy=PROVISIONER.provide(self.needs, caller.command))
        task, loader = self.task, PROVISIONER.loader
        if task is None or response.busy:
            return response
        if task.tables:  # this machine's may be stronger, and a span means the same under any
            task = replace(task, tables=loader.resources.tables.get(task.tables.shape, task.tables))
        with closing(Run(task, self.puzzle, loader, PROVISIONER.memory, self.best_length)) as run:
            while not run.is_over and caller.is_wanted():
                response.results += run.advance()
        return response


RemoteCall: TypeAlias = Chunk | RemoteTask


def perform(version: str, command: str, call: bytes) -> bytes:
    """The function of every Dask task. It takes and gives bytes, which Dask does not search for nested tasks."""
    from distributed import get_worker

    if version != VERSION:
        raise DaemonError(f"a worker has taquin {VERSION}, but this command is of {version}")
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return pickle.dumps(pickle.loads(call).run(Caller(command, lambda: state.state != "cancelled")))
