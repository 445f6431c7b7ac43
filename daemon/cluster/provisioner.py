"""The kernels and tables of one Dask worker process, which all of its threads share."""

import threading
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path

from taquin.daemon import host
from taquin.protocol.errors import DaemonError
from taquin.protocol.locations import cache_dir
from taquin.protocol.results import Progress
from taquin.solvers.model.resources import Needs
from taquin.solvers.runtime.builder import provide
from taquin.solvers.runtime.loader import Loader

_PATIENCE_SECONDS = 0.25


class ThreadProvisioner:
    """Builds in threads, since a Dask worker may not start processes, and outside any task, so that tasks stay short.

    The cache's locks see to it that each machine builds a thing once, however many workers it has.
    """

    def __init__(self) -> None:
        self.loader = Loader()
        self._cache, self._cores = Path(cache_dir()), host.cores()
        self.memory = host.search_memory(host.default_budget(self._cores), self._cores)
        self._progress = Progress(phase="compiling")
        self._one_build, self._one_start = threading.Lock(), threading.Lock()
        self._filling = lru_cache(maxsize=256)(self._start)

    def provide(self, needs: Needs, command: str) -> Progress | None:
        """None if the needs are met, or else what it is busy with.

        Each `command` gets a fresh look at the cache, which may by then hold better tables.
        """
        with self._one_start:
            filling = self._filling(needs, command)
            if filling.done() and not filling.exception() and not self.loader.resources.meets(needs):
                self._filling.cache_clear()  # its tables were deleted or changed since
                filling = self._filling(needs, command)
        try:
            failure = filling.exception(_PATIENCE_SECONDS)
        except TimeoutError:
            return self._progress
        if failure:
            raise DaemonError(f"a worker cannot fill its cache {self._cache}: {failure}")
        return None

    def _start(self, needs: Needs, command: str) -> Future[None]:
        filling: Future[None] = Future()

        def fill() -> None:
            try:
                with self._one_build:
                    provide(needs, self.loader, self._cache, self._cores, self._note)
            except Exception as failure:
                filling.set_exception(failure)
            else:
                filling.set_result(None)

        threading.Thread(target=fill, daemon=True).start()  # an executor's would keep the worker from exiting
        return filling

    def _note(self, progress: Progress) -> None:
        self._progress = progress


PROVISIONER = ThreadProvisioner()
