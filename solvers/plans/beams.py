"""Hands out ever wider beams, the last of them sized to end just before the deadline."""

import math

from taquin.protocol.metric import Metric
from taquin.solvers.beams.heuristic.task import HEURISTIC_BEAMS
from taquin.solvers.beams.learned.task import LEARNED_BEAMS, has_network
from taquin.solvers.beams.staged.task import STAGED_BEAMS, least_seconds
from taquin.solvers.beams.windows.task import has_windows, suits_windows
from taquin.solvers.model.events import Ended
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.strategy import SolveState, Strategy

_GROWTH = 8  # so that all the earlier beams take a small part of the time
_FIRST_SECONDS_A_CELL = 0.00008  # a narrower beam loses its way
_FIRST_SECONDS_A_SQUARE_CELL = 3.2e-6  # the same, which counts from 25 cells on
_LARGEST_NETWORK = 64
_SPARE_FRACTION = 0.02
_SPARE_SECONDS = 0.001
_REPLAY_SECONDS_A_MOVE = {Metric.SINGLE: 0.3e-6, Metric.MULTI: 0.6e-6}  # the fewest slides move many more tiles
_LAST_BEAMS_A_WORKER = 3  # a beam can end early, when memory or the board is small


def learned_kernels(shape: Shape) -> tuple[str, ...]:
    """The staged beam ends in the whole-board one."""
    whole = LEARNED_BEAMS[shape.metric].module
    return (whole,) if has_network(shape) and not has_windows(shape) else (whole, STAGED_BEAMS[shape.metric].module)


class BeamRounds(Strategy):
    """When beams run, and for how long. A subclass says which."""

    def __init__(self, state: SolveState, least: float, replay_seconds: float, kept_back: float = 0.0) -> None:
        """`least` is the first beam's time. `kept_back` is the part of the time that the last leave for other work."""
        super().__init__(state)
        self._least, self._replay_seconds = least, replay_seconds
        self._usable_fraction = 1 - _SPARE_FRACTION - kept_back
        self.longest_done = 0.0
        self._handed_out = self._out = self._last_beams = 0
        self._is_closing = False

    @property
    def has_finished_one(self) -> bool:
        return self.longest_done > 0

    def next_seconds(self, growth: float = _GROWTH) -> float:
        """The length of the next beam, unless the deadline is near."""
        return max(self._least, growth * self.longest_done)

    def next_task(self, offer: Offer, growth: float = _GROWTH) -> Task | None:
        if self._is_closing or not self._is_ready(offer):
            return None
        if (width := self.state.params.options.width) is not None:
            task = self._beam(offer, math.inf, 0, width) if offer.longest > BRIEF_SECONDS else None
            self._is_closing = task is not None
            return task
        usable = offer.seconds * self._usable_fraction - _SPARE_SECONDS - self._replay_seconds
        seconds = self.next_seconds(growth)
        if is_last := seconds * 3 > usable:
            seconds = usable if self._handed_out else max(usable, offer.seconds / 2)
        if seconds > offer.longest:
            seconds, is_last = offer.longest, False
            if seconds < max(2 * self.longest_done, self._least / 2):
                return None
        if seconds <= self.longest_done / 4:
            return None
        # The first variants are the best, so the last beams count them anew.
        task = self._beam(offer, seconds, self._last_beams if is_last else self._handed_out)
        self._last_beams += is_last and task is not None
        self._is_closing = self._last_beams >= _LAST_BEAMS_A_WORKER * offer.workers
        return task

    def finish(self, task: Task, ended: Ended) -> None:
        self._out -= 1
        self.longest_done = max(self.longest_done, task.seconds)
        self._is_closing |= ended.out_of_memory
        if self._is_closing and not self._out:
            self.ended = "memory_limit" if ended.out_of_memory else "finished"

    def lose(self, task: Task) -> None:
        self._out -= 1
        self._is_closing = False

    def _is_ready(self, offer: Offer) -> bool:
        return offer.resources.kernels.issuperset(self.kernels)

    def _beam(self, offer: Offer, seconds: float, variant: int, width: int | None = None) -> Task | None:
        if task := self._task(offer, seconds, variant, width):
            self._handed_out += 1
            self._out += 1
        return task

    def _task(self, offer: Offer, seconds: float, variant: int, width: int | None) -> Task | None:
        raise NotImplementedError


class Beams(BeamRounds):
    def __init__(self, state: SolveState, kept_back: float = 0.0) -> None:
        shape, options = state.shape, state.params.options
        self._is_learned = options.heuristic in (None, "learned")
        cells = min(shape.cells, _LARGEST_NETWORK)
        least = max(_FIRST_SECONDS_A_CELL * shape.cells, _FIRST_SECONDS_A_SQUARE_CELL * cells**2)
        if self._is_learned and not has_network(shape):
            least = max(least, least_seconds(shape))
        replay_seconds = _REPLAY_SECONDS_A_MOVE[shape.metric] * shape.cells * (shape.rows + shape.cols)
        super().__init__(state, least, replay_seconds, kept_back)
        self.kernels = learned_kernels(shape) if self._is_learned else (HEURISTIC_BEAMS[shape.metric].module,)
        self.uses_tables = self._heuristic_name() == "pattern-db"

    def _is_ready(self, offer: Offer) -> bool:
        """A board's own network serves while the window beam compiles. A fixed width waits, so as to be repeatable."""
        has_stand_in = has_network(self.state.shape) and self.state.params.options.width is None
        return offer.resources.kernels.issuperset(self.kernels[:1] if has_stand_in else self.kernels)

    def _task(self, offer: Offer, seconds: float, variant: int, width: int | None) -> Task | None:
        if self._is_learned:
            shape = self.state.shape
            is_windowed = super()._is_ready(offer) and suits_windows(self.state.puzzle.problem, seconds)
            is_whole = has_network(shape) and not is_windowed
            kind = (LEARNED_BEAMS if is_whole else STAGED_BEAMS)[shape.metric]
            return kind(width=width, variant=variant, seconds=seconds, reserve=min(self._replay_seconds, seconds / 4))
        if choice := self._heuristic(offer.resources):
            guided = HEURISTIC_BEAMS[self.state.shape.metric]
            return guided(heuristic=choice[0], tables=choice[1], width=width, variant=variant, seconds=seconds)
        return None
