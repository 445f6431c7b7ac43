"""Walks downhill in tables of slides. That gives a board's whole entries, and in an exact table a shortest solution."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import int64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.heuristics.slide_bound import HORIZONTAL, VERTICAL
from taquin.solvers.model.paths import slides_to_letters
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Bound, Context, Found, Search
from taquin.solvers.tables.entry import read_bit
from taquin.solvers.tables.exact import DescendSlides
from taquin.solvers.tables.intrinsics import lowest_one
from taquin.solvers.tables.slides.entry import code_after, rank_of, rises
from taquin.solvers.tables.slides.lookups import NO_LOOKUPS, Lookups

LOOKUPS = numba.typeof(NO_LOOKUPS)
_MOST_SLIDES = 64  # that are kept of a way down, and more than any shape with an exact table needs


class Descents(NamedTuple):
    """By view. Codes and entries are then by the axis of the board's clique."""

    codes: NDArray[np.int64]
    entries: NDArray[np.int64]
    lines: NDArray[np.int64]  # that the blank goes to on the way down from its vertical clique


def run(task: DescendSlides, context: Context) -> Search[None]:
    assert context.tables is not None and context.tables.table_set.exact
    problem, shape = context.problem, context.problem.shape
    found = descents(context.tables.lookups, problem)
    entries = found.entries.tolist()  # there is one view for each axis of the last slide
    last = min(VERTICAL, HORIZONTAL, key=lambda view: min(entries[view]))
    home_line = shape.home // shape.cols if last == VERTICAL else shape.rows + shape.home % shape.cols
    moves = slides_to_letters(shape, problem.blank, [*found.lines[last, : entries[last][VERTICAL]].tolist(), home_line])
    context.expanded += (steps := entries[VERTICAL][VERTICAL] + entries[HORIZONTAL][VERTICAL])
    context.generated += steps * (shape.rows + shape.cols) // 2
    yield Bound(shape.metric.length(moves))
    yield Found(moves)


def descents(lookups: Lookups, problem: Problem) -> Descents:
    pairs, lines = (len(lookups.views), 2), (len(lookups.views), _MOST_SLIDES)
    found = Descents(np.empty(pairs, np.int64), np.empty(pairs, np.int64), np.empty(lines, np.int64))
    _descend(lookups, np.array(problem.tiles, np.uint8), problem.blank, found)
    return found


@step
def _blank_after(lookups: Lookups, blank: int, line: int) -> int:
    rows, cols = lookups.rows, lookups.cols
    return line * cols + blank % cols if line < rows else blank - blank % cols + line - rows


@step
def _own_line(lookups: Lookups, blank: int, axis: int) -> int:
    """The line that a slide of no tiles on this axis goes to."""
    return blank // lookups.cols if axis == VERTICAL else lookups.rows + blank % lookups.cols


@step
def _encode(record: Any, tiles: NDArray[np.uint8], blank: int, axis: int) -> int:
    code = 0
    for place in range(len(tiles) - 1, -1, -1):
        cell = record.cells[axis, place]
        if cell != blank:
            code = code << record.class_bits | int64(record.class_of[tiles[cell]])
    return code


@step
def _bit_after(lookups: Lookups, view: int, code: int, blank: int, line: int) -> int:
    record, slide = lookups.views[view], lookups.slides[view, blank, line]
    return read_bit(slide.entries + rank_of(record.index, record.chunk_bits, code_after(code, slide)))


@step
def _walk_down(lookups: Lookups, view: int, blank: int, found: Descents) -> None:
    """Only the goal's clique has no lower neighbour."""
    code, other = found.codes[view, VERTICAL], found.codes[view, HORIZONTAL]
    parity = view >= lookups.vertical_views  # the goal's clique has the axis of the view's last slide
    phase = 2 * _bit_after(lookups, view, code, blank, _own_line(lookups, blank, HORIZONTAL)) + parity
    own_line, axis, steps = _own_line(lookups, blank, VERTICAL), VERTICAL, 0
    change = 2 * rises(phase, _bit_after(lookups, view, other, blank, own_line)) - 1
    while True:
        # All are read before any is tested, so that their cache misses overlap.
        first, end = (0, lookups.rows) if axis == VERTICAL else (lookups.rows, lookups.rows + lookups.cols)
        lower = 0
        for line in range(first, end):
            lower |= 1 - rises(phase - steps, _bit_after(lookups, view, other, blank, line)) << line
        if not lower:
            break
        line = own_line if not steps and change < 0 else lowest_one(lower)
        found.lines[view, min(steps, _MOST_SLIDES - 1)] = line
        code, other = code_after(other, lookups.slides[view, blank, line]), code
        blank, axis, steps = _blank_after(lookups, blank, line), 1 - axis, steps + 1
    found.entries[view, VERTICAL], found.entries[view, HORIZONTAL] = steps, steps + change


@unchecked
@kernel((LOOKUPS, numba.uint8[::1], int64, numba.types.NamedUniTuple(int64[:, ::1], 3, Descents)))
def _descend(lookups: Lookups, tiles: NDArray[np.uint8], blank: int, found: Descents) -> None:
    for view in range(len(lookups.views)):
        for axis in range(2):
            found.codes[view, axis] = _encode(lookups.views[view], tiles, blank, axis)
        _walk_down(lookups, view, blank, found)
