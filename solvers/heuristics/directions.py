"""Moves as letters, and as the numbers that kernels give the directions."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.model.problem import LETTERS, Shape

_TO_LETTERS = bytes.maketrans(bytes(range(4)), LETTERS.encode())
_TO_DIRECTIONS = bytes.maketrans(LETTERS.encode(), bytes(range(4)))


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
