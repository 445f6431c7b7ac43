"""The plan under other rules, with real searches."""

import pytest

from support.puzzles import CACHE_DIR
from support.rules import COMBINATIONS, shortest, small_case
from taquin.protocol.errors import UnsolvableError
from taquin.protocol.metric import Metric
from taquin.protocol.requests import read_solve
from taquin.solvers.general.task import KERNEL
from taquin.solvers.methods.request import Host, Request
from taquin.solvers.methods.solve import solve
from taquin.solvers.runtime.builder import compile_kernel
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.local import drive


@pytest.fixture(scope="module")
def loader():
    loader = Loader()
    compile_kernel(KERNEL, CACHE_DIR)
    assert loader.load_kernel(KERNEL, [CACHE_DIR])
    return loader


def answer(loader, memory=2**30, **params):
    request, asked = Request("solve", Host()), read_solve(params)
    request.start(solve(request, asked), asked.time_limit)
    for _ in drive(request, loader, memory):
        pass
    return request.result().result


@pytest.mark.parametrize("metric", list(Metric))
@pytest.mark.parametrize("params", [{"time_limit": 60}, {"optimal": True}, {"solver": "idastar"}], ids=str)
def test_small_boards_are_settled_exactly(loader, metric, params):
    for seed in range(1000, 1000 + len(COMBINATIONS)):
        case = small_case(seed)
        if (optimal := shortest(case.board, metric)) is None:
            with pytest.raises(UnsolvableError):
                answer(loader, **case.params, **params, metric=metric.value)
        elif not read_solve(case.params).goal.is_plain:
            result = answer(loader, **case.params, **params, metric=metric.value)
            assert (result["length"], result["stop"]) == (optimal, "optimal"), case
