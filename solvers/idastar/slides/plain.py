"""IDA* in slides, on the bounds that need no table. It keeps one board and undoes slides, so it suits any size."""

from typing import NamedTuple

import numba
import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.heuristics.geometry import GEOMETRY, Geometry, geometry_of
from taquin.solvers.heuristics.manhattan import distance
from taquin.solvers.heuristics.slide_bound import (
    HORIZONTAL,
    VERTICAL,
    count_crossings,
    cross,
    crossing_bound,
    crossing_change,
    line_of,
    new_crossings,
    slide_bound,
    tile_bound,
)
from taquin.solvers.idastar.driver import deepen
from taquin.solvers.idastar.slides.walker import SlideWalker
from taquin.solvers.idastar.tasks import Deepened, DeepenSlidesWithoutTables
from taquin.solvers.idastar.tree import (
    LINK,
    TREE,
    Tree,
    blank_of,
    digit_of,
    link_to,
    parent_of,
    push_level,
    waiting_depth,
)
from taquin.solvers.model.task import Context, Search

_STRAYS = 1  # a node's other word, once it is expanded: how many of the board's `strays` are its own or its ancestors'
_FAR = 3  # cells from home. A nearer tile's bound is seldom worth working out.


class _Board(NamedTuple):
    tiles: NDArray[np.int16]
    cells: NDArray[np.int16]  # by tile
    crossings: NDArray[np.int32]
    strays: NDArray[np.int16]  # a stack of the tiles that have been far from home on the way here


_BOARD = numba.types.NamedTuple((numba.int16[::1], numba.int16[::1], numba.int32[:, ::1], numba.int16[::1]), _Board)


def run(task: DeepenSlidesWithoutTables, context: Context) -> Search[Deepened]:
    return deepen(task, context, _PlainWalker(task, context))


class _PlainWalker(SlideWalker):
    def __init__(self, task: DeepenSlidesWithoutTables, context: Context) -> None:
        super().__init__(task, context)
        self._geometry = geometry_of(context.problem.shape)
        self._tiles = np.array(context.problem.tiles, np.int16)
        self.slice_nodes = 400_000 // (len(self._tiles) + 20)

    def begin(self, bound: int, nodes_before: int) -> int:
        geometry, tiles = self._geometry, self._tiles
        self._make_tree(bound, geometry.rows + geometry.cols, 2)
        strays = np.empty(len(tiles) + bound * max(geometry.rows, geometry.cols), np.int16)
        self._board = _Board(tiles, np.empty_like(tiles), new_crossings(geometry), strays)
        estimate, self.tree.nodes[0, _STRAYS] = _root(geometry, self._board, self._blank)
        return estimate

    def walk(self, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
        return _walk(self.tree, self._geometry, self._board, depth, bound, budget)


@step
def _slide(geometry: Geometry, board: _Board, blank: int, end: int, axis: int, strays: int) -> int:
    """Take the blank to the cell `end`. Returns the new number of strays."""
    stride = (1 if axis == HORIZONTAL else geometry.cols) * (1 if end > blank else -1)
    while blank != end:
        tile = int64(board.tiles[uint64(blank + stride)])
        cross(geometry, board.crossings, axis, tile, blank + stride, blank)
        board.tiles[uint64(blank)], board.cells[uint64(tile)], board.strays[uint64(strays)] = tile, blank, tile
        strays += distance(geometry, tile, blank) == _FAR
        blank += stride
    board.tiles[uint64(end)] = geometry.home
    return strays


@step
def _enter(tree: Tree, geometry: Geometry, board: _Board, node: int) -> None:
    """Make the slide that leads to the node. The root is its own parent, so it changes nothing."""
    link = tree.nodes[uint64(node), LINK]
    parent, axis = uint64(parent_of(link)), int64(digit_of(link) >= geometry.rows)
    blank, strays = blank_of(tree.nodes[parent, LINK]), tree.nodes[parent, _STRAYS]
    tree.nodes[uint64(node), _STRAYS] = _slide(geometry, board, blank, blank_of(link), axis, strays)


@step
def _leave(tree: Tree, geometry: Geometry, board: _Board, node: int) -> None:
    link = tree.nodes[uint64(node), LINK]
    parent, axis = uint64(parent_of(link)), int64(digit_of(link) >= geometry.rows)
    _slide(geometry, board, blank_of(link), blank_of(tree.nodes[parent, LINK]), axis, tree.nodes[parent, _STRAYS])


@step
def _has_late_tile(geometry: Geometry, board: _Board, strays: int, blank: int, axis: int, left: int) -> bool:
    """Whether some tile cannot get home in the slides that are left, the first of them on this axis."""
    last = axis ^ left & 1 ^ 1
    for place in range(strays - 1, -1, -1):
        tile = int64(board.strays[uint64(place)])
        cell = int64(board.cells[uint64(tile)])
        if 4 * distance(geometry, tile, cell) + 2 > left and tile_bound(geometry, tile, cell, blank, axis, last) > left:
            return True
    return False


@step
def _reach(geometry: Geometry, board: _Board, blank: int, axis: int, sign: int, allowed: int) -> int:
    """How many tiles the blank can push in one direction before it leaves a cut with more crossings than `allowed`."""
    lines, stride = _lines(geometry, axis)
    line, pushed = line_of(geometry, axis, blank), 0
    while 0 <= line + sign < lines:
        blank, cut = blank + sign * stride, min(line, line + sign)
        change = crossing_change(line_of(geometry, axis, int64(board.tiles[uint64(blank)])), cut, sign < 0)
        if board.crossings[uint64(axis), uint64(cut)] + change > allowed:
            break
        line, pushed = line + sign, pushed + 1
    return pushed


@step
def _lines(geometry: Geometry, axis: int) -> tuple[int, int]:
    """How many a slide on this axis can go to, and the step from a cell of one to the next."""
    return (geometry.cols, int64(1)) if axis == HORIZONTAL else (geometry.rows, geometry.cols)


@step
def _expand(tree: Tree, geometry: Geometry, board: _Board, node: int, axis: int, left: int, end: int) -> int:
    """Write the children on one axis that are within the bound from the row `end` on. Returns the new end."""
    blank, allowed = blank_of(tree.nodes[uint64(node), LINK]), left - 1 >> 1
    if _has_late_tile(geometry, board, tree.nodes[uint64(node), _STRAYS], blank, axis, left):
        return end
    # A cut with more crossings than the axis has later slides must be crossed by this one.
    lines, stride = _lines(geometry, axis)
    first_due, last_due = lines, -1
    for cut in range(lines - 1):
        if board.crossings[uint64(axis), uint64(cut)] > allowed:
            first_due, last_due = min(first_due, cut), cut
    here = line_of(geometry, axis, blank)
    first = here - _reach(geometry, board, blank, axis, -1, allowed)
    for line in range(first, here + _reach(geometry, board, blank, axis, 1, allowed) + 1):
        tree.nodes[uint64(end), LINK] = link_to(node, axis * geometry.rows + line, blank + (line - here) * stride, 0)
        end += (line != here) & (min(line, here) <= first_due) & (last_due < max(line, here))
    return end


@kernel((GEOMETRY, _BOARD, int64))
def _root(geometry: Geometry, board: _Board, blank: int) -> tuple[int, int]:
    """Fill in the board from its tiles. Returns its estimate and its number of strays."""
    count_crossings(geometry, board.tiles, board.crossings)
    strays, estimate = 0, 1 << 30
    for cell, tile in enumerate(board.tiles):
        board.cells[tile], board.strays[strays] = cell, tile
        strays += cell != blank and distance(geometry, int64(tile), cell) >= _FAR
    for axis in range(2):
        estimate = min(estimate, slide_bound(geometry, board.tiles, board.crossings, blank, axis))
    return estimate, strays


@kernel((TREE, GEOMETRY, _BOARD, int64, int64, int64))
def _walk(tree: Tree, geometry: Geometry, board: _Board, depth: int, bound: int, budget: int) -> tuple[int, int, int]:
    """`board` is that of the current level's parent."""
    expanded = generated = 0
    while True:
        depth, deepest = waiting_depth(tree, depth), depth
        for above in range(deepest - 1, max(depth, 0) - 1, -1):
            _leave(tree, geometry, board, tree.levels[above].next - 1)
        if not (0 <= depth < bound and expanded < budget):
            return depth, expanded, generated
        level = tree.levels[depth]
        node, end = int64(level.next), int64(level.end)
        _enter(tree, geometry, board, node)
        next_axis = int64(digit_of(tree.nodes[uint64(node), LINK]) < geometry.rows)
        for axis in range(next_axis if depth else VERTICAL, next_axis + 1 if depth else HORIZONTAL + 1):
            if depth or crossing_bound(board.crossings, axis) <= bound:
                end = _expand(tree, geometry, board, node, axis, bound - depth, end)
                generated += _lines(geometry, axis)[0] - 1
        push_level(tree, depth, 1, end - level.end)
        depth, expanded = depth + 1, expanded + 1
