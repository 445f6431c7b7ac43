import pytest

from support.puzzles import CACHE_DIR
from taquin.solvers.beams.learned.task import LearnedBeam
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.compiled import kernels


@pytest.fixture(autouse=True)
def _kernels_in_the_order_that_workers_load_them():
    kernels.load(LearnedBeam.module, CACHE_DIR)
    kernels.load(StagedBeam.module, CACHE_DIR)
