"""The solution that is being shortened."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.model.task import SLICE_SECONDS, Context, Found, Pace, Search
from taquin.solvers.shorten.sweep import Sweep, new_sweep

_REPLAY_SECONDS_A_TILE = 2e-7  # kept back for whoever checks the result


class Solution:
    def __init__(self, moves: NDArray[Any], letters_of: Callable[[Any], str], tiles: int, context: Context) -> None:
        """`moves` has an entry for each that counts one, and they move so many tiles."""
        self.moves, self._letters_of, self._reported = moves, letters_of, len(moves)
        self._context, self._blank = context, context.problem.blank
        self._reserve = SLICE_SECONDS / 2 + _REPLAY_SECONDS_A_TILE * tiles

    @property
    def has_time(self) -> bool:
        return self._context.seconds_left() > self._reserve

    def sweep(self, advance: Callable[[Sweep, int], None]) -> Search[None]:
        """Pass a kernel along the moves, as far as the time allows."""
        if not self.has_time:
            return
        sweep, pace = new_sweep(self.moves, self._context.problem.shape.cells, self._blank), Pace(10_000)
        status = sweep.status[0]
        while status["read"] < len(self.moves) and self.has_time:
            with pace as steps:
                advance(sweep, steps)
            yield None
        # It is whole even if the sweep has not finished.
        self.moves = np.concatenate((self.moves[: status["kept"]], self.moves[status["read"] :]))

    def report(self) -> Search[None]:
        """Yield it, if it is the shortest so far."""
        if len(self.moves) < min(self._reported, self._context.best_length):
            self._reported = len(self.moves)
            yield Found(self._letters_of(self.moves))
