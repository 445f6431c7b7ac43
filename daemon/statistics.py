"""Counters and latencies, and the result of `status`."""

from collections import Counter, defaultdict, deque
from contextlib import suppress
from itertools import islice
from typing import Any

import psutil

from taquin.daemon.workers.pool import Pool, WorkerProcess
from taquin.solvers.methods.request import Request
from taquin.solvers.plans.prepare import everything_for
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.tables.catalog import TableSet

_SAMPLES = 1000  # the latest of each method
_LISTED_JOBS = 100


class Statistics:
    def __init__(self, pool: Pool, memory_budget: int) -> None:
        self.counters = pool.engine.counters
        self._pool, self._engine, self._memory_budget = pool, pool.engine, memory_budget
        self._timed: Counter[str] = Counter()
        self._latencies: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_SAMPLES))

    def time(self, method: str, seconds: float) -> None:
        self._timed[method] += 1
        self._latencies[method].append(seconds)

    def status(self, open_requests: int, clients: int) -> dict[str, Any]:
        engine = self._engine
        workers = [_describe_worker(worker) for worker in self._pool.workers if worker.process is not None]
        running, assignments = engine.scheduler.running(), engine.scheduler.requests
        listed = islice({**running, **assignments}, _LISTED_JOBS)
        return {
            "workers": workers,
            "jobs": [_describe_job(request, len(assignments[request])) for request in listed],
            "queue": {
                "open": open_requests,
                "running": len(running),
                "waiting": len(engine.open) - len(running),
                "clients": clients,
            },
            "tables": self._tables(),
            "ready": self._ready_sizes(),
            "memory": {
                "budget": self._memory_budget,
                "granted": sum(worker.granted for worker in engine.workers),
                "rss": _rss(None) + sum(worker["rss"] for worker in workers),
            },
            "counters": dict(sorted(self.counters.items())),
            "latency": {method: self._percentiles(method) for method in sorted(self._timed)},
            "warnings": engine.provisioner.warnings(),
        }

    def _percentiles(self, method: str) -> dict[str, float]:
        samples = sorted(self._latencies[method])
        return {"count": self._timed[method], **{f"p{p}": samples[len(samples) * p // 100] for p in (50, 90, 99)}}

    def _ready_sizes(self) -> list[str]:
        """Those that every worker has prepared, for the default goal. A size serves its transpose too."""
        provisioner, sizes = self._engine.provisioner, set()
        for shape in provisioner.shapes:
            needs, workers = everything_for(shape, "standard"), provisioner.usable_workers
            is_ready = workers and all(worker.is_up and worker.resources.meets(needs) for worker in workers)
            if is_ready and not shape.home:
                sizes |= {shape, shape._replace(rows=shape.cols, cols=shape.rows)}
        return list(map(str, sorted(sizes)))

    def _tables(self) -> list[dict[str, Any]]:
        builds = self._engine.provisioner.builds
        states = {one: "mapped" for worker in self._engine.workers for one in worker.resources.tables.values()}
        for state, items in (("queued", builds.waiting), ("building", builds.running)):
            states.update({item: state for item in items if isinstance(item, TableSet)})
        return [
            {"name": f"{one.shape} {one.name}", "bytes": sum(spec.size for spec in one.tables), "state": state}
            for one, state in states.items()
        ]


def _describe_worker(worker: WorkerProcess) -> dict[str, Any]:
    assert worker.process is not None
    current, pid = worker.handle.current, worker.process.pid
    return {"pid": pid, "rss": _rss(pid), "task": current and current.task.solver, "searches": len(worker.handle.held)}


def _describe_job(request: Request, workers: int) -> dict[str, Any]:
    plan = request.plan
    state = plan.state if isinstance(plan, SolvePlan) else None
    return {
        "id": request.id,
        "method": request.method,
        "size": state and f"{state.params.board.rows}x{state.params.board.cols}",
        "priority": "background" if request.is_background else "interactive",
        "elapsed": request.elapsed,
        "length": state and state.best and state.best_length,
        "lower_bound": state and state.lower_bound,
        "workers": workers,
    }


def _rss(pid: int | None) -> int:
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0
