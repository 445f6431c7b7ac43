"""Lets the plain puzzle's strategies solve a board without walls, by naming its look-alike tiles and spare blanks."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.classes import ClassedBoard
from taquin.protocol.goal import Goal
from taquin.protocol.pausing import complete
from taquin.solvers.beams.learned.task import LearnedBlanksBeam, has_network
from taquin.solvers.model.events import Ended
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Task
from taquin.solvers.naming.namings import Naming, choose_end, count_namings, every_naming, has_one_end
from taquin.solvers.naming.task import Named
from taquin.solvers.plans.auto import SHORTCUT_CELLS, Auto
from taquin.solvers.plans.beams import Beams
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.proving import Proving
from taquin.solvers.plans.strategy import SolveState, Strategy
from taquin.solvers.shorten.task import Shorten

_FEWEST_CELLS = 12
_MOST_NAMINGS = 72  # of a proof: as many as five look-alike tiles have
_MOST_NAMED_CELLS = 2000  # in all of them, since the daemon's loop works them out
_SMALL_PROOF_SECONDS = 0.003
_RESERVE = 1.5  # a solution is played once more than a plain one is


def can_name(goal: Goal) -> bool:
    """Whether the plain solvers serve its boards. Those of the smallest sizes are settled at once without them."""
    return not goal.walls and min(goal.rows, goal.cols) > 1 and len(goal.tiles) >= _FEWEST_CELLS


def can_prove(board: ClassedBoard) -> bool:
    """Whether there are few enough namings to search them all."""
    most = min(_MOST_NAMINGS, _MOST_NAMED_CELLS // len(board.tiles))
    return has_one_end(board) and count_namings(board, most + 1) <= most


class OnNamings(Strategy):
    """Serves `auto` and `beam`, and `idastar` if it `can_prove`."""

    def __init__(self, state: SolveState, solver: str) -> None:
        super().__init__(state)
        params, classed = state.params, state.puzzle.classed
        naming = _rough_naming(params.board, params.goal, classed)
        plain = _PlainState(state, naming, params.optimal and can_prove(classed))
        self._plain: Strategy
        if params.goal.has_several_blanks and has_network(plain.shape):
            self._plain = _BlanksBeams(plain)
        elif solver == "beam":
            self._plain = Beams(plain)
        else:
            proving = _EveryProving(plain, state)
            self._plain = Auto(plain, proving) if solver == "auto" else proving
        self._may_end = solver != "auto" or params.optimal
        self.kernels, self.uses_tables = self._plain.kernels, self._plain.uses_tables

    @property
    def shape(self) -> Shape:
        return self._plain.shape

    def next_task(self, offer: Offer) -> Task | None:
        task = self._plain.next_task(offer)
        if isinstance(task, Shorten) and not has_one_end(self.state.puzzle.classed):
            return None  # the best solution need not be any naming's
        return task if task is None or isinstance(task, Named) else _named(task)

    def finish(self, task: Any, ended: Ended) -> None:
        self._plain.finish(_as_handed_out(task), ended)
        self.ended = self._plain.ended if self._may_end else None

    def lose(self, task: Any) -> None:
        self._plain.lose(_as_handed_out(task))

    def can_do_without(self, task: Any) -> bool:
        return self._plain.can_do_without(_as_handed_out(task))

    def is_stuck(self, resources: Resources) -> bool:
        return self._plain.is_stuck(resources)


class _PlainState(SolveState):
    """A request as one naming sees it. It shares the best solution, but its bound is its own and may pass that."""

    def __init__(self, real: SolveState, naming: Naming, optimal: bool = False) -> None:
        rows, cols, end = real.shape.rows, real.shape.cols, naming.destinations[naming.blank]
        goal = Goal(rows, cols, tuple(0 if cell == end else cell + 1 for cell in range(rows * cols)))
        board = Board(rows, cols, tuple(map(goal.tiles.__getitem__, naming.destinations)))
        self.params = replace(real.params, board=board, goal=goal, optimal=optimal)
        self.puzzle = Puzzle(board, goal, metric=real.params.metric)
        self.shape, self.lower_bound, self._real = self.puzzle.shape, 0, real

    @property
    def best(self) -> Solved | None:  # type: ignore[override]
        return self._real.best

    def raise_bound(self, length: int) -> None:
        self.lower_bound = max(self.lower_bound, length)


class _BlanksBeams(Beams):
    def __init__(self, plain: SolveState) -> None:
        super().__init__(plain)
        self.kernels, self.uses_tables = (LearnedBlanksBeam.module,), False

    def _task(self, offer: Offer, seconds: float, variant: int, width: int | None) -> Task:
        reserve = min(self._replay_seconds, seconds / 4)
        return LearnedBlanksBeam(width=width, variant=variant, seconds=seconds, reserve=reserve)


class _EveryProving(Proving):
    """A proof for each naming, the one with the least bound first. Only that least bound is the request's."""

    def __init__(self, plain: SolveState, real: SolveState) -> None:
        super().__init__(plain)
        self._real, self._can_prove = real, can_prove(real.puzzle.classed)
        if not self._can_prove:
            self.kernels, self.uses_tables = (), False

    @cached_property
    def _parts(self) -> dict[Naming, Proving]:
        namings = complete(every_naming(self._real.puzzle.classed)) if self._can_prove else ()
        parts = {naming: Proving(_PlainState(self._real, naming)) for naming in namings}
        for part in parts.values():
            # A checkpoint's or a hint's bound holds for every naming.
            part.state.raise_bound(max(part.state.puzzle.lower_bound, self._real.lower_bound))
        return parts

    def work_left(self) -> float | None:
        unbegun = _SMALL_PROOF_SECONDS if self.state.shape.cells <= SHORTCUT_CELLS else None
        left = [part.work_left() or unbegun for _, part in self._unfinished()]
        return sum(filter(None, left)) if self._can_prove and None not in left else None

    def next_task(self, offer: Offer, *seconds: float) -> Task | None:
        self._pass_on_bound()
        if self.shape in offer.resources.coming and self.out >= max(offer.workers - 1, 1):
            return None  # a core does more for the proofs by building their tables
        for naming, part in self._unfinished():
            if task := part.next_task(offer, *seconds):
                self.seconds, self.out = self.seconds + task.seconds, self.out + 1
                return _named(task, naming)
        return None

    def finish(self, task: Any, ended: Ended) -> None:
        self.seconds, self.out = self.seconds + ended.seconds - task.seconds, self.out - 1
        (part := self._parts[task.naming]).finish(task.plain, ended)
        self.ended = self.ended or part.ended
        self._pass_on_bound()

    def lose(self, task: Any) -> None:
        self.seconds, self.out = self.seconds - task.seconds, self.out - 1
        self._parts[task.naming].lose(task.plain)

    def _unfinished(self) -> list[tuple[Naming, Proving]]:
        parts = [pair for pair in self._parts.items() if pair[1].state.lower_bound < self._real.best_length]
        return sorted(parts, key=lambda pair: pair[1].state.lower_bound)

    def _pass_on_bound(self) -> None:
        if self._parts:
            self._real.raise_bound(min(part.state.lower_bound for part in self._parts.values()))


def _named(task: Task, naming: Naming | None = None) -> Named:
    return Named(plain=task, naming=naming, seconds=task.seconds, reserve=_RESERVE * task.reserve, tables=task.tables)


def _as_handed_out(task: Named) -> Task:
    return task.plain if task.naming is None else task


def _rough_naming(board: Board, goal: Goal, classed: ClassedBoard) -> Naming:
    """Enough to tell the board's shape and how deep it is, though it may be unsolvable."""
    cells, end = range(len(board.tiles)), choose_end(classed)
    starts, stops = (sorted(cells, key=each.tiles.__getitem__) for each in (board, goal))
    homes = dict(zip(starts, stops, strict=True))
    traded = {end: homes[board.blank], homes[board.blank]: end}
    return Naming(board.blank, tuple(traded.get(homes[cell], homes[cell]) for cell in cells))
