"""Adam, with steps that like features share.

A tile on a cell is rare, but much of what it means is the same for every tile from its home row, or for every cell
of its column. So each such family of features takes a step of its own, from their summed gradient, on top of theirs.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float32

from taquin.solvers.beams.learned.network import Array, Network
from taquin.solvers.model.problem import Shape
from taquin.solvers.training.network.devices import Compiled, Device
from taquin.solvers.training.network.parameters import ParameterLayout

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999
_FAMILY_RATE = 0.5  # of a feature's own


class Moments(NamedTuple):
    """The parameters, and running averages of their gradient. The averages have a further row for each family."""

    weights: Array
    mean: Array
    square: Array


class _Families(NamedTuple):
    of: Array  # [feature, kind of family]
    members: Array  # features, family after family
    starts: Array  # [family], in `members`


class _Step(NamedTuple):
    moments: Moments
    gradient: Array
    families: _Families
    shared: Array  # [family, unit]: its step
    rate: float


def at_rest(layout: ParameterLayout, weights: Array) -> Moments:
    size = len(weights) + len(_families(layout.shape).starts) - 1, layout.units
    return Moments(weights, np.zeros(size, np.float32), np.zeros(size, np.float32))


class Adam:
    """Holds the parameters on the device. `step` moves them against `gradient`, and clears that."""

    def __init__(self, device: Device, layout: ParameterLayout, moments: Moments, steps: int) -> None:
        self.steps, self._layout, self._download = steps, layout, device.download
        families, on_device = _families(layout.shape), Moments._make(map(device.upload, moments))
        self.weights, self.gradient = on_device.weights, device.upload(np.zeros(layout.size, np.float32))
        shared = device.empty((len(families.starts) - 1, layout.units), np.float32)
        self._job = _Step(on_device, self.gradient, _Families._make(map(device.upload, families)), shared, 0.0)
        self._step_families, self._step_rows = _compile(device, layout)

    def network(self) -> Network:
        return self._layout.quantised(self._download(self.weights))

    def moments(self) -> Moments:
        return Moments._make(map(self._download, self._job.moments))

    def step(self, rate: float) -> None:
        self.steps += 1
        job = self._job._replace(rate=rate * math.sqrt(1 - _SQUARE_DECAY**self.steps) / (1 - _MEAN_DECAY**self.steps))
        self._step_families(len(job.shared), job)
        self._step_rows(len(job.gradient), job)


def _families(shape: Shape) -> _Families:
    tile, cell = np.divmod(np.arange(shape.cells**2), shape.cells)
    (home_row, home_col), (row, col) = np.divmod(tile, shape.cols), np.divmod(cell, shape.cols)
    kinds = (cell, home_row), (cell, home_col), (tile, row), (tile, col)
    names = np.stack(
        [(kind * shape.cells + first) * shape.cells + second for kind, (first, second) in enumerate(kinds)], axis=1
    )
    family = np.unique(names.ravel(), return_inverse=True)[1].reshape(names.shape)
    real = family[tile != shape.home].ravel()
    members = np.flatnonzero(tile != shape.home)[real.argsort(kind="stable") // len(kinds)]
    return _Families(family, members, np.append(0, np.bincount(real, minlength=family.max() + 1).cumsum()))


def _compile(device: Device, layout: ParameterLayout) -> tuple[Compiled, Compiled]:
    """The kernels that work out one family's step a team, and that take one row's."""
    lanes, lane, cells, home = device.lanes, device.lane, layout.shape.cells, layout.shape.home
    units_a_lane, output_row = layout.units // lanes, layout.output_row

    @device.step
    def descend(job: _Step, row: int, slopes: Array, rate: float) -> None:
        """Replace a row's gradient by Adam's step."""
        mean, square = job.moments.mean[row], job.moments.square[row]
        for turn in range(units_a_lane):
            unit = turn * lanes + lane()
            slope = slopes[unit] + float32(1e-12)  # keeps idle weights' moments from going denormal, which is slow
            mean[unit] += float32(1 - _MEAN_DECAY) * (slope - mean[unit])
            square[unit] += float32(1 - _SQUARE_DECAY) * (slope * slope - square[unit])
            slopes[unit] = float32(-rate) * mean[unit] / (math.sqrt(square[unit]) + float32(1e-5))

    @device.step
    def add_row(target: Array, source: Array) -> None:
        for turn in range(units_a_lane):
            target[turn * lanes + lane()] += source[turn * lanes + lane()]

    @device.step
    def step_family(family: int, _: Array, job: _Step) -> None:
        shared = job.shared[family]
        for turn in range(units_a_lane):
            shared[turn * lanes + lane()] = 0
        for index in range(job.families.starts[family], job.families.starts[family + 1]):
            add_row(shared, job.gradient[job.families.members[index]])
        descend(job, len(job.gradient) + family, shared, _FAMILY_RATE * job.rate)

    @device.step
    def step_row(row: int, _: Array, job: _Step) -> None:
        weights, change = job.moments.weights[row], job.gradient[row]
        descend(job, row, change, job.rate)
        if row < output_row:
            for family in job.families.of[row]:
                add_row(change, job.shared[family])
        # The blank's rows stay zero, and the other tiles' must fit a byte.
        largest = float32(0.0 if row // cells == home else 1.0 if row < output_row else 1e4)
        for turn in range(units_a_lane):
            unit = turn * lanes + lane()
            weights[unit] = min(max(weights[unit] + change[unit], -largest), largest)
            change[unit] = 0

    return device.kernel(step_family, 1), device.kernel(step_row, 1)
