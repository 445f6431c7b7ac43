import pickle

import pytest

from support.shapes import small_shapes
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import PooledTableSet, table_sets
from taquin.solvers.tables.layout import MOST_GROUPS, MOST_TILES, MOST_VIEWS

SIZES = [(rows, cols) for rows in range(2, 7) for cols in range(rows, 36 // rows + 1)]


def megabytes(sets):
    return sum(spec.size for spec in {spec for table_set in sets for spec in table_set.tables}) / 1e6


@pytest.mark.parametrize(("rows", "cols"), SIZES)
def test_every_view_covers_every_tile_once_within_the_budgets(rows, cols):
    for shape in {*small_shapes(rows, cols), Shape(cols, rows, 1)}:
        standard, best = table_sets(shape, "standard"), table_sets(shape, "best")
        assert standard and best[: len(standard)] == standard
        assert megabytes(standard) <= 100 and megabytes(best) <= 2000
        assert best[-1].exact == (shape.cells <= 9)
        for table_set in best:
            if not isinstance(table_set, PooledTableSet):
                assert len(table_set.views) <= MOST_VIEWS and sum(map(len, table_set.views)) <= MOST_GROUPS
            assert max(len(spec.homes) for spec in table_set.tables) <= MOST_TILES
            for view in table_set.views:
                tiles = [group.frame.index(home) for group in view for home in group.table.homes]
                assert sorted([*tiles, shape.home]) == list(range(shape.cells))


@pytest.mark.parametrize("shape", [Shape(1, 1), Shape(1, 9), Shape(2, 19), Shape(7, 7)], ids=str)
def test_lines_and_large_boards_have_no_tables(shape):
    assert table_sets(shape, "best") == ()


def test_mirrored_groups_share_a_file():
    last = table_sets(Shape(5, 5), "standard")[-1]
    assert (last.name, len(last.views), len(last.tables)) == ("6-6-6-6", 2, 2)
    assert pickle.loads(pickle.dumps(last)) in {last}


def test_a_pool_leads_with_the_standard_views_and_uses_each_of_its_tables():
    *_, standard, best = table_sets(Shape(5, 5), "best")
    views = best.views
    assert (best.name, len(set(views)), views[:2]) == ("6-6-6-6 from 60", 693, standard.views)
    assert sorted({group.table for view in views for group in view}) == sorted(best.tables)
