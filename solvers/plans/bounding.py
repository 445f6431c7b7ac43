"""Hands out the one task that tightens the lower bound of a board that is too large for tables."""

from taquin.protocol.limits import MAX_TABLE_CELLS
from taquin.protocol.metric import Metric
from taquin.solvers.idastar.tasks import Tighten
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.strategy import SolveState, Strategy

_SHARE = 0.005  # of the time that is left
_MOST_SECONDS = 0.05  # ten times as long would add about two moves
_SECONDS_A_CELL = 4e-6  # for the bound that needs no search


class Bounding(Strategy):
    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self.is_owed = state.shape.cells > MAX_TABLE_CELLS and state.shape.metric is Metric.SINGLE

    def next_task(self, offer: Offer) -> Task | None:
        least = _SECONDS_A_CELL * self.state.shape.cells
        seconds = least + min(_SHARE * offer.seconds, _MOST_SECONDS)
        has_time = 10 * least < offer.seconds and seconds <= offer.longest
        if not (self.is_owed and has_time and Tighten.module in offer.resources.kernels):
            return None
        self.is_owed = False
        return Tighten(bound=self.state.lower_bound, seconds=seconds)

    def lose(self, task: Task) -> None:
        self.is_owed = True
