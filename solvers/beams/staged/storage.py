"""The file of the score's weights: a NumPy archive of plain arrays, which has checksums and no pickle."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import check_version, reading_archive, write_archive
from taquin.solvers.beams.learned.network import FORMAT_VERSIONS
from taquin.solvers.beams.staged import features

_SHIPPED = {Metric.SINGLE: "score.npz", Metric.MULTI: "score-multi.npz"}
_UNIT = 1 / 512


def write_weights(weights: NDArray[np.float32], path: Path, metric: Metric) -> None:
    rounded = np.rint(weights / _UNIT).clip(-32767, 32767).astype("<i2")
    write_archive(path, version=FORMAT_VERSIONS[metric], weights=rounded)


def read_weights(path: Path, metric: Metric) -> NDArray[np.float32]:
    with reading_archive(path, "a staged beam's score") as arrays:
        check_version(path, int(arrays["version"]), FORMAT_VERSIONS[metric])
        weights = arrays["weights"].reshape(features.SIZES[metric])
    return np.asarray(weights * np.float32(_UNIT), np.float32)


@cache
def shipped_weights(metric: Metric) -> NDArray[np.float32]:
    return read_weights(Path(__file__).parent / "weights" / _SHIPPED[metric], metric)
