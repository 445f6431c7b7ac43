"""The file of the score's weights: a NumPy archive of plain arrays, which has checksums and no pickle."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.network import FORMAT_VERSIONS, WeightsError
from taquin.solvers.beams.staged import features

_SHIPPED = {Metric.SINGLE: "score.npz", Metric.MULTI: "score-multi.npz"}
_UNIT = 1 / 512


def write_weights(weights: NDArray[np.float32], path: Path, metric: Metric) -> None:
    draft = path.with_name(path.name + ".part")
    with draft.open("wb") as file:
        rounded = np.rint(weights / _UNIT).clip(-32767, 32767).astype("<i2")
        np.savez(file, version=FORMAT_VERSIONS[metric], weights=rounded)
    draft.replace(path)


def read_weights(path: Path, metric: Metric) -> NDArray[np.float32]:
    with np.load(path) as archive:
        version, weights = int(archive["version"]), archive["weights"]
    if version != FORMAT_VERSIONS[metric] or weights.shape != (features.SIZES[metric],):
        raise WeightsError(f"{path} does not hold weights of format version {FORMAT_VERSIONS[metric]}")
    return np.asarray(weights * np.float32(_UNIT), np.float32)


@cache
def shipped_weights(metric: Metric) -> NDArray[np.float32]:
    return read_weights(Path(__file__).parent / "weights" / _SHIPPED[metric], metric)
