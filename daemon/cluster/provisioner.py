"""The kernels and tables of one Dask worker process, which all of its threads share."""

import threading
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path

from taquin.daemon import host
from taquin.protocol.errors import DaemonError
from taquin.protocol.locations import cache_dir
from taquin.protocol.results import Progress
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs
from taquin.solvers.runtime.builder import build_tables, compile_kernel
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
        self._one_build, self._one_order = threading.Lock(), threading.Lock()
        self._order = lru_cache(maxsize=256)(self._start)

    def provide(self, needs: Needs, command: str) -> Progress | None:
        """None if the needs are met, or else what it is busy with.

        Each `command` gets a fresh look at the cache, which may by then hold better tables.
        """
        with self._one_order:
            order = self._order(needs, command)
            if order.done() and not order.exception() and not self.loader.resources.meets(needs):
                self._order.cache_clear()  # its tables were deleted or changed since
                order = self._order(needs, command)
        try:
            failure = order.exception(_PATIENCE_SECONDS)
        except TimeoutError:
            return self._progress
        if failure:
            raise DaemonError(f"a worker cannot fill its cache {self._cache}: {failure}")
        return None

    def _start(self, needs: Needs, command: str) -> Future[None]:
        order: Future[None] = Future()
        # An executor's thread would keep the worker from exiting during a build.
        threading.Thread(target=self._fill, args=(needs, order), daemon=True).start()
        return order

    def _fill(self, needs: Needs, order: Future[None]) -> None:
        try:
            with self._one_build:
                for module in needs.kernels:
                    self._load_kernel(module)
                if needs.shape:
                    self._map_tables(needs.shape, needs.tier)
        except Exception as failure:
            order.set_exception(failure)
        else:
            order.set_result(None)

    def _load_kernel(self, module: str) -> None:
        if module not in self.loader.resources.kernels:
            self._progress = Progress(phase="compiling")
            compile_kernel(module, self._cache)
            if not self.loader.load_kernel(module, [self._cache]):
                raise OSError(f"the compiled {module} is gone")

    def _map_tables(self, shape: Shape, tier: str) -> None:
        self._progress = Progress(phase="building")
        self.loader.survey(shape, [self._cache])
        if lacking := self.loader.resources.lacking(shape, tier):
            build_tables(lacking[-1], self._cache, self._cores, progress=self._note_built)
            self.loader.survey(shape, [self._cache])

    def _note_built(self, fraction: float) -> None:
        self._progress = Progress(phase="building", fraction=fraction)


PROVISIONER = ThreadProvisioner()
