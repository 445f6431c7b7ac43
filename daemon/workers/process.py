"""A worker process: runs the tasks that it is told to, a slice at a time, and reads its orders in between."""

import gc
import os
import queue
import select
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from taquin.daemon.workers import allocator
from taquin.daemon.workers.messages import (
    Drop,
    Forget,
    Load,
    Loaded,
    News,
    Order,
    Report,
    Resume,
    Stale,
    Start,
    Tell,
    Unframer,
    frame,
)
from taquin.daemon.workers.spawn import GC_THRESHOLD
from taquin.protocol.errors import InternalError, TaquinError
from taquin.solvers.model.puzzle import Solved
from taquin.solvers.model.task import Bound
from taquin.solvers.runtime.loader import Loader, StaleTablesError, Survey
from taquin.solvers.runtime.runner import Ended, Event, Run

_REPORT_SECONDS = 0.02  # how old the bound and the node counts in a reply can be
_BATCH_SECONDS = 0.003  # how long the news of one quick task may wait for that of the next
_FLOOD_SECONDS = 0.003  # after this much of quick tasks the current search gets a slice, so that it cannot starve
_TRIM_AFTER_SECONDS = 0.5


def main(channel: socket.socket) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")  # a worker has one core
    sys.setswitchinterval(0.0005)  # so that loading a kernel does not hold up the tasks
    gc.set_threshold(GC_THRESHOLD)
    allocator.keep_freed_blocks()
    with suppress(ConnectionError):
        _Worker(channel).serve()


class _Worker:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._sending = threading.Lock()
        self._unframer = Unframer()
        self._loader = Loader()
        self._quick: dict[int, Start] = {}
        self._runs: dict[int, Run] = {}
        self._current: int | None = None
        self._unsent: dict[int, list[Event | TaquinError]] = {}
        self._news: list[News] = []
        self._last_sent = self._quick_seconds = 0.0
        self._needs_trim = False
        self._loads: queue.SimpleQueue[Load | Forget] = queue.SimpleQueue()
        threading.Thread(target=self._load_for_ever, daemon=True).start()

    def serve(self) -> None:
        self._send([])  # the first sign of life
        while True:
            self._read_orders()
            has_search = self._current in self._runs
            if self._quick and not (has_search and self._quick_seconds > _FLOOD_SECONDS):
                self._run_quick_tasks()
            elif self._current in self._runs:
                self._step(self._current)
                self._quick_seconds = 0.0
            if self._news:
                self._send(self._news)
                self._news = []
                self._last_sent = time.monotonic()

    def _read_orders(self) -> None:
        is_busy = self._quick or self._current in self._runs
        patience = 0 if is_busy else _TRIM_AFTER_SECONDS if self._needs_trim else None
        if not select.select([self._channel], [], [], patience)[0]:
            if not is_busy:
                self._needs_trim = False
                allocator.give_back()
            return
        if not (data := self._channel.recv(2**16)):
            raise ConnectionResetError
        for order in self._unframer.feed(data):
            self._obey(order)

    def _obey(self, order: Order) -> None:
        match order:
            case Start(quick=True):
                self._quick[order.run] = order
            case Start():
                self._begin(order)
                self._current, self._needs_trim = order.run, True
                self._last_sent = max(self._last_sent, time.monotonic() - _REPORT_SECONDS / 2)
            case Resume():
                self._current = order.run
                if order.run in self._runs:
                    self._runs[order.run].rate = order.rate
            case Tell():
                if order.run in self._runs:
                    self._runs[order.run].tell(order.best_length)
            case Drop():
                self._quick.pop(order.run, None)
                self._end(order.run)
            case Load() | Forget():
                self._loads.put(order)

    def _begin(self, order: Start) -> None:
        run = self._runs[order.run] = Run(order.task, order.puzzle, self._loader, order.memory, order.best_length)
        run.deadline, run.rate = order.deadline, order.rate
        if order.quick:
            run.clock = time.monotonic  # it never asks the time, and reading CPU time is a system call

    def _end(self, run_id: int) -> None:
        self._unsent.pop(run_id, None)
        if run := self._runs.pop(run_id, None):
            run.close()

    def _run_quick_tasks(self) -> None:
        began = time.monotonic()
        while self._quick and time.monotonic() - began < _BATCH_SECONDS:
            order = self._quick.pop(next(iter(self._quick)))
            self._begin(order)
            self._step(order.run, to_the_end=True)
        self._quick_seconds += time.monotonic() - began

    def _step(self, run_id: int, *, to_the_end: bool = False) -> None:
        run = self._runs[run_id]
        events = self._unsent.setdefault(run_id, [])
        try:
            while True:
                if (event := _next_event(run)) is not None:
                    events.append(event)
                is_over = isinstance(event, Ended | TaquinError)
                # A search that has proven its solution is about to end, and one report can say it all.
                if is_over or not (to_the_end or (isinstance(event, Solved) and Bound(len(event.moves)) in events)):
                    break
        except StaleTablesError:
            self._news.append(Stale(run_id))
            self._end(run_id)
            return
        # Waking the daemon costs a short proof much of its time, so a bound waits for company.
        if is_over or isinstance(event, Solved) or time.monotonic() - self._last_sent > _REPORT_SECONDS:
            self._news.append(Report(run_id, self._unsent.pop(run_id), *run.take_counts()))
        if is_over:
            self._end(run_id)

    def _send(self, news: list[News]) -> None:
        with self._sending:
            self._channel.sendall(frame(news))

    def _load_for_ever(self) -> None:
        while True:
            order = self._loads.get()
            if isinstance(order, Forget):
                self._loader.forget(order.shape)
                continue
            result: bool | Survey | str
            try:
                if isinstance(order.item, str):
                    result = self._load_kernel(order.item, order.folders)
                else:
                    result = self._loader.survey(order.item, order.folders)
            except Exception as error:
                result = repr(error)
            self._send([Loaded(order.item, result)])

    def _load_kernel(self, name: str, folders: Sequence[Path]) -> bool:
        if is_loaded := self._loader.load_kernel(name, folders):
            from taquin.solvers.runtime.warmup import warm_up  # a first answer need not wait for its imports

            with suppress(Exception):  # such as damaged weights, which the request that needs them will report
                warm_up(name, self._loader)
        gc.freeze()  # else each full collection walks Numba's objects, a pause of tens of milliseconds
        return is_loaded


def _next_event(run: Run) -> Event | TaquinError | None:
    try:
        return run.step()
    except StaleTablesError:
        raise
    except TaquinError as error:
        return error.with_traceback(None)
    except Exception as error:
        return InternalError(f"a search failed: {error!r}", trace=traceback.format_exc())
