"""A solver's part of a plan, and what it may know of the request's state."""

from dataclasses import replace
from typing import Any

from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.metric import Metric
from taquin.protocol.requests import SolveParams
from taquin.solvers.model.events import Ended
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import NO_SOLUTION, Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.tables.catalog import TableSet


class SolveState:
    """A request, its best solution and its proven bound."""

    def __init__(self, params: SolveParams) -> None:
        self.params = params
        self.puzzle = Puzzle(params.board, params.goal, params.notation, params.metric)
        self.shape = self.puzzle.shape
        self.best: Solved | None = None
        self.lower_bound = 0

    @property
    def best_length(self) -> int:
        return NO_SOLUTION if self.best is None else self.best.length

    @property
    def is_optimal(self) -> bool:
        return self.lower_bound == self.best_length

    def raise_bound(self, length: int) -> None:
        self.lower_bound = max(self.lower_bound, length)
        if self.lower_bound > self.best_length:  # some search is wrong, and nothing that it says can be trusted
            raise InternalError(
                f"a search proved a lower bound of {self.lower_bound}, but there is a solution of {self.best_length}"
            )

    def record(self, solved: Solved) -> None:
        if solved.length < self.best_length:
            self.best = solved
        self.raise_bound(solved.lower_bound)

    def solution(self, expanded: int, generated: int) -> dict[str, Any]:
        """The wire's fields for the best solution, but for its moves."""
        best = self.best
        assert best is not None
        fields = {
            "notation": self.params.notation,
            "metric": str(self.params.metric),
            "length": best.length,
            "counts": best.counts,
            "lower_bound": self.lower_bound,
            "optimal": self.lower_bound == best.length,
            "solver": best.solver,
            "heuristic": best.heuristic,
            "stats": {"expanded": expanded, "generated": generated},
        }
        return fields if best.weight is None else {**fields, "weight": best.weight}

    def result(self, stop: str | None, expanded: int, generated: int) -> dict[str, Any]:
        return {**self.solution(expanded, generated), "stop": stop, "goal": self.params.goal.to_rows()}


class Strategy:
    """Chooses the searches. This one has none: the constructive solvers end with their first answer."""

    kernels: tuple[str, ...] = ()  # the most urgent first
    uses_tables = False
    error: TaquinError | None = None  # set by `finish`, if a search has shown that the request must fail

    def __init__(self, state: SolveState) -> None:
        self.state = state
        self.ended: str | None = None  # why it will hand out nothing more

    @property
    def shape(self) -> Shape:
        """The one whose tables it would use."""
        return self.state.shape

    def next_task(self, offer: Offer) -> Task | None:
        return None

    def shortcut(self, offer: Offer) -> Task | None:
        """A task that is likely to settle the request as soon as a constructive solution would answer it."""
        return None

    def finish(self, task: Task, ended: Ended) -> None:
        """Take in the end of one of its tasks."""

    def lose(self, task: Task) -> None:
        """One of its tasks will never end."""

    def can_do_without(self, task: Task) -> bool:
        """Whether the request is still worth answering if this task fails."""
        return False

    def is_stuck(self, resources: Resources) -> bool:
        """Whether it waits for something that has failed to build."""
        needs_tables = self.state.params.options.heuristic == "pattern-db"
        lacks_tables = self.state.shape in resources.failures and self.state.shape not in resources.tables
        return (needs_tables and lacks_tables) or any(kernel in resources.failures for kernel in self.kernels)

    def _heuristic_name(self) -> str | None:
        """As asked for. The tables of slides serve only IDA*, so for slides the next best stands in for them."""
        asked = self.state.params.options.heuristic
        return "linear-conflict" if self.state.shape.metric is Metric.MULTI and asked in (None, "pattern-db") else asked

    def _heuristic(self, resources: Resources) -> tuple[str, TableSet | None] | None:
        """The heuristic that was asked for, or else the best that is ready. None while its tables are not."""
        asked, tables = self._heuristic_name(), resources.tables.get(self.state.shape)
        if asked not in (None, "pattern-db"):
            return asked, None
        if tables is not None:
            return "pattern-db", tables
        return None if asked else ("linear-conflict", None)


class InTurn(Strategy):
    """One strategy for a part of the time, and then another, which also gets any worker that the first leaves idle."""

    def __init__(self, first: Strategy, second: Strategy, share: float, most_seconds: float) -> None:
        super().__init__(first.state)
        self._first, self._second, self._share, self._most_seconds = first, second, share, most_seconds
        self.kernels = tuple(dict.fromkeys(first.kernels + second.kernels))
        self._left: float | None = None  # of the first's time
        self._firsts: list[Task] = []  # its tasks that are out

    def next_task(self, offer: Offer) -> Task | None:
        if self._left is None:
            self._left = min(self._share * offer.seconds, self._most_seconds)
        seconds = min(self._left, offer.seconds)
        if seconds > 0 and (task := self._first.next_task(replace(offer, seconds=seconds))):
            self._left -= task.seconds
            self._firsts.append(task)
            return task
        return self._second.next_task(offer)

    def finish(self, task: Task, ended: Ended) -> None:
        self._take_back(task).finish(task, ended)
        self.ended = self._second.ended

    def lose(self, task: Task) -> None:
        self._take_back(task).lose(task)

    def can_do_without(self, task: Task) -> bool:
        return task in self._firsts or self._second.can_do_without(task)

    def is_stuck(self, resources: Resources) -> bool:
        return self._second.is_stuck(resources)

    def _take_back(self, task: Task) -> Strategy:
        if task not in self._firsts:
            return self._second
        self._firsts.remove(task)
        return self._first
