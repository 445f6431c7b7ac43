"""Runs a `Deepen` task on any of the kernels: bound after bound, slice after slice, until its time is up."""

import math
from abc import ABC, abstractmethod

from taquin.solvers import system
from taquin.solvers.idastar.tasks import WHOLE, Deepen, Deepened, Span
from taquin.solvers.idastar.tree import EXHAUSTED, UNPLANTED, Tree, cut_rest, next_path, path_to, take_waiting
from taquin.solvers.model.problem import LETTERS
from taquin.solvers.model.task import SLICE_SECONDS, Bound, Context, Found, Pace, Search

_AS_LETTERS = str.maketrans("0123", LETTERS)
_LEAST_SLICE = 0.25
_NODES_A_SOLUTION = 200  # tracing a solution takes about as long as expanding so many


class Walker(ABC):
    """A kernel, and the tree that it walks."""

    tree: Tree
    slice_nodes: int  # a first guess at how many nodes a slice can expand

    @abstractmethod
    def begin(self, bound: int, nodes_before: int) -> int:
        """Get ready for the bound, unless the root's estimate, which this returns, is greater."""

    @abstractmethod
    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        """Expand about `budget` nodes. Returns the depth to go on from, and the nodes expanded and generated.

        It returns early at the depth EXHAUSTED, and at the depth `bound`, where every waiting node is a solution.
        """

    def moves(self, path: str) -> str | None:
        """The solution that a path of the bound's length stands for, or None if it only seemed to be one."""
        return path.translate(_AS_LETTERS)


def deepen(task: Deepen, context: Context, walker: Walker) -> Search[Deepened]:
    return _Run(task, context, walker).events()


class _Run:
    def __init__(self, task: Deepen, context: Context, walker: Walker) -> None:
        self._task, self._context, self._walker = task, context, walker
        self._outcome = Deepened(task.bound)
        self._climbs = task.span == WHOLE and not task.listing
        self._depth = UNPLANTED
        self._solution: str | None = None
        self._ended = False

    def events(self) -> Search[Deepened]:
        task, outcome, pace = self._task, self._outcome, Pace(self._walker.slice_nodes)
        reported = task.bound
        while True:
            began = system.running_time()
            with pace as budget:
                self._slice(math.ceil(budget * min(max(self._slices_left(), _LEAST_SLICE), 1.0)))
            outcome.seconds += system.running_time() - began
            if outcome.bound > reported:
                reported = outcome.bound
                yield Bound(reported)
            if self._solution is not None:
                yield Found(self._solution)
            if self._ended or self._hand_back():
                return outcome
            yield None

    def _slice(self, budget: int) -> None:
        """It never stops just after solutions, where the tree has no node waiting to go on from."""
        task, outcome = self._task, self._outcome
        while not self._ended and (budget > 0 or self._depth == outcome.bound):
            if outcome.bound > task.bound and not self._climbs:
                self._end(WHOLE)  # a stronger heuristic has ruled out all of the task's bound
            elif outcome.bound >= self._context.best_length and not task.listing:
                self._end(task.span)
            elif self._depth != UNPLANTED or self._begin_bound():
                budget -= self._walk(budget)

    def _begin_bound(self) -> bool:
        """False if the root's estimate rules the bound out, which then rises to it."""
        outcome, bound = self._outcome, self._outcome.bound
        nodes_before = self._task.nodes_before + sum(outcome.nodes.values())
        outcome.bound = max(bound, self._walker.begin(bound, nodes_before))
        return outcome.bound == bound

    def _walk(self, budget: int) -> int:
        """Returns how much of the budget it has spent."""
        outcome, bound = self._outcome, self._outcome.bound
        self._depth, expanded, generated = self._walker.walk(self._depth, bound, budget)
        outcome.nodes[bound] = outcome.nodes.get(bound, 0) + expanded
        self._context.expanded += expanded
        self._context.generated += generated
        if self._depth == bound:
            return expanded + _NODES_A_SOLUTION * self._take_solutions()
        if self._depth == EXHAUSTED and self._climbs:
            outcome.bound, self._depth = bound + self._context.problem.shape.metric.step, UNPLANTED
        elif self._depth == EXHAUSTED:
            self._end()
        return expanded

    def _take_solutions(self) -> int:
        span, outcome = self._task.span, self._outcome
        nodes = take_waiting(tree := self._walker.tree, self._depth)
        paths = (path for node in nodes if (path := path_to(tree, node)) in span)
        found = ((path, moves) for path in paths if (moves := self._walker.moves(path)) is not None)
        if listing := self._task.listing:
            solutions, metric = [moves for _, moves in found], self._context.problem.shape.metric
            outcome.count += len(solutions)
            outcome.first_moves.update(map(metric.first, solutions))
            outcome.keys += [key for key in map(listing.key, solutions) if key < listing.before]
            if len(outcome.keys) > 2 * listing.keep:
                outcome.keys = sorted(outcome.keys)[: listing.keep]
        elif first := next(found, None):
            # The solution stays in what is left, so that a bound which has one can never pass for exhausted.
            path, self._solution = first
            self._end(Span(path, span.stop))
        return len(nodes)

    def _slices_left(self) -> float:
        return self._context.seconds_left() / SLICE_SECONDS

    def _hand_back(self) -> bool:
        """End if there is no time for another slice, but never without progress."""
        tree, depth, span = self._walker.tree, self._depth, self._task.span
        if self._slices_left() > _LEAST_SLICE:
            return False
        if depth == UNPLANTED:
            self._end(WHOLE)
        elif next_path(tree, depth) > span.start:
            self._end(*cut_rest(tree, depth, span, self._task.pieces))
        return self._ended

    def _end(self, *left: Span) -> None:
        self._outcome.left, self._ended = left, True
