"""The plan of a `review`: hands out the stretches of a game, round after round, with ever more time for a position."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from taquin.protocol.moves import moves_from_clicks
from taquin.protocol.requests import SolveParams
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.events import Ended, Event, Failed, Lost
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.game import Finding, Game
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.auto import SHORTCUT_CELLS
from taquin.solvers.plans.beams import Beams
from taquin.solvers.plans.general import GeneralBeams
from taquin.solvers.plans.naming import can_name
from taquin.solvers.plans.plan import Offer, Plan
from taquin.solvers.plans.strategy import SolveState

GAIN = 2  # a position is searched again only for more than this many times as long as before

_FIRST_BEAMS = 4  # a search is worth running if it has time for so many of the narrowest beam
_PROOF_SECONDS = 0.1  # or, for a small board, if its proof can end: one that is cut short is lost
_GENERAL_SECONDS = 0.035  # under other rules, each search first builds its tables
_LEAST_STRETCH, _MOST_STRETCHES = 24, 16  # work is shared best within a stretch
_END_SHARE = 0.1  # of the time, for the start, which sets the par, and for where an unfinished game stands
_NO_SEARCH = {"known", Fringe.solver}
_GROWTH = 8  # from one round to the next. The first has time for one position in so many.
_LAST_GROWING_ROUND = 12
_USABLE_FRACTION, _SPARE_SECONDS = 0.98, 0.003  # what a task finds is lost unless it ends before the deadline
_SPARE_SECONDS_A_MOVE = 2e-5


class Budget(NamedTuple):
    """In seconds."""

    total: float
    each: float  # for one position


class Studied(NamedTuple):
    """What is known of a stretch, by its own positions."""

    findings: dict[int, Finding]
    unproven: dict[int, float]  # the seconds of each one's longest search
    expanded: int = 0
    generated: int = 0


@dataclass(eq=False)
class Stretch:
    """A part of a game, from its position `start`. It shares its first and last positions with other stretches."""

    start: int
    game: Game
    weight: float = 1  # each of its positions gets the time of so many
    unproven: dict[int, float] = field(init=False)
    rounds: int = 0
    each: float = 0.0  # the seconds for a position in its last task
    lacked: int = 0  # how many kernels and tables its last worker had yet to load
    task: Task | None = None  # while it is out

    def __post_init__(self) -> None:
        self.unproven = dict.fromkeys(range(len(self.game.clicks) + 1), 0.0)

    @property
    def demand(self) -> float:
        return self.weight * len(self.unproven)


def is_small(puzzle: Puzzle) -> bool:
    """Whether any board of this puzzle is proven about as soon as a beam would answer it."""
    return puzzle.goal.is_plain and puzzle.shape.cells <= SHORTCUT_CELLS


def least_search(puzzle: Puzzle) -> float:
    """In seconds. With less for each position, it is better to search fewer of them."""
    state = SolveState(SolveParams(puzzle.board, puzzle.goal, metric=puzzle.metric))
    beams = Beams(state) if puzzle.goal.is_plain or can_name(puzzle.goal) else GeneralBeams(state)
    seconds = _PROOF_SECONDS if is_small(puzzle) else _FIRST_BEAMS * beams.next_seconds()
    return seconds if puzzle.goal.is_plain else max(seconds, _GENERAL_SECONDS)


def cut(game: Game, time_limit: float) -> Generator[None, None, list[Stretch]]:
    """The stretches in the order of their turns: the start, the end, and from there backwards.

    Late positions are cheap, and leave their time to the earlier ones.
    """
    puzzle, clicks = game
    most = _MOST_STRETCHES if is_small(puzzle) else min(math.ceil(time_limit / least_search(puzzle)), _MOST_STRETCHES)
    size, weight = max(math.ceil(len(clicks) / max(most, 1)), _LEAST_STRETCH), max(_END_SHARE * len(clicks), 1)
    stretches, replay = [], puzzle.replay()

    def onward(start: int, moves: int) -> Game:
        return Game(Puzzle(replay.board, puzzle.goal, puzzle.notation, puzzle.metric), clicks[start : start + moves])

    for start in range(0, len(clicks), size):
        stretches.append(Stretch(start, onward(start, size)))
        replay.play(moves_from_clicks(puzzle.board, stretches[-1].game.clicks))
        yield
    if clicks and not puzzle.goal.is_met_by(replay.board):
        stretches.append(Stretch(len(clicks), onward(len(clicks), 0), weight))
    return [Stretch(0, Game(puzzle, []), weight), *reversed(stretches)]


class ReviewPlan(Plan):
    max_workers = 2

    def __init__(self, stretches: list[Stretch], needs: Needs, study: Callable[..., Any]) -> None:
        """A worker calls `study` with a stretch's game, its `Studied` and a `Budget`, for a new `Studied`."""
        self.needs, self._stretches, self._study = needs, stretches, study
        self.findings: dict[int, Finding] = {}
        self._positions = self._count_unproven()
        self._least = least_search(stretches[0].game.puzzle)

    def offer(self, offer: Offer) -> Task | None:
        lacks = len(offer.resources.missing(self.needs))
        waiting = [stretch for stretch in self._stretches if stretch.unproven and stretch.task is None]
        for stretch in waiting:
            if lacks < stretch.lacked:  # searches are stronger now, so it begins again
                stretch.unproven, stretch.rounds, stretch.lacked = dict.fromkeys(stretch.unproven, 0.0), 0, lacks
        for stretch in sorted(waiting, key=lambda stretch: stretch.rounds):
            budget = self._budget(stretch, offer)
            if budget.each > GAIN * min(stretch.unproven.values()):
                start, positions = stretch.start, range(len(stretch.game.clicks) + 1)
                known = {at: self.findings[start + at] for at in positions if start + at in self.findings}
                arguments = stretch.game, Studied(known, stretch.unproven), budget
                stretch.task = FunctionTask(
                    function=self._study, arguments=arguments, wants_loader=True, seconds=budget.total
                )
                stretch.each, stretch.lacked = budget.each, lacks
                return stretch.task
        return None

    def progress(self) -> dict[str, Any]:
        return {"phase": "reviewing", "fraction": 1 - self._count_unproven() / self._positions}

    def _budget(self, stretch: Stretch, offer: Offer) -> Budget:
        """The last round shares out all the time that is left."""
        in_round = (other for other in self._stretches if other.rounds <= stretch.rounds)
        demand = sum(other.demand * (0.5 if other.task else 1) for other in in_round)
        usable = offer.seconds * _USABLE_FRACTION - _SPARE_SECONDS - _SPARE_SECONDS_A_MOVE * len(stretch.game.clicks)
        share = usable * offer.workers / demand
        each = self._least * float(_GROWTH) ** (min(stretch.rounds, _LAST_GROWING_ROUND) - 1)
        each = max(each, _GROWTH * min(stretch.unproven.values()) / stretch.weight)
        each = share if 3 * each > share else each
        total = min(max(each * stretch.demand, self._least), usable, offer.longest)
        return Budget(total, min(max(total / len(stretch.unproven), self._least), total))

    def _take(self, event: Event, task: Task | None) -> None:
        if isinstance(event, Failed):
            self.error = event.error
        elif isinstance(event, Ended | Lost):
            stretch = next(stretch for stretch in self._stretches if stretch.task is task)
            stretch.task = None
            if isinstance(event, Ended):
                given_up = Studied({}, dict.fromkeys(stretch.unproven, math.inf))
                self._finish(stretch, given_up if event.out_of_memory else event.outcome)

    def _finish(self, stretch: Stretch, studied: Studied) -> None:
        stretch.unproven, stretch.rounds = studied.unproven, stretch.rounds + 1
        solvers = {finding.credit[0] for finding in studied.findings.values()}
        if studied.unproven and not stretch.lacked and solvers <= _NO_SEARCH:  # this puzzle's beams need longer
            self._least = max(self._least, GAIN * stretch.each)
        self.expanded += studied.expanded
        self.generated += studied.generated
        for at, finding in studied.findings.items():
            self.findings[stretch.start + at] = finding.merged(self.findings.get(stretch.start + at, finding))
        for other in self._stretches:
            for at in () if other.task else {0, len(other.game.clicks)}:
                if (shared := self.findings.get(other.start + at)) and shared.lower_bound == shared.length:
                    other.unproven.pop(at, None)
        if not self._count_unproven():
            self.stop = "optimal"

    def _count_unproven(self) -> int:
        return sum(len(stretch.unproven) for stretch in self._stretches)
