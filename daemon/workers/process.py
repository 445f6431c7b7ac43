"""A worker process: runs the tasks that it is told to, a slice at a time, and reads its commands in between."""

import gc
import os
import queue
import select
import socket
import sys
import threading
import time
from collections import deque
from contextlib import suppress

from taquin.daemon import system
from taquin.daemon.workers import allocator
from taquin.daemon.workers.express import solve_express
from taquin.daemon.workers.messages import (
    Command,
    Drop,
    Express,
    Forget,
    Load,
    Loaded,
    Message,
    Report,
    Resume,
    Start,
    Tell,
    Unframer,
    frame,
)
from taquin.daemon.workers.spawn import GC_THRESHOLD
from taquin.solvers.model.events import TaskEvent
from taquin.solvers.model.puzzle import Solved
from taquin.solvers.model.task import Bound
from taquin.solvers.runtime.loader import Loader, Survey
from taquin.solvers.runtime.runner import Run
from taquin.solvers.runtime.warmup import WarmUp

_REPORT_SECONDS = 0.02  # how old the bound and the node counts in a reply can be
_BATCH_SECONDS = 0.003  # how long the report of one quick task may wait for that of the next
_FLOOD_SECONDS = 0.003  # after this much of quick tasks the current search gets a slice, so that it cannot starve
_POLL_SECONDS = 0.001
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
        self._loader = Loader(self._load_kernels_meanwhile)
        self._warm_up = WarmUp(self._loader)
        self._quick: dict[int, Start] = {}
        self._express: deque[Express] = deque()
        self._runs: dict[int, tuple[Run, list[TaskEvent]]] = {}  # each with the events that it has not reported
        self._current: int | None = None
        self._reports: list[Message] = []
        self._last_sent = self._polls_until = self._quick_seconds = 0.0
        self._needs_trim = False
        self._loads: queue.SimpleQueue[Load | Forget] = queue.SimpleQueue()
        self._put_off: deque[Load | Forget] = deque()  # taken from the loads while tables were being checked
        threading.Thread(target=self._load_for_ever, daemon=True).start()

    def serve(self) -> None:
        self._send([])  # the first sign of life
        while True:
            if is_idle := not (self._quick or self._express or self._current in self._runs):
                self._wait_for_commands()
            if is_idle or self._has_commands(0):
                self._read_commands()
            has_search = self._current in self._runs
            if (self._quick or self._express) and not (has_search and self._quick_seconds > _FLOOD_SECONDS):
                self._run_quick_tasks()
            elif self._current in self._runs:
                self._step(self._current)
                self._quick_seconds = 0.0
            if self._reports:
                self._send(self._reports)
                self._last_sent = time.perf_counter()
                # In a crowd the core is better left to the daemon and its clients.
                self._polls_until = self._last_sent + _POLL_SECONDS * (len(self._reports) == 1)
                self._reports = []

    def _wait_for_commands(self) -> None:
        """The next one often follows a report closely, and a core that has gone to sleep is slow to wake."""
        while time.perf_counter() < self._polls_until:
            if self._has_commands(0):
                return
            system.give_way()
        if self._needs_trim and not self._has_commands(_TRIM_AFTER_SECONDS):
            self._needs_trim = False
            allocator.give_back()

    def _has_commands(self, patience: float) -> bool:
        return bool(select.select([self._channel], [], [], patience)[0])

    def _read_commands(self) -> None:
        if not (data := self._channel.recv(2**16)):
            raise ConnectionResetError
        for command in self._unframer.feed(data):
            self._execute(command)

    def _execute(self, command: Command) -> None:
        match command:
            case (bytes(message), float(arrived), bool(is_lookup)):
                self._express.append((message, arrived, is_lookup))
            case Start(rate=None):
                self._quick[command.assignment] = command
            case Start():
                self._runs[command.assignment] = self._begin(command), []
                self._current, self._needs_trim = command.assignment, True
                self._last_sent = max(self._last_sent, time.perf_counter() - _REPORT_SECONDS / 2)
            case Resume() if command.assignment in self._runs:
                self._current = command.assignment
                self._runs[command.assignment][0].rate = command.rate
            case Tell() if command.assignment in self._runs:
                self._runs[command.assignment][0].tell(command.best_length)
            case Drop():
                self._quick.pop(command.assignment, None)
                if command.assignment in self._runs:
                    self._runs.pop(command.assignment)[0].close()
            case Load() | Forget():
                self._loads.put(command)

    def _begin(self, start: Start) -> Run:
        run = Run(start.task, start.puzzle, self._loader, start.memory, start.best_length)
        run.deadline, run.rate = start.deadline, start.rate or 1
        return run

    def _run_quick_tasks(self) -> None:
        began = time.perf_counter()
        while (self._quick or self._express) and time.perf_counter() - began < _BATCH_SECONDS:
            if self._quick:
                start = self._quick.pop(next(iter(self._quick)))
                self._reports.append(Report(start.assignment, self._begin(start).finish()))
            if self._express:
                self._reports += solve_express(self._express, self._loader)
        self._quick_seconds += time.perf_counter() - began

    def _step(self, assignment: int) -> None:
        run, events = self._runs[assignment]
        events += (latest := run.advance())
        solved = latest[-1] if latest and isinstance(latest[-1], Solved) else None
        if solved and Bound(solved.length) in events:  # it is about to end, and one report can say it all
            events += run.advance()
        # Waking the daemon costs a short proof much of its time, so a bound waits for company.
        if run.is_over or solved or time.perf_counter() - self._last_sent > _REPORT_SECONDS:
            self._reports.append(Report(assignment, events.copy()))
            events.clear()
        if run.is_over:
            self._runs.pop(assignment)[0].close()

    def _send(self, messages: list[Message]) -> None:
        with self._sending:
            self._channel.sendall(frame(messages))

    def _load_for_ever(self) -> None:
        while True:
            self._load(self._put_off.popleft() if self._put_off else self._loads.get())

    def _load_kernels_meanwhile(self) -> None:
        """Checking gigabytes of tables must neither hold up the searches that need none, nor look like a hang."""
        self._send([])
        while not self._loads.empty():
            command = self._loads.get()
            if isinstance(command, Load) and isinstance(command.item, str):
                self._load(command)
            else:
                self._put_off.append(command)

    def _load(self, command: Load | Forget) -> None:
        if isinstance(command, Forget):
            self._loader.forget(command.shape)
            return
        result: bool | Survey | str
        try:
            result = self._loader.load(*command)
            self._warm_up.catch_up(command.item)
        except Exception as error:
            result = repr(error)
        if isinstance(command.item, str):
            gc.freeze()  # else each full collection walks Numba's objects, a pause of tens of milliseconds
        self._send([Loaded(command.item, result)])
