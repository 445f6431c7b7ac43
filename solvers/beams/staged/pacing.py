"""Sizes a peeling to its time: the width, and when even a narrow beam is too slow, the reach of its slides."""

from taquin.protocol.metric import Metric
from taquin.solvers.beams.pacing import Pacer, units_a_member
from taquin.solvers.beams.staged.peeling import Peeling
from taquin.solvers.beams.staged.state import MAX_WIDTH, bytes_per_node
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, OutOfMemoryError

_NARROWEST = {Metric.SINGLE: 3, Metric.MULTI: 5}  # that a timed beam gets: a narrower one loses its way
_LEAST_REACH = 3
_UNITS = 600  # a node takes about as long as one of a network with this many units
_NODES_A_SECOND = 1e7  # more than any machine is expected to manage
_CORE_SECONDS = {Metric.SINGLE: 6e-5, Metric.MULTI: 1.2e-4}  # kept back for each cell of the core
_LONGEST_SECONDS = 1e6  # stands in for no limit
_CAUTION = 2  # a narrow beam slows down once it has targets, since it needs rescues
_FINISH_SECONDS = 5.5e-5  # what the constructive method takes for a tile


class PeelingPacer:
    def __init__(self, task: StagedBeam, context: Context, problem: Problem, core: Shape) -> None:
        """Raises OutOfMemoryError unless half the memory holds the beam. The rest is left for the core."""
        shape = problem.shape
        self._context, self._shape, self._core, self._is_timed = context, shape, core, task.width is None
        self._expected = _moves_left(shape, problem.manhattan, shape.cells - core.cells)
        narrowest, fits = task.width or _NARROWEST[shape.metric], context.memory // 2 // bytes_per_node(shape)
        if fits < narrowest:
            raise OutOfMemoryError
        widest = task.width or max(int(min(_NODES_A_SECOND * context.seconds_left() / self._expected, fits)), narrowest)
        self._narrowest, self.widest = min(narrowest, MAX_WIDTH), min(widest, MAX_WIDTH)

    def start(self, peeling: Peeling) -> None:
        self._pacer, self._counted = Pacer(units_a_member(self._shape, _UNITS), self._seconds_left()), self._work()
        self._resize(peeling, self._pacer.width(self._expected))

    def keep_up(self, peeling: Peeling, manhattan: int) -> bool:
        """Size the next slice. False means that the constructive method must take over."""
        left, work = self._seconds_left(), self._work()
        if left <= 0:
            return False
        self._pacer.record(work - self._counted, left)
        self._counted = work
        affordable = self._resize(peeling, self._pacer.width(_moves_left(self._shape, manhattan, peeling.tiles_left)))
        # It takes over at the last moment that it can, unless the beam is safely quicker.
        beam_seconds = _CAUTION * left * self._narrowest / max(affordable, 0.5)
        return not left < _FINISH_SECONDS * peeling.tiles_left < beam_seconds

    def _resize(self, peeling: Peeling, affordable: int) -> float:
        """Given the width that there is time for, returns that at the shortest reach.

        A slide gains about the square root of its reach, and takes time in proportion to the reach itself.
        """
        peeling.width = min(max(affordable, self._narrowest), self.widest)
        if self._shape.metric is Metric.SINGLE or not self._is_timed:
            return affordable
        useful = (self._shape.rows + self._shape.cols) / 4  # the mean distance to an edge
        share = (affordable + 0.5) / self._narrowest
        peeling.reach = self._shape.cols if share >= 1 else max(int(useful * share**2), _LEAST_REACH)
        return float((affordable + 0.5) * max(useful / _LEAST_REACH, 1) ** 0.5)

    def _work(self) -> int:
        """So far, in nodes of full reach."""
        if self._shape.metric is Metric.SINGLE:
            return self._context.expanded
        return 2 * self._context.generated // (self._shape.rows + self._shape.cols - 2)

    def _seconds_left(self) -> float:
        return (
            min(self._context.seconds_left(), _LONGEST_SECONDS) - _CORE_SECONDS[self._shape.metric] * self._core.cells
        )


def _moves_left(shape: Shape, manhattan: int, tiles: int) -> int:
    """An estimate, the core's moves included. Long lines take longer a tile, and so do narrow strips."""
    if shape.metric is Metric.SINGLE:
        return int((1.3 * manhattan + (3 + shape.rows / 25) * tiles) * (1 + 4 / shape.rows**2)) + 1
    gain = 0.44 * (shape.rows + shape.cols) ** 0.5  # of a slide, in Manhattan distance
    return int((manhattan / gain + (1 + shape.rows / 25) * tiles) * (1 + 1.5 / shape.rows**2)) + 1
