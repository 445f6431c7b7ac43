"""The state of `taquin play`: a board, the moves made on it, and the daemon's hint."""

from typing import Any, NamedTuple

from taquin.client import Client, Hint
from taquin.client.cli import flags, output
from taquin.client.cli.inputs import Puzzle
from taquin.protocol.board import Board
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Replay, moves_from_clicks, opposite

_REVIEW_SECONDS = 1  # the player is waiting to get the terminal back


class Move(NamedTuple):
    """One that counts one, by its cells."""

    blank: int
    clicked: int


class Game:
    def __init__(self, client: Client, puzzle: Puzzle, distance: int | None) -> None:
        self.puzzle = puzzle
        self.board = self._start = puzzle.board
        self.blank = self.board.blank  # of several, the one that the keys move
        self.moves: list[Move] = []
        self.seed: int | None = None
        self._client, self._distance = client, distance
        self._hint: Hint | None = None
        self._par: int | None = None

    @property
    def is_solved(self) -> bool:
        return self.puzzle.goal.is_met_by(self.board)

    @property
    def hint(self) -> Hint:
        if self._hint is None:
            self._hint = self._client.hint(self.board.to_rows(), notation="cells", **self.puzzle.rules)
            whole = len(self.moves) + self._hint.remaining
            self._par = whole if self._par is None else min(self._par, whole)
        return self._hint

    @property
    def hinted(self) -> Move | None:
        return Move(*reversed(self.hint.move)) if isinstance(self.hint.move, list) else None

    @property
    def par(self) -> int:
        """The shortest solution of the first board that any hint has shown."""
        return len(self.moves) + self.hint.remaining if self._par is None else self._par

    def counted(self, moves: int) -> str:
        return output.counted(moves, self.puzzle.metric.unit)

    def think_again(self) -> None:
        """The daemon goes on shortening an unproven line while the player thinks."""
        if self._hint and not self._hint.optimal:
            self._hint = None

    def scramble(self, seed: int | None = None) -> None:
        scramble = self._client.scramble(**flags.sized_params(self.puzzle), seed=seed, distance=self._distance)
        self.board, self.seed, self.moves = Board.of_any_tiles(scramble.board), scramble.seed, []
        self._start, self.blank, self._hint, self._par = self.board, self.board.blank, None, self._distance

    def review(self, notation: str) -> dict[str, Any]:
        """The wire's result. Its moves are letters in this notation, unless there are several blanks."""
        cells = [cell for move in self.moves for cell in (move.clicked, move.blank)]
        params = {"board": self._start.to_rows(), "moves": cells, "notation": "cells", "time_limit": _REVIEW_SECONDS}
        review = self._client.request("review", params | self.puzzle.rules)
        if self.board.has_several_blanks:
            return review

        def letters(cells: list[int]) -> str:
            blanks = moves_from_clicks(self.board, zip(cells[1::2], cells[::2], strict=True))
            return opposite(blanks) if notation == "tile" else blanks

        for mistake in review["mistakes"]:
            mistake["better"] = mistake["better"] and letters(mistake["better"])
        review["best"]["moves"] = letters(review["best"]["moves"])
        return review | {"notation": notation, "played": list(map(letters, review["played"]))}

    def direction(self, move: Move) -> str:
        """The blank's letter."""
        return moves_from_clicks(self.board, [move])[-1]

    def move(self, letter: str) -> None:
        """Where slides count, going on in the same direction costs nothing. A move into a wall does nothing."""
        move = Move(self.blank, self.blank + self._step(letter))
        if self._can_make(move) and self.direction(move) == letter:
            self._make(move)
            last = self.moves[-1] if self.moves and self.puzzle.metric is Metric.MULTI else None
            if last and last.clicked == move.blank and self.direction(last) == letter:
                move = Move(self.moves.pop().blank, move.clicked)
            self.moves.append(move)

    def click(self, cell: int) -> None:
        """Push the line of tiles from there to a blank, the selected one if it can. A click on a blank selects it."""
        if self.board.tiles[cell] == 0:
            self.blank = cell
        elif move := next(filter(self._can_make, (Move(blank, cell) for blank in self._blanks())), None):
            step = self._step(self.direction(move))
            self._make(move)
            singles = [Move(blank, blank + step) for blank in range(*move, step)]
            self.moves += [move] if self.puzzle.metric is Metric.MULTI else singles

    def select_next_blank(self) -> None:
        self.blank = (self._blanks() * 2)[1]

    def follow_hint(self) -> None:
        if move := self.hinted:
            self.blank = move.blank
            letter = self.direction(move)
            for _ in range(*move, self._step(letter)):
                self.move(letter)

    def undo(self) -> None:
        if self.moves:
            self._make(Move(*reversed(self.moves.pop())))

    def _step(self, letter: str) -> int:
        return {"U": -self.board.cols, "D": self.board.cols, "L": -1, "R": 1}[letter]

    def _blanks(self) -> list[int]:
        """From the selected one on."""
        blanks = [cell for cell, tile in enumerate(self.board.tiles) if tile == 0]
        return sorted(blanks, key=lambda cell: cell < self.blank)

    def _after(self, move: Move) -> Board:
        replay = Replay(self.board, Metric.MULTI, self.puzzle.goal.walls)
        replay.read([move.clicked, move.blank], "cells")
        return replay.board

    def _can_make(self, move: Move) -> bool:
        try:
            self._after(move)
        except IllegalMoveError:
            return False
        return True

    def _make(self, move: Move) -> None:
        self.board, self.blank, self._hint = self._after(move), move.clicked, None
