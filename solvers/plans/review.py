"""The plan of a `review`: hands out the stretches of a game, round after round, with ever more time for a position."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from taquin.solvers.model.events import Ended, Event, Failed, Lost
from taquin.solvers.model.function_task import FunctionTask
from taquin.solvers.model.game import Finding, Game
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.auto import SHORTCUT_CELLS
from taquin.solvers.plans.plan import Offer, Plan

GAIN = 2  # a position is searched again only for more than this many times as long as before

_LEAST_SECONDS_A_CELL = 0.0003  # for one search. With less, it is better to search fewer positions.
_PROOF_SECONDS = 0.1  # the same for a small board, whose proof is lost if it is cut short
_GROWTH = 8  # from one round to the next. The first has time for one position in so many.
_LAST_GROWING_ROUND = 12
_USABLE_FRACTION, _SPARE_SECONDS = 0.98, 0.003  # what a task finds is lost unless it ends before the deadline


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
    """A part of a game. It shares its last position with the next one."""

    start: int
    game: Game
    unproven: dict[int, float] = field(init=False)
    rounds: int = 0
    lacked: int = 0  # how many kernels and tables its last worker had yet to load
    task: Task | None = None  # while it is out

    def __post_init__(self) -> None:
        self.unproven = dict.fromkeys(range(len(self.game.clicks) + 1), 0.0)


class ReviewPlan(Plan):
    max_workers = 2

    def __init__(self, stretches: list[Stretch], needs: Needs, study: Callable[..., Any]) -> None:
        """A worker calls `study` with a stretch's game, its `Studied` and a `Budget`, for a new `Studied`."""
        self.needs, self._study = needs, study
        self.findings: dict[int, Finding] = {}
        # The start sets the par. The end is cheap, and what it leaves of its time goes to the positions before it.
        self._stretches = stretches[:1] + stretches[:0:-1]
        self._positions = self._count_unproven()
        cells = len(stretches[0].game.puzzle.board.tiles)
        self._least = _PROOF_SECONDS if cells <= SHORTCUT_CELLS else _LEAST_SECONDS_A_CELL * cells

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
                stretch.lacked = lacks
                return stretch.task
        return None

    def progress(self) -> dict[str, Any]:
        return {"phase": "reviewing", "fraction": 1 - self._count_unproven() / self._positions}

    def _budget(self, stretch: Stretch, offer: Offer) -> Budget:
        """The last round shares out all the time that is left."""
        in_round = (other for other in self._stretches if other.rounds <= stretch.rounds)
        unproven = sum(len(other.unproven) * (0.5 if other.task else 1) for other in in_round)
        usable = offer.seconds * _USABLE_FRACTION - _SPARE_SECONDS
        share = usable * offer.workers / unproven
        each = self._least * float(_GROWTH) ** (min(stretch.rounds, _LAST_GROWING_ROUND) - 1)
        each = max(each, _GROWTH * min(stretch.unproven.values()))
        each = share if 3 * each > share else each
        total = min(max(each * len(stretch.unproven), self._least), usable, offer.longest)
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
        self.expanded += studied.expanded
        self.generated += studied.generated
        for at, finding in studied.findings.items():
            self.findings[stretch.start + at] = finding.merged(self.findings.get(stretch.start + at, finding))
        if not self._count_unproven():
            self.stop = "optimal"

    def _count_unproven(self) -> int:
        return sum(len(stretch.unproven) for stretch in self._stretches)
