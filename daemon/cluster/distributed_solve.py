"""One board's plan, run in the command, with its searches spread over the cluster."""

import math
import time
from functools import partial

from taquin.daemon.cluster import checkpoint
from taquin.daemon.cluster.connection import Cluster
from taquin.daemon.cluster.plans import needs_of, start_solve
from taquin.daemon.cluster.remote import RemoteTask, Response
from taquin.protocol.requests import SolveParams
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Map
from taquin.solvers.methods.request import to_map
from taquin.solvers.model.events import Cancel, Deadline, Lost, TaskEnd
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive
from taquin.solvers.tables.catalog import TableSet

TURN_SECONDS = 1.0
_LONGEST_TURNS = 8  # for a beam, which cannot be cut


class DistributedSolve:
    def __init__(self, params: SolveParams, cluster: Cluster, saved: checkpoint.Saved | None = None) -> None:
        self.plan = plan = SolvePlan(params)
        self._cluster, self._most_out = cluster, params.max_workers or math.inf
        self._expanded_earlier = saved.expanded if saved else 0
        self._needs = needs = needs_of(plan, cluster.tier)
        self._resources = Resources(set(needs.kernels))  # what any worker has before it takes a task
        self._resources.tables = {one.shape: one for one in self._resources.missing(needs) if isinstance(one, TableSet)}
        self._is_ready = False  # whether some worker has all that
        self._out: dict[object, str] = {}
        if saved:
            checkpoint.resume(plan, saved)
        self.request = start_solve(plan, saved.elapsed if saved else 0)
        self._run_here()

    def hand_out(self) -> None:
        """Give each free worker a task, as far as the plan has any."""
        request, cluster = self.request, self._cluster
        if time.perf_counter() >= request.deadline:
            request.apply(Deadline())
        while request.plan is self.plan and cluster.out < cluster.slots and len(self._out) < self._most_out:
            task, turn = None, cluster.task_seconds(TURN_SECONDS)
            if self._is_ready:
                left, workers = request.deadline - time.perf_counter(), int(min(cluster.slots, self._most_out))
                if not (task := request.offer(Offer(self._resources, left, _LONGEST_TURNS * turn, turn, workers))):
                    break
            call, key = RemoteTask(self._needs, task, self.plan.puzzle, self.plan.best_length), object()
            self._out[key] = cluster.send(call, partial(self._take, key, task))
        self._run_here()

    def progress(self) -> Progress:
        fields = self.plan.progress() or {}
        if (fraction := fields.get("fraction")) and self.plan.expanded > self._expanded_earlier:
            # The plan knows only this run's work, which would make a resumed proof seem to begin again.
            done = fraction * self.plan.expanded / (self.plan.expanded - self._expanded_earlier)
            fields["fraction"] = done / (done + 1 - fraction)
        return self._cluster.wait_reason or Progress.from_wire(fields)

    def reply(self) -> Map:
        return to_map(*self.request.result())

    def close(self) -> None:
        self._cluster.cancel(set(self._out.values()))
        self._out.clear()

    def _run_here(self) -> None:
        """A first answer and a listing need no kernel, and so no worker."""
        steps = drive(self.request, Loader())
        while self.request.owes_answer:
            next(steps)

    def _take(self, key: object, task: Task | None, response: Response | None) -> None:
        del self._out[key]
        events = [Cancel("worker_lost")] if response is None else response.results
        self._is_ready |= response is not None and response.busy is None
        if task and not (events and isinstance(events[-1], TaskEnd)):
            events.append(Lost())
        for event in events:
            if self.request.plan is self.plan:
                self.request.apply(event, task)
