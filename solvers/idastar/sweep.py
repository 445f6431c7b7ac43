"""Shares the search of one bound among any number of workers."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from taquin.protocol.metric import Metric
from taquin.solvers.idastar.tasks import (
    WHOLE,
    WITH_TABLES,
    Deepen,
    Deepened,
    DeepenSlidesWithoutTables,
    DeepenWithoutTables,
    Span,
)
from taquin.solvers.tables.catalog import TableSet

_MOST_PIECES = 8  # that a span is cut into when there are too few
_SHORTEST_SECONDS = 0.004  # a task's way to a worker and back takes a millisecond or two
_SHORTEST_SHARE = 1 / 32  # of the caller's seconds, which reflect what a task costs it to send


class Sweep:
    """The spans of a bound that are still to search. It is exhausted once none waits and none is out."""

    def __init__(self, bound: int, spans: Iterable[Span] = (WHOLE,), workers: int = 1) -> None:
        self.bound = bound
        self.workers = workers  # the most that have asked for a task at once
        self.nodes_done = 0
        self._waiting: list[tuple[float, Span]] = []  # a heap: with the largest first, small ones fill the end
        self._out: set[Span] = set()
        self._nodes_waiting = 0.0
        self._add(spans)

    @property
    def exhausted(self) -> bool:
        return not self._waiting and not self._out

    @property
    def whole_is_out(self) -> bool:
        return WHOLE in self._out

    @property
    def nodes_left(self) -> float:
        """By the searches' own guesses, which are more often too low than too high."""
        return self._nodes_waiting + sum(span.nodes for span in self._out)

    def spans(self) -> list[Span]:
        """All that is left, in order, with neighbours joined."""
        joined: list[Span] = []
        for span in sorted([*self._out, *(span for _, span in self._waiting)]):
            if joined and joined[-1].stop == span.start:
                joined[-1] = replace(joined[-1], stop=span.stop, nodes=joined[-1].nodes + span.nodes)
            else:
                joined.append(span)
        return joined

    def take(self, seconds: float, seconds_a_node: float) -> dict[str, Any] | None:
        """The fields of the next task that this decides, or None if no span waits."""
        self.workers = max(self.workers, len(self._out) + 1)
        if not self._waiting:
            return None
        # A young proof gets short tasks, and would be cut into pieces that are not worth sending.
        most_pieces = int(min(max(seconds / _SHORTEST_SECONDS, self.workers, 2), _MOST_PIECES))
        if self.workers > 1:
            # A worker that finds no span waits for a task to end, so tasks shrink as the spans run out.
            share = self._nodes_waiting * seconds_a_node / (2 * self.workers)
            shortest = max(_SHORTEST_SECONDS, min(seconds, 8.0) * _SHORTEST_SHARE)
            seconds = min(seconds, max(shortest, share if len(self._waiting) > self.workers else 0))
        _, span = heapq.heappop(self._waiting)
        self._out.add(span)
        self._nodes_waiting = max(self._nodes_waiting - span.nodes, 0.0) if self._waiting else 0.0
        pieces = most_pieces if len(self._waiting) < 2 * self.workers else 1
        return {"bound": self.bound, "span": span, "seconds": seconds, "pieces": pieces}

    def settle(self, task: Deepen, left: Iterable[Span]) -> bool:
        """Replace a task's span with what is left of it. False if that span is not out, and nothing changes."""
        if task.bound != self.bound or task.span not in self._out:
            return False
        self._out.remove(task.span)
        self._add(left)
        return True

    def _add(self, spans: Iterable[Span]) -> None:
        for span in spans:
            heapq.heappush(self._waiting, (-span.nodes, span))
            self._nodes_waiting += span.nodes


class Speed:
    """What a node has cost lately."""

    def __init__(self) -> None:
        self._seconds, self._nodes = 1e-4, 1e3

    @property
    def seconds_a_node(self) -> float:
        return self._seconds / self._nodes

    def add(self, outcome: Deepened) -> None:
        self._seconds = 0.95 * self._seconds + outcome.seconds
        self._nodes = 0.95 * self._nodes + sum(outcome.nodes.values()) + 1


def task_for(heuristic: str, tables: TableSet | None, metric: Metric = Metric.SINGLE, **fields: Any) -> Deepen:
    """Until there are tables, linear conflict stands in for them. Slides have one bound that needs no table."""
    if heuristic == "pattern-db" and tables is not None:
        return WITH_TABLES[metric](tables=tables, **fields)
    if metric is Metric.MULTI:
        return DeepenSlidesWithoutTables(**fields)
    return DeepenWithoutTables(linear_conflict=heuristic != "manhattan", **fields)
