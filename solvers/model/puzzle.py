"""A request's own board, rules and notation, and the check that every solution passes before it is sent."""

from collections.abc import Generator
from functools import cached_property
from typing import Any, NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.classes import ClassedBoard
from taquin.protocol.errors import InvalidParamsError, TooLargeError
from taquin.protocol.goal import Goal
from taquin.protocol.limits import MAX_MOVES
from taquin.protocol.metric import Metric
from taquin.protocol.moves import ARRAY_NOTATIONS, IllegalMoveError, Moves, Replay, stretches
from taquin.protocol.requests import VerifyParams
from taquin.protocol.verify import other_reading
from taquin.protocol.wire import encode, encode_array
from taquin.solvers.model.problem import Problem, Shape, Symmetry, canonical
from taquin.solvers.model.task import Found, Task

_MOVES_A_SLICE = 8000


class Solved(NamedTuple):
    """A solution that has been replayed on the caller's board."""

    moves: str  # the blank's
    length: int  # in the caller's metric
    encoded: bytes  # in the caller's notation, as msgpack
    solver: str
    weight: float | None
    lower_bound: int
    counts: dict[str, int]  # its length in each metric
    heuristic: str | None = None


class Puzzle:
    """What a caller asked about. What searches see of it is worked out only where it is needed.

    That is `problem` for the plain puzzle, and `classed` under other rules, where the board is never turned.
    """

    def __init__(self, board: Board, goal: Goal, notation: str = "blank", metric: Metric = Metric.SINGLE) -> None:
        self.board, self.goal, self.notation, self.metric = board, goal, notation, metric
        if goal.is_plain:
            self.shape, self.symmetry = canonical(goal.rows, goal.cols, goal.blank, metric)  # it leads to `problem`
        else:
            self.shape, self.symmetry = Shape(goal.rows, goal.cols, goal.blank, metric), Symmetry()
        self._problem: Problem | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        board, goal = self.board, self.goal
        if not goal.is_plain:
            return Puzzle, (board, goal, self.notation, self.metric)
        return _unpickle, (board.rows, board.cols, board.tiles, goal.tiles, self.notation, self.metric)

    @property
    def problem(self) -> Problem:
        """Under other rules it has only the shape, and no tiles for a search of the plain puzzle to mistake."""
        if self._problem is None:
            is_plain = self.goal.is_plain
            self._problem = Problem.of(self.board, self.goal, self.metric)[0] if is_plain else Problem(self.shape, ())
        return self._problem

    @cached_property
    def classed(self) -> ClassedBoard:
        return self.goal.classify(self.board)

    @property
    def lower_bound(self) -> int:
        """One that takes no search."""
        return self.problem.lower_bound if self.goal.is_plain else self._classed_bound

    @cached_property
    def _classed_bound(self) -> int:
        return self.classed.lower_bound(self.metric)

    def round_up(self, bound: int) -> int:
        """The least length from `bound` on that a solution can have."""
        return self.problem.round_up(bound) if self.goal.is_plain else self.classed.round_up(bound, self.metric)

    def replay(self) -> Replay:
        return Replay(self.board, self.metric, self.goal.walls)

    def check(
        self, moves: str, solver: str, weight: float | None = None, heuristic: str | None = None, bound: int = 0
    ) -> Generator[None, None, Solved]:
        """Replay the blank's moves, and encode them. Raises ValueError unless they solve the board.

        A proven `bound` spares it working one out.
        """
        replay, entries = self.replay(), 0
        pieces: list[Any] = []
        for stretch in stretches(moves, _MOVES_A_SLICE):
            if pieces:
                yield None
            written = replay.write(stretch, self.notation)
            pieces.append(written if isinstance(written, str) else encode(written))
            entries += len(written)
        if not self.goal.is_met_by(replay.board):
            raise ValueError(f"the moves of {solver} do not end at the goal")
        encoded = encode_array(pieces, entries) if self.notation in ARRAY_NOTATIONS else encode("".join(pieces))
        counts = replay.counts
        return Solved(moves, counts[self.metric], encoded, solver, weight, bound or self.lower_bound, counts, heuristic)

    def check_found(self, found: Found, task: Task, bound: int = 0) -> Generator[None, None, Solved]:
        return self.check(self.symmetry.moves_back(found.moves), task.solver, found.weight, task.heuristic_name, bound)

    def read_known(self, known: Moves) -> Generator[None, None, Solved]:
        """Check a solution that the caller brought, in the caller's notation."""
        replay, pieces = self.replay(), []
        try:
            for start in range(0, len(known), _MOVES_A_SLICE):
                pieces.append(replay.read(known[start : start + _MOVES_A_SLICE], self.notation))
                if replay.tiles_moved > MAX_MOVES:
                    raise TooLargeError(f"known moves more than the limit of {MAX_MOVES:,} tiles")
                yield None
        except IllegalMoveError as error:
            cause = f"its move {error.index}, counted from 0, is illegal in the notation {self.notation}"
        else:
            if self.goal.is_met_by(replay.board):
                return (yield from self.check("".join(pieces), "known"))
            cause = "its moves are legal, but do not end at the goal"
        advice, data = yield from other_reading(VerifyParams(self.board, self.goal, known, self.notation, self.metric))
        raise InvalidParamsError(f"known is not a solution: {cause}{advice}", **data)


def _unpickle(
    rows: int, cols: int, tiles: tuple[int, ...], goal: tuple[int, ...], notation: str, metric: Metric
) -> Puzzle:
    return Puzzle(Board(rows, cols, tiles), Goal(rows, cols, goal), notation, metric)
