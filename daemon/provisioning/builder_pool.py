"""Runs each build in a process of its own, at low priority, which exits and so gives its memory back."""

import asyncio
import logging
import shutil
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path

from taquin.daemon.provisioning.build_queue import BuildQueue
from taquin.daemon.workers.messages import Unframer, frame
from taquin.daemon.workers.spawn import spawn
from taquin.solvers.model.resources import Buildable

HANG_SECONDS = 20  # of silence, after which a builder is killed
_PULSE_SECONDS = 0.1
_NICENESS = 10
_KILLED = RuntimeError("its builder was killed, or hung")
_log = logging.getLogger(__name__)


class BuilderPool(BuildQueue):
    dispatch: Callable[[], None]  # called after each build

    def __init__(self, cache: Path, spare: Path, cap: int, cores: int) -> None:
        """`spare` takes over if `cache` cannot be written."""
        super().__init__(cores)
        self.folders = (cache,)
        self._spare, self._cap, self._cores = spare, cap, cores
        self._tasks: dict[Buildable, asyncio.Task[None]] = {}
        shutil.rmtree(spare, ignore_errors=True)

    def stop(self) -> None:
        self.waiting.clear()
        for item in list(self.running):
            self.cancel(item)
        shutil.rmtree(self._spare, ignore_errors=True)

    def _launch(self, item: Buildable) -> None:
        self._tasks[item] = asyncio.create_task(self._build(item))

    def _abort(self, item: Buildable) -> None:
        self._tasks.pop(item).cancel()

    async def _build(self, item: Buildable) -> None:
        # The spare folder may be in memory, so it takes no large tables.
        is_small = isinstance(item, str) or item.tier == "standard"
        folder = self.folders[-1] if is_small else self.folders[0]
        failure = await self._run_builder(item, folder)
        if isinstance(failure, OSError) and is_small and folder != self._spare:
            self.warning = (
                f"the cache {folder} cannot be written ({failure.strerror}), so kernels and tables are built again"
                " each time that the daemon starts: make room, or set TAQUIN_CACHE_DIR"
            )
            _log.warning("%s", self.warning)
            self.folders = (self.folders[0], self._spare)
            failure = await self._run_builder(item, self._spare)
        elif failure is _KILLED:
            failure = await self._run_builder(item, folder)
        del self._tasks[item]
        self.finish(item, None if failure is None else str(failure))
        self.dispatch()

    async def _run_builder(self, item: Buildable, folder: Path) -> Exception | None:
        try:
            process, channel = spawn(_builder, _NICENESS, item, folder, self._cores, self._cap)
        except OSError as error:
            return RuntimeError(f"a builder could not be started: {error}")
        try:
            return await self._listen(item, channel)
        finally:
            process.kill()
            await asyncio.to_thread(process.join)

    async def _listen(self, item: Buildable, channel: socket.socket) -> Exception | None:
        """Counting silent seconds one by one spares the builders of a machine that was asleep."""
        reader, writer = await asyncio.open_connection(sock=channel)
        unframer, silent_seconds = Unframer(), 0
        with suppress(ConnectionError), closing(writer):
            while silent_seconds < HANG_SECONDS and not reader.at_eof():
                silent_seconds += 1
                with suppress(TimeoutError):
                    for message in unframer.feed(await asyncio.wait_for(reader.read(2**16), 1)):
                        if not isinstance(message, float):
                            return None if message is None else message
                        self.running[item], silent_seconds = message, 0
        return _KILLED


def _builder(channel: socket.socket, item: Buildable, folder: Path, threads: int, cap: int) -> None:
    """Sends how much is done, which is its sign of life too, and last of all None or what went wrong."""
    fractions, outcome = [0.0], Future[Exception | None]()

    def work() -> None:
        try:
            from taquin.solvers.runtime.builder import build

            build(item, folder, threads, cap, fractions.append)
        except Exception as error:
            outcome.set_result(error if isinstance(error, OSError) else RuntimeError(str(error) or repr(error)))
        else:
            outcome.set_result(None)

    def report() -> None:
        while not outcome.done():
            channel.sendall(frame([float(fractions[-1])]))
            with suppress(TimeoutError):
                outcome.result(_PULSE_SECONDS)
        channel.sendall(frame([outcome.result()]))

    (reporter := threading.Thread(target=report)).start()
    work()
    reporter.join()
