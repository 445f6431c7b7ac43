"""The solvers under other rules than the plain puzzle's: walls, look-alike tiles, partial goals and several blanks."""

import math
from typing import Any

from taquin.protocol.errors import TooLargeError, UnsolvableError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.requests import SolveParams
from taquin.protocol.rules import OTHER_RULES
from taquin.solvers.beams.learned.task import LEARNED_BEAMS, has_network
from taquin.solvers.general.task import KERNEL, MOST_CELLS, GeneralAStar, GeneralBeam, GeneralProof, Progress
from taquin.solvers.model.events import Ended
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs, Resources
from taquin.solvers.model.task import Task
from taquin.solvers.naming.namings import has_one_end
from taquin.solvers.naming.task import Named
from taquin.solvers.plans.beams import BeamRounds
from taquin.solvers.plans.guided import GuidedSearch
from taquin.solvers.plans.naming import OnNamings, can_name, can_prove
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.strategy import InTurn, SolveState, Strategy

_FIRST_BEAM_SECONDS_A_SQUARE_CELL = 8e-6
_OPENING_SECONDS = 0.004  # for a first look at the proof, which settles small and shallow boards
_PROOF_SHARE = 0.1  # of the beams' time, while the proof's end is not in sight
_BEAM_SHARE = 0.25  # of the proof's time, once the proof leads
_PROOF_GROWTH = 4  # an unfinished iteration is lost, so each task of a proof is much longer than the last
_HOPE = 30  # how far off the forecast of a proof may be: it takes no account of better tables
_LEARNED_TRIES = 2  # among walls, before a learned beam that does not lead is left out
_GENERAL_BEAM_CELLS = 36  # up to which the general beam, given time, can do better than a plain one on a naming
_GENERAL_BEAM_CELLS_WITH_BLANKS = 16  # the learned beam moves them all, and so loses less to its naming
_NAMED_SECONDS = 0.25  # on a 5x5, after which a naming has little more to give
_LOOK_SHARE = 0.05  # of the time, for a look at the proof before any beam on a naming


def needs_for(goal: Goal, metric: Metric) -> Needs:
    """What any solver could use on the goal's boards. The general engine's tables are built as they are solved."""
    auto = general_strategy(SolveState(SolveParams(goal.board, goal, metric=metric)))
    kernels = dict.fromkeys(auto.kernels + (KERNEL,) * _is_searchable(goal))
    return Needs(tuple(kernels), auto.shape if auto.uses_tables else None)


def general_strategy(state: SolveState) -> Strategy:
    params, solver = state.params, state.params.solver
    if params.options.is_textbook:
        return GuidedSearch(state)
    if solver in ("rows", "fringe"):
        return Strategy(state)
    wants_tables = solver == "astar" or (solver == "beam" and params.options.heuristic == "pattern-db")
    if not wants_tables and can_name(params.goal) and can_prove(state.puzzle.classed):
        return OnNamings(state, solver)
    if solver == "auto":
        return _auto(state)
    if solver == "beam" and not wants_tables and _is_worth_naming(params.goal):
        return OnNamings(state, solver)
    if not _is_searchable(params.goal):
        raise TooLargeError(f"{solver} takes boards {OTHER_RULES} of up to {MOST_CELLS} cells: use auto")
    return GeneralBeams(state) if solver == "beam" else GeneralProving(state)


def _auto(state: SolveState) -> Strategy:
    """The plain beams are far the stronger, but solve one naming. The general engine sees all, and alone can prove."""
    params, cells, has_blanks = state.params, state.shape.cells, state.params.goal.has_several_blanks
    if not _is_worth_naming(params.goal):
        return GeneralAuto(state)
    if not _is_searchable(params.goal):
        return Strategy(state) if params.optimal and params.time_limit == math.inf else OnNamings(state, "auto")
    if params.optimal or cells <= (_GENERAL_BEAM_CELLS_WITH_BLANKS if has_blanks else _GENERAL_BEAM_CELLS):
        seconds = min(_NAMED_SECONDS * (cells / 25) ** 7, _NAMED_SECONDS if params.optimal else math.inf)
        later = InTurn(OnNamings(state, "beam"), GeneralAuto(state), 0.9, seconds)
        return InTurn(GeneralProving(state), later, _LOOK_SHARE, _OPENING_SECONDS)
    return InTurn(GeneralProving(state), OnNamings(state, "auto"), _LOOK_SHARE, 1.0)


def _is_worth_naming(goal: Goal) -> bool:
    return can_name(goal) and (2 * len(goal.open_cells) <= len(goal.tiles) or not _is_searchable(goal))


def _is_searchable(goal: Goal) -> bool:
    return len(goal.tiles) - len(goal.walls) <= MOST_CELLS


class GeneralBeams(BeamRounds):
    kernels = (KERNEL,)

    def __init__(self, state: SolveState) -> None:
        cells = state.shape.cells - len(state.params.goal.walls)
        super().__init__(state, max(_FIRST_BEAM_SECONDS_A_SQUARE_CELL * cells**2, 0.004), replay_seconds=0.001)

    def _task(self, offer: Offer, seconds: float, variant: int, width: int | None) -> Task:
        return GeneralBeam(seconds=seconds, variant=variant, width=width, reserve=min(0.001, seconds / 4))


class BeamsAmongWalls(GeneralBeams):
    """The plain puzzle's network sees no wall. Even so it beats small tables, unless the walls make long corridors."""

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self._kind = LEARNED_BEAMS[state.shape.metric]
        self._misses = 0  # learned beams after which none had the best solution

    def finish(self, task: Task, ended: Ended) -> None:
        super().finish(task, ended)
        self._misses += isinstance(task, Named) and not self._has_learned_best

    def _task(self, offer: Offer, seconds: float, variant: int, width: int | None) -> Task:
        """The two kinds take turns, the better first. What traps a beam one way seldom does so the other way."""
        general, best = super()._task(offer, seconds, variant, width), self.state.best
        leads = self._has_learned_best or not self._misses
        is_due = variant % 2 != leads and (leads or self._misses < _LEARNED_TRIES)
        if not is_due or best is None or self._kind.module not in offer.resources.kernels:
            return general
        plain, is_backward = self._kind(variant=variant // 2), self._misses % 2 == 1
        return Named(
            plain=plain, solution=best.moves, is_backward=is_backward, seconds=seconds, reserve=general.reserve
        )

    @property
    def _has_learned_best(self) -> bool:
        return self.state.best is not None and self.state.best.heuristic == self._kind.heuristic


class GeneralProving(Strategy):
    """One task at a time, each going on from the last one's bound."""

    kernels = (KERNEL,)

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        self.seconds = 0.0  # spent
        self.is_out = False
        self._progress = Progress()
        self._too_short = 0.0  # a task this long finished no iteration

    def work_left(self) -> float:
        """An estimate, in seconds."""
        has_parity = self.state.puzzle.classed.parity is not None
        step = self.state.shape.metric.step if has_parity else 1
        return max(self._progress.seconds_for(self.state.best_length - step), 2 * self._too_short)

    def next_task(self, offer: Offer, seconds: float = math.inf) -> Task | None:
        # An iteration cannot be cut, so one that has outlasted a cluster's longest task gets a longer one.
        needed = _PROOF_GROWTH * self._too_short if offer.longest > BRIEF_SECONDS else 0.0
        seconds = min(seconds, max(offer.longest, needed), offer.seconds)
        if self.is_out or self.ended or KERNEL not in offer.resources.kernels or seconds <= 2 * self._too_short:
            return None
        self.is_out = True
        progress = self._progress._replace(bound=max(self._progress.bound, self.state.lower_bound - 1))
        kind = GeneralAStar if self.state.params.solver == "astar" else GeneralProof
        return kind(seconds=seconds, progress=progress)

    def finish(self, task: Any, ended: Ended) -> None:
        self.is_out, self.seconds = False, self.seconds + ended.seconds
        if ended.out_of_memory:
            self.ended = "memory_limit"
        elif ended.outcome.is_unsolvable:
            self.error = UnsolvableError(
                "this board cannot reach the goal: a search of all the positions that it can reach found none solved",
                cause="search",
                reachable_goals=[],
            )
        else:
            is_in_vain = ended.outcome.bound <= task.progress.bound
            self._progress, self._too_short = ended.outcome, task.seconds if is_in_vain else 0.0

    def lose(self, task: Task) -> None:
        self.is_out = False


class GeneralAuto(Strategy):
    """Beams on growing budgets, and a proof that takes a worker once it is likely to end in time."""

    def __init__(self, state: SolveState) -> None:
        super().__init__(state)
        goal, metric = state.params.goal, state.shape.metric
        can_learn = bool(goal.walls) and has_one_end(state.puzzle.classed) and has_network(Shape.of(goal, metric))
        self._proving, self._beams = GeneralProving(state), (BeamsAmongWalls if can_learn else GeneralBeams)(state)
        self.kernels = (KERNEL,) * _is_searchable(goal) + (LEARNED_BEAMS[metric].module,) * can_learn
        self.ended = None if self.kernels else "finished"
        self._beam_seconds = 0.0  # spent, or handed out
        self._best_since = 0, 0.0  # the best length, and the time of the beam after which it was first seen
        self._is_settled = False  # whether a much wider beam has found nothing shorter

    def next_task(self, offer: Offer) -> Task | None:
        seconds = self._proof_seconds(offer)
        task = self._proving.next_task(offer, seconds) if seconds else None
        if task is None and (task := self._beams.next_task(offer)):
            self._beam_seconds += task.seconds
        return task or self._proving.next_task(offer)

    def finish(self, task: Task, ended: Ended) -> None:
        self._part(task).finish(task, ended)
        self.error = self._proving.error
        if self.state.params.optimal or self._beams.ended:
            self.ended = self._proving.ended
        if not isinstance(task, GeneralProof):
            if self.state.best_length != self._best_since[0]:
                self._best_since = self.state.best_length, task.seconds
            self._is_settled = task.seconds > 2 * self._best_since[1]

    def lose(self, task: Task) -> None:
        self._part(task).lose(task)

    def can_do_without(self, task: Task) -> bool:
        return self._part(task) is not self._proving

    def is_stuck(self, resources: Resources) -> bool:
        return KERNEL in resources.failures

    def _proof_seconds(self, offer: Offer) -> float:
        """What the proof may have of this worker before the next beam."""
        state, spent = self.state, self._proving.seconds
        if not spent:
            return _OPENING_SECONDS if state.params.optimal or offer.seconds > 8 * _OPENING_SECONDS else 0.0
        if state.params.optimal or state.best is None:
            if offer.workers > 1:
                return offer.seconds if self._beams.has_finished_one else 0.0
            return _PROOF_GROWTH * spent if self._beam_seconds > _BEAM_SHARE * spent else 0.0
        left, share = self._proving.work_left(), offer.seconds if offer.workers > 1 else offer.seconds / 3
        if left < share / 2 * (_HOPE if self._is_settled else 1):
            return min(share, max(_PROOF_GROWTH * max(left, spent), self._beams.next_seconds()))
        due = min(_PROOF_SHARE * self._beams.longest_done - spent, _PROOF_SHARE * offer.seconds)
        return due if due > spent else 0.0

    def _part(self, task: Task) -> Strategy:
        return self._proving if isinstance(task, GeneralProof) else self._beams
