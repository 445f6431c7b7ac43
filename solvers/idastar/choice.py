"""Chooses the few of a set's many views that suit one board."""

import math
import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.idastar.sampling import Sample, Sampler
from taquin.solvers.model.problem import Problem
from taquin.solvers.tables.layout import MOST_GROUPS, MOST_VIEWS
from taquin.solvers.tables.patterns import Views

_OTHER_WORK = 2  # for a node, in lookups. It is set low, since more groups also make each lookup miss the cache more.
_BEYOND = 12  # the sampled bound, over the root's estimate
# After so many nodes of a proof, keep so many views, and choose the others from so many dives into the tree of those.
_ROUNDS = (60_000, 2, 1), (12_000_000, 4, 2), (100_000_000, 6, 8)


def cost(sample: Sample, has_group: NDArray[np.bool_], views: Sequence[int]) -> float:
    """Of searching with these views, in lookups. A move needs one for each group that has its tile."""
    return sample.nodes(views) * (_OTHER_WORK + int(has_group[list(views)].any(axis=0).sum()) / int(has_group[0].sum()))


def cheapest(sample: Sample, has_group: NDArray[np.bool_], base: Sequence[int]) -> list[int]:
    """Add to the views `base` the one that lowers the cost most, for as long as one does."""
    chosen, groups = list(base), has_group.nonzero()[1].reshape(len(has_group), -1)
    while len(chosen) < MOST_VIEWS:
        alive, is_new = np.bitwise_and.reduce(sample.survivors[chosen]), has_group[chosen].sum(axis=0) == 0
        nodes = 1 + np.bitwise_count(sample.survivors & alive).sum(axis=1)
        sizes = np.count_nonzero(~is_new) + is_new[groups].sum(axis=1)
        costs = np.where(sizes <= MOST_GROUPS, nodes * (_OTHER_WORK + sizes / groups.shape[1]), np.inf)
        if chosen and costs.min() >= costs[chosen[0]]:
            break
        chosen.append(int(costs.argmin()))
    return chosen


class Choice:
    """The views for a board's proof. It chooses again, from larger samples, as the proof grows."""

    def __init__(self, problem: Problem, pool: Views, views: Views) -> None:
        self.views = views
        self._due: float = _ROUNDS[0][0]
        self._steps = self._choose(problem, pool)

    def improve(self, nodes: int) -> bool:
        """Work for a slice on the choice that a proof of so many nodes is worth. False if there is nothing to do."""
        if is_due := nodes >= self._due:
            self._due = next(self._steps, math.inf) or self._due
        return is_due

    def _choose(self, problem: Problem, pool: Views) -> Iterator[float | None]:
        """After a round, it yields the nodes at which the next is due."""
        sampler = Sampler(problem, pool)
        chosen, bound = np.argsort(-sampler.estimates, kind="stable").tolist(), int(sampler.estimates.max()) + _BEYOND
        for nodes, kept, dives in _ROUNDS:
            yield nodes
            base = chosen[:kept]
            chosen = cheapest((yield from sampler.sample(base, bound, dives)), pool.has_group, base)
            self.views = pool.only(chosen)


def choice_for(problem: Problem, pool: Views, views: Views) -> Choice:
    """The tasks of a proof that run in one thread share theirs."""
    return _choice_for(problem, pool, views, threading.get_ident())


@lru_cache(maxsize=256)  # a board with look-alike tiles has dozens of proofs, which take turns
def _choice_for(problem: Problem, pool: Views, views: Views, thread: int) -> Choice:
    return Choice(problem, pool, views)
