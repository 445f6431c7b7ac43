"""Which weights ought to be nearly alike, so that each can also learn from the games that the others were used in."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.staged import features

Numbers = NDArray[np.intp]

_DIRECTIONS = np.array([(-1, 0), (0, -1), (0, 1), (1, 0)])
_TURNS = [np.diag(signs)[::order] for signs in product((1, -1), repeat=2) for order in (1, -1)]
_CODES = 128  # more than there are looks


def families(size: int) -> Numbers:
    """A number for each weight. Neighbours are alike however the board is turned, and tiles in every phase.

    So are the two sets of tables that slides have.
    """
    family = np.arange(size)
    looks = np.arange(features.LOOKS)
    pairs = [
        np.minimum(_code(turn, way, looks[:, None], looks), _code(turn, -way, looks, looks[:, None]))
        for turn in _TURNS
        for way in _DIRECTIONS[:1:-1]
    ]
    rings = [_code(turn, way, _look(side), looks) for turn in _TURNS for way in _DIRECTIONS for side in _DIRECTIONS]
    for first, last, codes in ((features.PAIR, features.RING, pairs), (features.RING, features.SLOPE, rings)):
        least = np.reshape(codes, (len(_TURNS), -1)).min(axis=0)
        family[first:last] = first + np.unique(least, return_inverse=True)[1]
    tiles = family[features.TILE : features.CARRY].reshape(features.PHASES, -1)
    tiles[1:] = tiles[0]
    family[features.SIZE :] -= features.CROSSING
    return family


def _code(turn: Numbers, way: Numbers, look: Numbers, other: Numbers) -> Numbers:
    """Names two looks and the way from one to the other, once the board is turned."""
    offsets = np.stack(np.divmod(np.arange(features.MIDDLE), 9)) - 4
    turned = np.append(_look(turn @ offsets), [features.LOOK_BLANK, features.LOOK_WALL])
    return np.asarray((_look(turn @ way) * _CODES + turned[look]) * _CODES + turned[other])


def _look(offset: Numbers) -> Numbers:
    return np.asarray((offset[0] + 4) * 9 + offset[1] + 4)
