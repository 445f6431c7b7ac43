"""Hands out the pieces of an IDA* proof, or of a count of all shortest solutions."""

from functools import cached_property
from typing import Any

from taquin.protocol.limits import MAX_TABLE_CELLS
from taquin.protocol.moves import opposite
from taquin.solvers.idastar.proof import AllSolutions, Proof
from taquin.solvers.idastar.tasks import WITH_TABLES, WITHOUT_TABLES
from taquin.solvers.model.events import Ended
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.strategy import SolveState, Strategy
from taquin.solvers.tables.catalog import TableSet

_FIRST_SECONDS = 0.005  # enough for most 4x4 boards. Later tasks double, so that a longer proof is soon split.


class _Deepening(Strategy):
    """What proving and counting share: which kernel may run, and for how long."""

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self._asked = state.params.options.heuristic
        self.uses_tables = self._asked in (None, "pattern-db") and state.shape.cells <= MAX_TABLE_CELLS
        self._without_tables = WITHOUT_TABLES[state.shape.metric].module
        self.kernels = (WITH_TABLES[state.shape.metric].module,) * self.uses_tables
        if self._asked != "pattern-db":
            self.kernels += (self._without_tables,)
        self.seconds = 0.0  # spent, or handed out
        self.out = 0

    @cached_property
    def proof(self) -> Proof | AllSolutions:
        raise NotImplementedError

    def has_tables(self, resources: Resources) -> bool:
        return self.uses_tables and self.state.shape in resources.tables and self.kernels[0] in resources.kernels

    def next_task(self, offer: Offer, seconds: float = _FIRST_SECONDS) -> Task | None:
        resources, shape = offer.resources, self.state.shape
        tables = resources.tables[shape] if self.has_tables(resources) else None
        if tables is None and (self._asked == "pattern-db" or self._without_tables not in resources.kernels):
            return None
        if self.uses_tables and shape in resources.coming and self.out >= max(offer.workers - 1, 1):
            return None  # a core does more for the proof by building its tables
        seconds = min(max(seconds, self.seconds), offer.turn, offer.longest)
        if task := self._piece(seconds, tables):
            self.seconds += task.seconds
            self.out += 1
        return task

    def finish(self, task: Any, ended: Ended) -> None:
        self.seconds += ended.seconds - task.seconds
        self.out -= 1
        if ended.out_of_memory:
            self.ended = "memory_limit"
        else:
            self.proof.finish(task, ended.outcome)

    def lose(self, task: Any) -> None:
        self.seconds -= task.seconds
        self.out -= 1
        self.proof.lose(task)

    def _piece(self, seconds: float, tables: TableSet | None) -> Task | None:
        return self.proof.next_task(self.state.best_length, seconds, tables)


class Proving(_Deepening):
    @cached_property
    def proof(self) -> Proof:
        return Proof(self.state.puzzle.problem, self._asked or "pattern-db")

    def work_left(self) -> float | None:
        """An estimate, in seconds of one worker."""
        return self.proof.work_left(self.state.best_length) if self.seconds else None

    def _piece(self, seconds: float, tables: TableSet | None) -> Task | None:
        self.proof.raise_bound(self.state.lower_bound)
        return super()._piece(seconds, tables)

    def finish(self, task: Task, ended: Ended) -> None:
        super().finish(task, ended)
        self.state.raise_bound(self.proof.lower_bound)


class Counting(_Deepening):
    """Begins once the shortest length is proven."""

    @cached_property
    def proof(self) -> AllSolutions:
        state, puzzle = self.state, self.state.puzzle
        alphabet = opposite("DLRU") if puzzle.notation == "tile" else "DLRU"
        keep = state.params.all_solutions or 0
        return AllSolutions(puzzle.problem, state.best_length, keep, puzzle.symmetry.moves(alphabet))

    def finish(self, task: Task, ended: Ended) -> None:
        super().finish(task, ended)
        if self.proof.done:
            self.ended = "optimal"
