"""The bounds on slides that need no table, against the truth."""

import random

import numba
import numpy as np
import pytest

from support.puzzles import distances, lines_from
from support.shapes import SMALL_SLIDE_SHAPES
from taquin.protocol.metric import Metric
from taquin.solvers.heuristics.geometry import geometry_of
from taquin.solvers.heuristics.slide_bound import count_crossings, new_crossings, slide_bound
from taquin.solvers.model.problem import Problem, Shape


@numba.njit
def _bounds(geometry, boards, crossings, found):
    for number in range(len(boards)):
        tiles, blank = boards[number], 0
        while tiles[blank] != geometry.home:
            blank += 1
        count_crossings(geometry, tiles, crossings)
        for first in range(2):
            found[number, first] = slide_bound(geometry, tiles, crossings, blank, first)


def bounds(shape, boards):
    """By board, and by the axis of the first slide."""
    geometry, found = geometry_of(shape), np.empty((len(boards), 2), np.int64)
    _bounds(geometry, np.array(boards), new_crossings(geometry), found)
    return found


@pytest.mark.parametrize("shape", [shape for shape in SMALL_SLIDE_SHAPES if shape.cells < 9 or not shape.home], ids=str)
def test_no_board_is_overestimated_and_only_the_goal_gets_zero(shape):
    truth = distances(shape)
    least = bounds(shape, list(truth)).min(axis=1)
    assert (least <= list(truth.values())).all()
    assert least[0] == 0 and least[1:].all()


@pytest.mark.parametrize("size", [(4, 4, 5), (5, 5, 0), (3, 8, 9), (7, 7, 24)], ids=str)
def test_no_way_back_along_random_slides_is_overestimated(size):
    shape, rng = Shape(*size, Metric.MULTI), random.Random(0)
    boards, firsts, lengths = [], [], []
    for walk in range(150):
        problem = Problem(shape, tuple(range(shape.cells)))
        for length in range(1, 20):
            axis, lines = (walk + length) % 2, lines_from(shape, problem.blank)
            letter = rng.choice([letter for letter in ("UD", "LR")[axis] if letter in lines])
            problem = problem.after(letter * min(rng.choice([1, 1, 2, 3, 7]), len(lines[letter])))
            boards.append(problem.tiles), firsts.append(axis), lengths.append(length)
    slack = lengths - bounds(shape, boards)[range(len(boards)), firsts]
    assert slack.min() == 0 and (slack[np.array(lengths) > 8] == 0).any()


def test_a_tile_that_is_far_from_home_counts_four_slides_a_cell():
    shape = Shape(4, 12, 0, Metric.MULTI)
    problem = Problem(shape, tuple(range(48))).after("R" * 11 + "DLLUR" * 9)
    assert problem.lower_bound < 15 < 4 * 9 <= bounds(shape, [problem.tiles]).min() <= 1 + 4 * 9
