"""Estimates the nodes that each of many views would leave of a search, from a random sample of its tree.

A move changes an estimate by 1, so a node is in a view's tree exactly if its depth and estimate are within the bound.
One sample of a weak search's nodes therefore rates every stronger choice of views.
"""

import sys
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, unchecked
from taquin.solvers.heuristics.pattern_db import PATTERNS, Patterns, locate
from taquin.solvers.idastar.automaton import ONE_SOLUTION
from taquin.solvers.idastar.batches import WIDTH, BatchTree, rate_groups
from taquin.solvers.idastar.tasks import WHOLE
from taquin.solvers.idastar.tree import LINK, UNPLANTED, blanks_and_parents
from taquin.solvers.model.problem import Problem
from taquin.solvers.tables.entry import read_bit, rises
from taquin.solvers.tables.intrinsics import prefetch
from taquin.solvers.tables.layout import PHASE_SHIFT
from taquin.solvers.tables.patterns import Views

_WORTH = 4.0 ** np.arange(128)  # of a node in a sample, by its slack: roughly, the size of its subtree
_DRAWS_A_DIVE = 2048
_GROUPS_A_SLICE, _VIEWS_A_SLICE = 32, 128
_NODE = np.dtype(
    [
        ("parent", np.int32),
        ("depth", np.uint16),
        ("tile", np.uint8),  # the one that it moves,
        ("source", np.uint8),  # from here
        ("target", np.uint8),  # to here
        ("weight", np.float64),  # how many nodes of the tree it stands for
    ],
    align=True,
)


def _dive(search: BatchTree, bound: int, rng: np.random.Generator) -> NDArray[Any]:
    """Go down the tree with one batch of nodes at each depth (Chen, 1992). Returns them, the root first."""
    search.begin(bound)
    tree, weights = search.tree, np.ones(len(search.tree.nodes))
    depth, first, sizes = search.walk(UNPLANTED, bound, 1)[0], 1, [1]
    while 0 < depth < bound:
        level = tree.levels[depth]
        rows = slice(first, int(level["end"]))
        inherited = weights[blanks_and_parents(tree.nodes[rows, LINK])[1]]
        if len(inherited) > WIDTH:
            shares = inherited * _WORTH[search.slacks(rows)]
            draws = np.bincount(_draw(shares, WIDTH, rng))
            (kept,) = draws.nonzero()
            inherited = inherited[kept] * draws[kept] * (shares.sum() / WIDTH) / shares[kept]
            tree.nodes[first : first + len(kept)], level["end"] = tree.nodes[first + kept], first + len(kept)
        weights[first : first + len(inherited)] = inherited
        sizes.append(len(inherited))
        depth, first = search.walk(depth, bound, 1)[0], first + len(inherited)
    nodes = np.empty(first, _NODE)
    blanks, parents = blanks_and_parents(tree.nodes[:first, LINK])
    nodes["parent"], nodes["source"], nodes["target"] = parents, blanks, blanks[parents]
    nodes["tile"], nodes["weight"] = search.tiles_at(parents, blanks), weights[:first]
    nodes["depth"] = np.repeat(np.arange(len(sizes)), sizes)
    return nodes


def _draw(weights: NDArray[np.float64], count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """So many indices, each in proportion to its weight. Even steps vary less than independent draws do."""
    totals = weights.cumsum()
    marks: NDArray[np.float64] = (np.arange(count) + rng.random()) * (totals[-1] / count)
    return totals[:-1].searchsorted(marks)


class Sample(NamedTuple):
    """Nodes of a tree, each of which stands for equally many."""

    weight: float  # how many
    survivors: NDArray[np.uint64]  # by view: a bit for each node that it does not prune

    def nodes(self, views: Sequence[int]) -> float:
        """Of the tree that is left by these views. It is never 0."""
        return self.weight * (1 + int(np.bitwise_count(np.bitwise_and.reduce(self.survivors[list(views)])).sum()))


class Sampler:
    """Samples one board's trees. The views must have equally many groups. Its results depend on nothing else."""

    def __init__(self, problem: Problem, views: Views) -> None:
        self._problem, self._views, self._rng = problem, views, np.random.default_rng(0)
        self._words, self._entries = np.empty((2, len(views.patterns.groups)), np.int64)
        rate_groups(views.patterns, bytes(problem.tiles), self._words, self._entries)
        self._groups = views.has_group.nonzero()[1].reshape(len(views), -1)
        self.estimates: NDArray[np.int64] = self._entries[self._groups].sum(axis=1)

    def sample(self, base: Sequence[int], bound: int, dives: int) -> Generator[None, None, Sample]:
        """From the tree that the views `base` leave of a bound, which is no less than their estimates."""
        search = BatchTree(self._problem, self._views.only(base), WHOLE, ONE_SOLUTION, bound + 1, sys.maxsize)
        total, survivors = 0.0, []
        for _ in range(dives):
            nodes = _dive(search, bound, self._rng)
            total += nodes["weight"].sum()
            survivors.append((yield from self._survivors(nodes, bound)))
        return Sample(total / (dives * dives * _DRAWS_A_DIVE), np.hstack(survivors))

    def _survivors(self, nodes: NDArray[Any], bound: int) -> Generator[None, None, NDArray[np.uint64]]:
        views, drawn = self._views, _draw(nodes["weight"], _DRAWS_A_DIVE, self._rng)
        entries, trace = np.empty((len(self._words), len(drawn)), np.int16), np.empty((3, len(nodes)), np.int64)
        for group, has_tile in enumerate(views.has_tile):
            if group % _GROUPS_A_SLICE == 0:
                yield None
            trace[0, 0], trace[2, 0] = self._words[group], self._entries[group]
            _follow(views.patterns, group, has_tile, nodes, trace)
            entries[group] = trace[2].take(drawn)
        room, parts = bound - nodes["depth"][drawn].astype(np.int16), []
        for first in range(0, len(views), _VIEWS_A_SLICE):
            totals = entries[self._groups[first : first + _VIEWS_A_SLICE]].sum(axis=1, dtype=np.int16)
            parts.append(np.packbits(totals <= room, axis=1).view(np.uint64))
            yield None
        return np.vstack(parts)


@unchecked
@kernel((PATTERNS, int64, numba.boolean[::1], numba.from_dtype(_NODE)[::1], int64[:, ::1]))
def _follow(
    patterns: Patterns, group: int, has_tile: NDArray[np.bool_], nodes: NDArray[Any], trace: NDArray[np.int64]
) -> None:
    """`trace` has the group's word, its entry's address and its entry at the root. Fill them in for the other nodes."""
    for number in range(uint64(1), uint64(len(nodes))):
        node = nodes[number]
        word, address = trace[0, uint64(node.parent)], 0
        if has_tile[node.tile]:
            word, address = locate(patterns, group, word, node.source, node.target)
            prefetch(address >> 3)
        trace[0, number], trace[1, number] = word, address
    for number in range(uint64(1), uint64(len(nodes))):
        entry, address = trace[2, uint64(nodes[number].parent)], trace[1, number]
        trace[2, number] = entry + 2 * rises(entry << PHASE_SHIFT, read_bit(address)) - 1 if address else entry
