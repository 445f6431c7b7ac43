"""The stack of a depth-first search over one span, as all kernels keep it.

Each depth has a level: the children of the nodes last expanded above it, in alphabetical order of their paths. So the
deepest level's waiting nodes come first, and those of the levels above follow.
"""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.idastar.tasks import WHOLE, Span
from taquin.solvers.model.task import OutOfMemoryError

# A node is a row. It starts with a link, and the rest is the kernel's own.
LINK = 0
_BLANK_SHIFT, _STATE_SHIFT, _PARENT_SHIFT = 8, 22, 38  # the last digit of its path is at the bottom
_DIGIT_MASK = (1 << _BLANK_SHIFT) - 1

UNPLANTED, EXHAUSTED = -2, -1  # the depths before and after a bound's search

_LEVEL = np.dtype(
    [
        ("next", np.int32),  # the nodes from this one
        ("end", np.int32),  # up to this one are waiting
        ("on_start", np.int32),  # the node on the way to the span's start, or -1
        ("on_stop", np.int32),
        ("expanded", np.int64),  # in this bound so far
        ("children", np.int64),
    ]
)
_ZERO = ord("0")
_MOST_NODES = 1e30  # keeps the guesses for hopeless trees finite


class Tree(NamedTuple):
    nodes: NDArray[np.int64]
    levels: NDArray[Any]
    start: NDArray[np.uint8]
    stop: NDArray[np.uint8]
    automaton: NDArray[np.int32]
    neighbours: NDArray[np.int16]


def new_tree(span: Span, size: tuple[int, int, int], moves: tuple[NDArray[Any], NDArray[Any]], memory: int) -> Tree:
    """`size` is the greatest depth, the nodes a level and the words a node. `moves` is the automaton and neighbours."""
    depth, breadth, words = size
    if (depth + 1) * (8 * breadth * words + _LEVEL.itemsize) > memory:
        raise OutOfMemoryError
    start, stop = (np.frombuffer(path.encode("latin-1"), np.uint8) for path in (span.start, span.stop))
    return Tree(np.empty(((depth + 1) * breadth, words), np.int64), np.zeros(depth + 2, _LEVEL), start, stop, *moves)


TREE = numba.typeof(new_tree(WHOLE, (1, 1, 1), (np.zeros((1, 4), np.int32), np.zeros((1, 4), np.int16)), 2**10))


def root_link(blank: int) -> int:
    return blank << _BLANK_SHIFT


@step
def link_to(parent: int, digit: int, blank: int, state: int) -> int:
    """Negative if the blank has left the board, or the automaton forbids the move."""
    return parent << _PARENT_SHIFT | state << _STATE_SHIFT | blank << _BLANK_SHIFT | digit


@step
def child_link(tree: Tree, parent: int, link: int, direction: int) -> int:
    state = link >> _STATE_SHIFT & (1 << _PARENT_SHIFT - _STATE_SHIFT) - 1
    return link_to(
        parent,
        direction,
        tree.neighbours[numba.uint64(blank_of(link)), direction],
        tree.automaton[numba.uint64(state), direction],
    )


@step
def digit_of(link: int) -> int:
    return link & _DIGIT_MASK


@step
def blank_of(link: int) -> int:
    return link >> _BLANK_SHIFT & (1 << _STATE_SHIFT - _BLANK_SHIFT) - 1


@step
def parent_of(link: int) -> int:
    return link >> _PARENT_SHIFT & (1 << 63 - _PARENT_SHIFT) - 1


@step
def waiting_depth(tree: Tree, depth: int) -> int:
    """The deepest level from this one up that has a node waiting, or EXHAUSTED. From UNPLANTED it begins a bound."""
    if depth == UNPLANTED:
        _plant(tree)
        return 0
    while depth >= 0 and tree.levels[depth].next == tree.levels[depth].end:
        depth -= 1
    return depth


@step
def _plant(tree: Tree) -> None:
    """Node 0 is the root."""
    depth = 0
    while tree.levels[depth].expanded:
        tree.levels[depth].expanded = tree.levels[depth].children = 0
        depth += 1
    root = tree.levels[0]
    root.next, root.end, root.on_start, root.on_stop = 0, 1, 0, 0


@step
def push_level(tree: Tree, depth: int, parents: int, children: int) -> None:
    """The level's next `parents` nodes are expanded, and their children follow its end. Keep those in the span."""
    level, below = tree.levels[depth], tree.levels[depth + 1]
    first, end = numba.int64(level.end), level.end + children
    below.on_start = below.on_stop = -1
    if level.on_start == level.next and depth < len(tree.start):
        while first < end and _side(tree, first, level.on_start, tree.start[depth]) < 0:
            first += 1
        if first < end and _side(tree, first, level.on_start, tree.start[depth]) == 0:
            below.on_start = first
    if level.on_stop >= 0:
        limit = tree.stop[depth] if depth < len(tree.stop) else _ZERO - 1
        while first < end and _side(tree, end - 1, level.on_stop, limit) > 0:
            end -= 1
        if first < end and _side(tree, end - 1, level.on_stop, limit) == 0:
            below.on_stop = end - 1
    below.next, below.end = first, end
    level.next += parents
    level.expanded += parents
    level.children += end - first


@step
def _side(tree: Tree, node: int, parent: int, digit: int) -> int:
    """Negative if the node comes before that child of `parent`, 0 if it is that child, and positive if after."""
    link: int = tree.nodes[node, LINK]
    return 512 * (parent_of(link) - parent) + _ZERO + digit_of(link) - digit


def take_waiting(tree: Tree, depth: int) -> range:
    """A level's waiting nodes, which then count as done."""
    level = tree.levels[depth]
    first, end = int(level["next"]), int(level["end"])
    level["next"] = end
    return range(first, end)


def next_path(tree: Tree, depth: int) -> str:
    """The first path that is not done. Kernels return at a depth with a node waiting."""
    return path_to(tree, int(tree.levels[depth]["next"]))


def cut_rest(tree: Tree, depth: int, span: Span, pieces: int) -> tuple[Span, ...]:
    """What is not done of the span, in pieces of about equal size."""
    levels, sizes = tree.levels[depth::-1], _subtree_sizes(tree, depth)
    firsts, ends = levels["next"].tolist(), levels["end"].tolist()
    before = list(
        accumulate((size * (end - first) for size, first, end in zip(sizes, firsts, ends, strict=True)), initial=0.0)
    )
    cuts = {max(span.start, next_path(tree, depth)): 0.0}
    for piece in range(1, pieces):
        share = before[-1] * piece / pieces
        level = bisect_left(before, share) - 1
        whole_nodes = min(int((share - before[level]) / sizes[level]), ends[level] - firsts[level] - 1)
        cuts.setdefault(path_to(tree, firsts[level] + whole_nodes), before[level] + whole_nodes * sizes[level])
    marks = [*(cut for cut in cuts.items() if cut[0] in span), (span.stop, before[-1])]
    return tuple(Span(start, stop, upto - since) for (start, since), (stop, upto) in pairwise(marks))


def _subtree_sizes(tree: Tree, depth: int) -> list[float]:
    """The nodes under one at each depth from this up to 0, if each level goes on branching as it has."""
    reached = bisect_left(tree.levels, True, key=lambda level: not level["expanded"])
    levels, sizes = tree.levels[:reached][::-1], [1.0]
    for expanded, children in zip(levels["expanded"].tolist(), levels["children"].tolist(), strict=True):
        sizes.append(min(1 + sizes[-1] * children / expanded, _MOST_NODES))
    return sizes[reached - depth :]


def path_to(tree: Tree, node: int) -> str:
    digits, links = bytearray(), tree.nodes[:, LINK].data
    while node:
        link = links[node]
        digits.append(_ZERO + (link & _DIGIT_MASK))
        node = link >> _PARENT_SHIFT
    return digits[::-1].decode("latin-1")


def blanks_and_parents(links: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return links >> _BLANK_SHIFT & (1 << _STATE_SHIFT - _BLANK_SHIFT) - 1, links >> _PARENT_SHIFT
