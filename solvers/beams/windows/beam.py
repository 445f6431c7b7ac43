"""One window beam on its way: it keeps the potential up to date, and notices when it is stuck."""

import numpy as np

from taquin.solvers.beams.learned.levels import Advance
from taquin.solvers.beams.learned.network import MOVE, Array
from taquin.solvers.beams.learned.state import FAILED, SOLVED, TRACE, WORST, new_beam
from taquin.solvers.beams.potential import fit_potential
from taquin.solvers.beams.windows.evaluator import WindowEvaluator, Windows
from taquin.solvers.beams.windows.network import SQUARE
from taquin.solvers.model.problem import Problem

_LAP = 32  # levels between two fits of the potential
_LEAST_GAIN = 4 * MOVE  # of the best score, for a lap to count as progress
_PATIENCE = 2 * _LAP
_SOUND = 0.2  # times the longer side squared: the least Manhattan distance that peeling takes over at


def most_levels(problem: Problem) -> int:
    return 2 * problem.manhattan + 4 * problem.shape.cells + 40


class WindowBeam:
    """For an unsolved problem whose blank belongs on cell 0."""

    def __init__(self, kernel: Advance, net: WindowEvaluator, pulls: Array, problem: Problem, capacity: int) -> None:
        shape, levels = problem.shape, most_levels(problem)
        self.state = new_beam(shape, 0, np.array([problem.tiles], np.uint16), capacity, levels)
        self.status = status = self.state.status[0]
        status["width"], status["limit"], status["pause"] = capacity, levels, 0
        self.potentials = np.zeros((2, shape.cells), np.float32)  # of the distance, and of its square
        self.sound_level = 0  # the last from which peeling does well: later, a few tiles may be stranded far apart
        self._kernel, self._windows, self._pulls, self._shape = kernel, Windows.of(net, capacity), pulls, shape
        self._coordinates = np.array(np.divmod(np.arange(shape.cells), shape.cols), np.float32)
        self._record, self._record_level, self._next_lap = WORST, 0, 0

    @property
    def is_over(self) -> bool:
        return bool(self.status["phase"] >= SOLVED)

    def advance(self, steps: int, until: int = WORST) -> None:
        """Search for about so many steps, or to the start of a level."""
        status = self.status
        while steps > 0 and not self.is_over and (level := status["level"]) < until:
            if level == self._next_lap and status["phase"] < TRACE:
                self._begin_lap()
            status["pause"] = min(self._next_lap, until)
            steps = self._kernel(self._windows, self.state, steps)

    def finish(self) -> tuple[Array, bool]:
        """End the search. Returns the path to the goal or else as far as it got, and whether it is the former."""
        status = self.status
        is_solved = TRACE <= status["phase"] <= SOLVED
        if not is_solved:  # the last level may be empty, and the boards of a level are all about as good
            level = max(status["level"] - 1, 0)
            status["phase"], status["level"], status["length"], status["member"] = TRACE, level, level, 0
        status["pause"] = WORST
        self._kernel(self._windows, self.state, WORST)
        return self.state.path[: status["length"]], bool(is_solved)

    def _begin_lap(self) -> None:
        level, carried, shape = int(self.status["level"]), self._windows.carried, self._shape
        member, board = self.state.members[level & 1, 0], self.state.boards[level & 1, 0, : shape.cells]
        offsets = (self._coordinates - self._coordinates.take(board, axis=1)) * (board != 0)
        down, right = np.stack([np.sign(offsets), 2 * SQUARE * offsets], 1).reshape(2, 2, shape.rows, shape.cols)
        self.potentials = fit_potential(down, right).reshape(2, -1)
        heights = self._pulls @ self.potentials
        carried.potential[:] = self._windows.net.by_blank + MOVE * heights
        if (score := int(carried.lasting[1 - level & 1, member["child"]])) < self._record - _LEAST_GAIN:
            self._record, self._record_level = score, level
            self.sound_level = level if abs(offsets).sum() > _SOUND * shape.cols**2 else self.sound_level
        if level - self._record_level >= _PATIENCE:
            self.status["phase"] = FAILED
        self._next_lap = level + _LAP
