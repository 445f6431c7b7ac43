"""Moves as letters, and as the numbers that kernels give the directions."""

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.model.problem import LETTERS

_TO_LETTERS = bytes.maketrans(bytes(range(4)), LETTERS.encode())
_TO_DIRECTIONS = bytes.maketrans(LETTERS.encode(), bytes(range(4)))


def to_letters(directions: NDArray[np.uint8]) -> str:
    return directions.tobytes().translate(_TO_LETTERS).decode()


def to_directions(moves: str) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(moves, "ascii").translate(_TO_DIRECTIONS), np.uint8)
