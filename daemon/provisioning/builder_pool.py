"""Runs the builds. A builder takes the next one, since it has Numba loaded, or exits and so gives its memory back."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from taquin.daemon.provisioning.build_queue import BuildQueue
from taquin.daemon.provisioning.builder import KILLED, Builder
from taquin.solvers.model.resources import Buildable

_LINGER_SECONDS = 1.0  # a shape's next set of tables is asked for only once the last is mapped
_log = logging.getLogger(__name__)


class BuilderPool(BuildQueue):
    dispatch: Callable[[], None]  # called after each build

    def __init__(self, cache: Path, spare: Path, cap: int, cores: int) -> None:
        """`spare` takes over if `cache` cannot be written."""
        super().__init__(cores)
        self.folders = (cache,)
        self._spare, self._cap, self._cores = spare, cap, cores
        self._tasks: dict[Buildable, asyncio.Task[None]] = {}
        self._idle: dict[Builder, asyncio.TimerHandle] = {}
        self._stopping: set[asyncio.Task[None]] = set()
        self._other_processor: str | None = None
        shutil.rmtree(spare, ignore_errors=True)

    def stop(self) -> None:
        self.waiting.clear()
        for item in list(self.running):
            self.cancel(item)
        for builder in list(self._idle):
            self._retire(builder)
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
            unwritable = (
                f"the cache {folder} cannot be written ({failure.strerror}), so kernels and tables are built again"
                " each time that the daemon starts: make room, or set TAQUIN_CACHE_DIR"
            )
            _log.warning("%s", unwritable)
            self.warning = "; ".join(filter(None, (self._other_processor, unwritable)))
            self.folders = (self.folders[0], self._spare)
            failure = await self._run_builder(item, self._spare)
        elif failure is KILLED:
            failure = await self._run_builder(item, folder)
        del self._tasks[item]
        self.finish(item, None if failure is None else str(failure))
        self.dispatch()

    async def _run_builder(self, item: Buildable, folder: Path) -> Exception | None:
        try:
            builder = self._builder_for(folder)
        except OSError as error:
            return RuntimeError(f"a builder could not be started: {error}")
        failure: Exception | None = KILLED
        try:
            failure = await builder.build(item, partial(self.running.__setitem__, item), self._warn_of_processor)
        finally:
            if failure is None:
                self._idle[builder] = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._retire, builder)
            else:
                await builder.stop()
        return failure

    def _builder_for(self, folder: Path) -> Builder:
        for builder in reversed(self._idle):
            if builder.folder == folder:
                self._idle.pop(builder).cancel()
                return builder
        return Builder(folder, self._cores, self._cap)

    def _retire(self, builder: Builder) -> None:
        self._idle.pop(builder).cancel()
        self._stopping.add(task := asyncio.create_task(builder.stop()))
        task.add_done_callback(self._stopping.discard)

    def _warn_of_processor(self, warning: str) -> None:
        if self._other_processor is None:
            self._other_processor = warning
            _log.warning("%s", warning)
