"""Runs jobs: steps their scripts, keeps their deadlines, and joins the scheduler to the workers and the provisioner."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from taquin.daemon.provisioning.builders import Builds, Item
from taquin.daemon.provisioning.provisioner import Provisioner
from taquin.daemon.scheduling.job import Job, Script, Work
from taquin.daemon.scheduling.scheduler import TURN_SECONDS, Desk, Placed, Scheduler, Ticket
from taquin.daemon.workers.messages import Loaded, News, Report, Stale
from taquin.daemon.workers.pool import Worker
from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.names import PROGRESS
from taquin.solvers.model.task import Bound
from taquin.solvers.plans.prepare import PreparePlan
from taquin.solvers.runtime.runner import Ended, Event

_log = logging.getLogger(__name__)


class Engine:
    def __init__(
        self, workers: int, memory: int, make_builds: Callable[[Callable[[Item, str | None], None]], Builds]
    ) -> None:
        """`memory` is for each worker's searches."""
        desks = [Desk(memory) for _ in range(workers)]
        self.scheduler = Scheduler(desks)
        self.jobs: dict[Ticket, Job] = {}
        self.counters: Counter[str] = Counter()
        self.provisioner = Provisioner(
            desks, make_builds, lambda: (ticket.plan.needs for ticket in self.jobs), self._restocked
        )
        self.workers = [Worker(desk, self._take_news, self._worker_changed) for desk in desks]
        self._loop = asyncio.get_running_loop()
        self._tick: asyncio.TimerHandle | None = None

    def start(self) -> None:
        for worker in self.workers:
            worker.start()

    def stop(self) -> None:
        self.provisioner.builds.stop()
        for worker in self.workers:
            worker.stop()

    def submit(self, job: Job, script: Script[Any]) -> None:
        """Call `dispatch` after this and `halt`. The job may end at once."""
        job.script = script
        self._advance(job)

    def halt(self, job: Job, reason: str) -> None:
        job.halted = reason
        if job.ticket is not None:
            job.ticket.plan.halt(reason)
            self._review(job)

    def dispatch(self) -> None:
        """Decide what the workers do next, and tell them."""
        while stopped := self.scheduler.schedule(time.monotonic()):
            for ticket, fault in stopped.items():
                if job := self.jobs.get(ticket):
                    self._fail(job, fault) if fault else self._review(job)
        for worker in self.workers:
            worker.flush()
        if self._tick is None and self.scheduler.needs_ticks:
            self._tick = self._loop.call_later(TURN_SECONDS, self._end_turn)

    def report_progress(self) -> None:
        for job in list(self.jobs.values()):
            self._send_progress(job)

    def _advance(self, job: Job, error: TaquinError | None = None) -> None:
        """Take the job's script to its next plan that has to wait, or to its end."""
        assert job.script is not None
        self._withdraw(job)
        try:
            work = job.script.throw(error) if error else next(job.script)
            while not self._enter(job, work):
                work = next(job.script)
            return
        except StopIteration as end:
            outcome = end.value
        except TaquinError as refusal:
            outcome = refusal
        except Exception as fault:
            _log.exception("a %s request failed", job.method)
            outcome = InternalError(f"the daemon failed on this request: {fault!r}")
        job.script = None
        job.on_end(job, outcome)

    def _enter(self, job: Job, work: Work) -> bool:
        """Hand a plan to the scheduler, unless it stops at once."""
        plan, now = work.plan, time.monotonic()
        self.provisioner.want(plan.needs, now)
        ticket = Ticket(plan, job.client, work.max_workers or len(self.workers), work.background)
        if work.background:
            ticket.search_seconds = work.time_limit
        else:
            ticket.deadline = job.arrived + work.time_limit
        if job.halted:
            plan.halt(job.halted)
        elif ticket.deadline <= now or ticket.search_seconds <= 0:
            plan.expire()
        self._check_resources(ticket)
        if plan.stop is not None:
            return False
        job.work, job.ticket, self.jobs[ticket] = work, ticket, job
        self.scheduler.add(ticket)
        self._watch_deadline(job, ticket)
        return True

    def _watch_deadline(self, job: Job, ticket: Ticket) -> None:
        """A plan that owes an answer goes on past its deadline, and most small ones end with that answer."""
        if job.timer is None and not ticket.plan.owes_answer and ticket.deadline < math.inf:
            job.timer = self._loop.call_later(max(ticket.deadline - time.monotonic(), 0), self._expire, job)

    def _withdraw(self, job: Job) -> None:
        if job.timer is not None:
            job.timer.cancel()
        if job.ticket is not None:
            self.scheduler.remove(job.ticket, time.monotonic())
            del self.jobs[job.ticket]
            self.provisioner.release(job.ticket.plan.needs)
        job.work = job.ticket = job.timer = None

    def _review(self, job: Job) -> None:
        """After anything has happened to a job's plan."""
        assert job.ticket is not None
        if job.ticket.plan.stop is not None:
            self._advance(job)
        else:
            self.scheduler.wake(job.ticket)
            self._watch_deadline(job, job.ticket)

    def _expire(self, job: Job) -> None:
        if job.ticket is not None:
            job.ticket.plan.expire()
            self._review(job)
        self.dispatch()

    def _end_turn(self) -> None:
        self._tick = None
        self.dispatch()

    def _take_news(self, desk: Desk, news: list[News]) -> None:
        for item in news:
            if isinstance(item, Loaded):
                self.provisioner.loaded(desk, item)
            elif (placed := self.scheduler.placed.get(item.run)) is not None:
                job = self.jobs[placed.ticket]
                try:
                    self._take_stale(job, placed) if isinstance(item, Stale) else self._take_report(job, placed, item)
                except Exception as fault:
                    self._fail(job, fault)
        self.dispatch()

    def _take_report(self, job: Job, placed: Placed, report: Report) -> None:
        plan = placed.ticket.plan
        plan.count(report.expanded, report.generated)
        placed.has_reported = True
        for event in report.events:
            if not isinstance(event, TaquinError):
                self._take_event(job, placed, event)
                continue
            if trace := event.data.pop("trace", None):
                _log.error("a search failed\n%s", trace)
            self.scheduler.release(placed, time.monotonic())
            if not plan.survives(placed.task, event):
                self._advance(job, event)
                return
        if report.events:
            self._review(job)

    def _take_event(self, job: Job, placed: Placed, event: Event) -> None:
        plan = placed.ticket.plan
        best_length = plan.best_length
        if isinstance(event, Ended):
            self.scheduler.release(placed, time.monotonic())
            if plan.stop is None:
                plan.finish(placed.task, event)
            if placed.id > job.last_lost_run:
                job.strikes = 0
        else:
            plan.record(event)
        if plan.best_length < best_length:
            self.scheduler.tell(placed.ticket, placed)
            if job.work is not None and job.work.on_better is not None:
                job.work.on_better()
        elif isinstance(event, Bound) and plan.stop is None:
            self._send_progress(job)

    def _take_stale(self, job: Job, placed: Placed) -> None:
        self.counters["stale_tables"] += 1
        if placed.task.tables is not None:
            self.provisioner.recheck(placed.task.tables.shape)
        self.scheduler.release(placed, time.monotonic())
        placed.ticket.plan.lose(placed.task)
        self._review(job)

    def _worker_changed(self, desk: Desk) -> None:
        if desk.is_open:
            self.provisioner.stock(desk)
            self.scheduler.wake_all()
        else:
            self.counters["workers_lost"] += 1
            desk.resources.kernels.clear()
            desk.resources.tables.clear()
            for placed in (*desk.quick, *desk.held.values()):
                if placed.id in self.scheduler.placed:
                    self._lose(self.jobs[placed.ticket], placed)
        self._loop.call_soon(self.dispatch)  # not now: other workers may have died with it

    def _lose(self, job: Job, placed: Placed) -> None:
        """A task runs again once. One that never reported may not even have begun, and counts half."""
        self.scheduler.release(placed, time.monotonic())
        placed.ticket.plan.lose(placed.task)
        if placed.id > job.last_lost_run:
            job.strikes += 1 if placed.has_reported else 0.5
            job.last_lost_run = max([placed.id, *self.scheduler.placed])
        if job.strikes >= 2:
            placed.ticket.plan.halt("worker_lost")
        self._review(job)

    def _restocked(self, is_news: bool) -> None:
        """Without news, tables were looked for again and are as they were."""
        for ticket, job in list(self.jobs.items()):
            if ticket in self.jobs and (is_news or isinstance(ticket.plan, PreparePlan)):
                self._check_resources(ticket)
                self._review(job)
        self.dispatch()

    def _check_resources(self, ticket: Ticket) -> None:
        if isinstance(ticket.plan, PreparePlan) and self.provisioner.meets(ticket.plan.needs):
            ticket.plan.halt("finished")
        elif self.provisioner.failures:
            ticket.plan.notice_failures(self.scheduler.desks[0].resources)

    def _send_progress(self, job: Job) -> None:
        if job.notify is None or job.ticket is None:
            return
        plan = job.ticket.plan
        progress = (None if job.ticket.runs else self.provisioner.progress(plan.needs)) or plan.progress()
        if progress is not None and progress != job.last_progress:
            job.last_progress = progress
            job.notify(PROGRESS, progress, None)

    def _fail(self, job: Job, fault: Exception) -> None:
        _log.error("the plan of a %s request failed", job.method, exc_info=fault)
        if job.script is not None:
            self._advance(job, InternalError(f"the daemon failed on this request: {fault!r}"))
