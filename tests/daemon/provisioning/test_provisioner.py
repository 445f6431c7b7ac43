"""The provisioner and its queue of builds, among fake workers and builders."""

from support.simulation import FakeBuilds, World
from taquin.protocol.requests import read_params
from taquin.solvers.methods.request import Request
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import table_sets


def test_a_build_of_the_best_tier_holds_up_neither_standard_tables_nor_kernels():
    builds = FakeBuilds(cores=2)
    best, other_best = (table_sets(Shape(side, side), "best")[-1] for side in (4, 5))
    standard, other_standard = (table_sets(Shape(side, side), "standard")[-1] for side in (3, 6))
    for item in (best, other_best, standard, other_standard, "a kernel"):
        builds.add(item)
    assert list(builds.running) == [best, standard, "a kernel"]


def test_a_kernel_that_kills_each_worker_that_loads_it_is_given_up():
    world = World(seed=0, fault_rate=0, is_cold=False, workers=1)
    request, (handle,) = Request("prepare", world.engine.provisioner), world.engine.workers
    world.methods.begin(request, read_params("prepare", {"rows": 3, "cols": 3}), bool)
    while not request.is_over:
        assert world.engine.counters["workers_lost"] < 10
        world.kill(handle)
        world.start(handle)
    assert "workers die or hang as they load it" in request.outcome.message
