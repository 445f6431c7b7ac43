"""Beam search: level by level, keep the boards that a heuristic ranks best."""

import math
import random

import numpy as np

from taquin.solvers.beams.heuristic.levels import Advance
from taquin.solvers.beams.heuristic.state import (
    FAILED,
    NO_WAY_BACK,
    SOLVED,
    HeuristicBeamState,
    bytes_a_member,
    new_beam,
)
from taquin.solvers.beams.heuristic.task import HeuristicBeam
from taquin.solvers.beams.pacing import Pacer, guessed_speed, units_a_member
from taquin.solvers.heuristics.estimator import Estimator, estimator_for
from taquin.solvers.heuristics.root import estimate_root
from taquin.solvers.model.paths import ONE_MORE_TILE, letters_of
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Pace, Search

_NARROWEST = 32  # that a timed beam gets: a narrower one loses its way, and takes longer
_HEADROOM = 2  # how much faster than guessed a machine can be, and still be kept busy
_MOVES_A_SLICE = 4096
_LAST_SLICE_CELLS = 150_000  # steps times cells: what a beam may take beyond its time
_STEPS_A_MEMBER = 3  # one to score it, and one for each child
# The moves that are left for each unit of the leader's estimate, with some to spare for a slow end. Slides
# take fewer, by about the root of their reach.
_STRETCH = {"manhattan": 2.6, "linear-conflict": 2.0, "pattern-db": 1.75}


def run_beam(advance: Advance, task: HeuristicBeam, context: Context) -> Search[None]:
    problem, estimator = context.problem, estimator_for(task.heuristic, context)
    if problem.lower_bound >= context.best_length:
        return
    if problem.is_solved:
        yield Found("")
        return
    # A beam that goes this deep is trapped, and might wander for ever.
    deepest = min(10 * problem.manhattan + 50 * problem.shape.cells, context.best_length)
    beam = _sized_beam(task, context, estimator, deepest)
    _plant(estimator, beam, problem, task.variant)
    yield from _search(advance, task, context, estimator, beam, deepest)
    status = beam.status[0]
    if status["phase"] == SOLVED:
        yield from _trace(beam)
    elif status["phase"] == FAILED and status["children"]:
        raise OutOfMemoryError  # the history had no room for them


def _search(
    advance: Advance,
    task: HeuristicBeam,
    context: Context,
    estimator: Estimator,
    beam: HeuristicBeamState,
    deepest: int,
) -> Search[None]:
    """Advance the beam until it or the time ends."""
    shape, status, left = context.problem.shape, beam.status[0], context.seconds_left()
    pace, stretch = Pace(1 + 20_000 // shape.cells), _STRETCH[task.heuristic] / math.sqrt(shape.reach)
    capacity = status["width"] = beam.levels.members.shape[1]
    pacer = Pacer(_cost(shape, estimator), left) if task.width is None and left < math.inf else None
    while left > 0 and status["phase"] < SOLVED:
        status["limit"] = min(context.best_length, deepest)
        if pacer:
            moves_left = int(stretch * status["least_sum"] / estimator.views)
            width = pacer.width(min(moves_left, int(status["limit"] - status["level"])))
            status["width"] = min(max(width, _NARROWEST), capacity)
        with pace as steps:
            most = _STEPS_A_MEMBER * pacer.longest_slice if pacer else steps
            advance(estimator, beam, min(steps, most))
        expanded = context.collect_counts(status)
        yield None
        left = context.seconds_left()
        if pacer and left > 0:
            pacer.record(expanded, left)
    if pacer and status["level"] and status["phase"] < SOLVED:
        # An unfinished beam is worth nothing, and one narrow slice may finish it.
        status["width"] = min(_NARROWEST, capacity)
        advance(estimator, beam, _LAST_SLICE_CELLS // shape.cells)
        context.collect_counts(status)


def _cost(shape: Shape, estimator: Estimator) -> int:
    """A member's work, as the number of a network's units that take as long."""
    lookups = 250 * estimator.views if estimator.uses_patterns else 300 * estimator.uses_conflicts
    return units_a_member(shape, 100 + shape.cells + lookups)


def _sized_beam(task: HeuristicBeam, context: Context, estimator: Estimator, deepest: int) -> HeuristicBeamState:
    problem, shape = context.problem, context.problem.shape
    most_history = 2**32 // (ONE_MORE_TILE * shape.reach)  # an entry holds a place and a move
    member_bytes = bytes_a_member(shape, estimator.words)
    levels = problem.lower_bound + 1 if task.width else 2 * problem.manhattan + 20
    fits = min(context.memory // (member_bytes + 4 * levels), most_history // levels)
    if fits < (task.width or 1):
        raise OutOfMemoryError
    affordable = _HEADROOM * guessed_speed(_cost(shape, estimator)) * context.seconds_left() / (problem.manhattan + 10)
    capacity = task.width or int(min(max(affordable, _NARROWEST), fits))
    history = min(capacity * deepest + 1, (context.memory - capacity * member_bytes) // 4, most_history)
    return new_beam(shape, estimator.words, capacity, history)


def _plant(estimator: Estimator, beam: HeuristicBeamState, problem: Problem, variant: int) -> None:
    """Make the problem's board the only member of level 0."""
    root, status = beam.levels.members[0, 0], beam.status[0]
    beam.levels.boards[0, 0] = problem.tiles
    totals = estimate_root(estimator, beam.levels.boards[0, 0], beam.levels.words[0, 0])
    used = root["totals"][: estimator.views] = totals.tolist()
    root["key"] = random.Random(variant).getrandbits(63)
    root["spread"], root["blank"], root["back"] = 0, problem.blank, NO_WAY_BACK
    status["members"], status["recorded"], status["least_sum"] = 1, 1, sum(used)


def _trace(beam: HeuristicBeamState) -> Search[None]:
    status = beam.status[0]
    edge, fan, path = int(status["goal"]), int(status["fan"]), np.empty(status["level"] + 1, np.uint16)
    for count in range(1, len(path) + 1):
        place, path[-count] = divmod(edge, fan)
        edge = beam.history.item(place)
        if count % _MOVES_A_SLICE == 0:
            yield None
    yield Found(letters_of(path))
