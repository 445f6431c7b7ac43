"""Adam, with steps that like weights share.

Much of what a look means is the same for all looks of its row or column, and so it is with zones. So each such family
takes a step of its own, from its summed gradient, on top of its members' steps.
"""

import math

import numpy as np

from taquin.solvers.beams.learned.network import Array, aligned_bytes
from taquin.solvers.beams.windows.network import AXIS_LOOKS, AXIS_ZONES, PLANES, SIZES, WindowNetwork

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.998
_WARM_UP_STEPS = 50
_FAMILY_RATE, _ZONE_RATE = 0.5, 0.3


class _Moments:
    def __init__(self, size: tuple[int, ...]) -> None:
        self._mean, self._square = np.zeros((2, *size), np.float32)

    def direction(self, gradient: Array) -> Array:
        slopes = gradient + 1e-12  # keeps idle weights' moments from going denormal, which is slow
        self._mean += (1 - _MEAN_DECAY) * (slopes - self._mean)
        self._square += (1 - _SQUARE_DECAY) * (slopes * slopes - self._square)
        direction: Array = self._mean / (np.sqrt(self._square) + 1e-4)
        return direction


class Adam:
    """`step` moves `network` against `gradient`, and clears that."""

    def __init__(self, start: WindowNetwork) -> None:
        self.network, self.gradient, self._steps = _zeros(), _zeros(), 0
        self._groups: list[tuple[Array, Array, tuple[int, ...], float, _Moments]] = []
        for name, weights, gradient, values in zip(start._fields, self.network, self.gradient, start, strict=True):
            weights[...] = values
            side = {"taps": AXIS_LOOKS, "bias": AXIS_ZONES, "output": AXIS_ZONES}.get(name)
            self._add_group(weights, gradient, (), _ZONE_RATE if side == AXIS_ZONES else 1)
            if side:
                grid = PLANES, side, side, -1
                for axes in [(1,), (2,)] + [(1, 2)] * (side == AXIS_ZONES):
                    self._add_group(weights.reshape(grid), gradient.reshape(grid), axes, _FAMILY_RATE)

    def step(self, rate: float) -> None:
        self._steps += 1
        rate *= math.sqrt(1 - _SQUARE_DECAY**self._steps) / (1 - _MEAN_DECAY**self._steps)
        rate *= min(self._steps / _WARM_UP_STEPS, 1)
        for weights, gradient, axes, share, moments in self._groups:
            weights -= share * rate * moments.direction(gradient.sum(axes, keepdims=True) if axes else gradient)
        self.network.taps.clip(-1, 1, out=self.network.taps)  # so that they fit a byte
        for gradient in self.gradient:
            gradient.fill(0)

    def _add_group(self, weights: Array, gradient: Array, axes: tuple[int, ...], share: float) -> None:
        """The weights along the axes take one step together."""
        self._groups.append((weights, gradient, axes, share, _Moments(gradient.sum(axes, keepdims=True).shape)))


def _zeros() -> WindowNetwork:
    network = WindowNetwork._make(aligned_bytes(4 * math.prod(size)).view(np.float32).reshape(size) for size in SIZES)
    for part in network:
        part.fill(0)
    return network
