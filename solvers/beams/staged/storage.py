"""The file of the score's weights: a NumPy archive of plain arrays, which has checksums and no pickle."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.learned.network import WeightsError
from taquin.solvers.beams.staged import features

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "weights" / "score.npz"
_UNIT = 1 / 512


def write_weights(weights: NDArray[np.float32], path: Path) -> None:
    draft = path.with_name(path.name + ".part")
    with draft.open("wb") as file:
        np.savez(file, version=FORMAT_VERSION, weights=np.rint(weights / _UNIT).clip(-32767, 32767).astype("<i2"))
    draft.replace(path)


def read_weights(path: Path) -> NDArray[np.float32]:
    with np.load(path) as archive:
        version, weights = int(archive["version"]), archive["weights"]
    if version != FORMAT_VERSION or weights.shape != (features.SIZE,):
        raise WeightsError(f"{path} does not hold weights of format version {FORMAT_VERSION}")
    return np.asarray(weights * np.float32(_UNIT), np.float32)


@cache
def shipped_weights() -> NDArray[np.float32]:
    return read_weights(SHIPPED)
