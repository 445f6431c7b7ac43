"""The state of `taquin play`: a board, the moves made on it, and the daemon's hint."""

from contextlib import suppress
from typing import Any

from taquin.client import Client, Hint
from taquin.client.cli import output
from taquin.client.cli.inputs import Puzzle
from taquin.protocol.board import Board
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Replay, after, undo


class Game:
    """Each of `moves` is the blank's letters for a move that counts one."""

    def __init__(self, client: Client, puzzle: Puzzle, metric: Metric, distance: int | None) -> None:
        self.puzzle = puzzle
        self.board = puzzle.board
        self.moves: list[str] = []
        self.seed: int | None = None
        self._client, self._metric, self._distance = client, metric, distance
        self._rules: dict[str, Any] = {"goal": puzzle.goal_param, "metric": None if metric is Metric.SINGLE else metric}
        self._hint: Hint | None = None
        self._par: int | None = None

    @property
    def is_solved(self) -> bool:
        return self.puzzle.goal.is_met_by(self.board)

    @property
    def hint(self) -> Hint:
        if self._hint is None:
            self._hint = self._client.hint(self.board.to_rows(), **self._rules)
            whole = len(self.moves) + self._hint.remaining
            self._par = whole if self._par is None else min(self._par, whole)
        return self._hint

    @property
    def par(self) -> int:
        """The shortest solution of the first board that any hint has shown."""
        return len(self.moves) + self.hint.remaining if self._par is None else self._par

    def counted(self, moves: int) -> str:
        return output.counted(moves, self._metric.unit)

    def think_again(self) -> None:
        """The daemon goes on shortening an unproven line while the player thinks."""
        if self._hint and not self._hint.optimal:
            self._hint = None

    def scramble(self, seed: int | None = None) -> None:
        rows, cols = self.board.rows, self.board.cols
        scramble = self._client.scramble(rows, cols, seed=seed, distance=self._distance, **self._rules)
        self.board, self.seed, self.moves = Board.from_rows(scramble.board), scramble.seed, []
        self._hint, self._par = None, self._distance

    def move(self, letters: str) -> None:
        """Where slides count, going on in the same direction costs nothing. A move into a wall does nothing."""
        with suppress(IllegalMoveError):
            self.board, self._hint = after(self.board, letters), None
            self.moves[-1:] = self._metric.pieces("".join(self.moves[-1:]) + letters)

    def click(self, cell: int) -> None:
        """Push the line of tiles from there to the blank, if they are in line."""
        with suppress(IllegalMoveError):
            letters = Replay(self.board, Metric.MULTI).read([cell, self.board.blank], "cells")
            self.board, self._hint = after(self.board, letters), None
            self.moves += self._metric.pieces(letters)

    def follow_hint(self) -> None:
        if isinstance(self.hint.move, str):
            self.move(self.hint.move)

    def undo(self) -> None:
        if self.moves:
            self.board, self._hint = after(self.board, undo(self.moves.pop())), None
