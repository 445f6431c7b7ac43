"""The plan of a `solve` request: a first answer, then a solver's searches, until there is a reason to stop."""

import math
from collections.abc import Generator
from typing import Any

from taquin.protocol.errors import TaquinError
from taquin.protocol.moves import Replay
from taquin.protocol.requests import SolveParams
from taquin.solvers.constructive.task import Fringe, Rows
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.model.task import Bound, Task
from taquin.solvers.plans.auto import Auto, Lookup, is_enumerated
from taquin.solvers.plans.beams import Beams
from taquin.solvers.plans.ladder import WeightLadder
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer, Plan
from taquin.solvers.plans.proving import Counting, Proving
from taquin.solvers.plans.strategy import SolveState, Strategy
from taquin.solvers.runtime.runner import Ended
from taquin.solvers.tables.exact import Descend

QUICK_CELLS = 64  # a constructive solution of this many takes a millisecond or two
QUICK_MOVES = 4000  # as does replaying this many
_PROVEN_AT_ONCE_CELLS = 16
_DEFERRED_SECONDS = 0.05  # of proving, after which there must be an answer for a cancel to get
_FRINGE = Fringe()
_STRATEGIES: dict[str, type[Strategy]] = {
    "auto": Auto,
    "rows": Strategy,
    "fringe": Strategy,
    "astar": WeightLadder,
    "weighted-astar": WeightLadder,
    "beam": Beams,
    "idastar": Proving,
}


class SolvePlan(Plan):
    def __init__(self, params: SolveParams) -> None:
        self.state = state = SolveState(params)
        self.puzzle: Puzzle = state.puzzle
        self.warnings: list[str] = []
        self._params = params
        # Such a board has one sensible solution, which the constructive solver finds and Manhattan distance proves.
        self._is_trivial = state.shape.rows == 1 or params.goal.is_met_by(params.board)
        self.strategy = self._strategy()
        self._counting = Counting(state) if params.all_solutions and not self._is_trivial else None
        self.needs = self._needs()
        self._to_begin = self._first_answers()  # still to be handed out
        self._beginning: Task | None = None  # the one that is out
        self._is_expired = self._is_deferred = False
        if isinstance(self.strategy, Auto) and params.known is None and self._is_quick(_FRINGE):
            self.is_hurried = self.strategy.is_hurried
        self._refresh()

    def quick_task(self, resources: Resources, is_alone: bool = False) -> Task | None:
        if isinstance(self._to_begin[0], Fringe):
            if isinstance(self.strategy, Lookup) and (task := self.strategy.task(resources)):
                self._to_begin[0] = task
            elif self._proof_comes_first(resources):
                self._is_deferred = True
                self._refresh()
                return self.strategy.next_task(Offer(resources)) if is_alone else None
        return self._begin()

    def next_task(self, offer: Offer) -> Task | None:
        if self._to_begin and not self._is_deferred:
            return None if self._beginning or offer.longest <= BRIEF_SECONDS else self._begin()
        # A quick first answer is worth waiting for, as is the caller's own solution.
        awaits_beginning = self._beginning and (
            self._is_quick(self._beginning) or isinstance(self._beginning, FunctionTask)
        )
        if (awaits_beginning and not self.is_hurried) or self._is_expired or offer.seconds <= 0:
            return None
        return self._searcher.next_task(offer)

    def record(self, event: Solved | Bound) -> None:
        state = self.state
        if isinstance(event, Bound):
            state.raise_bound(event.length)
        else:
            if event.length < state.best_length:
                is_named = self._is_trivial and self._params.solver != "auto" and event.solver != "known"
                state.best = event._replace(solver=self._params.solver) if is_named else event
            state.raise_bound(event.lower_bound)
        self._refresh()

    def finish(self, task: Task, ended: Ended) -> None:
        if task is not self._beginning:
            self._owner(task).finish(task, ended)
            self._is_deferred = self._is_deferred and self._proof_is_young()
        else:
            self._beginning = None
            if isinstance(ended.outcome, Solved):
                self.record(ended.outcome)
            if ended.out_of_memory:
                self.halt("memory_limit")
        self._refresh()

    def lose(self, task: Task) -> None:
        self._is_deferred = False
        if task is not self._beginning or isinstance(task, Descend):
            self._owner(task).lose(task)
        if task is self._beginning:
            self._to_begin.insert(0, _FRINGE if isinstance(task, Descend) else task)
            self._beginning = None
        self._refresh()

    def survives(self, task: Task, error: TaquinError) -> bool:
        if task is self._beginning or not self._owner(task).can_do_without(task):
            return False
        self.warnings = [f"the answer may be longer than it should be, since {error.message}"]
        self.finish(task, Ended(None, 0.0, out_of_memory=True))  # its kind of search is not tried again
        return True

    def expire(self) -> None:
        self._is_expired, self._is_deferred = True, False
        self._refresh()

    def notice_failures(self, resources: Resources) -> None:
        if self._searcher.is_stuck(resources):
            self._searcher.ended = "finished"
            self._is_deferred = False
            self._refresh()

    def progress(self) -> dict[str, Any] | None:
        searcher = self._searcher
        news: dict[str, Any] = {"phase": "searching", "lower_bound": self.state.lower_bound}
        proving = searcher.proving if isinstance(searcher, Auto) and self._params.optimal else searcher
        if isinstance(proving, Counting):
            news["phase"] = "counting"
        elif isinstance(proving, Proving) and proving.seconds:
            news["phase"] = "proving"
            if (left := proving.work_left()) is not None and left < math.inf:
                news.update(fraction=proving.seconds / (proving.seconds + left), eta=left / max(proving.out, 1))
        return news

    def solution(self) -> dict[str, Any]:
        """The fields of the best solution, but for its moves."""
        state = self.state
        if state.best is None:
            raise self.missing("a solution")
        fields = {
            "notation": self._params.notation,
            "metric": self._params.metric.value,
            "length": state.best_length,
            "counts": state.best.counts,
            "lower_bound": state.lower_bound,
            "optimal": state.is_optimal,
            "solver": state.best.solver,
        }
        return fields if state.best.weight is None else {**fields, "weight": state.best.weight}

    def result(self) -> dict[str, Any]:
        """The reply's fields, but for the moves and the listing."""
        stats = {"expanded": self.expanded, "generated": self.generated}
        return {**self.solution(), "stop": self.stop, "goal": self._params.goal.to_rows(), "stats": stats}

    def listing(self, *, is_cut_short: bool = False) -> FunctionTask:
        """A chore that gives the reply's fields for `all_solutions`."""
        best, counting = self.state.best, self._counting
        assert best is not None
        listed: tuple[list[str], int | None, list[str]]
        if counting is not None and counting.ended == "optimal" and not is_cut_short:
            back, found = self.puzzle.symmetry.moves_back, counting.found
            listed = (list(map(back, found.solutions)), found.count, list(map(back, found.first_moves)))
        else:
            is_whole = self._is_trivial and self.state.is_optimal
            firsts = [self.puzzle.metric.first(best.moves)] * bool(best.moves)
            listed = ([best.moves] * self.state.is_optimal, 1 if is_whole else None, firsts)
        return FunctionTask(function=_write_listing, arguments=(self.puzzle, *listed))

    @property
    def _searcher(self) -> Strategy:
        return self._counting if self._counting is not None and self.state.is_optimal else self.strategy

    def _owner(self, task: Task) -> Strategy:
        return self._counting if self._counting is not None and getattr(task, "listing", None) else self.strategy

    def _strategy(self) -> Strategy:
        if self._is_trivial:
            return Strategy(self.state)
        if self._params.solver == "auto" and is_enumerated(self.state.shape):
            return Lookup(self.state)
        return _STRATEGIES[self._params.solver](self.state)

    def _needs(self) -> Needs:
        kernels, uses_tables = self.strategy.kernels, self.strategy.uses_tables
        if self._counting is not None:
            kernels = tuple(dict.fromkeys(kernels + self._counting.kernels))
            uses_tables |= self._counting.uses_tables
        return Needs(kernels, self.state.shape if uses_tables else None)

    def _first_answers(self) -> list[Task]:
        params = self._params
        tasks: list[Task] = []
        if params.known is not None:
            tasks.append(FunctionTask(function=Puzzle.read_known, arguments=(self.puzzle, params.known)))
        if params.solver == "rows" or self._is_trivial:
            tasks.append(Rows())
        elif params.solver == "fringe" or (params.solver == "auto" and params.known is None):
            tasks.append(_FRINGE)
        return tasks

    def _is_quick(self, task: Task) -> bool:
        if isinstance(task, FunctionTask):
            return len(self._params.known or ()) + 4 * self.state.shape.cells <= QUICK_MOVES
        return self.state.shape.cells <= QUICK_CELLS

    def _proof_comes_first(self, resources: Resources) -> bool:
        """Nobody is waiting for a first answer, and the proof may well take no longer than one."""
        params, strategy = self._params, self.strategy
        is_patient = params.optimal and not params.stream and params.target_length is None and not self._is_expired
        if not is_patient or not isinstance(strategy, Auto) or self.state.shape.cells > _PROVEN_AT_ONCE_CELLS:
            return False
        return strategy.proving.has_tables(resources) and not strategy.proving.seconds

    def _proof_is_young(self) -> bool:
        return isinstance(self.strategy, Auto) and self.strategy.proving.seconds < _DEFERRED_SECONDS

    def _begin(self) -> Task:
        self._beginning = self._to_begin.pop(0)
        self._refresh()
        return self._beginning

    def _refresh(self) -> None:
        """Work out what the scheduler reads."""
        state, beginning = self.state, self._beginning
        self.best_length = state.best_length
        is_optimal, is_begun = state.lower_bound == self.best_length, beginning is None and not self._to_begin
        # The caller's own solution is always checked, and a constructive solver that was named always runs.
        lacks_answer = state.best is None or (self._params.solver != "auto" and not is_optimal)
        self.owes_answer = lacks_answer and not is_begun and not self._is_deferred
        self.has_quick_task = self.owes_answer and beginning is None and self._is_quick(self._to_begin[0])
        if not self.owes_answer and (reason := self._reason_to_stop(is_begun)):
            self.halt(reason)

    def _reason_to_stop(self, is_begun: bool) -> str | None:
        state, target, searcher = self.state, self._params.target_length, self._searcher
        if state.is_optimal and self._counting is None:
            return "optimal"
        if target is not None and not state.is_optimal and not state.lower_bound <= target < state.best_length:
            return "target_length"
        if searcher.ended or (type(searcher) is Strategy and is_begun):
            return searcher.ended or "finished"
        return "time_limit" if self._is_expired else None


def _write_listing(
    puzzle: Puzzle, solutions: list[str], count: int | None, first_moves: list[str]
) -> Generator[None, None, dict[str, Any]]:
    written = []
    for moves in solutions:
        replay = Replay(puzzle.board, puzzle.metric)
        written.append(replay.write(moves, puzzle.notation))
        if not puzzle.goal.is_met_by(replay.board):
            raise ValueError("a listed solution does not end at the goal")
        yield None
    firsts: list[Any] = [Replay(puzzle.board, puzzle.metric).write_one(move, puzzle.notation) for move in first_moves]
    return {"solutions": written, "count": count, "first_moves": None if count is None else sorted(firsts)}
