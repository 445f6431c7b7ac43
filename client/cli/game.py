"""The state of `taquin play`: a board, the moves made on it, and the daemon's hint."""

from contextlib import suppress

from taquin.client import Client, Hint
from taquin.client.cli.inputs import Puzzle
from taquin.protocol.board import Board
from taquin.protocol.moves import IllegalMoveError, after, opposite


class Game:
    """Moves are the blank's."""

    def __init__(self, client: Client, puzzle: Puzzle, distance: int | None) -> None:
        self.puzzle = puzzle
        self.board = puzzle.board
        self.moves: list[str] = []
        self.seed: int | None = None
        self._client, self._distance = client, distance
        self._hint: Hint | None = None

    @property
    def is_solved(self) -> bool:
        return self.puzzle.goal.is_met_by(self.board)

    @property
    def hint(self) -> Hint:
        self._hint = self._hint or self._client.hint(self.board.to_rows(), goal=self.puzzle.goal_param)
        return self._hint

    def think_again(self) -> None:
        """The daemon goes on shortening an unproven line while the player thinks."""
        if self._hint and not self._hint.optimal:
            self._hint = None

    def scramble(self, seed: int | None = None) -> None:
        goal = self.puzzle.goal_param
        scramble = self._client.scramble(
            self.board.rows, self.board.cols, goal=goal, seed=seed, distance=self._distance
        )
        self.board, self.seed, self.moves, self._hint = Board.from_rows(scramble.board), scramble.seed, [], None

    def move(self, letter: str) -> None:
        """A move into a wall does nothing."""
        with suppress(IllegalMoveError):
            self.board, self._hint = after(self.board, letter), None
            self.moves.append(letter)

    def follow_hint(self) -> None:
        if isinstance(self.hint.move, str):
            self.move(self.hint.move)

    def undo(self) -> None:
        if self.moves:
            self.board, self._hint = after(self.board, opposite(self.moves.pop())), None
