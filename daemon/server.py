"""The daemon's life: starts the parts, keeps their timers, and stops them in order."""

import argparse
import asyncio
import gc
import logging
import os
import secrets
import time
from pathlib import Path
from typing import Any

from taquin.daemon import host, system
from taquin.daemon.provisioning.builder_pool import BuilderPool
from taquin.daemon.statistics import Statistics
from taquin.daemon.transport.endpoint import Endpoint
from taquin.daemon.transport.peers import Peers
from taquin.daemon.transport.router import Router
from taquin.daemon.workers.pool import Pool
from taquin.daemon.workers.spawn import GC_THRESHOLD
from taquin.protocol import limits, locations
from taquin.protocol.errors import InvalidRequestError
from taquin.protocol.goal import standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.names import SOLVERS
from taquin.protocol.requests import METHODS
from taquin.protocol.system import allow_descriptors
from taquin.protocol.version import PROTOCOL, VERSION
from taquin.solvers.model.events import Cancel
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import CACHE_CAP
from taquin.solvers.plans.prepare import everything_for

CLIENT_TIMEOUT = 30
_PROGRESS_A_SECOND = 4
_SHUTDOWN_SECONDS = 1.0  # for the last replies to leave
_log = logging.getLogger(__name__)


def serve(endpoint: Endpoint, options: argparse.Namespace) -> None:
    """Run until told to stop."""

    async def run() -> None:
        await _Server(endpoint, options).run()

    allow_descriptors(2**16)  # each client takes one
    gc.set_threshold(GC_THRESHOLD)
    gc.freeze()  # keeps the modules' objects out of every later collection
    with asyncio.Runner(loop_factory=system.new_loop) as runner:
        runner.run(run())


class _Server:
    def __init__(self, endpoint: Endpoint, options: argparse.Namespace) -> None:
        self._endpoint = endpoint
        self._instance = secrets.token_hex(8)
        self._idle_exit: int | None = options.idle_exit
        self._client_timeout: int = options.client_timeout or CLIENT_TIMEOUT
        self._began = time.perf_counter()
        self._idle_seconds = self._replies = 0
        self._stopping = asyncio.Event()

        cores = host.cores()
        workers = options.workers or cores
        budget = options.memory or host.default_budget(workers)
        spare = Path(locations.log_file(endpoint.address)).with_suffix(".cache")
        builders = BuilderPool(Path(locations.cache_dir()), spare, options.cache_cap or CACHE_CAP, cores)
        self._pool = Pool(workers, host.search_memory(budget, workers), builders)
        self._engine = self._pool.engine
        for size in options.prepare:  # never released, so that no other size displaces it
            sides, _, metric = size.partition("-")
            shape = Shape.of(standard_goal("blank-last", *map(int, sides.split("x"))), Metric(metric or Metric.SINGLE))
            self._engine.provisioner.want(everything_for(shape, "standard"))
        self._statistics = Statistics(self._pool, budget)
        self._router = Router(endpoint.socket, self._client_timeout)
        self._peers = Peers(self._router, self._pool, self._statistics, self._answer)

    async def run(self) -> None:
        system.on_stop_signal(self._stopping.set)
        self._pool.start()
        self._router.open(self._peers.receive, self._peers.drop)
        _log.info("taquin %s serves %s with %d workers", VERSION, self._endpoint.address, len(self._engine.workers))
        timers = asyncio.create_task(self._keep_time())
        try:
            await self._stopping.wait()
            # A request that just misses an idle exit is better left unread: its client starts a new daemon for it.
            if not self._is_idle_too_long():
                await self._finish_open_requests()
        finally:
            timers.cancel()
            self._router.close()
            self._pool.stop()
        _log.info("stopped")

    async def _keep_time(self) -> None:
        while True:
            for _ in range(_PROGRESS_A_SECOND):
                await asyncio.sleep(limits.ALIVE_SECONDS / _PROGRESS_A_SECOND)
                asyncio.get_running_loop().call_soon(self._engine.send_progress)
            asyncio.get_running_loop().call_soon(self._each_second)  # the loop logs a fault, and time goes on

    def _each_second(self) -> None:
        self._peers.send_signs_of_life()
        self._router.check_readers()
        self._endpoint.restore()
        for worker in self._pool.workers:
            worker.check_pulse()
        replies = self._statistics.counters["replies"]
        is_idle = replies == self._replies and not self._is_busy()
        self._replies, self._idle_seconds = replies, self._idle_seconds + 1 if is_idle else 0
        if self._is_idle_too_long():
            self._router.close()
            self._stopping.set()

    def _is_busy(self) -> bool:
        return bool(self._peers.open_requests or self._engine.open)

    def _is_idle_too_long(self) -> bool:
        return self._idle_exit is not None and self._idle_seconds >= self._idle_exit

    async def _finish_open_requests(self) -> None:
        """Answer every open request with its best so far."""
        self._endpoint.remove_file()  # a new client now starts a new daemon, rather than join this one
        self._peers.is_closing = True
        self._engine.express.recall()
        give_up = time.perf_counter() + _SHUTDOWN_SECONDS
        while True:
            for request in list(self._engine.open):
                self._engine.apply(request, Cancel("shutdown"))
            self._pool.dispatch()
            await asyncio.sleep(0.005)
            if (self._router.is_flushed and not self._is_busy()) or time.perf_counter() > give_up:
                return

    def _answer(self, method: str) -> dict[str, Any]:
        """The result of a method without parameters."""
        identity = {"version": VERSION, "instance": self._instance}
        match method:
            case "initialize":
                offered = {"methods": METHODS, "solvers": SOLVERS, "limits": self._limits()}
                return {"protocol": PROTOCOL, **identity, **offered}
            case "status":
                uptime = time.perf_counter() - self._began
                place = {"pid": os.getpid(), "endpoint": self._endpoint.address, "uptime": uptime}
                return place | identity | self._statistics.status(self._peers.open_requests, len(self._peers))
            case "daemon/keep":
                self._idle_exit = None
            case "daemon/stop":
                if self._endpoint.is_curve:
                    raise InvalidRequestError("daemon/stop is refused over CURVE: send the daemon SIGTERM, or Ctrl-C")
                self._stopping.set()
            case _:
                return {"instance": self._instance}
        return {}

    def _limits(self) -> dict[str, int]:
        stated = {name.lower(): value for name, value in vars(limits).items() if name.startswith("MAX_")}
        return {**stated, "client_timeout": self._client_timeout}
