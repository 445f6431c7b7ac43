"""The plan of a `solve` request: a first answer, then a solver's searches, until there is a reason to stop."""

from typing import Any

from taquin.protocol.requests import SolveParams
from taquin.solvers.constructive.task import Fringe, Rows
from taquin.solvers.model.events import Ended, Event, Failed, Lost, Provisioned
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Bound, Task
from taquin.solvers.plans.auto import Auto, Lookup, is_enumerated
from taquin.solvers.plans.beams import Beams
from taquin.solvers.plans.general import general_strategy
from taquin.solvers.plans.guided import GuidedSearch
from taquin.solvers.plans.ladder import WeightLadder
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer, Phase, Plan
from taquin.solvers.plans.proving import Counting, Proving
from taquin.solvers.plans.strategy import SolveState, Strategy

QUICK_CELLS = 64  # a constructive solution of this many takes a millisecond or two
QUICK_MOVES = 4000  # as does replaying this many
_LONGEST_ETA = 30 * 86_400  # a longer forecast says only that the best solution is still far from the bound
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
        self.max_workers = params.max_workers
        self._params = params
        self._warnings: list[str] = []
        # Such a board has one sensible solution, which the constructive solver finds and Manhattan distance proves.
        self._is_trivial = (params.goal.is_plain and state.shape.rows == 1) or params.goal.is_met_by(params.board)
        self.strategy = self._strategy()
        self._counting = Counting(state) if params.all_solutions and not self._is_trivial else None
        self.needs = self._needs()
        self._owed = self._first_answers()  # the tasks that even a deadline waits for, in order
        self._answering: Task | None = None  # the first of them, or a shortcut in its place, while it is out
        self._set_phase()

    def offer(self, offer: Offer) -> Task | None:
        if self.phase is Phase.SEARCH:
            return self._searcher.next_task(offer) if offer.seconds > 0 else None
        if self._answering is not None:
            return self.strategy.next_task(offer) if offer.seconds > 0 and self._searches_meanwhile() else None
        if self.phase is Phase.QUICK_ANSWER or offer.longest > BRIEF_SECONDS:
            shortcut = self.strategy.shortcut(offer) if self._owed[0] == _FRINGE else None
            self._answering = shortcut or self._owed[0]
        return self._answering

    def progress(self) -> dict[str, Any] | None:
        searcher = self._searcher
        progress: dict[str, Any] = {"phase": "searching", "lower_bound": self.state.lower_bound}
        proving = searcher.proving if isinstance(searcher, Auto) and self._params.optimal else searcher
        if isinstance(proving, Counting):
            progress["phase"] = "counting"
        elif isinstance(proving, Proving) and proving.seconds:
            progress["phase"] = "proving"
            if (left := proving.work_left()) is not None and left < _LONGEST_ETA * max(proving.out, 1):
                progress.update(fraction=proving.seconds / (proving.seconds + left), eta=left / max(proving.out, 1))
        elif self._params.optimal and not self._params.goal.is_plain:
            progress["phase"] = "proving"
        return progress

    def result(self) -> dict[str, Any]:
        """The reply's fields, but for the moves and the listing."""
        result = self.state.result(self.stop, self.expanded, self.generated)
        return {**result, "warnings": self._warnings} if self._warnings else result

    def listing(self) -> tuple[list[str], int | None, list[str]]:
        """For `all_solutions`: the first shortest solutions, the count of all if that is known, and how they begin."""
        best, counting = self.state.best, self._counting
        assert best is not None
        if counting is not None and counting.ended == "optimal":
            back, found = self.puzzle.symmetry.moves_back, counting.proof
            return list(map(back, found.solutions)), found.count, list(map(back, found.first_moves))
        is_whole = self._is_trivial and self.state.is_optimal
        firsts = [self.puzzle.metric.first(best.moves)] * bool(best.moves)
        return [best.moves] * self.state.is_optimal, 1 if is_whole else None, firsts

    def _take(self, event: Event, task: Task | None) -> None:
        if isinstance(event, Bound):
            self.state.raise_bound(event.length)
        elif isinstance(event, Solved):
            self._take_solution(event)
        elif isinstance(event, Provisioned):
            for part in filter(None, (self.strategy, self._counting)):
                if part.is_stuck(event.resources):
                    part.ended = "finished"
        elif task is not None:
            is_owed = task is self._answering and task is self._owed[0]
            self._answering = None if task is self._answering else self._answering
            self._end_first_answer(event) if is_owed else self._end_search(event, task)
        self._set_phase()

    def _take_solution(self, solved: Solved) -> None:
        if self._is_trivial and self._params.solver != "auto" and solved.solver != "known":
            solved = solved._replace(solver=self._params.solver)
        self.state.record(solved)
        self.best_length = self.state.best_length

    def _end_first_answer(self, end: Event) -> None:
        if isinstance(end, Failed):
            self.error = end.error
        elif isinstance(end, Ended):
            del self._owed[0]
            if isinstance(end.outcome, Solved):
                self._take_solution(end.outcome)
            if end.out_of_memory:
                self.stop = "memory_limit"

    def _end_search(self, end: Event, task: Task) -> None:
        owner = self._counting if self._counting is not None and getattr(task, "listing", None) else self.strategy
        if isinstance(end, Ended):
            owner.finish(task, end)
            self.error = owner.error
        elif isinstance(end, Lost):
            owner.lose(task)
        elif isinstance(end, Failed) and owner.can_do_without(task):
            self._warnings = [f"the answer may be longer than it should be, since {end.error.message}"]
            owner.finish(task, Ended(None, 0.0, out_of_memory=True))  # its kind of search is not tried again
        elif isinstance(end, Failed):
            self.error = end.error

    def _set_phase(self) -> None:
        state = self.state
        # The caller's own solution is always checked. A constructive solver runs even so, if no search will follow it.
        if self._owed and (state.best is None or (type(self.strategy) is Strategy and not state.is_optimal)):
            self.phase = Phase.QUICK_ANSWER if self._is_quick(self._owed[0]) else Phase.SLOW_ANSWER
        else:
            self.phase, self.stop = Phase.SEARCH, self.stop or self._reason_to_stop()

    def _reason_to_stop(self) -> str | None:
        state, target, searcher = self.state, self._params.target_length, self._searcher
        if state.is_optimal and self._counting is None:
            return "optimal"
        if target is not None and not state.is_optimal and not state.lower_bound <= target < state.best_length:
            return "target_length"
        return "finished" if type(searcher) is Strategy else searcher.ended

    def _searches_meanwhile(self) -> bool:
        """The caller's own solution is worth waiting for, as is a quick first answer unless time is very short."""
        if self._owed[0] != _FRINGE:
            return False
        if not isinstance(self.strategy, Auto):
            return self.phase is Phase.SLOW_ANSWER and not self._params.goal.is_plain
        return self.phase is Phase.SLOW_ANSWER or self.strategy.is_hurried

    @property
    def _searcher(self) -> Strategy:
        return self._counting if self._counting is not None and self.state.is_optimal else self.strategy

    def _strategy(self) -> Strategy:
        if self._is_trivial:
            return Strategy(self.state)
        if not self._params.goal.is_plain:
            return general_strategy(self.state)
        if self._params.solver == "auto" and is_enumerated(self.state.shape):
            return Lookup(self.state)
        return (GuidedSearch if self._params.options.is_textbook else _STRATEGIES[self._params.solver])(self.state)

    def _needs(self) -> Needs:
        kernels, uses_tables = self.strategy.kernels, self.strategy.uses_tables
        if self._counting is not None:
            kernels = tuple(dict.fromkeys(kernels + self._counting.kernels))
            uses_tables |= self._counting.uses_tables
        return Needs(kernels, self.strategy.shape if uses_tables else None)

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
