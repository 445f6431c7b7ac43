"""Beam search: level by level, keep the boards that a heuristic ranks best."""

import math
import random

from taquin.solvers.beams.heuristic.levels import advance
from taquin.solvers.beams.heuristic.state import FAILED, SOLVED, HeuristicBeamState, bytes_a_member, new_beam
from taquin.solvers.beams.heuristic.task import HeuristicBeam
from taquin.solvers.beams.learned.pacing import Pacer, guessed_speed
from taquin.solvers.heuristics.estimator import Estimator, estimator_for
from taquin.solvers.heuristics.root import estimate_root
from taquin.solvers.model.problem import LETTERS, Problem
from taquin.solvers.model.task import Context, Found, OutOfMemoryError, Pace, Search

_NARROWEST = 32  # that a timed beam gets: a narrower one loses its way, and takes longer
_HEADROOM = 2  # how much faster than guessed a machine can be, and still be kept busy
_MOST_HISTORY = 2**30  # an entry has 30 bits for a place
_MOVES_A_SLICE = 4096
_LAST_SLICE_CELLS = 150_000  # steps times cells: what a beam may take beyond its time
_STEPS_A_MEMBER = 3  # one to score it, and one for each child
# The moves that are left for each unit of the leader's estimate, with some to spare for a slow end.
_STRETCH = {"manhattan": 2.6, "linear-conflict": 2.0, "pattern-db": 1.75}


def run(task: HeuristicBeam, context: Context) -> Search[None]:
    problem, estimator = context.problem, estimator_for(task.heuristic, context)
    if problem.manhattan >= context.best_length:
        return
    if problem.manhattan == 0:
        yield Found("")
        return
    # A beam that goes this deep is trapped, and might wander for ever.
    deepest = min(10 * problem.manhattan + 50 * problem.shape.cells, context.best_length)
    beam = _sized_beam(task, context, estimator, deepest)
    _plant(estimator, beam, problem, task.variant)
    yield from _search(task, context, estimator, beam, deepest)
    status = beam.status[0]
    if status["phase"] == SOLVED:
        yield from _trace(beam)
    elif status["phase"] == FAILED and status["children"]:
        raise OutOfMemoryError  # the history had no room for them


def _search(
    task: HeuristicBeam, context: Context, estimator: Estimator, beam: HeuristicBeamState, deepest: int
) -> Search[None]:
    """Advance the beam until it or the time ends."""
    status, pace, left = beam.status[0], Pace(1 + 20_000 // context.problem.shape.cells), context.seconds_left()
    capacity = status["width"] = beam.levels.members.shape[1]
    pacer = Pacer(_cost(estimator), left) if task.width is None and left < math.inf else None
    while left > 0 and status["phase"] < SOLVED:
        status["limit"] = min(context.best_length, deepest)
        if pacer:
            moves_left = int(_STRETCH[task.heuristic] * status["least_sum"] / estimator.views)
            width = pacer.width(min(moves_left, int(status["limit"] - status["level"])))
            status["width"] = min(max(width, _NARROWEST), capacity)
        with pace as steps:
            most = _STEPS_A_MEMBER * pacer.longest_slice if pacer else steps
            expanded = _advance(estimator, beam, min(steps, most), context)
        yield None
        left = context.seconds_left()
        if pacer and left > 0:
            pacer.record(expanded, left)
    if pacer and status["level"] and status["phase"] < SOLVED:
        # An unfinished beam is worth nothing, and one narrow slice may finish it.
        status["width"] = min(_NARROWEST, capacity)
        _advance(estimator, beam, _LAST_SLICE_CELLS // context.problem.shape.cells, context)


def _advance(estimator: Estimator, beam: HeuristicBeamState, steps: int, context: Context) -> int:
    """Returns how many members it expanded."""
    advance(estimator, beam, steps)
    return context.collect_counts(beam.status[0])


def _cost(estimator: Estimator) -> int:
    """A member's work, as the number of a network's units that take as long."""
    lookups = 250 * estimator.views if estimator.uses_patterns else 300 * estimator.uses_conflicts
    return 100 + len(estimator.geometry.row_of) + lookups


def _sized_beam(task: HeuristicBeam, context: Context, estimator: Estimator, deepest: int) -> HeuristicBeamState:
    problem = context.problem
    member_bytes = bytes_a_member(problem.shape.cells, estimator.words)
    levels = problem.manhattan + 1 if task.width else 2 * problem.manhattan + 20
    fits = min(context.memory // (member_bytes + 4 * levels), _MOST_HISTORY // levels)
    if fits < (task.width or 1):
        raise OutOfMemoryError
    affordable = _HEADROOM * guessed_speed(_cost(estimator)) * context.seconds_left() / (problem.manhattan + 10)
    capacity = task.width or int(min(max(affordable, _NARROWEST), fits))
    history = min(capacity * deepest + 1, (context.memory - capacity * member_bytes) // 4, _MOST_HISTORY)
    return new_beam(problem.shape.cells, estimator.words, capacity, history)


def _plant(estimator: Estimator, beam: HeuristicBeamState, problem: Problem, variant: int) -> None:
    """Make the problem's board the only member of level 0."""
    root, status = beam.levels.members[0, 0], beam.status[0]
    beam.levels.boards[0, 0] = problem.tiles
    totals = estimate_root(estimator, beam.levels.boards[0, 0], beam.levels.words[0, 0])
    used = root["totals"][: estimator.views] = totals.tolist()
    root["key"] = random.Random(variant).getrandbits(63)
    root["spread"], root["blank"], root["back"] = 0, problem.blank, -1
    status["members"], status["recorded"], status["least_sum"] = 1, 1, sum(used)


def _trace(beam: HeuristicBeamState) -> Search[None]:
    edge, letters = int(beam.status["goal"][0]), []
    for count in range(1, int(beam.status["level"][0]) + 2):
        letters.append(LETTERS[edge & 3])
        edge = beam.history.item(edge >> 2)
        if count % _MOVES_A_SLICE == 0:
            yield None
    yield Found("".join(reversed(letters)))
