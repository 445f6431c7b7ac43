import random
from contextlib import suppress

import pytest

from support.fuzz import cases
from taquin.client import Grid, InvalidParamsError
from taquin.protocol.pausing import complete
from taquin.protocol.requests import read_params
from taquin.solvers.methods import review_study
from taquin.solvers.methods.request import Host, Request
from taquin.solvers.methods.review import review
from taquin.solvers.plans import review as planning
from taquin.solvers.plans.plan import Offer
from taquin.solvers.runtime.local import run_task


def review_side_by_side(loader, rng, **params):
    """All tasks are handed out before any ends, as among many workers, and they end in any order."""
    request = Request("review", Host())
    request.start(review(request, read_params("review", params)))
    while not request.is_over:
        tasks = list(iter(lambda: request.offer(Offer(loader.resources, 100)), None))
        assert tasks
        for task in rng.sample(tasks, len(tasks)):
            complete(run_task(task, request, loader))
    return request.result().result


@pytest.mark.parametrize("metric", ["single", "multi"])
def test_what_stretches_prove_apart_is_still_proven_when_they_are_put_together(solver, monkeypatch, metric):
    """Short stretches have many seams, at which equally short solutions replace each other."""
    monkeypatch.setattr(planning, "_LEAST_STRETCH", 5)
    monkeypatch.setattr(review_study, "_order", lambda last, budget: [rng.randint(0, last)])  # for many rounds
    solver.prepare(3, 3, metric=metric)
    for seed in range(cases(20)):
        rng, clicks = random.Random(seed), []
        grids = [Grid(solver.scramble(3, 3, seed=seed, metric=metric).board)]
        while len(clicks) < 20:
            with suppress(InvalidParamsError):
                grids.append(grids[-1].play([tile := rng.randint(1, 8)], notation="numbers", metric=metric))
                clicks.append(tile)
        game = {"board": list(grids[0]), "moves": clicks, "notation": "numbers", "metric": metric}
        result = review_side_by_side(solver._loader, rng, **game)
        shortest = [solver.solve(list(grid), metric=metric).length for grid in grids]
        assert result["proven"] and result["remaining"] == shortest, seed
