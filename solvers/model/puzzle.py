"""A request's own board, rules and notation, and the check that every solution passes before it is sent."""

from collections.abc import Generator
from typing import Any, NamedTuple

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Moves, Replay
from taquin.protocol.wire import encode, encode_array
from taquin.solvers.model.problem import Problem, canonical

_MOVES_A_SLICE = 8000


class Solved(NamedTuple):
    """A solution that has been replayed on the caller's board."""

    moves: str  # the blank's
    length: int  # in the caller's metric
    encoded: bytes  # in the caller's notation, as msgpack
    solver: str
    weight: float | None
    lower_bound: int


class Puzzle:
    """What a caller asked about. The canonical form is worked out only where it is needed."""

    def __init__(self, board: Board, goal: Goal, notation: str = "blank", metric: Metric = Metric.SINGLE) -> None:
        self.board, self.goal, self.notation, self.metric = board, goal, notation, metric
        self.shape, self.symmetry = canonical(goal.rows, goal.cols, goal.blank, metric)  # it leads to `problem`
        self._problem: Problem | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        board = self.board
        return _unpickle, (board.rows, board.cols, board.tiles, self.goal.tiles, self.notation, self.metric)

    @property
    def problem(self) -> Problem:
        if self._problem is None:
            self._problem = Problem.of(self.board, self.goal, self.metric)[0]
        return self._problem

    def check(self, moves: str, solver: str, weight: float | None = None) -> Generator[None, None, Solved]:
        """Replay the blank's moves, and encode them. Raises ValueError unless they solve the board."""
        replay = Replay(self.board)
        pieces: list[Any] = []
        for start in range(0, len(moves), _MOVES_A_SLICE):
            if start:
                yield None
            written = replay.write(moves[start : start + _MOVES_A_SLICE], self.notation)
            pieces.append(written if isinstance(written, str) else encode(written))
        if not self.goal.is_met_by(replay.board):
            raise ValueError(f"the moves of {solver} do not end at the goal")
        encoded = encode_array(pieces, len(moves)) if self.notation == "numbers" else encode("".join(pieces))
        return Solved(moves, self.metric.length(moves), encoded, solver, weight, self.problem.lower_bound)

    def read_known(self, known: Moves) -> Generator[None, None, Solved]:
        """Check a solution that the caller brought, in the caller's notation."""
        replay, pieces = Replay(self.board), []
        try:
            for start in range(0, len(known), _MOVES_A_SLICE):
                pieces.append(replay.read(known[start : start + _MOVES_A_SLICE], self.notation))
                yield None
        except IllegalMoveError as error:
            raise InvalidParamsError(
                f"known is not a solution: its move {error.index}, counted from 0, is illegal"
                f" in the notation {self.notation}"
            ) from None
        if not self.goal.is_met_by(replay.board):
            raise InvalidParamsError("known is not a solution: its moves are legal, but do not end at the goal")
        return (yield from self.check("".join(pieces), "known"))


def _unpickle(
    rows: int, cols: int, tiles: tuple[int, ...], goal: tuple[int, ...], notation: str, metric: Metric
) -> Puzzle:
    return Puzzle(Board(rows, cols, tiles), Goal(rows, cols, goal), notation, metric)
