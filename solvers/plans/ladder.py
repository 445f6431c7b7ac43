"""Hands out A*, or the rungs of weighted A*, one task at a time."""

import math

from taquin.solvers.astar.task import ASTARS, LADDERS
from taquin.solvers.model.events import Ended
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.strategy import SolveState, Strategy

# While better tables are on their way, a search is begun again this often, so that it gets to use them.
_RESTART_SECONDS = 0.5


class WeightLadder(Strategy):
    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self._astar, self._ladder = ASTARS[state.shape.metric], LADDERS[state.shape.metric]
        self.kernels = (self._ladder.module,)
        self.uses_tables = self._heuristic_name() in (None, "pattern-db")
        self._is_exact = state.params.solver == "astar"
        self._weights = (1.0,) if self._is_exact else state.params.options.weights or self._ladder.weights
        self._is_out = False
        self._too_short: tuple[object, float] = None, 0.0  # with these tables, a task this long finished no rung

    def next_task(self, offer: Offer, seconds: float = math.inf) -> Task | None:
        choice = self._heuristic(offer.resources)
        if self._is_out or self.ended or choice is None or self._ladder.module not in offer.resources.kernels:
            return None
        heuristic, tables = choice
        if self.uses_tables and self.state.shape in offer.resources.coming and offer.seconds > 4 * _RESTART_SECONDS:
            seconds = min(seconds, _RESTART_SECONDS)
        seconds = min(seconds, offer.longest)
        if tables == self._too_short[0] and seconds <= self._too_short[1]:
            return None
        self._is_out = True
        if self._is_exact:
            return self._astar(heuristic=heuristic, tables=tables, seconds=seconds)
        return self._ladder(heuristic=heuristic, weights=self._weights, tables=tables, seconds=seconds)

    def finish(self, task: Task, ended: Ended) -> None:
        self._is_out = False
        if ended.out_of_memory or not ended.outcome:
            self.ended = "memory_limit" if ended.out_of_memory else "finished"
        elif ended.outcome == self._weights:
            self._too_short = task.tables, task.seconds
        else:
            self._weights = ended.outcome

    def lose(self, task: Task) -> None:
        self._is_out = False
        if (best := self.state.best) is not None and best.weight is not None:  # the streamed W never rises
            self._weights = tuple(weight for weight in self._weights if weight <= best.weight)
