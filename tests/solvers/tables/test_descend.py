import random

import pytest

from support.proofs import run_with_tables
from support.puzzles import distances
from support.shapes import small_shapes
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.tables.catalog import table_sets
from taquin.solvers.tables.exact import Descend


@pytest.mark.parametrize("shape", [Shape(2, 2), *small_shapes(2, 3), *small_shapes(2, 4), Shape(3, 3)], ids=str)
def test_solutions_are_shortest(shape):
    (exact,) = table_sets(shape, "best")
    truth = list(distances(shape).items())
    for tiles, length in [truth[0], truth[-1], *random.Random(0).choices(truth, k=100)]:
        run = run_with_tables(Descend(tables=exact), Problem(shape, tiles))
        assert [len(found.moves) for found in run.solutions] == run.bounds == [length]
