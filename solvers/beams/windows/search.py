"""The window beam as a search: which boards it serves, with which network, and at what width."""

import math
from collections.abc import Generator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from taquin.solvers.beams.learned.beam import capacity_for, drive
from taquin.solvers.beams.learned.levels import Advance
from taquin.solvers.beams.learned.network import MOVE, Array
from taquin.solvers.beams.learned.state import MAX_WIDTH, bytes_a_member
from taquin.solvers.beams.windows.beam import WindowBeam, most_levels
from taquin.solvers.beams.windows.evaluator import BYTES_A_MEMBER, WindowEvaluator
from taquin.solvers.beams.windows.network import WindowNetwork, read_network
from taquin.solvers.model.paths import letters_of
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context

# Both were trained on from one network, so their weights can be mixed. A mixture does better than either.
_SHIPPED = "medium.npz", "large.npz"
_SIDES, _LARGE_SHARES = (10, 16, 32), (0.0, 0.45, 0.75)  # of the longer side, and in a line between these
_UNITS = 1100  # a member takes about as long as one of a learned beam with this many units
# Kept back for peeling: so long for each cell, or a share of the time that grows with the risk of getting stuck.
_PEELING_SECONDS, _PEELING_SHARE_A_CELL, _MOST_PEELING_SHARE = 7e-5, 2e-4, 0.08
_LATE_WIDTH, _LATE_STEPS = 32, 20_000
_JITTER = 0.02 * MOVE


def sweep(
    advance: Advance, context: Context, problem: Problem, width: int | None, jitter_seed: int
) -> Generator[None, None, tuple[str, bool]]:
    """Moves, and whether they solve the problem. If not, it got stuck, could not win, or lacked time or memory."""
    shape = problem.shape
    pulls, net = _shipped(shape)
    yield None
    fits = context.memory // (bytes_a_member(shape, most_levels(problem), bytes_a_tile=2) + BYTES_A_MEMBER)
    if fits < (width or _LATE_WIDTH):  # peeling needs much less memory
        return "", False
    expected = _moves_left(shape, problem.manhattan)
    capacity = capacity_for(width, min(fits, MAX_WIDTH[shape.metric]), _UNITS, expected, context)
    beam = WindowBeam(advance, _jittered(net, jitter_seed), pulls, problem, capacity)
    status = beam.status
    status["moves_left"] = expected

    def advance_and_estimate(steps: int) -> None:
        beam.advance(steps)
        if not beam.is_over:
            status["moves_left"] = _moves_left(shape, int(status["manhattan"]))

    units, kept_back = None if width else _UNITS, _peeling_seconds(shape, context.seconds_left(), width)
    yield from drive(advance_and_estimate, beam.state, shape, context, lambda: context.best_length, units, kept_back)
    while not beam.is_over and context.seconds_left() > kept_back / 2:  # it is late, but may be nearly there
        status["width"] = min(_LATE_WIDTH, capacity)
        beam.advance(_LATE_STEPS)
        context.collect_counts(status)
        yield None
    path, is_solved = beam.finish()
    return letters_of(path if is_solved else path[: beam.sound_level]), is_solved


def _peeling_seconds(shape: Shape, seconds: float, width: int | None) -> float:
    share = min(_PEELING_SHARE_A_CELL * shape.cells, _MOST_PEELING_SHARE)
    least = _PEELING_SECONDS * shape.cells * (4 if width else 1)  # a fixed width may leave nearly the whole board
    return max(least, share * seconds) if seconds < math.inf else 0.0


def _moves_left(shape: Shape, manhattan: int) -> int:
    """An estimate. The last two steps of each tile take the most moves, and the more so on a larger board."""
    return int(1.3 * manhattan + min(manhattan, 2 * shape.cells) * (shape.rows + shape.cols) / 60)


@lru_cache(maxsize=8)
def _shipped(shape: Shape) -> tuple[Array, WindowEvaluator]:
    share, pairs = float(np.interp(shape.cols, _SIDES, _LARGE_SHARES)), zip(*map(_read, _SHIPPED), strict=True)
    network = WindowNetwork._make(medium + share * (large - medium) for medium, large in pairs)
    return network.pulls, WindowEvaluator.of(network, shape)


@cache
def _read(name: str) -> WindowNetwork:
    return read_network(Path(__file__).parent / "weights" / name)


def _jittered(net: WindowEvaluator, seed: int) -> WindowEvaluator:
    if seed == 0:
        return net
    offsets = net.offsets.copy()
    offsets["linear"] += np.random.default_rng(seed).normal(0, _JITTER, len(offsets)).astype(np.int32)
    return net._replace(offsets=offsets)
