"""Keeps the worker processes running, and carries orders and news between them and the daemon."""

import asyncio
import logging
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from taquin.daemon.scheduling.scheduler import Desk
from taquin.daemon.workers import process
from taquin.daemon.workers.messages import News, Unframer, frame
from taquin.daemon.workers.spawn import spawn

HANG_SECONDS = 4
_NICENESS = 4  # so that the daemon's loop and its clients get a core at once
_log = logging.getLogger(__name__)


class Worker(asyncio.Protocol):
    """One place in the pool, and whichever process fills it now."""

    def __init__(self, desk: Desk, on_news: Callable[[Desk, list[News]], None], on_change: Callable[[Desk], None]):
        """`on_change` is called when `desk.is_open` has changed."""
        self.desk = desk
        self.process: BaseProcess | None = None
        self._on_news, self._on_change = on_news, on_change
        self._transport: asyncio.Transport | None = None
        self._unframer = Unframer()
        self._silent_seconds = 0
        self._has_spoken = False
        self._is_stopping = False
        self._connecting: asyncio.Task[object] | None = None
        desk.is_open = False

    def start(self) -> None:
        if self._is_stopping:
            return
        loop = asyncio.get_running_loop()
        try:
            self.process, channel = spawn(process.main, _NICENESS)
        except OSError as error:
            _log.error("cannot start a worker: %s", error)
            loop.call_later(1, self.start)
            return
        self._unframer, self._silent_seconds, self._has_spoken = Unframer(), 0, False
        self._connecting = loop.create_task(loop.create_connection(lambda: self, sock=channel))

    def stop(self) -> None:
        self._is_stopping = True
        if self.process is not None:
            self.process.kill()
            self.process.join(1)

    def flush(self) -> None:
        """Send the orders that lie on the desk."""
        if self.desk.orders and self._transport is not None and not self._transport.is_closing():
            self._transport.write(frame(self.desk.orders))
        self.desk.orders.clear()

    def check_pulse(self) -> None:
        """Called each second. Counting calls, not time, spares the workers of a machine that was asleep."""
        self._silent_seconds = self._silent_seconds + 1 if self.desk.current or self.desk.quick else 0
        limit = HANG_SECONDS if self._has_spoken else 5 * HANG_SECONDS
        if self._silent_seconds > limit and self.process is not None:
            _log.warning("worker %s hangs", self.process.pid)
            self.process.kill()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]
        self.desk.is_open = True
        self._on_change(self.desk)

    def data_received(self, data: bytes) -> None:
        self._silent_seconds, self._has_spoken = 0, True
        self._on_news(self.desk, self._unframer.feed(data))

    def connection_lost(self, error: Exception | None) -> None:
        self._transport, self.desk.is_open = None, False
        if self._is_stopping or self.process is None:
            return
        _log.warning("worker %s was lost, and is replaced", self.process.pid)
        self.process.kill()  # starting the next process reaps it
        self.process = None
        self._on_change(self.desk)
        # A worker that cannot even start must not be restarted in a tight loop.
        asyncio.get_running_loop().call_later(0 if self._has_spoken else 0.5, self.start)
