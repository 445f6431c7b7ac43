"""One board's plan, run in the command, with its searches spread over the cluster."""

import math
import time
from collections.abc import Hashable
from functools import partial

from taquin.daemon.cluster import checkpoint
from taquin.daemon.cluster.connection import Cluster
from taquin.daemon.cluster.plans import Map, needs_of, reply, run_here
from taquin.daemon.cluster.remote import Piece, Report
from taquin.protocol.errors import InternalError
from taquin.protocol.requests import SolveParams
from taquin.protocol.results import Progress
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.runner import Ended

TURN_SECONDS = 1.0
_LONGEST_TURNS = 8  # for a beam, which cannot be cut


class DistributedSolve:
    def __init__(self, params: SolveParams, cluster: Cluster, saved: checkpoint.Saved | None = None) -> None:
        self.plan = plan = SolvePlan(params)
        self._cluster, self._most_out = cluster, params.max_workers or math.inf
        self._deadline = time.monotonic() + params.time_limit
        self._began = time.monotonic() - (saved.elapsed if saved else 0)
        self._expanded_earlier = saved.expanded if saved else 0
        self._needs = needs = needs_of(plan, cluster.tier)
        self._resources = Resources(set(needs.kernels))  # what any worker has before it takes a task
        if needs.shape and (table_sets := self._resources.lacking(needs.shape, needs.tier)):
            self._resources.tables[needs.shape] = table_sets[-1]
        self._is_ready = False  # whether some worker has all that
        self._fault: InternalError | None = None
        self._out: dict[object, Hashable] = {}
        # A plan with no kernels hands out only its first answers, which need no worker.
        while plan.stop is None and (task := self._first_answer()):
            plan.finish(task, run_here(task, plan))
        if saved:
            checkpoint.resume(plan, saved)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def hand_out(self) -> None:
        """Give each free worker a task, as far as the plan has any."""
        plan, cluster = self.plan, self._cluster
        if time.monotonic() >= self._deadline:
            plan.expire()
        while plan.stop is None and cluster.out < cluster.slots and len(self._out) < self._most_out:
            task, turn = None, cluster.task_seconds(TURN_SECONDS)
            if self._is_ready:
                left, workers = self._deadline - time.monotonic(), int(min(cluster.slots, self._most_out))
                if not (task := plan.next_task(Offer(self._resources, left, _LONGEST_TURNS * turn, turn, workers))):
                    return
            piece, ticket = Piece(self._needs, task, plan.puzzle, plan.best_length), object()
            self._out[ticket] = cluster.send(piece, partial(self._take, ticket, task))

    def progress(self) -> Progress:
        news = self.plan.progress() or {}
        if (fraction := news.get("fraction")) and self.plan.expanded > self._expanded_earlier:
            # The plan knows only this run's work, which would make a resumed proof seem to begin again.
            done = fraction * self.plan.expanded / (self.plan.expanded - self._expanded_earlier)
            news["fraction"] = done / (done + 1 - fraction)
        return self._cluster.hindrance or Progress.from_wire(news)

    def save(self) -> checkpoint.Saved:
        return checkpoint.save(self.plan, self.elapsed)

    def reply(self) -> Map:
        if self._fault:
            raise self._fault
        return reply(self.plan, self.elapsed)

    def close(self) -> None:
        self._cluster.recall(set(self._out.values()))
        self._out.clear()

    def _first_answer(self) -> Task | None:
        plan = self.plan
        return plan.quick_task(Resources()) if plan.has_quick_task else plan.next_task(Offer(Resources()))

    def _take(self, ticket: object, task: Task | None, report: Report | None) -> None:
        plan = self.plan
        del self._out[ticket]
        if report is None:
            plan.halt("worker_lost")
            return
        self._is_ready |= report.busy is None
        plan.count(report.expanded, report.generated)
        for event in report.results:
            if not isinstance(event, Ended):
                plan.record(event)
            elif task:
                plan.finish(task, event)
                return
        if task and not report.fault:
            plan.lose(task)
        elif task and report.fault and not plan.survives(task, report.fault):
            self._fault = report.fault
            plan.halt("finished")
