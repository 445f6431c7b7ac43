"""IDA* on pattern databases. It expands many nodes of one depth together, so that their cache misses overlap."""

import math
from typing import Any

import numba
import numpy as np
from numba import uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.heuristics.pattern_db import NO_PATTERNS, PATTERNS, Patterns, Probe, aim, evaluate, follow
from taquin.solvers.idastar.automaton import automaton_for
from taquin.solvers.idastar.driver import Walker, deepen
from taquin.solvers.idastar.tasks import Deepened, DeepenWithTables
from taquin.solvers.idastar.tree import (
    LINK,
    TREE,
    UNPLANTED,
    Tree,
    blank_of,
    child_link,
    link_to,
    new_tree,
    parent_of,
    plant,
    push_level,
)
from taquin.solvers.model.task import Context, Search
from taquin.solvers.tables.entry import read_bit, rephased, rises
from taquin.solvers.tables.intrinsics import copy32, prefetch, read8, write8
from taquin.solvers.tables.layout import MOST_VIEWS

# After its link, a node has a byte for each view, the words of the groups, and last the board at a byte a cell.
# A view's byte is its slack: how many more moves may raise its estimate before that exceeds the bound.
_SLACK, _GROUPS = 1, 2

_WIDTH = 96  # nodes that are expanded together
_ROOM = 3 * _WIDTH + 4  # for the children of one batch
_MANY_NODES = 10_000  # after which all views are worth their time

# The children of the nodes that are expanded together. As one record, it takes up one register.
_BATCH = np.dtype(
    [
        ("links", np.int64, _ROOM),
        ("slacks", np.int64, _ROOM),
        ("words", np.int64, (MOST_VIEWS, _ROOM)),
        ("probes", np.int64, (_ROOM, len(Probe._fields))),
        ("bit_addresses", np.int64, _ROOM),
        ("tiles", np.uint8, _ROOM),  # the one that each child moves,
        ("sources", np.uint8, _ROOM),  # from here
        ("targets", np.uint8, _ROOM),  # to here
        ("alive", np.uint32, _ROOM),  # the children that no view has pruned yet
        ("views", np.int64, MOST_VIEWS),  # in the order to try them
    ],
    align=True,
)


def run(task: DeepenWithTables, context: Context) -> Search[Deepened]:
    return deepen(task, context, _BatchWalker(task, context))


class _BatchWalker(Walker):
    slice_nodes = 12_000

    def __init__(self, task: DeepenWithTables, context: Context) -> None:
        self._task, self._context = task, context
        self._batch = np.empty(1, _BATCH)
        self._patterns = NO_PATTERNS
        self._totals: list[int] = []
        self._deepest = 0

    def begin(self, bound: int, nodes_before: int) -> int:
        tables = self._context.tables
        assert tables is not None
        patterns = tables.all_patterns if nodes_before >= _MANY_NODES else tables.patterns
        if patterns is not self._patterns or bound > self._deepest:
            self._make_root(patterns, bound + 24)  # the next few bounds can use the same tree
        if (estimate := max(self._totals)) <= bound:
            slacks = bytes([(bound - total) // 2 for total in self._totals])
            self.tree.nodes[0, _SLACK] = int.from_bytes(slacks, "little", signed=len(slacks) == MOST_VIEWS)
        return estimate

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        return _walk(self.tree, self._patterns, self._batch, depth, bound, budget)

    def _make_root(self, patterns: Patterns, deepest: int) -> None:
        problem, totals = self._context.problem, np.empty(len(patterns.group_of), np.int64)
        words = _GROUPS + len(patterns.groups) + math.ceil(problem.shape.cells / 8)
        moves = automaton_for(self._task), geometry_of(problem.shape).neighbours
        self.tree = new_tree(self._task.span, (deepest, _ROOM, 4 * math.ceil(words / 4)), moves, self._context.memory)
        _write_root(self.tree, patterns, self._batch, bytes(problem.tiles), totals)
        self._patterns, self._totals, self._deepest = patterns, totals.tolist(), deepest


@step
def _row(tree: Tree, node: int) -> int:
    """A node's address."""
    address: int = numba.int64(tree.nodes.ctypes.data) + 8 * tree.nodes.shape[1] * node
    return address


@step
def _list_children(tree: Tree, batch: Any, first: int, end: int, board_at: int) -> int:
    count = 0
    for parent in range(first, end):
        link = tree.nodes[uint64(parent), LINK]
        for direction in range(4):
            batch.links[uint64(count)] = child = child_link(tree, parent, link, direction)
            count += child >= 0
    for child in range(uint64(count)):
        parent, source = parent_of(batch.links[child]), blank_of(batch.links[child])
        batch.alive[child], batch.slacks[child] = child, tree.nodes[uint64(parent), _SLACK]
        batch.sources[child], batch.targets[child] = source, blank_of(tree.nodes[uint64(parent), LINK])
        batch.tiles[child] = read8(_row(tree, parent) + board_at + source)
    return count


@step
def _prune_by(tree: Tree, patterns: Patterns, batch: Any, view: int, count: int) -> int:
    """Look the living children up in one view. Returns how many it leaves alive."""
    words, group_of = batch.words[view], patterns.group_of[view]
    for place in range(uint64(count)):
        child = batch.alive[place]
        group = group_of[batch.tiles[child]]
        word = tree.nodes[uint64(parent_of(batch.links[child])), uint64(_GROUPS + group)]
        words[child], probe = aim(patterns, group, word, batch.sources[child], batch.targets[child])
        saved = batch.probes[place]
        saved[0], saved[1], saved[2], saved[3] = probe
        prefetch(probe.cell_set)
    for place in range(uint64(count)):
        saved = batch.probes[place]
        batch.bit_addresses[place] = bit_address = follow(Probe(saved[0], saved[1], saved[2], saved[3]))
        prefetch(bit_address >> 3)
    kept = 0
    for place in range(uint64(count)):
        child = batch.alive[place]
        rise, slacks = rises(words[child], read_bit(batch.bit_addresses[place])), batch.slacks[child]
        words[child], batch.slacks[child] = rephased(words[child], rise), slacks - (rise << 8 * view)
        batch.alive[uint64(kept)] = child
        kept += slacks >> 8 * view & 255 >= rise
    return kept


@step
def _write_children(tree: Tree, patterns: Patterns, batch: Any, first: int, count: int) -> None:
    board_at = 8 * (_GROUPS + len(patterns.groups))
    for place in range(count):
        child, node = batch.alive[uint64(place)], uint64(first + place)
        link, tile = batch.links[child], batch.tiles[child]
        parent_row, row = _row(tree, parent_of(link)), _row(tree, first + place)
        for part in range(tree.nodes.shape[1] >> 2):
            copy32(parent_row + 32 * part, row + 32 * part)
        tree.nodes[node, LINK], tree.nodes[node, _SLACK] = link, batch.slacks[child]
        write8(row + board_at + batch.targets[child], tile)
        for view in range(uint64(len(patterns.group_of))):
            tree.nodes[node, uint64(_GROUPS + patterns.group_of[view, tile])] = batch.words[view, child]


_BATCHES = numba.from_dtype(_BATCH)[::1]


@unchecked
@kernel((TREE, PATTERNS, _BATCHES, numba.typeof(b""), numba.int64[::1]))
def _write_root(tree: Tree, patterns: Patterns, batches: NDArray[Any], tiles: Any, totals: NDArray[np.int64]) -> None:
    """Also gives each view's estimate in `totals`, and puts the views in order."""
    for cell, tile in enumerate(tiles):
        write8(_row(tree, 0) + 8 * (_GROUPS + len(patterns.groups)) + cell, tile)
    tree.nodes[0, LINK] = link_to(0, 0, evaluate(patterns, tiles, tree.nodes[0, _GROUPS:], totals), 0)
    # The view that rates the root highest tends to prune most, which spares the others their lookups.
    for view, total in enumerate(totals):
        rank = 0
        for other, others_total in enumerate(totals):
            rank += others_total > total or (others_total == total and other < view)
        batches[0].views[rank] = view


@unchecked
@kernel((TREE, PATTERNS, _BATCHES, numba.int64, numba.int64, numba.int64))
def _walk(
    tree: Tree, patterns: Patterns, batches: NDArray[Any], depth: int, bound: int, budget: int
) -> tuple[int, int, int]:
    if depth == UNPLANTED:
        plant(tree)
        depth = 0
    batch, expanded, generated = batches[0], 0, 0
    while depth >= 0:
        level = tree.levels[depth]
        if level.next == level.end:
            depth -= 1
            continue
        if depth == bound or expanded >= budget:
            break
        parents = min(level.end - level.next, _WIDTH)
        count = _list_children(tree, batch, level.next, level.next + parents, 8 * (_GROUPS + len(patterns.groups)))
        expanded, generated = expanded + parents, generated + count
        for turn in range(len(patterns.group_of)):
            count = _prune_by(tree, patterns, batch, batch.views[turn], count)
        _write_children(tree, patterns, batch, level.end, count)
        push_level(tree, depth, parents, count)
        depth += 1
    return depth, expanded, generated
