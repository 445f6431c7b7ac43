"""The staged beam from start to end: choose a core, peel the board down to it in time, and have it solved."""

import math
from collections.abc import Generator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned import levels as learned
from taquin.solvers.beams.learned.beam import solve_by_beam
from taquin.solvers.beams.learned.pacing import Pacer, units_a_member
from taquin.solvers.beams.learned.task import has_network
from taquin.solvers.beams.staged import levels, rescue
from taquin.solvers.beams.staged.corners import best_corner, every_corner
from taquin.solvers.beams.staged.guards import guarded_weights
from taquin.solvers.beams.staged.peeling import Peeling
from taquin.solvers.beams.staged.state import MAX_WIDTH, bytes_per_node
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Search

_NO_CORE = Shape(1, 1)
_LARGEST_CORE = Shape(10, 16)
_QUICK_CORE, _SMALL_CORE = 25, 36  # cells
_CORE_CELLS_A_SECOND = 300  # a large network needs time, or it finds nothing
_LARGE_CORE_SHARE = 0.75  # of the board
_MOST_STARTS = 200  # that the core's beam chooses from
_LONG_LINE = 13

_NARROWEST = 3  # that a timed beam gets: a narrower one loses its way, and takes longer
_UNITS = 600  # a node takes about as long as one of a network with this many units
_NODES_A_SECOND = 1e7  # more than any machine is expected to manage
_CORE_SECONDS = 6e-5  # kept back for each cell of the core
_LONGEST_SECONDS = 1e6  # stands in for no limit
_CAUTION = 2  # a narrow beam slows down once it has targets, since it needs rescues
_FINISH_SECONDS = 5.5e-5  # what the constructive method takes for a tile


class Kernels(NamedTuple):
    """One metric's."""

    peel: levels.Advance
    core: learned.Advance


def run_staged(kernels: Kernels, task: StagedBeam, context: Context) -> Search[None]:
    problem = context.problem
    if task.width is None and context.seconds_left() == math.inf:
        raise ValueError("a staged beam needs a width or a time limit")
    affordable = min(max(context.seconds_left() * _CORE_CELLS_A_SECOND, _QUICK_CORE), _LARGEST_CORE.cells)
    core = _core_of(problem.shape, int(affordable))
    if core.cells == problem.shape.cells:
        corners = list(islice(every_corner(problem), _MOST_STARTS))
        yield None
        start, moves = yield from _solve_core(kernels, task, context, [corner.problem for corner in corners])
        solution = corners[start].solution(moves)
    else:
        jitter_seed, turn = divmod(task.variant, len(problem.shape.symmetries))
        corner = best_corner(problem, problem.shape.symmetries[turn])
        yield None
        weights = guarded_weights(problem.shape.metric, problem.shape.rows >= _LONG_LINE, jitter_seed)
        peeled = yield from _peel(kernels, task, context, corner.problem, core, weights)
        if peeled is None:
            return
        solution = corner.solution(peeled)
    if problem.shape.metric.length(solution) < context.best_length:
        yield Found(solution)


@lru_cache(maxsize=256)
def _core_of(shape: Shape, most_cells: int) -> Shape:
    """The largest rectangle that fits, has a network, and pays.

    Peeling half sorts what it leaves. A large network does no better with that than more peeling, and is slower.
    """
    rows, cols = min(shape.rows, _LARGEST_CORE.rows), min(shape.cols, _LARGEST_CORE.cols)
    sizes = ((height, width) for height in range(2, rows + 1) for width in range(height, cols + 1))
    fitting = (Shape(*size, 0, shape.metric) for size in sizes)
    paying = [core for core in fitting if core.cells <= _SMALL_CORE or core.cells >= _LARGE_CORE_SHARE * shape.cells]
    paying.sort(key=lambda core: -core.cells)
    return next((core for core in paying if core.cells <= most_cells and has_network(core)), _NO_CORE)


def _peel(
    kernels: Kernels, task: StagedBeam, context: Context, problem: Problem, core: Shape, weights: NDArray[np.float32]
) -> Generator[None, None, str | None]:
    """A solution, or None once it is clear that it would not be the shortest so far."""
    shape = problem.shape
    expected = _moves_left(shape, context.problem.manhattan, shape.cells - core.cells)
    narrowest, widest = _widths(task, context, bytes_per_node(shape), expected)
    peeling = Peeling(kernels.peel, context, problem, core, weights, widest)
    pacer, counted = Pacer(units_a_member(shape, _UNITS), _peeling_seconds(context, core)), context.expanded
    most_pushed = 1 if shape.metric is Metric.SINGLE else shape.cols - 1
    peeling.width = min(max(pacer.width(expected), narrowest), widest)
    yield None
    for _ in peeling.run():
        yield None
        left, manhattan = _peeling_seconds(context, core), peeling.manhattan
        if peeling.fixed_length + manhattan // most_pushed >= context.best_length:
            return None
        moves_left = _moves_left(shape, manhattan, peeling.tiles_left)
        if left > 0:
            pacer.record(context.expanded - counted, left)
            counted = context.expanded
        affordable = pacer.width(moves_left)
        # The constructive method takes over at the last moment that it can, unless the beam is safely quicker.
        beam_seconds = _CAUTION * left * narrowest / max(affordable, 0.5)
        if left <= 0 or left < _FINISH_SECONDS * peeling.tiles_left < beam_seconds:
            moves, rest = peeling.cut_short()
            return moves + (yield from rescue.finish(rest))
        peeling.width = min(max(affordable, narrowest), widest)
    if core == _NO_CORE:
        return peeling.settle_on()
    nodes, cores = peeling.cores(_MOST_STARTS)
    start, moves = yield from _solve_core(kernels, task, context, cores)
    return peeling.settle_on(nodes[start]) + moves


def _peeling_seconds(context: Context, core: Shape) -> float:
    return min(context.seconds_left(), _LONGEST_SECONDS) - _CORE_SECONDS * core.cells


def _widths(task: StagedBeam, context: Context, node_bytes: int, moves: int) -> tuple[int, int]:
    """The least and the most that the width may be. Half the memory is left for the core."""
    narrowest, fits = task.width or _NARROWEST, context.memory // 2 // node_bytes
    if fits < narrowest:
        raise OutOfMemoryError
    widest = task.width or max(int(min(_NODES_A_SECOND * context.seconds_left() / moves, fits)), narrowest)
    return min(narrowest, MAX_WIDTH), min(widest, MAX_WIDTH)


def _moves_left(shape: Shape, manhattan: int, tiles: int) -> int:
    """An estimate, the core's moves included. Long lines take longer a tile, and so do narrow strips."""
    return int((1.3 * manhattan + (3 + shape.rows / 25) * tiles) * (1 + 4 / shape.rows**2)) + 1


def _solve_core(
    kernels: Kernels, task: StagedBeam, context: Context, cores: list[Problem]
) -> Generator[None, None, tuple[int, str]]:
    """Which of the cores was solved, and how."""
    solution = yield from solve_by_beam(kernels.core, context, cores, width=task.width, variant=task.variant)
    return solution or (0, (yield from rescue.finish(cores[0])))
