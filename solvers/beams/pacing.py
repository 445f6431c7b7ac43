"""Sizes a beam to its time. Half a beam is worth nothing, so the width is planned anew after every slice."""

import math

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import Shape

_SPARE_LEVELS = 6  # planned for and not used: the slack that lets a beam survive a stall near its end
_SPARE_SHARE = 0.02
_MEMORY = 0.15  # the speed is averaged over about this share of the time that is left
_FIRST_TRUST = 200  # members: how much measuring it takes to outweigh the first guess
_SLICES_LEFT = 6  # a slice takes no more than one part in this of the time left, so that the width can still adapt


def guessed_speed(units: int) -> float:
    """Members a second, on a common processor."""
    return 1e9 / (50 + 0.3 * units)


def units_a_member(shape: Shape, units: int) -> int:
    """The size of a single-tile network whose members take as long. A board has more slides than single moves."""
    return units if shape.metric is Metric.SINGLE else units * (shape.rows + shape.cols) // 7


class Pacer:
    def __init__(self, units: int, seconds_left: float) -> None:
        self._members, self._seconds = float(_FIRST_TRUST), _FIRST_TRUST / guessed_speed(units)
        self._left, self._spare = seconds_left, _SPARE_SHARE * seconds_left

    def record(self, members: int, seconds_left: float) -> None:
        """Note a slice's work. The budget's own clock times it, so time lost to other searches counts."""
        spent, self._left = self._left - seconds_left, seconds_left
        kept = math.exp(-spent / (_MEMORY * seconds_left))
        self._members, self._seconds = self._members * kept + members, self._seconds * kept + spent

    def width(self, moves_left: int) -> int:
        seconds = max(self._left - self._spare, self._left / 2)
        return int(self._speed * seconds / (max(moves_left, 0) + _SPARE_LEVELS))

    @property
    def longest_slice(self) -> int:
        """In members."""
        return int(self._speed * self._left / _SLICES_LEFT) + 1

    @property
    def _speed(self) -> float:
        return self._members / self._seconds
