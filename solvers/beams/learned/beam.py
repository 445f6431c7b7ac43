"""Beam search over the whole board, ranked by a network."""

import math
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.levels import Advance
from taquin.solvers.beams.learned.network import LENGTH_A_DISTANCE, MOVE, Array, read_network
from taquin.solvers.beams.learned.state import (
    SOLVED,
    STEPS_TO_SCORE,
    LearnedBeamState,
    bytes_a_member,
    max_width,
    new_beam,
)
from taquin.solvers.beams.learned.task import LearnedBeam, weights_path
from taquin.solvers.beams.pacing import Pacer, guessed_speed, units_a_member
from taquin.solvers.model.paths import letters_of, selected_letters_of
from taquin.solvers.model.problem import Problem, Shape, Symmetry
from taquin.solvers.model.task import NO_SOLUTION, Context, Found, OutOfMemoryError, Pace, Search

_NARROWEST = 8  # that a timed beam gets: a narrower one loses its way, and takes longer
_HEADROOM = 2  # how much faster than guessed a machine can be, and still be kept busy
_FIRST_STEPS = 20_000
_STEPS_A_MEMBER = STEPS_TO_SCORE + 5
_LEAST_SLICE = 400  # members: in a shorter slice, most of the time would go to Python
_LAST_SLICE = 2500  # members: what a beam may take beyond its time
# n moves from the goal, a beam gains nothing from more than _LAST_WIDTH * funnel ** n
_LAST_WIDTH, _FUNNELS = 32, {Metric.SINGLE: 1.4, Metric.MULTI: 1.7}
_UNSEEN_MOVES = 40  # that walls may cost beyond a network's estimate, most of them near the goal
_TILES_A_SLICE = 20_000
_JITTER = 0.05 * MOVE
_NETWORKS_KEPT = 8

_evaluators: dict[Path, Evaluator] = {}


class SolvedStart(NamedTuple):
    start: int  # which of the starts it solves
    moves: str


def run_beam(advance: Advance, task: LearnedBeam, context: Context) -> Search[None]:
    starts = [context.problem, *context.other_starts]
    search = solve_by_beam(advance, context, starts, task.width, task.variant, lambda: context.best_length)
    if solution := (yield from search):
        yield Found(solution.moves)


def solve_by_beam(
    advance: Advance,
    context: Context,
    starts: Sequence[Problem],
    width: int | None,
    variant: int,
    limit: Callable[[], int] = lambda: NO_SOLUTION,
) -> Generator[None, None, SolvedStart | None]:
    """Solve whichever of the starts seems nearest its goal. They share a shape that has a network.

    It ends within the context's time and memory. The context's problem and best length are not read. None means that
    it found nothing in time, or nothing shorter than the limit.
    """
    shape = starts[0].shape
    blanks = starts[0].tiles.count(shape.home)
    # A network is not symmetric, so a mirror image is a new search. Once those run out, the scores are disturbed.
    jitter_seed, turn = divmod(variant, len(shape.symmetries))
    symmetry = shape.symmetries[turn]
    net = _jittered((yield from _evaluator(shape)), jitter_seed)
    if context.walls:
        net = net.among(shape, [symmetry.cell(wall, shape.rows, shape.cols) for wall in context.walls])
    boards, manhattans = yield from _boards(net, starts, symmetry)
    nearest = int(manhattans.argmin())
    manhattan = int(manhattans[nearest])
    if starts[nearest].lower_bound >= limit():
        return None
    if starts[nearest].is_solved:
        return SolvedStart(nearest, "")
    levels = min(limit(), 2 * manhattan + 4 * shape.cells + 40)
    units = units_a_member(shape, net.rows.shape[1])
    expected = LENGTH_A_DISTANCE[shape.metric] * manhattan
    fits = min(context.memory // bytes_a_member(shape, levels, blanks), max_width(shape, blanks))
    capacity = capacity_for(width, fits, units, expected, context)
    beam = new_beam(shape, net.rows.shape[1], boards, max(capacity, len(starts)), levels)
    status, first = beam.status[0], beam.members[0, : len(starts)]
    first["ways"] = net.ways[first["blank"]]
    status["width"], status["moves_left"] = capacity, expected
    yield from drive(partial(advance, net, beam), beam, shape, context, limit, None if width else units)
    if status["phase"] != SOLVED or status["length"] >= limit():
        return None
    moves = (letters_of if blanks == 1 else selected_letters_of)(beam.path[: status["length"]])
    return SolvedStart(int(status["member"]), symmetry.selected_moves_back(moves, shape.rows, shape.cols))


def capacity_for(width: int | None, fits: int, units: int, moves: float, context: Context) -> int:
    """The width that was asked for, or else the most that the time may allow. `fits` is the most that memory does."""
    if fits < (width or _NARROWEST):
        raise OutOfMemoryError
    affordable = _HEADROOM * guessed_speed(units) * context.seconds_left() / (int(0.7 * moves) + 10)
    return width or int(min(max(affordable, _NARROWEST), fits))


def drive(
    advance: Callable[[int], object],
    beam: LearnedBeamState,
    shape: Shape,
    context: Context,
    limit: Callable[[], int],
    units: int | None,
    kept_back: float = 0.0,
) -> Generator[None, None, None]:
    """Advance the beam until it ends, or only `kept_back` seconds are left.

    With `units`, which is a first guess at a member's cost, the width follows the time.
    """
    status, pace, left = beam.status[0], Pace(_FIRST_STEPS), context.seconds_left() - kept_back
    capacity = int(status["width"])
    pacer = Pacer(units, left) if units and left < math.inf else None
    unseen = _UNSEEN_MOVES * bool(context.walls)
    while left > 0:
        status["limit"] = min(limit(), len(beam.path))
        if pacer:
            moves_left = min(int(status["moves_left"]) + unseen, int(status["limit"] - status["level"]))
            status["width"] = min(_paced_width(pacer, moves_left, _FUNNELS[shape.metric]), capacity)
        with pace as steps:
            most = _STEPS_A_MEMBER * max(pacer.longest_slice, _LEAST_SLICE) if pacer else steps
            advance(min(steps, most))
        expanded = context.collect_counts(status)
        if status["phase"] >= SOLVED:
            return
        yield None
        left = context.seconds_left() - kept_back
        if pacer and left > 0:
            pacer.record(expanded, left)
    if pacer and status["level"]:
        # An unfinished beam is worth nothing, and most that run out of time are within one narrow slice of the goal.
        status["width"] = min(_LAST_WIDTH, capacity)
        advance(_STEPS_A_MEMBER * _LAST_SLICE)
        context.collect_counts(status)


def _paced_width(pacer: Pacer, moves_left: int, funnel: float) -> int:
    """The last levels need few members, which leaves their time to the others."""
    narrowing = math.log(max(pacer.width(moves_left) / _LAST_WIDTH, 1), funnel)
    if moves_left < narrowing:
        return int(_LAST_WIDTH * funnel ** max(moves_left, 0))
    free_levels = max(narrowing - funnel / (funnel - 1), 0)
    return max(pacer.width(moves_left - int(free_levels)), _NARROWEST)


def _boards(
    net: Evaluator, starts: Sequence[Problem], symmetry: Symmetry
) -> Generator[None, None, tuple[Array, Array]]:
    """The starts' tiles as the symmetry turns them, and their Manhattan distances."""
    shape = starts[0].shape
    images, cells = np.array(symmetry.cells(shape.rows, shape.cols)), shape.cells
    boards, manhattans = np.empty((len(starts), cells), np.uint8), np.empty(len(starts), np.int64)
    batch = _TILES_A_SLICE // cells
    for first in range(0, len(starts), batch):
        if first:
            yield None
        tiles = images[np.array([start.tiles for start in starts[first : first + batch]])]
        boards[first : first + batch, images] = tiles
        manhattans[first : first + batch] = net.distance[tiles * cells + images].sum(axis=1)
    return boards, manhattans


def _evaluator(shape: Shape) -> Generator[None, None, Evaluator]:
    path = weights_path(shape)
    if path is None:
        raise WeightsError(f"there is no network for {shape} boards")
    net = _evaluators.pop(path, None) or Evaluator.of((yield from read_network(path, shape)))
    _evaluators[path] = net
    if len(_evaluators) > _NETWORKS_KEPT:
        del _evaluators[next(iter(_evaluators))]
    return net


def _jittered(net: Evaluator, seed: int) -> Evaluator:
    if seed == 0:
        return net
    noise = np.random.default_rng(seed).normal(0, _JITTER, len(net.linear)).astype(np.int32)
    return net._replace(linear=net.linear + noise)
