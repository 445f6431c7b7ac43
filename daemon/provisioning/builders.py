"""Runs builder processes: one a kernel or a set of tables, at low priority, a few at a time."""

import asyncio
import logging
import shutil
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeAlias

from taquin.daemon.workers.messages import Unframer, frame
from taquin.daemon.workers.spawn import spawn
from taquin.solvers.tables.catalog import TableSet

Item: TypeAlias = str | TableSet

_NICENESS = 10
_MAX_PROCESSES = 4
_log = logging.getLogger(__name__)


class Builds:
    def __init__(self, cache: Path, spare: Path, cap: int, cores: int, on_built: Callable[[Item, str | None], None]):
        """`spare` takes over if `cache` cannot be written. `on_built` is told what went wrong, if anything did."""
        self.folders: tuple[Path, ...] = (cache,)
        self.warning: str | None = None
        self.queue: list[Item] = []
        self.running: dict[Item, float] = {}  # how much of each is done
        self._spare, self._cap, self._cores, self._on_built = spare, cap, cores, on_built
        self._processes: dict[Item, BaseProcess] = {}
        self._tasks: dict[Item, asyncio.Task[None]] = {}
        shutil.rmtree(spare, ignore_errors=True)

    def __contains__(self, item: Item) -> bool:
        return item in self.running or item in self.queue

    def add(self, item: Item) -> None:
        if item not in self:
            self.queue.append(item)
            self._start_more()

    def cancel(self, item: Item) -> None:
        if item in self.queue:
            self.queue.remove(item)
        if self.running.pop(item, None) is not None:
            self._tasks.pop(item).cancel()
            if process := self._processes.pop(item, None):
                process.kill()
                asyncio.get_running_loop().run_in_executor(None, process.join)
            self._start_more()

    def stop(self) -> None:
        self.queue.clear()
        for item in list(self.running):
            self.cancel(item)
        shutil.rmtree(self._spare, ignore_errors=True)

    def _start_more(self) -> None:
        while len(self.running) < min(max(self._cores, 2), _MAX_PROCESSES) and (item := self._next()):
            self.queue.remove(item)
            self.running[item] = 0.0
            self._tasks[item] = asyncio.create_task(self._build(item))

    def _next(self) -> Item | None:
        """One set of tables at a time, since it takes every core, and the standard tier before the best."""
        tables = [item for item in self.queue if isinstance(item, TableSet)]
        if tables and not any(isinstance(item, TableSet) for item in self.running):
            return min(tables, key=lambda table_set: table_set.tier != "standard")
        return next((item for item in self.queue if isinstance(item, str)), None)

    async def _build(self, item: Item) -> None:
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
        del self.running[item], self._tasks[item]
        self._on_built(item, None if failure is None else str(failure))
        self._start_more()

    async def _run_builder(self, item: Item, folder: Path) -> Exception | None:
        try:
            self._processes[item], channel = spawn(_builder, _NICENESS, item, folder, self._cores, self._cap)
        except OSError as error:
            return RuntimeError(f"a builder could not be started: {error}")
        reader, writer = await asyncio.open_connection(sock=channel)
        unframer, outcome = Unframer(), _KILLED
        with suppress(ConnectionError), closing(writer):
            while data := await reader.read(2**16):
                for message in unframer.feed(data):
                    if isinstance(message, float):
                        self.running[item] = message
                    else:
                        outcome = message
        await asyncio.to_thread(self._processes[item].join)
        del self._processes[item]
        return outcome


_KILLED: Exception | None = RuntimeError("its builder was killed")


def _builder(channel: socket.socket, item: Item, folder: Path, threads: int, cap: int) -> None:
    """Sends fractions, and last of all None or what went wrong."""
    from taquin.solvers.runtime.builder import build_tables, compile_kernel

    failure: Exception | None = None
    try:
        if isinstance(item, str):
            compile_kernel(item, folder)
        else:
            build_tables(item, folder, threads, cap, lambda fraction: channel.sendall(frame([float(fraction)])))
    except OSError as error:
        failure = error
    except Exception as error:
        failure = RuntimeError(str(error) or repr(error))
    channel.sendall(frame([failure]))
