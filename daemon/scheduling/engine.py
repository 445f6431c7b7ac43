"""Owns every open request: arms its deadline, passes it the workers' events, and ends it once.

It does no I/O, and is given its clock. Its caller says what has happened, calls `dispatch`, and sends the commands that
this leaves in the workers' outboxes. tests/daemon/scheduling/test_simulation.py is such a caller too.
"""

import heapq
import logging
import math
from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import TypeAlias

from taquin.daemon.provisioning.build_queue import BuildQueue
from taquin.daemon.provisioning.provisioner import Provisioner
from taquin.daemon.scheduling.express import ExpressLane
from taquin.daemon.scheduling.scheduler import TURN_SECONDS, Scheduler
from taquin.daemon.scheduling.worker_handle import Assignment, WorkerHandle
from taquin.daemon.workers.messages import Loaded, Message, Report
from taquin.solvers.methods.request import Request
from taquin.solvers.model.events import (
    Cancel,
    Counted,
    Deadline,
    Ended,
    Event,
    Failed,
    Lost,
    Provisioned,
    TaskEnd,
    TaskEvent,
)
from taquin.solvers.plans.plan import Plan
from taquin.solvers.plans.prepare import PreparePlan

OnEnd: TypeAlias = Callable[[Request], None]

_MOST_LOSSES = 2
_log = logging.getLogger(__name__)


class Engine:
    def __init__(self, workers: list[WorkerHandle], builds: BuildQueue, clock: Callable[[], float]) -> None:
        self.workers, self._clock = workers, clock
        self.open: dict[Request, OnEnd] = {}
        self.counters: Counter[str] = Counter()
        self.scheduler = Scheduler(workers, clock)
        self.express = ExpressLane(self.scheduler)
        self.provisioner = Provisioner(workers, builds, clock, self._provisioned)
        self._plans: dict[Request, Plan] = {}  # the one that the scheduler and the provisioner know of
        self._deadlines: list[tuple[float, int, Request]] = []  # a heap, which may hold requests that have ended
        self._arrivals = count()

    def submit(self, request: Request, on_end: OnEnd) -> None:
        """The request must have been started. `on_end` is called exactly once, and maybe at once."""
        self.open[request] = on_end
        if request.deadline < math.inf:
            heapq.heappush(self._deadlines, (request.deadline, next(self._arrivals), request))
        self._review(request)

    def apply(self, request: Request, event: Event) -> None:
        request.apply(event)
        self._review(request)

    def dispatch(self) -> float:
        """Decide what the workers do next. Returns when to call it again, even if nothing happens."""
        now, deadlines = self._clock(), self._deadlines
        while deadlines and deadlines[0][0] <= now:
            self.apply(heapq.heappop(deadlines)[2], Deadline())
        while changed := self.scheduler.schedule():
            for request in changed:
                self._review(request)
        if len(deadlines) > 2 * len(self.open):
            deadlines[:] = sorted(entry for entry in deadlines if entry[2] in self.open)
        next_turn = now + TURN_SECONDS if self.scheduler.needs_ticks else math.inf
        return min(next_turn, deadlines[0][0]) if deadlines else next_turn

    def send_progress(self) -> None:
        for request, assignments in self.scheduler.requests.items():
            request.send_progress(is_running=bool(assignments))

    def receive(self, worker: WorkerHandle, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, Loaded):
                self.provisioner.loaded(worker, message)
            elif not isinstance(message, Report):
                self.express.take(worker, message)
            elif assignment := self.scheduler.assignments.get(message.assignment):
                assignment.has_reported = True
                self._report(assignment, message.events)

    def worker_started(self, worker: WorkerHandle) -> None:
        worker.is_up, worker.fault = True, None
        self.provisioner.load_all(worker)
        self._provisioned(True)

    def worker_lost(self, worker: WorkerHandle, fault: str | None = None) -> None:
        """`fault` says why, once it has failed to start several times in a row."""
        self.counters["workers_lost"] += 1
        worker.is_up, worker.fault = False, fault
        for assignment in (*worker.quick, *worker.held.values()):
            if assignment.id in self.scheduler.assignments:
                self._lose(assignment)
        self.provisioner.forget(worker)
        while worker.express:
            self.express.take(worker, None)
        self._provisioned(True)

    def _report(self, assignment: Assignment, events: list[TaskEvent]) -> None:
        request, plan, task = assignment.request, assignment.request.plan, assignment.task
        best_length = plan.best_length
        for event in events:
            if isinstance(event, TaskEnd):
                self._end_task(assignment, event)
            if request.plan is plan:
                request.apply(event, task)
        if request.plan is plan and plan.best_length < best_length:
            self.scheduler.tell(request, assignment)
        if events and (len(events) > 1 or not isinstance(events[0], Counted)):
            self._review(request)

    def _end_task(self, assignment: Assignment, end: TaskEnd) -> None:
        request, tables = assignment.request, assignment.task.tables
        self.scheduler.release(assignment)
        if isinstance(end, Ended):
            if assignment.earlier_losses == request.worker_losses:
                request.worker_losses = 0
        elif isinstance(end, Failed):
            if end.trace:
                _log.error("a search failed\n%s", end.trace)
        elif end.has_stale_tables and tables:
            self.counters["stale_tables"] += 1
            self.provisioner.recheck(tables.shape)

    def _lose(self, assignment: Assignment) -> None:
        """A task runs again once. Workers that die together count once, and half if the task may not have begun."""
        request = assignment.request
        if assignment.earlier_losses == request.worker_losses:
            request.worker_losses += 1 if assignment.has_reported else 0.5
        self._report(assignment, [Lost()])
        if request.worker_losses >= _MOST_LOSSES:
            self.apply(request, Cancel("worker_lost"))

    def _review(self, request: Request) -> None:
        """After anything has happened to a request: follow it to its next plan, or to its end."""
        while request in self.open and (plan := request.plan) is not (earlier := self._plans.get(request)):
            if earlier is not None:
                self.scheduler.remove(request)
                self.provisioner.release(self._plans.pop(request).needs)
            if request.is_over:
                self.open.pop(request)(request)
                return
            self._plans[request] = plan
            self.provisioner.want(plan.needs, retries=isinstance(plan, PreparePlan))
            if self.provisioner.is_impaired or isinstance(plan, PreparePlan):
                self._check_provisions(request)
        if request in self.open:
            self.scheduler.wake(request)

    def _provisioned(self, has_changed: bool) -> None:
        """Unless it `has_changed`, tables were looked for again and are as they were."""
        for request in list(self.open):
            if request in self.open and (has_changed or isinstance(request.plan, PreparePlan)):
                self._check_provisions(request)
                self._review(request)

    def _check_provisions(self, request: Request) -> None:
        if usable := self.provisioner.usable_workers:
            request.apply(Provisioned(usable[0].resources, self.provisioner.meets(request.plan.needs)))
        else:
            request.apply(Cancel("worker_lost"))
