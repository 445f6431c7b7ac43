"""Counters and latencies, and the result of `status`."""

from collections import Counter, defaultdict, deque
from contextlib import suppress
from itertools import islice
from typing import Any

import psutil

from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.job import Job
from taquin.daemon.workers.pool import Worker
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.tables.catalog import TableSet

_SAMPLES = 1000  # the latest of each method
_LISTED_JOBS = 100


class Statistics:
    def __init__(self, engine: Engine, memory_budget: int) -> None:
        self.counters = engine.counters
        self._engine, self._memory_budget = engine, memory_budget
        self._timed: Counter[str] = Counter()
        self._latencies: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_SAMPLES))

    def time(self, method: str, seconds: float) -> None:
        self._timed[method] += 1
        self._latencies[method].append(seconds)

    def status(self, now: float, open_requests: int, clients: int) -> dict[str, Any]:
        engine = self._engine
        workers = [_describe_worker(worker) for worker in engine.workers if worker.process is not None]
        running = engine.scheduler.running()
        jobs = (engine.jobs[ticket] for ticket in {**dict.fromkeys(running), **engine.jobs})
        return {
            "workers": workers,
            "jobs": [_describe_job(job, now) for job in islice(jobs, _LISTED_JOBS)],
            "queue": {
                "open": open_requests,
                "running": len(running),
                "waiting": len(engine.jobs) - len(running),
                "clients": clients,
            },
            "tables": self._tables(),
            "memory": {
                "budget": self._memory_budget,
                "granted": sum(desk.granted for desk in engine.scheduler.desks),
                "rss": _rss(None) + sum(worker["rss"] for worker in workers),
            },
            "counters": dict(sorted(self.counters.items())),
            "latency": {method: self._percentiles(method) for method in sorted(self._timed)},
            "warnings": engine.provisioner.warnings(),
        }

    def _percentiles(self, method: str) -> dict[str, float]:
        samples = sorted(self._latencies[method])
        return {"count": self._timed[method], **{f"p{p}": samples[len(samples) * p // 100] for p in (50, 90, 99)}}

    def _tables(self) -> list[dict[str, Any]]:
        builds = self._engine.provisioner.builds
        states = {one: "mapped" for desk in self._engine.scheduler.desks for one in desk.resources.tables.values()}
        for state, items in (("queued", builds.queue), ("building", builds.running)):
            states.update({item: state for item in items if isinstance(item, TableSet)})
        return [
            {"name": f"{one.shape} {one.name}", "bytes": sum(spec.size for spec in one.tables), "state": state}
            for one, state in states.items()
        ]


def _describe_worker(worker: Worker) -> dict[str, Any]:
    assert worker.process is not None
    current, pid = worker.desk.current, worker.process.pid
    return {"pid": pid, "rss": _rss(pid), "task": current and current.task.solver, "searches": len(worker.desk.held)}


def _describe_job(job: Job, now: float) -> dict[str, Any]:
    assert job.ticket is not None
    plan = job.ticket.plan
    state = plan.state if isinstance(plan, SolvePlan) else None
    return {
        "id": job.id,
        "method": job.method,
        "size": state and f"{state.params.board.rows}x{state.params.board.cols}",
        "priority": "background" if job.ticket.background else "interactive",
        "elapsed": now - job.arrived,
        "length": state and state.best and state.best_length,
        "lower_bound": state and state.lower_bound,
        "workers": len(job.ticket.runs),
    }


def _rss(pid: int | None) -> int:
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0
