"""The staged beam from start to end: choose a core, peel the board down to it in time, and have it solved."""

import math
from collections.abc import Generator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.learned import levels as learned
from taquin.solvers.beams.learned.beam import solve_by_beam
from taquin.solvers.beams.learned.task import has_network
from taquin.solvers.beams.staged import levels, rescue
from taquin.solvers.beams.staged.corners import best_corner, every_corner
from taquin.solvers.beams.staged.guards import guarded_weights
from taquin.solvers.beams.staged.pacing import PeelingPacer
from taquin.solvers.beams.staged.peeling import Peeling
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.beams.windows.search import sweep
from taquin.solvers.beams.windows.task import suits_windows
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Found, Search

_NO_CORE = Shape(1, 1)
_LARGEST_CORE = Shape(10, 16)
_QUICK_CORE, _SMALL_CORE = 25, 36  # cells
_CORE_CELLS_A_SECOND = 300  # a large network needs time, or it finds nothing
_LARGE_CORE_SHARE = 0.75  # of the board
_MOST_STARTS = 200  # that the core's beam chooses from
_LONG_LINE = 13
_LATE_SHARE = 0.25  # of the time: with less left after the window beam, peeling cannot afford a fixed width


class Kernels(NamedTuple):
    """One metric's."""

    peel: levels.Advance
    core: learned.Advance
    sweep: learned.Advance | None = None


def run_staged(kernels: Kernels, task: StagedBeam, context: Context) -> Search[None]:
    problem = context.problem
    if task.width is None and context.seconds_left() == math.inf:
        raise ValueError("a staged beam needs a width or a time limit")
    if _affordable_core(context).cells == problem.shape.cells and not suits_windows(problem, context.seconds_left()):
        corners = list(islice(every_corner(problem), _MOST_STARTS))
        yield None
        start, moves = yield from _solve_core(kernels, task, context, [corner.problem for corner in corners])
        solution = corners[start].solution(moves)
    else:
        jitter_seed, turn = divmod(task.variant, len(problem.shape.symmetries))
        corner = best_corner(problem, problem.shape.symmetries[turn])
        yield None
        swept = yield from _sweep_and_peel(kernels, task, context, corner.problem, jitter_seed)
        if swept is None:
            return
        solution = corner.solution(swept)
    if problem.shape.metric.length(solution) < context.best_length:
        yield Found(solution)


def _affordable_core(context: Context) -> Shape:
    affordable = min(max(context.seconds_left() * _CORE_CELLS_A_SECOND, _QUICK_CORE), _LARGEST_CORE.cells)
    return _core_of(context.problem.shape, int(affordable))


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


def _sweep_and_peel(
    kernels: Kernels, task: StagedBeam, context: Context, problem: Problem, jitter_seed: int
) -> Generator[None, None, str | None]:
    """The window beam goes first where it does better. Peeling cannot fail, so it solves whatever that leaves."""
    shape, swept, seconds = problem.shape, "", context.seconds_left()
    if kernels.sweep and suits_windows(problem, seconds):
        swept, is_solved = yield from sweep(kernels.sweep, context, problem, task.width, jitter_seed)
        if is_solved:
            return swept
        problem = problem.after(swept)
        if context.seconds_left() < _LATE_SHARE * seconds:
            task = replace(task, width=None)
        yield None
    weights = guarded_weights(shape.metric, shape.rows >= _LONG_LINE, jitter_seed)
    peeled = yield from _peel(kernels, task, context, problem, weights, len(swept))
    return None if peeled is None else swept + peeled


def _peel(
    kernels: Kernels, task: StagedBeam, context: Context, problem: Problem, weights: NDArray[np.float32], made: int
) -> Generator[None, None, str | None]:
    """A solution, or None once it is clear that with the moves already made it would not be the shortest so far."""
    shape, core = problem.shape, _affordable_core(context)
    if core.cells == shape.cells:
        return (yield from _solve_core(kernels, task, context, [problem]))[1]
    pacer = PeelingPacer(task, context, problem, core)
    peeling = Peeling(kernels.peel, context, problem, core, weights, pacer.widest)
    pacer.start(peeling)
    yield None
    for _ in peeling.run():
        yield None
        manhattan = peeling.manhattan
        if made + peeling.fixed_length + manhattan // shape.reach >= context.best_length:
            return None
        if not pacer.keep_up(peeling, manhattan):
            moves, rest = peeling.cut_short()
            return moves + (yield from rescue.finish(rest))
    if core == _NO_CORE:
        return peeling.settle_on()
    nodes, cores = peeling.cores(_MOST_STARTS)
    start, moves = yield from _solve_core(kernels, task, context, cores)
    return peeling.settle_on(nodes[start]) + moves


def _solve_core(
    kernels: Kernels, task: StagedBeam, context: Context, cores: list[Problem]
) -> Generator[None, None, tuple[int, str]]:
    """Which of the cores was solved, and how."""
    solution = yield from solve_by_beam(kernels.core, context, cores, task.width, task.variant)
    return solution or (0, (yield from rescue.finish(cores[0])))
