"""Drives the kernel: lets the tiles drift homewards, then peels lines off the board until only its core is left."""

from array import array
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.potential import fit_potential
from taquin.solvers.beams.staged import levels, rescue
from taquin.solvers.beams.staged.drift import drift_tables
from taquin.solvers.beams.staged.layout import SETTLED, decode, distances_of, encode, layout_of
from taquin.solvers.beams.staged.state import MOVE, PAUSED, RESCORE, STUCK, allocate, restart
from taquin.solvers.beams.staged.task import DRIFT_FROM
from taquin.solvers.model.paths import letters_of, most_children, path_of
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Pace

_FIRST_BUDGET = 4000  # children
_LEAST_GAIN = 0.1  # in Manhattan distance for each move: the drift ends when it gains less
_DRIFT_UNTIL = 3.0  # the tiles' mean distance from home
_CELLS_A_ROUND_LEVEL = 12  # the potential is fitted anew after a level for every so many cells
_SHORTEST_ROUND = 32
_ROUNDS_AVERAGED = 40
_LEAST_HASHED = {Metric.SINGLE: 2, Metric.MULTI: 5}


class Peeling:
    """One beam's way through a problem whose blank belongs in the corner.

    `width` and `reach`, the most tiles that a slide may push, may change whenever it pauses.
    """

    def __init__(
        self,
        advance: levels.Advance,
        context: Context,
        problem: Problem,
        core: Shape,
        weights: NDArray[np.float32],
        capacity: int,
    ) -> None:
        self.layout = layout_of(problem.shape, core)
        self.beam = allocate(problem.shape, self.layout, weights, capacity)
        self.width, self.reach = capacity, max(problem.shape.rows, problem.shape.cols)
        self.advance = advance
        self._path = array("H")  # as far as it is fixed
        self._context, self._shape, self._core = context, problem.shape, core
        self._status, self._pace = self.beam.status[0], Pace(_FIRST_BUDGET // most_children(problem.shape))
        restart(self.beam, encode(self.layout, np.array(problem.tiles), 0), 0)

    def run(self) -> Generator[None, None, None]:
        if self.manhattan > DRIFT_FROM * self._shape.cells:
            yield from self._drift()
        status = self._status
        status["stop"], status["hashed"] = self._shape.cells - self._core.cells, _hashed(self._shape, self.width)
        while status["rank"] < status["stop"]:
            if (yield from self._search()) == STUCK:
                yield from self._rescue()

    @property
    def fixed_length(self) -> int:
        return len(self._path)

    @property
    def path(self) -> NDArray[np.uint16]:
        return np.array(self._path, np.uint16)

    @property
    def tiles_left(self) -> int:
        """Outside the core."""
        return self._shape.cells - self._core.cells - int(self._status["rank"])

    @property
    def board(self) -> NDArray[np.uint16]:
        """The leading node's."""
        board: NDArray[np.uint16] = self.beam.boards[self.beam.nodes["board"][self._status["leader"]]]
        return board

    @property
    def manhattan(self) -> int:
        """The leading node's."""
        return int(distances_of(self._shape).take(self.board).sum())

    def cores(self, most: int) -> tuple[list[int], list[Problem]]:
        """After `run`: the best nodes that have only the core left, and their cores."""
        nodes = self.beam.nodes[: self._status["size"]]
        done = np.flatnonzero(nodes["missing"] == 0)
        best = done[nodes["total"][done].argsort()[:most]]
        tiles = decode(self.layout, self.beam.boards[nodes["board"][best]], self._core)
        return best.tolist(), [Problem(self._core, tuple(row)) for row in tiles.tolist()]

    def settle_on(self, node: int | None = None) -> str:
        """All the moves that lead to a node, by default the leading one. The beam cannot go on after this."""
        levels.commit(self.beam, self._status["leader"] if node is None else node)
        self._collect()
        return letters_of(self.path)

    def cut_short(self) -> tuple[str, Problem]:
        """Stop for good: the moves to the leading node, and the smallest problem that is left."""
        while self._status["job"] == MOVE:
            self.advance(self.layout, self.beam, 1)
        board = self.board
        part = self._first_unfinished(board, len(self.layout.stages)) or Shape(1, 2)
        return self.settle_on(), Problem(part, tuple(decode(self.layout, board, part).tolist()))

    def _drift(self) -> Generator[None, None, None]:
        status, cells = self._status, self.layout.cells
        status["drifting"], manhattan, gain = True, self.manhattan, 1.0
        round_levels = max(cells.size // _CELLS_A_ROUND_LEVEL, _SHORTEST_ROUND)
        while manhattan > _DRIFT_UNTIL * cells.size and gain > _LEAST_GAIN:
            self.beam.drift[:], down, right = drift_tables(
                self._shape.rows, self._shape.cols, round(manhattan / cells.size)
            )
            held = self.board.take(cells).astype(np.intp)
            self.beam.potential[cells] = fit_potential(down.take(held), right.take(held))
            status["stop"] = status["level"] + round_levels
            yield from self._search()
            status["job"] = RESCORE
            before, manhattan = manhattan, self.manhattan
            gain += ((before - manhattan) / round_levels - gain) / _ROUNDS_AVERAGED
        status["drifting"], self.beam.potential[:] = False, 0

    def _search(self) -> Generator[None, None, int]:
        """Run the kernel until it arrives or is stuck."""
        while True:
            self._status["width"], self._status["reach"] = self.width, self.reach
            with self._pace as budget:
                event = self.advance(self.layout, self.beam, budget)
            self._collect()
            yield None
            if event != PAUSED:
                return event

    def _collect(self) -> None:
        status = self._status
        self._path.frombytes(self.beam.path[: status["fixed"]].tobytes())
        self._context.collect_counts(status)
        status["fixed"] = 0

    def _rescue(self) -> Generator[None, None, None]:
        """Place the target and all before it without the beam, and start a new beam from there."""
        levels.commit(self.beam, self._status["leader"])
        self._collect()
        # The search may be cut short at any pause, so nothing changes until the end.
        board, placed, made = self.board, int(self._status["rank"]) + 1, ""
        tiles = decode(self.layout, board, self._shape).reshape(self._shape.rows, -1)
        while part := self._first_unfinished(board, placed):
            first = self._shape.cells - part.cells
            problem = Problem(part, tuple(decode(self.layout, board, part).tolist()))
            moves = yield from rescue.fill_line(problem, bool(self.layout.stages["frame"][first]), placed - first)
            made += moves
            row, col = np.divmod(np.reshape(problem.after(moves).tiles, (part.rows, part.cols)), part.cols)
            tiles[: part.rows, : part.cols] = row * self._shape.cols + col
            board = encode(self.layout, tiles.ravel(), placed)
        self._path.frombytes(path_of(made, self._shape.metric).tobytes())
        self._status["rank"] = placed
        restart(self.beam, board, len(self._path))

    def _first_unfinished(self, board: NDArray[np.uint16], placed: int) -> Shape | None:
        """The rectangle whose last line holds the first of these tiles that is not at home."""
        stages = self.layout.stages[:placed]
        held = board[stages["cell"]]
        astray = np.flatnonzero((held != SETTLED) & (held != self.layout.zero))
        if len(astray) == 0:
            return None
        corner = int(self.layout.places[stages["cell"][stages["line"][astray[0]]]])
        row, col = divmod(corner, 2 * self._shape.cols - 1)
        return Shape(row + 1, col + 1, 0, self._shape.metric)


def _hashed(shape: Shape, width: int) -> int:
    """A wider beam has room for more kinds of board."""
    return _LEAST_HASHED[shape.metric] + (width > 400) + (width > 2_000) + (width > 10_000)
