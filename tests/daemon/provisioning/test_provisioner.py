"""The provisioner and its queue of builds, among fake workers and builders."""

from support.simulation import FakeBuilds, World, puzzle
from taquin.solvers.model.events import Cancel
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
    request, (handle,) = world.send("prepare", rows=3, cols=3), world.engine.workers
    while not request.is_over:
        assert world.engine.counters["workers_lost"] < 10
        world.kill(handle)
        world.start(handle)
    assert "workers die or hang as they load it" in request.outcome.message


def test_a_build_of_the_best_tier_goes_on_while_any_prepare_waits_for_it():
    world, best = World(seed=0, fault_rate=0, is_cold=False, workers=1), {"rows": 4, "cols": 4, "tier": "best"}
    cancelled, waiting = world.send("prepare", **best), world.send("prepare", **best, solver="idastar")
    world.engine.apply(cancelled, Cancel("cancelled"))
    assert world.finish(waiting).result["tier"] == "best"


def test_tables_of_the_best_tier_that_vanish_under_a_waiting_prepare_are_built_again():
    world = World(seed=0, fault_rate=0, is_cold=False, workers=2)
    world.kill(late := world.engine.workers[1])
    request = world.send("prepare", rows=4, cols=4, tier="best")
    while not world.engine.workers[0].resources.meets(request.plan.needs):
        world.step()
    world.built.clear()
    world.start(late)
    assert world.finish(request).result["tier"] == "best"


def test_a_count_whose_kernels_failed_during_the_search_ends():
    world, params = World(seed=0, fault_rate=0, is_cold=True, workers=1), {"solver": "astar", "all_solutions": 2}
    request = world.send("solve", board=puzzle(9, 9, 20)[0], options={"heuristic": "manhattan"}, **params)
    world.engine.provisioner._built(request.plan.needs.kernels[-1], "no room")
    result = world.finish(request).result
    assert (result["stop"], result["optimal"], result["count"]) == ("finished", True, None)
