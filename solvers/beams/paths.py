"""A path is how kernels write moves: for each, ONE_MORE_TILE * (the tiles that it pushes - 1) + its direction."""

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import LETTERS, Shape

ONE_MORE_TILE = 4

_LETTERS = np.frombuffer(LETTERS.encode(), np.uint8)


def most_children(shape: Shape) -> int:
    """Of a board. A start has up to twice as many, since it may slide along either axis."""
    return 4 if shape.metric is Metric.SINGLE else max(shape.rows, shape.cols) - 1


def letters_of(path: NDArray[np.uint16]) -> str:
    return _LETTERS[path % ONE_MORE_TILE].repeat(path // ONE_MORE_TILE + 1).tobytes().decode()


def path_of(moves: str, metric: Metric) -> NDArray[np.uint16]:
    codes = [ONE_MORE_TILE * (len(piece) - 1) + LETTERS.index(piece[0]) for piece in metric.pieces(moves)]
    return np.array(codes, np.uint16)
