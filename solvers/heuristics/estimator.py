"""Any of the three heuristics behind one set of steps, so that a search is compiled only once.

A board has a *total* for each view, every one of them admissible, and *words* that let a move update them.
Manhattan distance and linear conflict have one view and no words. A move is looked up in two halves, so that a
search can wait for many table entries at once.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import step
from taquin.solvers.heuristics.geometry import Geometry, geometry_of
from taquin.solvers.heuristics.linear_conflict import linear_conflict_change
from taquin.solvers.heuristics.manhattan import manhattan_change
from taquin.solvers.heuristics.pattern_db import NO_PATTERNS, Patterns, locate
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context
from taquin.solvers.tables.entry import read_bit, rephased, rises
from taquin.solvers.tables.intrinsics import prefetch

MOST_VIEWS = 4

Move = tuple[int, int, int]  # the tile, its cell, and the blank's
Pending = tuple[int, int]  # a word and the address of its entry, or else the answer and 0


class Estimator(NamedTuple):
    geometry: Geometry
    patterns: Patterns
    uses_patterns: bool
    uses_conflicts: bool
    views: int
    words: int


def estimator_for(heuristic: str, context: Context) -> Estimator:
    geometry = geometry_of(context.problem.shape)
    if heuristic != "pattern-db":
        return Estimator(geometry, NO_PATTERNS, False, {"manhattan": False, "linear-conflict": True}[heuristic], 1, 0)
    if context.tables is None:
        raise ValueError("a task with the heuristic pattern-db needs tables")
    patterns = context.tables.patterns
    return Estimator(geometry, patterns, True, False, min(len(patterns.group_of), MOST_VIEWS), len(patterns.groups))


EXAMPLE = estimator_for("manhattan", Context(Problem(Shape(1, 1), (0,))))
ESTIMATOR = numba.typeof(EXAMPLE)


@step
def begin_move(estimator: Estimator, view: int, tiles: NDArray[Any], words: NDArray[Any], move: Move) -> Pending:
    """Start to work out a move's effect on a view. Only linear conflict reads `tiles`, from before or after it."""
    tile, source, target = move
    if estimator.uses_patterns:
        group = numba.int64(estimator.patterns.group_of[np.uint64(view), np.uint64(tile)])
        word, address = locate(estimator.patterns, group, words[np.uint64(group)], source, target)
        prefetch(address >> 3)
        return word, address
    return change_without_tables(estimator, tiles, move) + 1 >> 1, 0


@step
def change_without_tables(estimator: Estimator, tiles: NDArray[Any], move: Move) -> int:
    """1 or -1. Of `tiles` it reads only lines across the move, so earlier moves of the same slide need not be made."""
    tile, source, target = move
    if estimator.uses_conflicts:
        return linear_conflict_change(estimator.geometry, tiles, tile, source, target)
    return manhattan_change(estimator.geometry, tile, source, target)


@step
def finish_move(pending: Pending) -> int:
    """1 if the move raises the view's total by one, and 0 if it lowers it by one."""
    word, address = pending
    return rises(word, read_bit(address)) if address else word


@step
def update_words(patterns: Patterns, view: int, words: NDArray[Any], move: Move, rise: int) -> None:
    tile, source, target = move
    group = np.uint64(patterns.group_of[np.uint64(view), np.uint64(tile)])
    words[group] = rephased(locate(patterns, numba.int64(group), words[group], source, target)[0], rise)
