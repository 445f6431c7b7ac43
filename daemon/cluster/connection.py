"""The link to a Dask scheduler: it sends calls out, and hands their responses back in the caller's thread."""

import gc
import logging
import math
import pickle
import signal
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import Any, TypeAlias

import dask
from distributed import Client, KilledWorker, LocalCluster, as_completed

from taquin.daemon import host
from taquin.daemon.cluster.remote import RemoteCall, Response, perform
from taquin.protocol.errors import DaemonError
from taquin.protocol.results import Progress
from taquin.protocol.version import VERSION

LOCAL = "local"

OnResponse: TypeAlias = Callable[[Response | None], object]  # None: the call killed each worker that it was given to

_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 0.5
_POLL_SECONDS = 0.004
_WAIT_SECONDS = 0.1
TASKS_A_SECOND = 100  # each costs the command and the scheduler a few milliseconds
# Each link would keep its last 1,000 messages, boards and all.
_SETTINGS = {"distributed.admin.low-level-log-length": 0}
_LOCAL_SETTINGS = {
    "distributed.worker.profile.enabled": False,  # the profiler takes the GIL a hundred times a second
    "distributed.admin.tick.limit": "1h",  # compiling holds the GIL, which is no cause for a warning
}


class Cluster(ExitStack):
    """A scheduler's address, or LOCAL for one of its own. It connects, or starts, on first use."""

    def __init__(self, address: str, tier: str = "standard", on_no_workers: Callable[[], object] = bool) -> None:
        super().__init__()
        self.address, self.tier, self._on_no_workers = address, tier, on_no_workers
        self._command = uuid.uuid4().hex
        self._out: dict[str, tuple[Any, OnResponse]] = {}
        self._slots, self._counted_at = 0, -math.inf
        self._busy: Progress | None = None

    @property
    def slots(self) -> int:
        """The threads of all workers, which may come and go."""
        if time.perf_counter() - self._counted_at > _RECOUNT_SECONDS:
            client, had_none = self._client, self._slots == 0 and self._counted_at > -math.inf
            try:
                self._slots = sum(client.nthreads().values())
            except Exception as error:  # Dask has a different one for each stage of losing a scheduler
                raise self._lost() from error
            self._counted_at = time.perf_counter()
            if not self._slots and not had_none:
                self._on_no_workers()
        return self._slots

    @property
    def out(self) -> int:
        """The calls that have not responded."""
        return len(self._out)

    @property
    def wait_reason(self) -> Progress | None:
        """Why no work is being done, if none is."""
        return self._busy if self.slots else Progress(phase="waiting for workers")

    def task_seconds(self, least: float) -> float:
        """More workers get longer tasks, so that the scheduler keeps up."""
        return max(least, self.slots / TASKS_A_SECOND)

    def send(self, call: RemoteCall, on_response: OnResponse) -> str:
        """Dask itself sends it again if its worker dies. Returns its key."""
        if self._client.status != "running":
            raise self._lost()
        future = self._client.submit(perform, VERSION, self._command, pickle.dumps(call), pure=False)
        self._out[future.key] = future, on_response
        self._finished.add(future)
        return str(future.key)

    def cancel(self, keys: set[str]) -> None:
        """Stop calls. They will not respond."""
        for key in keys & self._out.keys():
            future, _ = self._out.pop(key)
            future.release()

    def wait(self) -> None:
        """Pass on the responses that come within a moment."""
        give_up = time.perf_counter() + _WAIT_SECONDS
        while not self._finished.has_ready() and time.perf_counter() < give_up:
            time.sleep(_POLL_SECONDS)
        for future, result in self._finished.next_batch(block=False):
            if waiting := self._out.pop(future.key, None):
                waiting[1](self._response(result))

    def _response(self, result: Any) -> Response | None:
        if isinstance(result, bytes):
            response: Response = pickle.loads(result)
            self._busy = None if response.results else response.busy
            return response
        if not isinstance(result, tuple):
            raise self._lost()
        _, error, _ = result
        if isinstance(error, KilledWorker):
            return None
        if isinstance(error, DaemonError):
            raise error
        raise DaemonError(
            f"a task failed with {type(error).__name__}: {error}"
            f" (the scheduler and every worker need taquin {VERSION} installed)"
        )

    def _lost(self) -> DaemonError:
        return DaemonError(f"lost the Dask scheduler at {self.address}")

    @cached_property
    def _finished(self) -> Any:
        return as_completed(loop=self._client.loop, with_results=True, raise_errors=False)

    @cached_property
    def _client(self) -> Any:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each failure comes as an exception too
        self.enter_context(dask.config.set(_SETTINGS))
        try:
            scheduler = self._start_local() if self.address == LOCAL else self.address
            client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            reason = str(error)
        else:
            self.callback(client.close)
            return client
        gc.collect()  # a half-made client that is collected only at exit waits there for a thread that is gone
        raise DaemonError(f"cannot reach a Dask scheduler at {self.address}: {reason}")

    def _start_local(self) -> Any:
        self.enter_context(dask.config.set(_LOCAL_SETTINGS))
        # Ctrl-C reaches the whole group and is this command's to handle, so the workers inherit ignoring it.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            cluster = LocalCluster(
                n_workers=host.cores(),
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},  # its health page, by default on port 8787
                memory_limit=0,  # it would count the mapped tables once for each worker
                silence_logs=logging.CRITICAL,
            )
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
        self.callback(cluster.close)
        return cluster
