"""Moves as letters, and as kernels write them.

A direction is its letter's place in LETTERS. A path has, for each move, ONE_MORE_TILE * (the tiles that it pushes - 1)
+ its direction. With several blanks, NEXT_BLANK_CELL * the cell of the one that moves is added.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import SELECTOR, Metric
from taquin.solvers.model.problem import LETTERS, Shape

ONE_MORE_TILE, NEXT_BLANK_CELL = 4, 64

_LETTERS = np.frombuffer(LETTERS.encode(), np.uint8)
_TO_LETTERS = bytes.maketrans(bytes(range(4)), LETTERS.encode())
_TO_DIRECTIONS = bytes.maketrans(LETTERS.encode(), bytes(range(4)))


def most_children(shape: Shape) -> int:
    """Of a board. A start has up to twice as many, since it may slide along either axis."""
    return 4 if shape.metric is Metric.SINGLE else max(shape.rows, shape.cols) - 1


def letters_of(path: NDArray[np.uint16]) -> str:
    return _LETTERS[path % ONE_MORE_TILE].repeat(path // ONE_MORE_TILE + 1).tobytes().decode()


def selected_letters_of(path: NDArray[np.uint16]) -> str:
    moves = (divmod(code, NEXT_BLANK_CELL) for code in path.tolist())
    return "".join(chr(SELECTOR + cell) + LETTERS[code & 3] * (code // ONE_MORE_TILE + 1) for cell, code in moves)


def path_of(moves: str, metric: Metric) -> NDArray[np.uint16]:
    codes = [ONE_MORE_TILE * (len(piece) - 1) + LETTERS.index(piece[0]) for piece in metric.pieces(moves)]
    return np.array(codes, np.uint16)


def to_letters(directions: NDArray[np.uint8]) -> str:
    return directions.tobytes().translate(_TO_LETTERS).decode()


def to_directions(moves: str) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(moves, "ascii").translate(_TO_DIRECTIONS), np.uint8)


def slides_to_letters(shape: Shape, blank: int, lines: Iterable[int]) -> str:
    """Each slide is the line that it takes the blank to: the number of a row, or `shape.rows` more than a column's."""
    rows, row, col, moves = shape.rows, blank // shape.cols, shape.rows + blank % shape.cols, ""
    for line in lines:
        if line < rows:
            moves, row = moves + ("D" * (line - row) or "U" * (row - line)), line
        else:
            moves, col = moves + ("R" * (line - col) or "L" * (col - line)), line
    return moves
