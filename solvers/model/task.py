"""What a plan and a search say to each other.

A task is plain data that names a module. That module's `run(task, context)` is a generator: it yields a solution, a
bound or just `None` about every `SLICE_SECONDS`, and returns the task's outcome. Time limits, cancelling and sharing
a worker are then all one thing: whether to resume it.
"""

import math
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, TypeVar, cast, dataclass_transform

from taquin.protocol.classes import ClassedBoard
from taquin.solvers.model.problem import Problem

if TYPE_CHECKING:
    from taquin.solvers.tables.catalog import TableSet
    from taquin.solvers.tables.store import MappedTables

SLICE_SECONDS = 0.001
NO_SOLUTION = 2**30  # the best length until there is one


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Task:
    """One piece of a plan. Subclasses live in modules that import without Numba, since the daemon makes them."""

    module: ClassVar[str]  # where `run` is
    solver: ClassVar[str]  # what its solutions are credited to

    seconds: float = math.inf  # its share of running time, which it sizes itself to
    reserve: float = 0.0  # it ends so long before the deadline, for its solution to be replayed
    tables: "TableSet | None" = None

    def __init_subclass__(cls) -> None:
        if cls.__annotations__:  # making a dataclass takes a millisecond of each process's start
            dataclass(frozen=True, kw_only=True)(cls)

    @property
    def heuristic_name(self) -> str | None:
        """What its solutions say that it was guided by."""
        return getattr(self, "heuristic", "pattern-db" if self.tables else None)


class Found(NamedTuple):
    """A solution of the context's problem, as the blank's moves."""

    moves: str
    weight: float | None = None


class Bound(NamedTuple):
    """A proof that no solution of the context's problem is shorter than `length`."""

    length: int


Outcome = TypeVar("Outcome")
Search: TypeAlias = Generator[Found | Bound | None, None, Outcome]


class OutOfMemoryError(Exception):
    """Ends a search that cannot go on within `Context.memory`."""


@dataclass
class Context:
    """What a running search reads, and where it counts its work. The runner updates it between slices."""

    problem: Problem
    best_length: int = NO_SOLUTION
    memory: int = 2**31  # bytes that the search may allocate
    tables: "MappedTables | None" = None  # the task's `tables`, mapped
    # The task's running time, or the time to the request's deadline if that is less. A search ends by itself at zero.
    seconds_left: Callable[[], float] = lambda: math.inf
    expanded: int = 0
    generated: int = 0
    classed: ClassedBoard | None = None  # under other rules than the plain puzzle's. `problem` then has only its shape.
    other_starts: Sequence[Problem] = ()  # of the same shape and blank. A search may solve one in place of `problem`.
    walls: Sequence[int] = ()  # cells of `problem` whose tiles must stay. Only the whole-board learned beam heeds them.

    def collect_counts(self, status: Any) -> int:
        """Move the node counts out of a kernel's status record. Returns how many it had expanded."""
        expanded = int(status["expanded"])
        self.expanded += expanded
        self.generated += int(status["generated"])
        status["expanded"] = status["generated"] = 0
        return expanded


class Pace:
    """Sizes a kernel's calls to `SLICE_SECONDS` each: `with pace as steps: kernel(state, steps)`."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self._began = 0.0

    def __enter__(self) -> int:
        self._began = time.perf_counter()
        return self.steps

    def __exit__(self, *_: object) -> None:
        ratio = SLICE_SECONDS / (time.perf_counter() - self._began + 1e-9)
        # A call that ended early says little, so the size grows slowly and only so far.
        self.steps = min(max(int(self.steps * min(max(ratio, 0.5), 1.25)) + 1, 1), 1 << 17)


def in_slices(search: Search[Outcome]) -> Search[Outcome]:
    """Passes on one pause a slice, for Python code that offers many more."""
    pause_at = time.perf_counter() + SLICE_SECONDS
    while True:
        try:
            event = next(search)
        except StopIteration as end:
            return cast(Outcome, end.value)
        if event is not None or time.perf_counter() >= pause_at:
            yield event
            pause_at = time.perf_counter() + SLICE_SECONDS
