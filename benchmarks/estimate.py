"""Measures the tasks of a 5x5 proof on Dask, and estimates from them what 1,000 cores would do with korf50."""

import os
import time
from contextlib import closing

import psutil

from benchmarks.command import Bench, Figures, duration
from taquin.daemon.cluster.connection import LOCAL, TASKS_A_SECOND, Cluster
from taquin.daemon.cluster.distributed_solve import DistributedSolve
from taquin.daemon.cluster.remote import RemoteTask
from taquin.protocol.requests import read_solve
from taquin.solvers.model.resources import Needs

_CORES, _BOARDS = 1000, 50
_NODES_A_BOARD = 2.4e10  # Clausecker's mean on korf50, with his best small collection of partitions
_WARM_NODES = 20_000_000
_SECONDS = 8
_EMPTY_TASKS = 300


def tasks(bench: Bench) -> Figures:
    boards = bench.boards.named("korf50", 2)
    os.environ.update(bench.warm(boards, "best").place.environment)
    params = read_solve(boards.cases[-1].params | {"solver": "idastar"})
    with Cluster(LOCAL, "best") as cluster:
        with closing(DistributedSolve(params, cluster)) as distributed:
            while distributed.plan.expanded < _WARM_NODES and distributed.plan.stop is None:
                _step(distributed, cluster)
            _drain(cluster)
            nodes, cpu, end = distributed.plan.expanded, _workers_cpu(), time.monotonic() + _SECONDS
            while time.monotonic() < end:
                _step(distributed, cluster)
            _drain(cluster)
            rate = (distributed.plan.expanded - nodes) / (_workers_cpu() - cpu)
        cpu = time.process_time()
        for _ in range(_EMPTY_TASKS):
            cluster.send(RemoteTask(Needs(), None, distributed.plan.puzzle, 0), bool)
        _drain(cluster)
        overhead = (time.process_time() - cpu) / _EMPTY_TASKS
    yield "a 5x5 proof on Dask, best tables: nodes a second of the workers' CPU time", f"{rate / 1e6:.1f} million"
    yield "CPU time of the command and the scheduler, for each task", duration(overhead)
    minutes = f"{_BOARDS * _NODES_A_BOARD / (_CORES * rate) / 60:.1f}"
    load = f"scheduling tasks of {_CORES / TASKS_A_SECOND:g} s takes {TASKS_A_SECOND * overhead:.0%} of one core"
    yield f"ESTIMATE for all of korf50 on {_CORES:,} such cores", f"{minutes} minutes of search; {load}"


def _step(distributed: DistributedSolve, cluster: Cluster) -> None:
    distributed.hand_out()
    cluster.wait()


def _drain(cluster: Cluster) -> None:
    """Work counts only once its task has reported."""
    while cluster.out:
        cluster.wait()


def _workers_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
