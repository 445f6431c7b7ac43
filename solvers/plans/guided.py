"""Hands out the one task of a named solver whose heuristic is `misplaced`, `zero` or the caller's own function."""

from itertools import chain

from taquin.solvers.astar.task import LADDERS
from taquin.solvers.guided.task import GUIDED, OwnHeuristic
from taquin.solvers.model.events import Ended
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.strategy import SolveState, Strategy


class GuidedSearch(Strategy):
    _is_out = False

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self.kernels = (GUIDED[state.params.solver].module,)

    def next_task(self, offer: Offer) -> Task | None:
        if self._is_out or offer.longest <= BRIEF_SECONDS or self.kernels[0] not in offer.resources.kernels:
            return None
        self._is_out = True
        params, function = self.state.params, self.state.params.options.function
        name = params.options.heuristic or str(getattr(function, "__name__", type(function).__name__))
        return GUIDED[params.solver](
            heuristic=name, own=self._own(), weights=self._weights(), width=params.options.width
        )

    def finish(self, task: Task, ended: Ended) -> None:
        self.ended = "memory_limit" if ended.out_of_memory else "time_limit" if ended.outcome else "finished"

    def lose(self, task: Task) -> None:
        self._is_out = False

    def _own(self) -> OwnHeuristic | None:
        puzzle, function = self.state.puzzle, self.state.params.options.function
        if function is None:
            return None
        goal = tuple(chain.from_iterable(puzzle.goal.to_rows()))
        return OwnHeuristic(
            function, puzzle.board.tiles, goal, puzzle.symmetry.cells(puzzle.goal.rows, puzzle.goal.cols)
        )

    def _weights(self) -> tuple[float, ...]:
        params, best = self.state.params, self.state.best
        if params.solver != "weighted-astar":
            return (1.0,)
        weights = params.options.weights or LADDERS[params.metric].weights
        return tuple(weight for weight in weights if not best or weight <= (best.weight or weight))  # W never rises
