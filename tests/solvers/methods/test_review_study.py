import random
from contextlib import suppress

import pytest

from support.fuzz import cases
from taquin.client import Grid, InvalidParamsError
from taquin.solvers.plans import review as planning


@pytest.mark.parametrize("metric", ["single", "multi"])
def test_what_the_stretches_prove_apart_is_still_proven_when_they_are_put_together(solver, monkeypatch, metric):
    """Short stretches have many seams, at which equally short solutions replace each other."""
    monkeypatch.setattr(planning, "_LEAST_STRETCH", 3)
    for seed in range(cases(25)):
        rng, grids, clicks = random.Random(seed), [Grid(solver.scramble(3, 3, seed=seed).board)], []
        while len(clicks) < 20:
            with suppress(InvalidParamsError):
                grids.append(grids[-1].play([tile := rng.randint(1, 8)], notation="numbers", metric=metric))
                clicks.append(tile)
        review = solver.review(grids[0], clicks, notation="numbers", metric=metric, time_limit=120)
        assert review.proven and review.remaining == [solver.solve(grid, metric=metric).length for grid in grids], seed
