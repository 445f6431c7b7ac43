"""Runs one task, and lets nothing out that has not been checked."""

import math
import time
import traceback
from collections.abc import Generator
from contextlib import closing
from typing import Any

from taquin.protocol.errors import InternalError, TaquinError
from taquin.solvers import system
from taquin.solvers.model.events import Counted, Ended, Failed, Lost, TaskEnd, TaskEvent
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.task import NO_SOLUTION, Bound, Context, Found, OutOfMemoryError, Task
from taquin.solvers.runtime.loader import Loader, StaleTablesError


class Run:
    """A task in progress. Whoever holds it decides whether, and when, it takes another step."""

    def __init__(
        self, task: Task, puzzle: Puzzle | None, loader: Loader, memory: int, best_length: int = NO_SOLUTION
    ) -> None:
        self.deadline = math.inf  # on the clock of `time.perf_counter`
        self.rate = 1.0  # the part of the time until then that it can expect to run for
        # CPU time, or on a busy machine a short search could be out of time before it had run.
        self.clock = system.running_time
        self.is_over = False
        self.context: Context | None = None
        self._task, self._puzzle, self._loader = task, puzzle, loader
        self._seconds = self._resumed = 0.0
        self._counted = 0, 0
        if puzzle is not None and not isinstance(task, FunctionTask):
            self.context = Context(puzzle.problem, best_length, memory, seconds_left=self._seconds_left)
            self.context.classed = None if puzzle.goal.is_plain else puzzle.classed
        self._steps = self._checked_events(loader, memory)

    def advance(self) -> list[TaskEvent]:
        """Run for about a slice. Whatever goes wrong is an event too."""
        self._resumed = self.clock()
        event: TaskEvent | None
        try:
            event = next(self._steps)
        except Exception as end:
            event, self.is_over = self._last_event(end), True
        self._seconds = self._running_time()
        events: list[TaskEvent] = [event] if event is not None else []
        if (context := self.context) is not None and (totals := (context.expanded, context.generated)) != self._counted:
            # The context's counters only ever rise: a search may pace itself by them.
            events.insert(0, Counted(int(totals[0] - self._counted[0]), int(totals[1] - self._counted[1])))
            self._counted = totals
        return events

    def finish(self) -> list[TaskEvent]:
        """Run a short task to its end."""
        self.clock, events = time.perf_counter, []  # reading CPU time is a system call
        with closing(self):
            while not self.is_over:
                events += self.advance()
        return events

    def tell(self, best_length: int) -> None:
        """Pass on the length of a solution that was found elsewhere."""
        if self.context is not None:
            self.context.best_length = min(self.context.best_length, best_length)

    def close(self) -> None:
        """Free the search's arrays now: the run refers to itself, and would wait for the garbage collector."""
        self._steps.close()
        self.context = None

    def _last_event(self, end: Exception) -> TaskEnd:
        if isinstance(end, StopIteration):
            return Ended(end.value, self._running_time())
        if isinstance(end, OutOfMemoryError | MemoryError):
            return Ended(None, self._running_time(), out_of_memory=True)
        if isinstance(end, StaleTablesError) and (tables := self._task.tables):
            self._loader.forget_if_stale(tables)
            return Lost(has_stale_tables=True)
        if isinstance(end, TaquinError):
            return Failed(end.with_traceback(None))
        return Failed(InternalError(f"{self._task.solver} failed: {end!r}"), traceback.format_exc())

    def _running_time(self) -> float:
        return self._seconds + self.clock() - self._resumed

    def _seconds_left(self) -> float:
        until_deadline = (self.deadline - time.perf_counter()) * self.rate - self._task.reserve
        return min(self._task.seconds - self._running_time(), until_deadline)

    def _checked_events(self, loader: Loader, memory: int) -> Generator[Solved | Bound | None, None, Any]:
        task, puzzle, context = self._task, self._puzzle, self.context
        search_module = loader.module(task.module)
        if puzzle is None or context is None:
            return (yield from search_module.run(task, loader, memory))
        context.tables = None if task.tables is None else loader.tables(task.tables)
        search = search_module.run(task, context)
        try:
            while True:
                event = next(search)
                if isinstance(event, Found) and (length := puzzle.metric.length(event.moves)) < context.best_length:
                    context.best_length = length
                    yield (yield from puzzle.check_found(event, task))
                elif isinstance(event, Bound):
                    _require_current_tables(context)
                    yield Bound(puzzle.round_up(int(event.length)))
                else:
                    yield None
        except StopIteration as end:
            if end.value is not None:  # finished subtrees are a part of a bound
                _require_current_tables(context)
            return end.value
        finally:
            search.close()


def _require_current_tables(context: Context) -> None:
    if context.tables is not None and not context.tables.is_current():
        raise StaleTablesError
