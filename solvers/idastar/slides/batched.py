"""IDA* in slides, on tables. It expands many nodes of one depth together, so that their cache misses overlap.

The bound and the axis of the first slide decide the axis of the last, and so the views that a node is looked up in.
"""

from typing import Any

import numba
import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.heuristics.slide_bound import HORIZONTAL, VERTICAL
from taquin.solvers.idastar.driver import deepen
from taquin.solvers.idastar.slides.walker import SlideWalker
from taquin.solvers.idastar.tasks import Deepened, DeepenSlidesWithTables
from taquin.solvers.idastar.tree import LINK, TREE, Tree, blank_of, digit_of, link_to, push_level, waiting_depth
from taquin.solvers.model.task import Context, Search
from taquin.solvers.tables.entry import read_bit
from taquin.solvers.tables.intrinsics import prefetch
from taquin.solvers.tables.slides.descend import LOOKUPS, descents
from taquin.solvers.tables.slides.entry import code_after, rank_of, rises
from taquin.solvers.tables.slides.layout import CODE_BITS, CODE_MASK, MOST_VIEWS
from taquin.solvers.tables.slides.lookups import Lookups

# After its link, a node has the row that holds its parent's words, and then a word for each view. That is the code of
# the clique that its next slide is made in, and above it the slack: how many more slides may raise the view's entry.
_BEFORE, _WORDS = 1, 2

_ROOM = 488  # for the children of one batch. With a power of 2, its arrays would compete for a few lines of the cache.

# The children of the nodes that are expanded together. As one record, it takes up one register.
_BATCH = np.dtype(
    [
        ("links", np.int64, _ROOM),
        ("words", np.int64, (MOST_VIEWS, _ROOM)),
        ("bit_addresses", np.int64, _ROOM),
        ("parents", np.uint32, _ROOM),  # rows
        ("grandparents", np.uint32, _ROOM),
        ("blanks", np.uint8, _ROOM),  # the parent's
        ("alive", np.uint32, _ROOM),  # the children that no view has pruned yet
        ("survives", np.uint8, _ROOM),
        ("views", np.int64, (2, MOST_VIEWS)),  # by the last slide's axis: in the order to try them
        ("view_counts", np.int64, 2),
        ("roots", np.int64, 2),  # by the first slide's axis: the row of the root's words, or 0 if a view rules it out
        ("home", np.int64),
    ],
    align=True,
)


def run(task: DeepenSlidesWithTables, context: Context) -> Search[Deepened]:
    return deepen(task, context, _BatchWalker(task, context))


class _BatchWalker(SlideWalker):
    slice_nodes = 6000

    def __init__(self, task: DeepenSlidesWithTables, context: Context) -> None:
        super().__init__(task, context)
        assert context.tables is not None
        self._lookups = lookups = context.tables.lookups
        self._batches = np.empty(1, _BATCH)
        self._batch = batch = self._batches[0]
        batch["home"] = context.problem.shape.home
        codes, entries, _ = descents(lookups, context.problem)
        self._roots = []  # by the last slide's axis: the codes and the least lengths, by the first one's and by view
        for last, (first_view, end) in enumerate([(0, lookups.vertical_views), (lookups.vertical_views, len(codes))]):
            # The view that rates the root highest tends to prune most, which spares the others their lookups.
            views = first_view + np.argsort(-entries[first_view:end].sum(axis=1), kind="stable")
            batch["views"][last, : len(views)], batch["view_counts"][last] = views, len(views)
            self._roots.append((codes[views].T, entries[views].T + 1))
        self._estimates = [lengths.max(axis=1).tolist() for _, lengths in self._roots]
        self._estimate = 0 if context.problem.is_solved else min(map(min, self._estimates))
        self._deepest = -1

    def begin(self, bound: int, nodes_before: int) -> int:
        if bound < self._estimate:
            return self._estimate
        if bound > self._deepest:
            self._deepest = bound + 24  # the next bounds can use the same tree, and its last rows are to spare
            self._make_tree(self._deepest + 1, _ROOM, _WORDS + int(self._batch["view_counts"].max()))
        nodes = self.tree.nodes
        for first in VERTICAL, HORIZONTAL:
            last, row = first ^ bound & 1 ^ 1, len(nodes) - 1 - 2 * first
            self._batch["roots"][first] = row if self._estimates[last][first] <= bound else 0
            codes, lengths = self._roots[last]
            words = slice(_WORDS, _WORDS + codes.shape[1])
            nodes[row, LINK], nodes[row, _BEFORE], nodes[row - 1, words] = nodes[0, LINK], row - 1, codes[1 - first]
            nodes[row, words] = codes[first] | (bound - lengths[first]) // 2 << CODE_BITS
        return self._estimate

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        return _walk(self.tree, self._lookups, self._batches, depth, bound, budget)

    def moves(self, path: str) -> str | None:
        """Two tiles may look alike in every view."""
        moves = super().moves(path)
        return moves if moves is not None and self._context.problem.is_solved_by(moves) else None


@step
def _lines(lookups: Lookups, axis: int) -> tuple[int, int]:
    """The number of the first line that a slide on this axis can go to, and how many there are."""
    return (lookups.rows, lookups.cols) if axis == HORIZONTAL else (int64(0), lookups.rows)


@step
def _next_axis(tree: Tree, lookups: Lookups, node: int) -> int:
    return int(int64(digit_of(tree.nodes[uint64(node), LINK]) < lookups.rows))


@step
def _list_children(tree: Tree, lookups: Lookups, batch: Any, node: int, row: int, axis: int, count: int) -> int:
    """Add those of the node whose words are in `row`. Returns the new count."""
    blank = blank_of(tree.nodes[uint64(row), LINK])
    first_line, lines = _lines(lookups, axis)
    blank_row = int64(numba.uint32(blank) // numba.uint32(lookups.cols))
    here, stride = (blank - blank_row * lookups.cols, int64(1)) if axis == HORIZONTAL else (blank_row, lookups.cols)
    for other in range(lines - 1):
        child, line = uint64(count + other), other + (other >= here)
        batch.links[child] = link_to(node, first_line + line, blank + (line - here) * stride, 0)
        batch.alive[child], batch.blanks[child] = child, blank
        batch.parents[child], batch.grandparents[child] = row, tree.nodes[uint64(row), _BEFORE]
    return count + lines - 1


@step
def _prune_by(tree: Tree, lookups: Lookups, batch: Any, view: int, turn: int, left: int, count: int) -> int:
    """Look the living children up in one view, whose word is their `turn`-th. Returns how many it leaves alive."""
    words, column, slides = batch.words[turn], uint64(_WORDS + turn), lookups.slides[view]
    index, chunk_bits = lookups.views[view].index, lookups.views[view].chunk_bits
    for place in range(uint64(count)):
        child = batch.alive[place]
        slide = slides[batch.blanks[child], uint64(digit_of(batch.links[child]))]
        words[child] = code = code_after(tree.nodes[batch.grandparents[child], column] & CODE_MASK, slide)
        batch.bit_addresses[place] = bit_address = slide.entries + rank_of(index, chunk_bits, code)
        prefetch(bit_address >> 3)
    for place in range(uint64(count)):
        child = batch.alive[place]
        slack = tree.nodes[batch.parents[child], column] >> CODE_BITS
        slack -= rises(left - 1 - 2 * slack, read_bit(batch.bit_addresses[place]))
        words[child] |= slack << CODE_BITS
        batch.survives[place] = slack >= 0
    kept = 0
    for place in range(uint64(count)):  # apart, so that no read of an entry waits for the one before
        batch.alive[uint64(kept)] = batch.alive[place]
        kept += batch.survives[place]
    return kept


@step
def _write_children(tree: Tree, lookups: Lookups, batch: Any, axis: int, left: int, count: int, end: int) -> int:
    """Write those that are within the bound from the row `end` on. Returns the new end."""
    last = axis ^ left & 1 ^ 1
    views = batch.view_counts[last]
    for turn in range(views if left > 1 else 0):
        count = _prune_by(tree, lookups, batch, batch.views[last, turn], turn, left, count)
    for place in range(uint64(count)):
        child, node = batch.alive[place], uint64(end)
        tree.nodes[node, LINK], tree.nodes[node, _BEFORE] = batch.links[child], batch.parents[child]
        for turn in range(views):
            tree.nodes[node, uint64(_WORDS + turn)] = batch.words[uint64(turn), child]
        end += left > 1 or blank_of(batch.links[child]) == batch.home  # the last slide stays in the goal's clique
    return end


@unchecked
@kernel((TREE, LOOKUPS, numba.from_dtype(_BATCH)[::1], int64, int64, int64))
def _walk(
    tree: Tree, lookups: Lookups, batches: NDArray[Any], depth: int, bound: int, budget: int
) -> tuple[int, int, int]:
    batch, expanded, generated = batches[0], 0, 0
    while True:
        depth = waiting_depth(tree, depth)
        if not (0 <= depth < bound and expanded < budget):
            return depth, expanded, generated
        level = tree.levels[depth]
        # A batch has one axis. Only the root has slides on both, so only its children differ in theirs.
        first, end, parents = int64(level.next), int64(level.end), 1
        next_axis = _next_axis(tree, lookups, first)
        if depth > 1:
            parents = min(end - first, _ROOM // (_lines(lookups, next_axis)[1] - 1))
        while depth == 1 and first + parents < end and _next_axis(tree, lookups, first + parents) == next_axis:
            parents += 1
        for axis in range(next_axis if depth else VERTICAL, next_axis + 1 if depth else HORIZONTAL + 1):
            count = 0
            for node in range(first, first + parents):
                row = node if depth else batch.roots[axis]
                if row:
                    count = _list_children(tree, lookups, batch, node, row, axis, count)
            end = _write_children(tree, lookups, batch, axis, bound - depth, count, end)
            generated += count
        push_level(tree, depth, parents, end - level.end)
        depth, expanded = depth + 1, expanded + parents
