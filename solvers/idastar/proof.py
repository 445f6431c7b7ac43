"""Hands out the tasks of a proof, and keeps what they have shown. Plain Python, with no I/O.

Only the least bound that is not yet ruled out is ever searched. So a solution that a task finds is a shortest one, and
the bound rises only when every span of it has come back empty.
"""

import hashlib
import math
from typing import Any

from taquin.protocol.metric import Metric
from taquin.solvers.idastar.sweep import Speed, Sweep, task_for
from taquin.solvers.idastar.tasks import WHOLE, Deepen, Deepened, Listing, Span
from taquin.solvers.model.problem import LETTERS, Problem
from taquin.solvers.model.task import NO_SOLUTION
from taquin.solvers.tables.catalog import TableSet

# Spans from two runs fit together if they number paths alike, and both keep the first shortest solution in that order.
RULES = f"alphabetical-spans-{LETTERS}-1"

_LEAST_GROWTH, _MOST_GROWTH = 1.5, 20.0  # in nodes, from one bound to the next
_USUAL_GROWTH = {Metric.SINGLE: 7.0, Metric.MULTI: 3.5}
_MOST_BOUNDS = 50  # beyond which a forecast only needs to stay finite


class Proof:
    """IDA* in pieces. `heuristic` is manhattan, linear-conflict or pattern-db."""

    def __init__(self, problem: Problem, heuristic: str = "pattern-db") -> None:
        self._problem, self._heuristic = problem, heuristic
        self._sweep = Sweep(problem.lower_bound)
        self._step = problem.shape.metric.step
        self._proven = 0  # elsewhere, while a task that may be past it was out
        self._speed = Speed()
        self._sizes: dict[int, int] = {}  # the nodes of each bound that was searched whole
        self._sizes_are_for: list[TableSet | None] = []  # the last task's tables, once there has been one
        self._same_tables = True  # for all of the current bound

    @property
    def lower_bound(self) -> int:
        return max(self._sweep.bound, self._proven)

    def work_left(self, best_length: int) -> float | None:
        """The CPU seconds that ruling out every shorter solution may still take. None until there is a guess."""
        if self.lower_bound >= best_length:
            return 0.0
        if best_length >= NO_SOLUTION or not (left := self._nodes_left()):
            return None
        later_bounds = min((best_length - self._sweep.bound) // self._step - 1, _MOST_BOUNDS)
        times_this_bound = sum(self._growth() ** steps for steps in range(1, later_bounds + 1))
        return (left + (self._sweep.nodes_done + left) * times_this_bound) * self._speed.seconds_a_node

    def next_task(self, best_length: int, seconds: float, tables: TableSet | None) -> Deepen | None:
        """None if the proof is complete, or must wait for tasks that are out."""
        if self.lower_bound >= best_length or not (fields := self._sweep.take(seconds, self._speed.seconds_a_node)):
            return None
        nodes_before = sum(self._sizes.values()) + self._sweep.nodes_done
        task = task_for(self._heuristic, tables, self._problem.shape.metric, nodes_before=nodes_before, **fields)
        if self._sizes_are_for and task.tables not in self._sizes_are_for:
            self._sizes, self._same_tables = {}, task.span == WHOLE
        self._sizes_are_for = [task.tables]
        return task

    def finish(self, task: Deepen, outcome: Deepened) -> None:
        self._speed.add(outcome)
        if outcome.bound == task.bound:
            if self._sweep.settle(task, outcome.left):
                self._sweep.nodes_done += outcome.nodes.get(task.bound, 0)
        elif outcome.bound > self._sweep.bound:
            if task.span == WHOLE:
                self._sizes |= {bound: nodes for bound, nodes in outcome.nodes.items() if bound < outcome.bound}
            self._begin(outcome.bound, outcome.left)
            self._sweep.nodes_done = outcome.nodes.get(outcome.bound, 0)
        if self._sweep.exhausted:
            if self._same_tables:
                self._sizes[self._sweep.bound] = self._sweep.nodes_done
            self._begin(self._sweep.bound + self._step)
        self.raise_bound(self._proven)

    def lose(self, task: Deepen) -> None:
        """The task will not come back, so hand its span out again."""
        self._sweep.settle(task, [task.span])
        self.raise_bound(self._proven)

    def raise_bound(self, length: int) -> None:
        """Take it as proven that no solution is shorter."""
        self._proven = max(self._proven, self._problem.round_up(length))
        # A task with a whole bound goes on to the next by itself, and this may well be its own bound.
        if self._proven > self._sweep.bound and not self._sweep.whole_is_out:
            self._begin(self._proven)

    def snapshot(self) -> dict[str, Any]:
        """What has been shown, for JSON. Tasks that are out count as not done."""
        sweep = self._sweep if self._sweep.bound == self.lower_bound else Sweep(self.lower_bound)
        return {
            "problem": self._problem_digest(),
            "lower_bound": sweep.bound,
            "rules": RULES,
            "spans": [[span.start, span.stop, span.nodes] for span in sweep.spans()],
            "nodes_done": sweep.nodes_done,
            "nodes_by_bound": [list(pair) for pair in self._sizes.items()][-4:],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        """Go on from a snapshot, before handing out any task. One made under other rules keeps only its bound."""
        if snapshot["problem"] != self._problem_digest():
            raise ValueError("the snapshot is of another board or goal")
        self.raise_bound(snapshot["lower_bound"])
        if snapshot["rules"] == RULES and snapshot["lower_bound"] == self.lower_bound and snapshot["spans"]:
            self._begin(self.lower_bound, tuple(Span(*span) for span in snapshot["spans"]))
            self._sweep.nodes_done, self._sizes = snapshot["nodes_done"], dict(snapshot["nodes_by_bound"])

    def _begin(self, bound: int, spans: tuple[Span, ...] = (WHOLE,)) -> None:
        self._sweep, self._same_tables = Sweep(bound, spans, self._sweep.workers), True

    def _growth(self) -> float:
        """From one bound to the next. It is very steady, but for the one step at which more views join in."""
        sizes = self._sizes
        ratios = [nodes / before for bound, nodes in sizes.items() if (before := sizes.get(bound - self._step))]
        _, median, _ = sorted([*[_USUAL_GROWTH[self._problem.shape.metric]] * 3, *ratios][-3:])
        return min(max(median, _LEAST_GROWTH), _MOST_GROWTH)

    def _forecast(self) -> float:
        """The nodes of the current bound, going by those before it, or 0."""
        last = max(self._sizes, default=0)
        return self._sizes.get(last, 0) * self._growth() ** min((self._sweep.bound - last) // self._step, _MOST_BOUNDS)

    def _nodes_left(self) -> float:
        """Mostly by the forecast. The spans' own guesses swing widely, but only they see the end coming."""
        done, guessed, forecast = self._sweep.nodes_done, self._sweep.nodes_left, self._forecast()
        if not guessed or not forecast:
            return guessed or forecast
        return math.pow(max(forecast - done, 0.15 * done), 2 / 3) * math.pow(guessed, 1 / 3)

    def _problem_digest(self) -> str:
        return hashlib.sha256(f"{self._problem.shape} {self._problem.tiles}".encode()).hexdigest()[:32]


class AllSolutions:
    """Counts the solutions of the proven shortest `length`, and keeps the first `keep` with `letters` as the alphabet.

    Until it is `done`, its results cover only the tasks that have come back.
    """

    def __init__(self, problem: Problem, length: int, keep: int, letters: str) -> None:
        if length < problem.lower_bound or problem.round_up(length) != length:
            raise ValueError(f"the board has no solution of {length} moves")
        self.count = 0
        self._metric = problem.shape.metric
        self._keys: list[str] = []
        self._first_moves: set[str] = set()
        self._listing = Listing(keep, letters)
        self._sweep, self._speed = Sweep(length), Speed()

    @property
    def done(self) -> bool:
        return self._sweep.exhausted

    @property
    def solutions(self) -> list[str]:
        return self._listing.moves(" ".join(self._keys)).split(" ") if self._keys else []

    @property
    def first_moves(self) -> list[str]:
        """The moves that a shortest solution can begin with, in the alphabet's order."""
        return sorted(filter(None, self._first_moves), key=self._listing.key)

    def next_task(self, best_length: int, seconds: float, tables: TableSet | None) -> Deepen | None:
        """As `Proof.next_task`, so that one plan can drive both. `best_length` changes nothing here."""
        if not (fields := self._sweep.take(seconds, self._speed.seconds_a_node)):
            return None
        fields.update(nodes_before=self._sweep.nodes_done, listing=self._listing)
        return task_for("pattern-db", tables, self._metric, **fields)

    def finish(self, task: Deepen, outcome: Deepened) -> None:
        if outcome.bound != task.bound:
            raise ValueError(f"the board has no solution of {task.bound} moves")
        if self._sweep.settle(task, outcome.left):
            self._speed.add(outcome)
            self._sweep.nodes_done += sum(outcome.nodes.values())
            self.count += outcome.count
            self._first_moves |= outcome.first_moves
            if outcome.keys:
                self._keys = sorted(self._keys + outcome.keys)[: self._listing.keep]
                if len(self._keys) == self._listing.keep:
                    self._listing = self._listing._replace(before=self._keys[-1])

    def lose(self, task: Deepen) -> None:
        self._sweep.settle(task, [task.span])
