"""Changes to the trained weights that one search goes by."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.staged import features
from taquin.solvers.beams.staged.storage import shipped_weights

_AT_HOME = features.FAR // 2
_LEAVING_A_FULL_LINE = 16.0
_LEAVING_THIS_LINE = 4.0  # for a tile two or more places behind the target
_STRAYING = 2.0  # for each cell that the blank goes too far from the target's home, while a placed tile is not at home
_STRAYING_FROM = 2
_JITTER = 0.05


@lru_cache(maxsize=8)
def guarded_weights(metric: Metric, has_long_lines: bool, seed: int) -> NDArray[np.float32]:
    """On a large board the blank may push a placed tile aside, and wander too far ever to come back for it.

    The small boards of the training cannot teach that, so here it gets a price. The search is chaotic, so a seed
    other than 0 sends it another way by changing the slopes a little.
    """
    weights = shipped_weights(metric).copy()
    tiles = weights[features.TILE : features.CARRY].reshape(features.PHASES, features.GROUPS, features.FAR)
    tiles[:, features.GROUP_FINISHED, _AT_HOME] -= _LEAVING_A_FULL_LINE
    if has_long_lines:
        tiles[-1, 0, _AT_HOME] -= _LEAVING_THIS_LINE
        reach = abs(np.mgrid[-6:7, -6:7]).max(axis=0).ravel()
        for end in range(features.SIZE, len(weights) + 1, features.CROSSING):
            lurking = weights[end - (features.SIZE - features.LURK) : end].reshape(features.PHASES, 2, features.FAR)
            lurking[:, 1] += _STRAYING * (reach - _STRAYING_FROM).clip(0)
    if seed:
        weights[features.SLOPE : features.TILE] += np.random.default_rng(seed).normal(0, _JITTER, features.GROUPS)
    return weights
