"""Hands out the shortening of a staged beam's solution. That of a whole-board beam leaves nothing to gain."""

from taquin.solvers.beams.learned.task import has_network
from taquin.solvers.beams.windows.task import suits_windows
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Solved
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.strategy import SolveState, Strategy
from taquin.solvers.shorten.task import SHORTENINGS, Shorten

_LEAST_SECONDS = 0.001
_LEAST_SECONDS_A_MOVE = 1e-6


def shortening_kernels(shape: Shape) -> tuple[str, ...]:
    return () if has_network(shape) else (SHORTENINGS[shape.metric].module,)


class Shortening(Strategy):
    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self.kernels = shortening_kernels(state.shape)
        self._tried: Solved | None = None

    @property
    def share(self) -> float:
        """The part of the time that does more here than in a wider beam."""
        shape = self.state.shape
        if not self.kernels or shape.cells > 1000:
            return 0.0
        if suits_windows(self.state.puzzle.problem, self.state.params.time_limit):
            return 0.01
        return 0.1 if shape.cells <= 150 or shape.rows <= 4 else 0.03

    def next_task(self, offer: Offer) -> Task | None:
        best, seconds = self.state.best, min(offer.seconds, offer.longest)
        if best is None or best is self._tried or best.solver == Shorten.solver:
            return None
        is_worthwhile = seconds > _LEAST_SECONDS + _LEAST_SECONDS_A_MOVE * len(best.moves)
        if not (is_worthwhile and self.kernels and offer.resources.kernels.issuperset(self.kernels)):
            return None
        self._tried = best
        moves = self.state.puzzle.symmetry.moves(best.moves)
        return SHORTENINGS[self.state.shape.metric](moves=moves, seconds=seconds)

    def lose(self, task: Task) -> None:
        self._tried = None
