"""IDA* on Manhattan distance or linear conflict. It keeps one board and undoes moves, so it suits any size."""

from dataclasses import replace

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.protocol.moves import undo
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.axis_bound import axis_bound
from taquin.solvers.heuristics.geometry import GEOMETRY, Geometry, geometry_of
from taquin.solvers.heuristics.linear_conflict import linear_conflict, linear_conflict_change
from taquin.solvers.heuristics.manhattan import manhattan, manhattan_change
from taquin.solvers.idastar.automaton import automaton_for
from taquin.solvers.idastar.driver import Walker, deepen
from taquin.solvers.idastar.tasks import Deepened, DeepenWithoutTables, Tighten
from taquin.solvers.idastar.tree import (
    LINK,
    TREE,
    Tree,
    blank_of,
    child_link,
    link_to,
    new_tree,
    parent_of,
    push_level,
    waiting_depth,
)
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Bound, Context, Search

_ESTIMATE = 1  # a node's other word
_BOARD = numba.int16[::1]


def run(task: DeepenWithoutTables, context: Context) -> Search[Deepened]:
    if isinstance(task, Tighten):
        return _tighten(task, context)
    return deepen(task, context, _PlainWalker(task, context.problem, context.memory))


def _tighten(task: Tighten, context: Context) -> Search[Deepened]:
    """Near a corner, most moves lead a tile astray. So a search that starts there rules out more bounds in its time."""
    bound = max(context.problem.round_up(task.bound), (yield from axis_bound(context.problem)))
    yield Bound(bound)
    walker = _BackwardWalker(task, context.problem.inverse, context.memory)
    return (yield from deepen(replace(task, bound=bound), context, walker))


class _PlainWalker(Walker):
    def __init__(self, task: DeepenWithoutTables, problem: Problem, memory: int) -> None:
        self._task, self._memory = task, memory
        self._geometry = geometry_of(problem.shape)
        self._tiles = np.array(problem.tiles, np.int16)
        self._estimate, self._link = _root(self._geometry, self._tiles, task.linear_conflict)
        self.slice_nodes = 100_000 // (self._geometry.cols + 10)

    def begin(self, bound: int, nodes_before: int) -> int:
        moves = automaton_for(self._task), self._geometry.neighbours
        self.tree = new_tree(self._task.span, (bound, 4, 2), moves, self._memory)
        self.tree.nodes[0] = self._link, self._estimate
        return self._estimate

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        return _walk(self.tree, self._geometry, self._tiles, self._task.linear_conflict, depth, bound, budget)


class _BackwardWalker(_PlainWalker):
    def moves(self, path: str) -> str | None:
        return undo(super().moves(path) or "")


@step
def _expand(
    tree: Tree, geometry: Geometry, tiles: NDArray[np.int16], conflicts: bool, depth: int, bound: int
) -> tuple[int, int]:
    """Write the children of the level's next node that are within the bound. Returns them, and all that were tried."""
    level = tree.levels[depth]
    link, kept, tried = tree.nodes[level.next, LINK], 0, 0
    for direction in range(4):
        child = child_link(tree, level.next, link, direction)
        if child < 0:
            continue
        source, target = blank_of(child), blank_of(link)
        if conflicts:
            change = linear_conflict_change(geometry, tiles, tiles[source], source, target)
        else:
            change = manhattan_change(geometry, tiles[source], source, target)
        estimate = tree.nodes[level.next, _ESTIMATE] + change
        tree.nodes[level.end + kept, LINK], tree.nodes[level.end + kept, _ESTIMATE] = child, estimate
        kept += depth + estimate < bound
        tried += 1
    return kept, tried


@step
def _toggle(tree: Tree, tiles: NDArray[np.int16], node: int) -> None:
    """Make the move that leads to the node, or take it back. The root is its own parent, so it changes nothing."""
    link = tree.nodes[node, LINK]
    one, other = blank_of(link), blank_of(tree.nodes[parent_of(link), LINK])
    tiles[one], tiles[other] = tiles[other], tiles[one]


@kernel((GEOMETRY, _BOARD, numba.boolean))
def _root(geometry: Geometry, tiles: NDArray[np.int16], conflicts: bool) -> tuple[int, int]:
    blank = 0
    while tiles[blank] != geometry.home:
        blank += 1
    return linear_conflict(geometry, tiles) if conflicts else manhattan(geometry, tiles), link_to(0, 0, blank, 0)


@kernel((TREE, GEOMETRY, _BOARD, numba.boolean, numba.int64, numba.int64, numba.int64))
def _walk(
    tree: Tree, geometry: Geometry, tiles: NDArray[np.int16], conflicts: bool, depth: int, bound: int, budget: int
) -> tuple[int, int, int]:
    """`tiles` is the board of the current level's parent."""
    expanded = generated = 0
    while True:
        depth, deepest = waiting_depth(tree, depth), depth
        for above in range(deepest - 1, max(depth, 0) - 1, -1):
            _toggle(tree, tiles, tree.levels[above].next - 1)
        if not (0 <= depth < bound and expanded < budget):
            return depth, expanded, generated
        level = tree.levels[depth]
        _toggle(tree, tiles, level.next)
        kept, tried = _expand(tree, geometry, tiles, conflicts, depth, bound)
        push_level(tree, depth, 1, kept)
        depth, expanded, generated = depth + 1, expanded + 1, generated + tried
