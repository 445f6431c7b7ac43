"""Manhattan distance and linear conflict, against the truth and against their definitions."""

from bisect import bisect_left

import numba
import numpy as np
import pytest

from support.puzzles import distances, random_walk, shuffled, walked
from support.shapes import small_shapes
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.heuristics.linear_conflict import linear_conflict, linear_conflict_change
from taquin.solvers.heuristics.manhattan import manhattan, manhattan_change
from taquin.solvers.model.problem import LETTERS, Problem, Shape


@numba.njit
def estimates(geometry, boards):
    return [(manhattan(geometry, tiles), linear_conflict(geometry, tiles)) for tiles in boards]


@numba.njit
def changes(geometry, tiles, source, target):
    tile = tiles[source]
    return (
        manhattan_change(geometry, tile, source, target),
        linear_conflict_change(geometry, tiles, tile, source, target),
    )


def estimate(problem):
    return estimates(geometry_of(problem.shape), np.array([problem.tiles]))[0]


def conflicts_by_definition(problem):
    shape = problem.shape
    rows = [range(row * shape.cols, (row + 1) * shape.cols) for row in range(shape.rows)]
    leaving = 0
    for line in rows + [range(col, shape.cells, shape.cols) for col in range(shape.cols)]:
        at_home = [tile for cell in line if (tile := problem.tiles[cell]) in line and tile != shape.home]
        tails = []
        for tile in at_home:
            place = bisect_left(tails, tile)
            tails[place : place + 1] = [tile]
        leaving += len(at_home) - len(tails)
    return leaving


@pytest.mark.parametrize(("rows", "cols"), [(2, 3), (2, 4), (3, 3)])
def test_never_exceed_the_truth_and_share_its_parity(rows, cols):
    for shape in small_shapes(rows, cols):
        truth = distances(shape)
        optimal = np.array(list(truth.values()))
        plain, with_conflicts = np.array(estimates(geometry_of(shape), np.array(list(truth)))).T
        assert (plain <= with_conflicts).all()
        assert (with_conflicts <= optimal).all()
        assert ((optimal - plain) % 2 == 0).all()
        assert (plain < with_conflicts).any()


def test_three_reversed_tiles_count_as_two_that_must_leave():
    assert estimate(Problem(Shape(2, 3), (0, 1, 2, 5, 4, 3))) == (4, 8)


@pytest.mark.parametrize(("rows", "cols"), [(2, 2), (3, 5), (5, 5), (7, 4), (2, 100), (100, 2), (3, 70), (100, 100)])
def test_match_their_definitions_whole_and_move_by_move(rows, cols):
    shape = Shape(rows, cols, rows * cols // 3)
    geometry = geometry_of(shape)
    for seed, problem in enumerate([shuffled(shape, 0), walked(shape, 300, 1)]):
        tiles, blank, values = np.array(problem.tiles), problem.blank, np.array(estimate(problem))
        assert tuple(values) == (problem.manhattan, problem.manhattan + 2 * conflicts_by_definition(problem))
        for letter in random_walk(Shape(rows, cols, blank), 1000, seed):
            source = int(geometry.neighbours[blank, LETTERS.index(letter)])
            values += changes(geometry, tiles, source, blank)
            tiles[[blank, source]], blank = tiles[[source, blank]], source
            assert tuple(values) == estimates(geometry, tiles[None])[0]
