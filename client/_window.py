"""Keeps many solves in flight, and gives their outcomes back in order. No I/O."""

import os
from collections import deque
from collections.abc import Callable
from functools import partial
from time import perf_counter

from taquin.client._call import Call
from taquin.client._session import Session
from taquin.protocol.errors import TaquinError
from taquin.protocol.signatures import Map, Outcome

MAX_IN_FLIGHT = 256
MAX_HELD = 1024  # in flight, or finished and waiting behind a slow board
_QUICK_SECONDS = 0.25


class Window:
    """It widens while replies are quick. The daemon shares its time evenly, so many slow boards would all end late."""

    def __init__(self, session: Session, on_outcome: Callable[[], object] = lambda: None) -> None:
        self.calls: deque[Call] = deque()
        self._session = session
        self._in_flight = 0
        self._width = self._least_width = min(MAX_IN_FLIGHT, max(4, os.cpu_count() or 0))
        self._on_outcome = on_outcome

    @property
    def has_room(self) -> bool:
        return self._in_flight < self._width and len(self.calls) < MAX_HELD

    @property
    def has_outcome(self) -> bool:
        return bool(self.calls) and self.calls[0].outcome is not None

    def add(self, item: Map | TaquinError) -> None:
        """Submit a solve with these parameters. An error only keeps its place in the order."""
        if isinstance(item, TaquinError):
            self.calls.append(call := Call("solve"))
            call.finish(item)
            return
        self.calls.append(call := Call("solve", {**item, "stream": None}, is_patient=True))
        call.on_change = partial(self._count_outcome, perf_counter())
        self._in_flight += 1
        self._session.submit(call)

    def pop(self) -> Outcome:
        """The next outcome. A daemon that cannot be reached is no board's fault, so that is raised."""
        outcome = self.calls.popleft().outcome
        assert outcome is not None
        if isinstance(outcome, TaquinError) and outcome.kind == "daemon_failure":
            raise outcome
        return outcome

    def _count_outcome(self, submitted_at: float) -> None:
        self._in_flight -= 1
        step = 1 if perf_counter() - submitted_at < _QUICK_SECONDS else -1
        self._width = min(MAX_IN_FLIGHT, max(self._least_width, self._width + step))
        self._on_outcome()
