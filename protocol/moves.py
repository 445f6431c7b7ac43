"""The three notations for moves, and replaying them.

Inside taquin, moves are always a string of the letters U, D, L and R for the way the blank goes.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from taquin.protocol.board import Board

NOTATIONS = ("blank", "tile", "numbers")
Moves: TypeAlias = str | Sequence[int]

_OPPOSITE = str.maketrans("UDLR", "DURL")
_WALL = -1


def opposite(letters: str) -> str:
    """Turns the `blank` notation into `tile`, and back."""
    return letters.translate(_OPPOSITE)


def undo(moves: str) -> str:
    """The moves that take these back."""
    return opposite(moves)[::-1]


class IllegalMoveError(ValueError):
    """A move that cannot be made. `index` counts from the start of the replay."""

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.index = index


class Replay:
    """A board that moves are made on. A long solution may be played in pieces."""

    def __init__(self, board: Board) -> None:
        self.length = 0
        self._rows, self._cols = board.rows, board.cols
        # A border of walls makes the test for an edge a single comparison.
        stride = board.cols + 1
        self._cells = [_WALL] * stride
        for row in board.to_rows():
            self._cells += [*row, _WALL]
        self._cells += [_WALL] * stride
        self._blank = self._cells.index(0)
        self._steps = {"U": -stride, "D": stride, "L": -1, "R": 1}

    @property
    def board(self) -> Board:
        return Board(self._rows, self._cols, tuple([tile for tile in self._cells if tile != _WALL]))

    def play(self, moves: str) -> list[int]:
        """Move the blank, and return the tiles that slid. An illegal move raises, after those before it are made."""
        cells, blank = self._cells, self._blank
        slid: list[int] = []
        for step in map(self._steps.__getitem__, moves):
            tile = cells[blank + step]
            if tile < 0:
                break
            cells[blank] = tile
            blank += step
            slid.append(tile)
        cells[blank], self._blank = 0, blank
        self.length += len(slid)
        if len(slid) < len(moves):
            raise IllegalMoveError(self.length)
        return slid

    def slide(self, tiles: Iterable[int]) -> str:
        """Slide the tiles, and return the blank's moves. Raises as `play` does."""
        cells, letters = self._cells, []
        for tile in tiles:
            for letter, step in self._steps.items():
                if cells[self._blank + step] == tile > 0:
                    cells[self._blank] = tile
                    self._blank += step
                    cells[self._blank] = 0
                    letters.append(letter)
                    self.length += 1
                    break
            else:
                raise IllegalMoveError(self.length)
        return "".join(letters)

    def read(self, moves: Moves, notation: str) -> str:
        """Make moves that are in any notation, and return them as the blank's."""
        if not isinstance(moves, str):
            return self.slide(moves)
        letters = opposite(moves) if notation == "tile" else moves
        self.play(letters)
        return letters

    def write(self, moves: str, notation: str) -> str | list[int]:
        """Make the blank's moves, and return them in any notation."""
        slid = self.play(moves)
        if notation == "numbers":
            return slid
        return opposite(moves) if notation == "tile" else moves


def after(board: Board, moves: str) -> Board:
    """The board that the blank's moves lead to."""
    replay = Replay(board)
    replay.play(moves)
    return replay.board
