import numpy as np
import pytest

from taquin.solvers.beams.learned.network import write_network
from taquin.solvers.beams.learned.task import WEIGHTS_VARIABLE, weights_name
from taquin.solvers.training.network.parameters import ParameterLayout


@pytest.fixture
def untrained(tmp_path, monkeypatch):
    """Gives a shape a network of the user's own, which ranks about as the Manhattan distance does."""
    monkeypatch.setenv(WEIGHTS_VARIABLE, str(tmp_path))

    def install(shape):
        layout = ParameterLayout(shape, 64)
        write_network(layout.quantised(layout.initial(np.random.default_rng(0))), tmp_path / weights_name(shape))
        return shape

    return install
