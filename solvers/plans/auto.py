"""The solver `auto`: weighted A* while its rungs are cheap, then beams and a proof on growing budgets."""

import math
from functools import cached_property, lru_cache

from taquin.protocol.metric import Metric
from taquin.solvers.astar.task import Ladder
from taquin.solvers.idastar.tasks import WITH_TABLES, WITHOUT_TABLES, Deepen, Tighten
from taquin.solvers.model.events import Ended
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.beams import Beams
from taquin.solvers.plans.bounding import Bounding
from taquin.solvers.plans.ladder import WeightLadder
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.proving import Proving
from taquin.solvers.plans.shortening import Shortening
from taquin.solvers.plans.strategy import SolveState, Strategy
from taquin.solvers.shorten.task import Shorten
from taquin.solvers.tables.catalog import TableSet, table_sets
from taquin.solvers.tables.exact import DESCENTS, Descend

_OPENING_SECONDS = 0.001  # for the first rungs, and for a first look at the proof
_SPARE_SECONDS = 0.05  # with less, the opening's few milliseconds show in a deep board's length
_SHALLOW_BOUND = 45  # this and _DEEPEST_LADDER count single tiles
_LADDER_GROWTH = 4
_DEEPEST_LADDER = 400  # a bound past which neither the ladder nor a proof gets anywhere
_PROOF_SHARE = 0.04  # of the beams' time, while the proof's end is not in sight
_BEAM_SHARE = 0.1  # of the proof's time, once the proof leads
_BEAM_GROWTH_IN_A_PROOF = 3
SHORTCUT_CELLS = 16  # most boards up to this size are proven within a few milliseconds
_SHORTCUT_SECONDS = 0.1  # a time limit from which those can be spared
_SHORTCUT_PROOF_SECONDS = 0.02  # a proof that ends within this would lose more by being split than it gained
_RACE_SECONDS = 0.007  # with less, the beams come first


@lru_cache(maxsize=256)
def is_enumerated(shape: Shape) -> bool:
    """Whether the shape has an exact table."""
    return any(table_set.exact for table_set in table_sets(shape, "standard"))


def shortcut(state: SolveState, offer: Offer) -> Task | None:
    """A task that is likely to settle the request: a lookup, or if nobody waits for a first answer, a short proof."""
    params, shape, resources = state.params, state.shape, offer.resources
    if (tables := resources.tables.get(shape)) is None:
        return None
    task: Task
    if is_enumerated(shape):
        task = _descent(tables)
    else:
        has_time = offer.seconds > 0 and (params.time_limit >= _SHORTCUT_SECONDS or params.optimal)
        is_patient = has_time and not params.stream and params.target_length is None
        if not is_patient or shape.cells > SHORTCUT_CELLS or resources.missing(Needs((), shape)):
            return None
        task = WITH_TABLES[shape.metric](
            tables=tables,
            bound=state.puzzle.problem.lower_bound,
            seconds=min(_SHORTCUT_PROOF_SECONDS, offer.seconds),
            pieces=2,
        )
    return task if task.module in resources.kernels else None


@lru_cache(maxsize=64)
def _descent(tables: TableSet) -> Descend:
    return DESCENTS[tables.shape.metric](tables=tables, seconds=_OPENING_SECONDS)


class Lookup(Strategy):
    """`auto` on a shape with an exact table: one task, or until the table is ready, a proof without it."""

    uses_tables = True
    _is_out = False

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self.kernels = DESCENTS[state.shape.metric].module, WITHOUT_TABLES[state.shape.metric].module

    @cached_property
    def _meanwhile(self) -> Proving:
        return Proving(self.state)

    def shortcut(self, offer: Offer) -> Task | None:
        task = None if self._is_out else shortcut(self.state, offer)
        self._is_out |= task is not None
        return task

    def next_task(self, offer: Offer) -> Task | None:
        return self.shortcut(offer) or (None if self._is_out else self._meanwhile.next_task(offer))

    def finish(self, task: Task, ended: Ended) -> None:
        if not isinstance(task, Descend):
            self._meanwhile.finish(task, ended)
        if ended.out_of_memory:
            self.ended = "memory_limit"

    def lose(self, task: Task) -> None:
        if isinstance(task, Descend):
            self._is_out = False
        else:
            self._meanwhile.lose(task)


class Auto(Strategy):
    def __init__(self, state: SolveState, proving: Proving | None = None) -> None:
        super().__init__(state)
        self.proving, self._ladder = proving or Proving(state), WeightLadder(state)
        self._shortening, self._bounding = Shortening(state), Bounding(state)
        self._bounding.is_owed &= proving is None  # another proof is of other boards than this one
        self._beams = Beams(state, kept_back=self._shortening.share)
        self.uses_tables = self.proving.uses_tables
        fast = self._beams.kernels + self._ladder.kernels + self._shortening.kernels
        self.kernels = self.proving.kernels + fast if state.params.optimal else fast + self.proving.kernels
        self._ladder_seconds = 0.0  # of its last task
        self._beam_seconds = 0.0  # spent, or handed out

    @property
    def is_hurried(self) -> bool:
        """Whether the request is a deep board with a limit so short that only beams will run."""
        params = self.state.params
        is_short = params.time_limit <= _SPARE_SECONDS and not params.optimal
        return is_short and self.state.puzzle.problem.manhattan > _SHALLOW_BOUND

    def shortcut(self, offer: Offer) -> Task | None:
        return self.proving.next_task(offer) if not self.proving.seconds and shortcut(self.state, offer) else None

    def next_task(self, offer: Offer) -> Task | None:
        if self._is_far_from_proven(offer) and (task := self._bounding.next_task(offer)):
            return task
        if self.state.params.optimal or self._proof_is_near(offer):
            return self._lead_with_proof(offer)
        shape = self.state.shape
        if shape.metric is Metric.MULTI and shape.cells <= SHORTCUT_CELLS and self.proving.has_tables(offer.resources):
            return self._race(offer)
        return self._lead_with_beams(offer)

    def finish(self, task: Task, ended: Ended) -> None:
        self._part(task).finish(task, ended)
        if self.state.params.optimal:
            self.ended = self.ended or self.proving.ended

    def lose(self, task: Task) -> None:
        self._part(task).lose(task)

    def can_do_without(self, task: Task) -> bool:
        return self._part(task) is not self.proving

    def is_stuck(self, resources: Resources) -> bool:
        return self.state.params.optimal and self.proving.is_stuck(resources)

    def _lead_with_beams(self, offer: Offer) -> Task | None:
        state = self.state
        # A big board's first answer is slow, and the beams need not wait for it.
        if state.best is not None and self._is_within(_DEEPEST_LADDER) and self._has_time_to_spare(offer):
            if task := self._rungs(offer):
                return task
            if not self.proving.out and self.proving.seconds <= _PROOF_SHARE * self._beam_seconds:
                seconds = max(_OPENING_SECONDS, _PROOF_SHARE * self._beam_seconds - self.proving.seconds)
                if seconds * 8 < offer.seconds and (task := self.proving.next_task(offer, min(seconds, offer.turn))):
                    return task
        return self._beam(offer) or (self._shortening.next_task(offer) if self._beams.has_finished_one else None)

    def _is_within(self, moves: int) -> bool:
        """Whether so many single-tile moves might solve the board. A bound in slides says less of how deep it is."""
        return self.state.lower_bound <= moves and self.state.puzzle.problem.manhattan <= moves

    def _is_far_from_proven(self, offer: Offer) -> bool:
        """Whether the board is too deep for a proof, or has outlasted the first pieces of one."""
        is_hard = self.proving.seconds > _SHORTCUT_PROOF_SECONDS or self._beams.has_finished_one
        is_deep = self.state.best is not None and not self._is_within(_DEEPEST_LADDER)
        return (is_hard or is_deep) and offer.seconds > _SPARE_SECONDS

    def _has_time_to_spare(self, offer: Offer) -> bool:
        """With a short limit, or on a crowded daemon, all of a deep board's time goes to the beams."""
        is_shallow = self._is_within(_SHALLOW_BOUND)
        return (
            is_shallow or offer.seconds > _SPARE_SECONDS or not offer.resources.kernels.issuperset(self._beams.kernels)
        )

    def _lead_with_proof(self, offer: Offer) -> Task | None:
        """A shorter solution saves the proof its last bound, so the beams keep a part of the time."""
        wanted = self._beams.next_seconds(_BEAM_GROWTH_IN_A_PROOF)
        is_due = self._beam_seconds + wanted <= self._beams_allowance()
        is_due = is_due and (self.proving.work_left() or math.inf) > 4 * wanted
        if not self._beam_seconds and self.proving.seconds and wanted > _BEAM_SHARE * offer.seconds / 2:
            is_due = True  # waiting would leave the first beam no time
        task = self._beam(offer, _BEAM_GROWTH_IN_A_PROOF) if is_due else None
        task = task or self.proving.next_task(offer)
        return task or (None if self._beam_seconds or self.proving.seconds else self._beam(offer))

    def _beams_allowance(self) -> float:
        """In the last bound a shorter solution ends the proof at once, so the beams get their share in advance."""
        state, spent = self.state, self.proving.seconds
        is_last = state.lower_bound + state.shape.metric.step >= state.best_length
        ahead = (self.proving.work_left() or 0.0) if is_last else 0.0
        return min(_BEAM_SHARE * (spent + ahead), spent)

    def _race(self, offer: Offer) -> Task | None:
        """A narrow beam counts slides poorly, and a proof takes about as long as a good one. So they share alike."""
        has_its_turn = not self.proving.out and (offer.workers > 1 or self.proving.seconds <= self._beam_seconds)
        task = self.proving.next_task(offer) if has_its_turn and offer.seconds > _RACE_SECONDS else None
        return task or self._beam(offer) or self.proving.next_task(offer)

    def _proof_is_near(self, offer: Offer) -> bool:
        """Whether it is likely to end in time, and soon enough to be worth putting the next beam off."""
        if not self._beams.has_finished_one or (work_left := self.proving.work_left()) is None:
            return False
        return work_left < min(offer.seconds * offer.workers / 2, 4 * self._beams.next_seconds() * offer.workers)

    def _rungs(self, offer: Offer) -> Task | None:
        """The ladder opens, and goes on for as long as no beam has beaten it."""
        best = self.state.best
        if self._ladder_seconds and best is not None and best.solver != Ladder.solver:
            return None
        seconds = max(_OPENING_SECONDS, _LADDER_GROWTH * self._ladder_seconds)
        beams_are_ready = offer.resources.kernels.issuperset(self._beams.kernels)
        if beams_are_ready and self._ladder_seconds and not self._beams.has_finished_one:
            return None
        if beams_are_ready and seconds * 4 > offer.seconds:
            return None
        if task := self._ladder.next_task(offer, seconds):
            self._ladder_seconds = task.seconds
        return task

    def _beam(self, offer: Offer, *growth: float) -> Task | None:
        if task := self._beams.next_task(offer, *growth):
            self._beam_seconds += task.seconds
        return task

    def _part(self, task: Task) -> Strategy:
        parts = {Deepen.solver: self.proving, Ladder.solver: self._ladder, Shorten.solver: self._shortening}
        return self._bounding if isinstance(task, Tighten) else parts.get(task.solver, self._beams)
