"""The kernels of IDA* on pattern databases.

They expand many nodes of one depth together, so that their cache misses overlap.
"""

import math
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.heuristics.pattern_db import PATTERNS, Patterns, encode, entry_of, whole_entry
from taquin.solvers.idastar.tasks import Span
from taquin.solvers.idastar.tree import (
    LINK,
    TREE,
    Tree,
    blank_of,
    child_link,
    new_tree,
    parent_of,
    push_level,
    root_link,
    waiting_depth,
)
from taquin.solvers.model.problem import Problem
from taquin.solvers.tables.entry import moved, read_bit, rephased, rises, set_of
from taquin.solvers.tables.intrinsics import copy32, lowest_one, prefetch, read8, read64, write8, write64
from taquin.solvers.tables.layout import MOST_CELLS, MOST_GROUPS, MOST_VIEWS
from taquin.solvers.tables.patterns import Views

# After its link, a node has a byte for each view, the words of the groups, and last the board at a byte a cell.
# A view's byte is 128 plus its slack: how many more moves may raise its estimate before that exceeds the bound.
# The even views' bytes make one word, and the odd ones' another.
_SLACKS, _GROUPS = 1, 3
_NO_SLACK = 128
_ONES = 0x0101010101010101
_TOP_BITS = _NO_SLACK * _ONES - 2**64

WIDTH = 96  # nodes that are expanded together
_ROOM = 3 * WIDTH + 4  # for the children of one batch
_LOOKUPS = _ROOM * MOST_VIEWS

_CHILD = np.dtype(
    [
        ("link", np.int64),
        ("slacks", np.int64, 2),
        ("row", np.int64),  # its address once it is written. The words of a pruned child go to a spare row.
        ("parent_row", np.int64),
        ("tile", np.int64),  # the one that it moves,
        ("source", np.int64),  # from here
        ("target", np.int64),  # to here
    ]
)
# The children of the nodes that are expanded together, and their lookups. As one record, it takes up one register.
_BATCH = np.dtype(
    [
        ("children", _CHILD, _ROOM),
        ("listed", np.uint32, _ROOM),  # the children that have survived so far
        ("groups_of_tile", np.int64, MOST_CELLS),  # a bit for each
        ("views_of_group", np.int64, (MOST_GROUPS, 2)),  # a 1 in the byte of each
        ("words", np.int64, _LOOKUPS),  # this and the rest are by lookup
        ("addresses", np.int64, _LOOKUPS),  # of what it reads next
        ("child", np.uint16, _LOOKUPS),
        ("group", np.uint8, _LOOKUPS),
        ("sources", np.uint8, _LOOKUPS),  # in the frame of the group's table
        ("targets", np.uint8, _LOOKUPS),
    ],
    align=True,
)


class BatchTree:
    """The stack of a search that reads these views, for any bound up to `deepest`."""

    def __init__(
        self, problem: Problem, views: Views, span: Span, automaton: NDArray[np.int32], deepest: int, memory: int
    ) -> None:
        self.views, self.deepest, self._cells = views, deepest, problem.shape.cells
        self._board_at = _GROUPS + len(views.patterns.groups)
        size = deepest, _ROOM, 4 * math.ceil((self._board_at + self._cells / 8) / 4)
        self.tree = new_tree(span, size, (automaton, geometry_of(problem.shape).neighbours), memory)
        self._batches = np.empty(1, _BATCH)
        self._batches["groups_of_tile"], self._batches["views_of_group"] = _masks(views)
        root, tiles = self.tree.nodes[0], bytes(problem.tiles)
        root[LINK] = root_link(problem.blank)
        root[self._board_at :] = np.frombuffer(tiles.ljust(8 * (len(root) - self._board_at), b"\0"), np.int64)
        entries = np.empty(len(views.patterns.groups), np.int64)
        rate_groups(views.patterns, tiles, root[_GROUPS:], entries)
        self._totals: list[int] = (views.has_group @ entries).tolist()
        self.estimate: int = max(self._totals)

    def begin(self, bound: int) -> None:
        """Get ready for a bound that is no less than the estimate."""
        slacks = bytes([_NO_SLACK + (bound - total) // 2 for total in self._totals]).ljust(MOST_VIEWS, b"\xff")
        self.tree.nodes[0, _SLACKS:_GROUPS] = np.frombuffer(slacks[::2] + slacks[1::2], np.int64)

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        return _walk(self.tree, self.views.patterns, self._batches, depth, bound, budget)

    def slacks(self, nodes: slice) -> NDArray[np.uint8]:
        """The least of each node."""
        least: NDArray[np.uint8] = self.tree.nodes[nodes, _SLACKS:_GROUPS].view(np.uint8).min(axis=1) - _NO_SLACK
        return least

    def tiles_at(self, nodes: NDArray[np.int64], cells: NDArray[np.int64]) -> NDArray[np.uint8]:
        return self.tree.nodes.view(np.uint8)[nodes, 8 * self._board_at + cells]


@lru_cache(maxsize=8)
def _masks(views: Views) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    groups, cells = views.has_tile.shape
    groups_of_tile, views_of_group = np.zeros(MOST_CELLS, np.int64), np.zeros((MOST_GROUPS, MOST_VIEWS), np.uint8)
    groups_of_tile[:cells] = (1 << np.arange(groups)) @ views.has_tile
    views_of_group[:groups, : len(views)] = views.has_group.T
    return groups_of_tile, np.hstack([views_of_group[:, ::2], views_of_group[:, 1::2]]).view(np.int64)


@step
def _row(tree: Tree, node: int) -> int:
    """A node's address."""
    address: int = int64(tree.nodes.ctypes.data) + 8 * tree.nodes.shape[1] * node
    return address


@step
def _list_children(tree: Tree, batch: Any, first: int, end: int) -> int:
    count = 0
    for parent in range(first, end):
        link = tree.nodes[uint64(parent), LINK]
        for direction in range(4):
            batch.children[uint64(count)].link = child = child_link(tree, parent, link, direction)
            count += child >= 0
    return count


@step
def _tightest_view(even: int, odd: int) -> int:
    """The first that has no slack, going by a node's two words. If there is none, the first of all."""
    tight = ~(even - _ONES) >> 7 & _ONES | (~(odd - _ONES) >> 7 & _ONES) << 4
    return lowest_one(tight | (tight == 0)) >> 2


@step
def _list_lookup(patterns: Patterns, batch: Any, lookup: int, number: int, group: int) -> None:
    child, frame, place = batch.children[uint64(number)], patterns.groups[uint64(group)].frame, uint64(lookup)
    word = read64(child.parent_row + 8 * (_GROUPS + group))
    source, target = frame[uint64(child.source)], frame[uint64(child.target)]
    batch.child[place], batch.group[place], batch.words[place] = number, group, word
    batch.sources[place], batch.targets[place] = source, target


@step
def _list_first_lookups(tree: Tree, patterns: Patterns, batch: Any, count: int, spare_row: int) -> None:
    """Fill in the children. Each is looked up first in the view that is likeliest to prune it."""
    for number in range(count):
        child = batch.children[uint64(number)]
        parent_row, source = _row(tree, parent_of(child.link)), blank_of(child.link)
        tile = read8(parent_row + 8 * (_GROUPS + len(patterns.groups)) + source)
        even, odd = read64(parent_row + 8 * _SLACKS), read64(parent_row + 8 * _SLACKS + 8)
        child.tile, child.source, child.target = tile, source, blank_of(read64(parent_row))
        child.row, child.parent_row, child.slacks[0], child.slacks[1] = spare_row, parent_row, even, odd
        group = int64(patterns.group_of[uint64(_tightest_view(even, odd)), uint64(tile)])
        _list_lookup(patterns, batch, number, number, group)


@step
def _list_other_lookups(patterns: Patterns, batch: Any, survivors: int, end: int) -> int:
    """Add one for each other group of a surviving child's tile. Returns the new end."""
    for place in range(uint64(survivors)):
        number = batch.listed[place]
        groups = batch.groups_of_tile[uint64(batch.children[number].tile)] ^ 1 << int64(batch.group[number])
        while groups:
            _list_lookup(patterns, batch, end, int64(number), lowest_one(groups))
            groups, end = groups & groups - 1, end + 1
    return end


@step
def _look_up(patterns: Patterns, batch: Any, first: int, end: int) -> None:
    """Work out the groups' new words, and take each rise from the slack of all views that have the group."""
    for place in range(uint64(first), uint64(end)):  # apart, so that it runs on vectors
        batch.words[place] = moved(batch.words[place], int64(batch.sources[place]), int64(batch.targets[place]))
    for place in range(uint64(first), uint64(end)):
        index = patterns.groups[batch.group[place]].index
        batch.addresses[place] = prefetch(set_of(patterns.grid, index, batch.words[place]))
    for place in range(uint64(first), uint64(end)):
        record, blank = patterns.groups[batch.group[place]], int64(batch.sources[place])
        batch.addresses[place] = bit_address = entry_of(record, batch.addresses[place], batch.words[place], blank)
        prefetch(bit_address >> 3)
    for place in range(uint64(first), uint64(end)):
        _read_entry(batch, place)


@step
def _read_entry(batch: Any, place: int) -> None:
    word, slacks = batch.words[place], batch.children[batch.child[place]].slacks
    rise, views = rises(word, read_bit(batch.addresses[place])), batch.views_of_group[batch.group[place]]
    even, odd = slacks[0] - (views[0] & -rise), slacks[1] - (views[1] & -rise)
    batch.words[place], slacks[0], slacks[1] = rephased(word, rise), even, odd


@step
def _list_survivors(batch: Any, count: int) -> int:
    kept = 0
    for number in range(uint64(count)):
        slacks, batch.listed[uint64(kept)] = batch.children[number].slacks, number
        kept += slacks[0] & slacks[1] & _TOP_BITS == _TOP_BITS
    return kept


@step
def _write_children(tree: Tree, patterns: Patterns, batch: Any, first: int, survivors: int, lookups: int) -> None:
    for node in range(first, first + survivors):
        child = batch.children[batch.listed[uint64(node - first)]]
        parent_row, child.row = child.parent_row, (row := _row(tree, node))
        for part in range(tree.nodes.shape[1] >> 2):
            copy32(parent_row + 32 * part, row + 32 * part)
        words = tree.nodes[uint64(node)]
        words[LINK], words[_SLACKS], words[_SLACKS + 1] = child.link, child.slacks[0], child.slacks[1]
        write8(row + 8 * (_GROUPS + len(patterns.groups)) + child.target, child.tile)
    for place in range(uint64(lookups)):
        write64(batch.children[batch.child[place]].row + 8 * (_GROUPS + batch.group[place]), batch.words[place])


@unchecked
@kernel((PATTERNS, numba.typeof(b""), int64[::1], int64[::1]))
def rate_groups(patterns: Patterns, tiles: Any, words: NDArray[np.int64], entries: NDArray[np.int64]) -> None:
    """Fill in each group's word and its entry."""
    blank = encode(patterns, tiles, words)
    for group in range(len(entries)):
        entries[group] = whole_entry(patterns, group, words[group], blank)


@unchecked
@kernel((TREE, PATTERNS, numba.from_dtype(_BATCH)[::1], int64, int64, int64))
def _walk(
    tree: Tree, patterns: Patterns, batches: NDArray[Any], depth: int, bound: int, budget: int
) -> tuple[int, int, int]:
    batch, expanded, generated = batches[0], 0, 0
    while True:
        depth = waiting_depth(tree, depth)
        if not (0 <= depth < bound and expanded < budget):
            return depth, expanded, generated
        level = tree.levels[depth]
        parents = min(level.end - level.next, WIDTH)
        count = _list_children(tree, batch, level.next, level.next + parents)
        _list_first_lookups(tree, patterns, batch, count, _row(tree, level.end + _ROOM - 1))
        _look_up(patterns, batch, int64(0), count)
        lookups = _list_other_lookups(patterns, batch, _list_survivors(batch, count), count)
        _look_up(patterns, batch, count, lookups)
        survivors = _list_survivors(batch, count)
        _write_children(tree, patterns, batch, level.end, survivors, lookups)
        push_level(tree, depth, parents, survivors)
        depth, expanded, generated = depth + 1, expanded + parents, generated + count
