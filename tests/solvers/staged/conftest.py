import pytest

from support.puzzles import CACHE_DIR
from taquin.solvers import kernels
from taquin.solvers.learned.task import LearnedBeam
from taquin.solvers.staged.task import StagedBeam


@pytest.fixture(autouse=True)
def _kernels_in_the_order_that_workers_load_them():
    kernels.load(LearnedBeam.module, CACHE_DIR)
    kernels.load(StagedBeam.module, CACHE_DIR)
