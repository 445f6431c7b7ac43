"""The engine's link to the real world: the worker processes, the builders, and the timer."""

import asyncio
import logging
import math
import time
from multiprocessing.process import BaseProcess

from taquin.daemon.provisioning.builder_pool import BuilderPool
from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.worker_handle import WorkerHandle
from taquin.daemon.workers import process
from taquin.daemon.workers.messages import Unframer, frame
from taquin.daemon.workers.spawn import spawn

HANG_SECONDS = 4  # of silence from a worker that has a task. Starting and loading may take five times as long.
_FAILED_STARTS = 3  # in a row, after which requests no longer wait for that worker
_MOST_RESTART_SECONDS = 5.0
_RETRY_SECONDS = 0.1
_NICENESS = 4  # so that the daemon's loop and its clients get a core at once
_log = logging.getLogger(__name__)


class Pool:
    def __init__(self, workers: int, memory: int, builders: BuilderPool) -> None:
        """`memory` is for each worker's searches."""
        self.engine = Engine([WorkerHandle(memory) for _ in range(workers)], builders, time.perf_counter)
        self.workers = [WorkerProcess(handle, self) for handle in self.engine.workers]
        self._builders, builders.dispatch = builders, self.dispatch
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = math.inf

    def start(self) -> None:
        for worker in self.workers:
            worker.start()

    def stop(self) -> None:
        self._builders.stop()
        for worker in self.workers:
            worker.stop()

    def dispatch(self) -> None:
        """Call this after telling the engine anything."""
        try:
            due = self.engine.dispatch()
        except Exception:  # the other requests still need their commands, and their deadlines
            _log.exception("scheduling failed")
            due = time.perf_counter() + _RETRY_SECONDS
        for worker in self.workers:
            worker.flush()
        if due < self._timer_due:
            if self._timer is not None:
                self._timer.cancel()
            self._timer_due, self._timer = due, self._loop.call_later(due - time.perf_counter(), self._on_timer)

    def _on_timer(self) -> None:
        self._timer, self._timer_due = None, math.inf
        self.dispatch()


class WorkerProcess(asyncio.Protocol):
    """One place in the pool, and whichever process fills it now. It is up from that process's first word."""

    def __init__(self, handle: WorkerHandle, pool: Pool) -> None:
        self.handle, self._pool = handle, pool
        self.process: BaseProcess | None = None
        self._transport: asyncio.Transport | None = None
        self._unframer = Unframer()
        self._silent_seconds = self._failed_starts = 0
        self._is_stopping = False
        self._connecting: asyncio.Task[object] | None = None

    def start(self) -> None:
        if self._is_stopping:
            return
        try:
            self.process, channel = spawn(process.main, _NICENESS)
        except OSError as error:
            self._replace(str(error))
            return
        self._unframer, self._silent_seconds = Unframer(), 0
        loop = asyncio.get_running_loop()
        self._connecting = loop.create_task(loop.create_connection(lambda: self, sock=channel))

    def stop(self) -> None:
        self._is_stopping = True
        if self.process is not None:
            self.process.kill()
            self.process.join(1)

    def flush(self) -> None:
        if self.handle.outbox and self._transport is not None and not self._transport.is_closing():
            self._transport.write(frame(self.handle.outbox))
        self.handle.outbox.clear()

    def check_pulse(self) -> None:
        """Called each second. Counting calls, not time, spares the workers of a machine that was asleep."""
        handle = self.handle
        has_task = handle.current or handle.quick or handle.express
        self._silent_seconds += bool(has_task or handle.loading or not handle.is_up)  # until its next word
        if self._silent_seconds > HANG_SECONDS * (1 if has_task and not handle.loading else 5) and self.process:
            _log.warning("worker %s hangs", self.process.pid)
            self.process.kill()
        if self._transport and self.process and not self.process.is_alive():
            self._transport.abort()  # Wine does not always report the end of its connection

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        self._silent_seconds = self._failed_starts = 0
        if not self.handle.is_up:
            self._pool.engine.worker_started(self.handle)
        self._pool.engine.receive(self.handle, self._unframer.feed(data))
        self._pool.dispatch()

    def connection_lost(self, error: Exception | None) -> None:
        self._transport = None
        if not self._is_stopping and (lost := self.process) is not None:
            lost.kill()  # starting the next process reaps it
            self.process = None
            self._replace(f"process {lost.pid} ended")

    def _replace(self, cause: str) -> None:
        self._failed_starts += not self.handle.is_up
        fault = None
        if self._failed_starts >= _FAILED_STARTS:
            fault = f"a worker fails each time that it starts ({cause}): `taquin daemon run` shows its errors"
        _log.warning("%s", fault or f"a worker was lost, and is replaced ({cause})")
        self._pool.engine.worker_lost(self.handle, fault)
        loop = asyncio.get_running_loop()
        loop.call_soon(self._pool.dispatch)  # not now: other workers may have died with it
        loop.call_later(min(0.1 * self._failed_starts**2, _MOST_RESTART_SECONDS), self.start)
