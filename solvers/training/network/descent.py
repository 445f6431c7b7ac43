"""The gradient of three losses on the examples of self-play.

A logistic loss ranks the winner before each rival, and brings most of the gain. A weak regression on the
moves left keeps levels comparable, and marks dead ends. A gentle pull draws clipped units back, or most of
them would die.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import float32

from taquin.solvers.beams.learned.evaluator import distances
from taquin.solvers.beams.learned.network import Array
from taquin.solvers.training.network.adam import Adam
from taquin.solvers.training.network.devices import Device
from taquin.solvers.training.network.parameters import OUTPUT_GAIN, ParameterLayout
from taquin.solvers.training.network.self_play import RIVALS, WINNER, Games

_FIRST_LEVEL = 4  # earlier levels are narrower than the beam, which has had nothing to choose
_UNSETTLED = 30  # in the last so many levels of a game that was given up, no board has won yet
_REGRESSION = 0.01
_LARGEST_ERROR = 4.0  # moves; a larger one pulls no harder
_PULL = 4e-4
_NEGLIGIBLE = 1e-3
_GOLDEN = 0.6180339887


class _Batch(NamedTuple):
    weights: Array
    gradient: Array
    distance: Array
    games: Games
    ends: Array  # [game]: the number of examples in it and the games before
    first: int
    stride: int  # the batch's n-th example is number (first + n) * stride, modulo their count


class Descent:
    """Turns games into batches' gradients, for an optimiser."""

    def __init__(self, device: Device, layout: ParameterLayout, adam: Adam) -> None:
        self._upload, self._adam = device.upload, adam
        self._distance = device.upload(distances(layout.shape))
        self._add_gradient = _compile(device, layout)

    def learn(self, games: Games, lengths: Array, batch: int, rate: float) -> None:
        """Use each example once. The boards of one game are alike, so a batch draws on all the games."""
        ends = np.cumsum((lengths - _FIRST_LEVEL).clip(min=0), dtype=np.int64)
        count = int(ends[-1])
        stride = int(count * _GOLDEN)
        while count and math.gcd(stride, count) != 1:
            stride += 1
        job = _Batch(self._adam.weights, self._adam.gradient, self._distance, games, self._upload(ends), 0, stride)
        for first in range(0, count, batch):
            self._add_gradient(min(batch, count - first), job._replace(first=first))
            self._adam.step(rate)


def _compile(device: Device, layout: ParameterLayout) -> Callable[[int, Any], None]:
    """The kernel that adds one example's gradient a team.

    A rival differs from the winner in few cells, so it is worked out as the winner and a correction.
    """
    lanes, lane, total, add = device.lanes, device.lane, device.total, device.add
    cells, units, output_row = layout.shape.cells, layout.units, layout.output_row
    units_a_lane, linear_rows = units // lanes, layout.size[0] - layout.linear_row
    # Where the scratch memory has the lane's share of the winner's units, a rival's, and the slope at all boards' units
    winner_at, rival_at, slopes_at = 0, units_a_lane, 2 * units_a_lane

    @device.step
    def find(job: _Batch, number: int) -> tuple[int, int]:
        """An example's game and level."""
        low, high = 0, len(job.ends) - 1
        example = (job.first + number) * job.stride % job.ends[high]
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if example < job.ends[middle] else (middle + 1, high)
        return low, job.games.lengths[low] - (job.ends[low] - example)

    @device.step
    def linear_term(job: _Batch, feature: int) -> tuple[int, int]:
        """Where it is among the parameters."""
        return len(job.weights) - linear_rows + feature // units, feature % units

    @device.step
    def include(job: _Batch, scratch: Array, at: int, feature: int, sign: float) -> Any:
        """Add a feature's row to the units. Returns what else it adds to the score."""
        row = job.weights[feature]
        for turn in range(units_a_lane):
            scratch[at + turn] += float32(sign) * row[turn * lanes + lane()]
        return sign * (job.weights[linear_term(job, feature)] + job.distance[feature])

    @device.step
    def blame(job: _Batch, scratch: Array, at: int, feature: int, sign: float, slope: float) -> None:
        """The reverse of `include`: add the slopes at the units, and that at the score, to a feature's gradient."""
        row = job.gradient[feature]
        for turn in range(units_a_lane):
            add(row, turn * lanes + lane(), float32(sign) * scratch[at + turn])
        if lane() == 0:
            add(job.gradient, linear_term(job, feature), float32(sign * slope))

    @device.step
    def read_out(job: _Batch, scratch: Array, at: int, head: int) -> Any:
        output, dot = job.weights[output_row + head], float32(0)
        for turn in range(units_a_lane):
            active = min(max(scratch[at + turn], float32(0)), float32(1))
            dot += output[turn * lanes + lane()] * active * active
        return OUTPUT_GAIN * total(dot)

    @device.step
    def read_back(job: _Batch, scratch: Array, at: int, head: int, slope: float, pull: float) -> None:
        """The reverse of `read_out`. It replaces the units by the slopes at them."""
        output, gradient = job.weights[output_row + head], job.gradient[output_row + head]
        gain = float32(OUTPUT_GAIN * slope)
        for turn in range(units_a_lane):
            unit, raw = turn * lanes + lane(), scratch[at + turn]
            active = min(max(raw, float32(0)), float32(1))
            add(gradient, unit, gain * active * active)
            inside = float32(2) * gain * output[unit] * active if raw < float32(1) else float32(0)
            scratch[at + turn] = inside + float32(pull) * (raw - active)
            scratch[slopes_at + turn] += scratch[at + turn]

    @device.step
    def contest(job: _Batch, scratch: Array, winner: Array, rival: Array, head: int, winner_output: float) -> float:
        """Add what is the rival's own of the ranking loss's gradient. Returns the loss's slope at the winner."""
        for turn in range(units_a_lane):
            scratch[rival_at + turn] = scratch[winner_at + turn]
        margin = -winner_output
        for cell in range(cells):
            if rival[cell] != winner[cell]:
                margin += include(job, scratch, rival_at, int(rival[cell]) * cells + cell, 1.0)
                margin += include(job, scratch, rival_at, int(winner[cell]) * cells + cell, -1.0)
        margin += read_out(job, scratch, rival_at, head)
        slope = 1 / (1 + math.exp(min(margin, 30.0))) / RIVALS
        if slope < _NEGLIGIBLE:
            return 0.0
        read_back(job, scratch, rival_at, head, -slope, 0.0)
        for cell in range(cells):
            if rival[cell] != winner[cell]:
                blame(job, scratch, rival_at, int(rival[cell]) * cells + cell, 1.0, -slope)
                blame(job, scratch, rival_at, int(winner[cell]) * cells + cell, -1.0, -slope)
        return slope

    @device.step
    def add_gradient(number: int, scratch: Array, job: _Batch) -> None:
        game, level = find(job, number)
        boards, heads = job.games.examples[game, level], job.games.heads[game, level]
        winner, linear = boards[WINNER], 0.0
        for turn in range(units_a_lane):
            scratch[winner_at + turn] = scratch[slopes_at + turn] = 0
        for cell in range(cells):
            linear += include(job, scratch, winner_at, int(winner[cell]) * cells + cell, 1.0)
        output = read_out(job, scratch, winner_at, int(heads[WINNER]))
        error = linear + output - job.games.moves_left[game, level]
        regression, ranking = _REGRESSION * min(max(error, -_LARGEST_ERROR), _LARGEST_ERROR), 0.0
        for rival in range(RIVALS if job.games.solved[game] or level + _UNSETTLED < job.games.lengths[game] else 0):
            ranking += contest(job, scratch, winner, boards[rival], int(heads[rival]), output)
        read_back(job, scratch, winner_at, int(heads[WINNER]), regression + ranking, _PULL)
        for cell in range(cells):
            blame(job, scratch, slopes_at, int(winner[cell]) * cells + cell, 1.0, regression)

    return device.kernel(add_gradient, 3 * units_a_lane)
