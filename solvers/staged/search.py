"""The staged beam from start to end: choose a core, peel the board down to it in time, and have it solved."""

import math
from collections.abc import Generator
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.learned.beam import solve_by_beam
from taquin.solvers.learned.pacing import Pacer
from taquin.solvers.learned.task import has_network
from taquin.solvers.problem import Problem, Shape
from taquin.solvers.search import Context, Found, OutOfMemoryError, Search
from taquin.solvers.staged import features, rescue
from taquin.solvers.staged.corners import best_corner, every_corner
from taquin.solvers.staged.layout import SQUARES, layout_of
from taquin.solvers.staged.peeling import Peeling
from taquin.solvers.staged.state import MAX_WIDTH, bytes_per_node
from taquin.solvers.staged.storage import shipped_weights
from taquin.solvers.staged.task import StagedBeam

_NO_CORE = Shape(1, 1)
_LARGEST_CORE = Shape(10, 16)
_MOST_STARTS = 200  # that the core's beam chooses from
_JITTER = 0.05

_UNITS = 500  # a node takes about as long as one of a network with this many units
_NODES_A_SECOND = 1e7  # on a fast machine
_CORE_WORTH = 1.5  # a move in the core gets the time of this many moves outside it
_MOVES_A_UNIT, _MOVES_A_TILE = 1.5, 4.0  # what is left to do, by Manhattan distance and by tiles to place
_CHECK_SECONDS = 2e-7  # kept back for each move of the solution, which must be replayed before the deadline
_FINISH_SECONDS = 4e-5  # what the constructive method takes for a tile


def run(task: StagedBeam, context: Context) -> Search[None]:
    problem = context.problem
    if task.width is None and context.seconds_left() == math.inf:
        raise ValueError("a staged beam needs a width or a time limit")
    core = _core_of(problem.shape.rows, problem.shape.cols)
    if core.cells == problem.shape.cells:
        corners = list(islice(every_corner(problem), _MOST_STARTS))
        yield None
        start, moves = yield from _solve_core(task, context, [corner.problem for corner in corners])
        solution = corners[start].solution(moves)
    else:
        jitter_seed, turn = divmod(task.variant, len(problem.shape.symmetries))
        corner = best_corner(problem, problem.shape.symmetries[turn])
        yield None
        peeled = yield from _peel(task, context, corner.problem, core, _jittered(jitter_seed))
        if peeled is None:
            return
        solution = corner.solution(peeled)
    if len(solution) < context.best_length:
        yield Found(solution)


@lru_cache(maxsize=256)
def _core_of(rows: int, cols: int) -> Shape:
    """The largest rectangle that fits and has a network."""
    rows, cols = min(rows, _LARGEST_CORE.rows), min(cols, _LARGEST_CORE.cols)
    fitting = (Shape(height, width) for height in range(2, rows + 1) for width in range(height, cols + 1))
    return next(filter(has_network, sorted(fitting, key=lambda shape: -shape.cells)), _NO_CORE)


def _jittered(seed: int) -> NDArray[np.float32]:
    """The search is chaotic, so slightly different slopes send it another way."""
    if seed == 0:
        return shipped_weights()
    weights = shipped_weights().copy()
    weights[features.SLOPE : features.TILE] += np.random.default_rng(seed).normal(0, _JITTER, features.GROUPS)
    return weights


def _peel(
    task: StagedBeam, context: Context, problem: Problem, core: Shape, weights: NDArray[np.float32]
) -> Generator[None, None, str | None]:
    """A solution, or None once it is clear that it would not be the shortest so far."""
    expected = _moves_left(context.problem.manhattan, problem.shape.cells - core.cells, core)
    fits = context.memory // 2 // bytes_per_node(layout_of(problem.shape, core, SQUARES))
    if fits < (task.width or 1):
        raise OutOfMemoryError
    capacity = task.width or max(int(min(_NODES_A_SECOND * context.seconds_left() / expected, fits, MAX_WIDTH)), 1)
    peeling = Peeling(context, problem, core, weights, capacity)
    reserve = _CHECK_SECONDS * expected
    pacer, counted = Pacer(_UNITS, context.seconds_left() - reserve), context.expanded
    if task.width is None:
        peeling.width = min(max(pacer.width(expected), 1), capacity)
    for _ in peeling.run():
        yield None
        left, manhattan = context.seconds_left() - reserve, peeling.manhattan
        if len(peeling.moves) + manhattan >= context.best_length:
            return None
        if left < _FINISH_SECONDS * peeling.tiles_left:
            moves, rest = peeling.cut_short()
            return moves + (yield from rescue.finish(rest))
        if task.width is None and left > 0:
            pacer.record(context.expanded - counted, left)
            counted = context.expanded
            peeling.width = min(max(pacer.width(_moves_left(manhattan, peeling.tiles_left, core)), 1), capacity)
    if core == _NO_CORE:
        return peeling.settle_on()
    nodes, cores = peeling.cores(_MOST_STARTS)
    start, moves = yield from _solve_core(task, context, cores, reserve)
    return peeling.settle_on(nodes[start]) + moves


def _moves_left(manhattan: int, tiles: int, core: Shape) -> int:
    """An estimate that errs on the long side: time that is left over goes to the core."""
    in_core = core.cells * (core.rows + core.cols) / 3
    return int(_MOVES_A_UNIT * manhattan + _MOVES_A_TILE * tiles + (_CORE_WORTH - 1) * in_core) + 1


def _solve_core(
    task: StagedBeam, context: Context, cores: list[Problem], reserve: float = 0
) -> Generator[None, None, tuple[int, str]]:
    """Which of the cores was solved, and how."""
    seconds = context.seconds_left() - reserve - _FINISH_SECONDS * cores[0].shape.cells
    solution = yield from solve_by_beam(context, cores, seconds=seconds, width=task.width, variant=task.variant)
    return solution or (0, (yield from rescue.finish(cores[0])))
