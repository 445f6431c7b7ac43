import random

import pytest

from support.rules import shortest
from taquin.protocol.metric import Metric
from taquin.protocol.rules import read_puzzle


def rows_of(tiles, cols):
    return [tiles[start : start + cols] for start in range(0, len(tiles), cols)]


def beam(solver, board, goal, metric=Metric.SINGLE, width=2000):
    solution = solver.solve(board, goal=goal, metric=metric, solver="beam", options={"width": width}, time_limit=60)
    assert solver.verify(board, solution.moves, goal=goal, metric=metric).length == solution.length
    return solution.length


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("cols", [4, 3], ids=["4x4", "5x3"])
def test_a_wide_beam_finds_the_shortest_solution_of_a_few_tiles(solver, metric, cols):
    cells = {4: 16, 3: 15}[cols]
    for seed in range(4):
        rng, tiles = random.Random(seed), [1, 2, 3, *[0] * (cells - 3)]
        board, goal = (rows_of(rng.sample(tiles, cells), cols) for _ in range(2))
        start, solved = read_puzzle(board, goal)
        assert beam(solver, board, goal, metric) == shortest(solved.classify(start), metric)


def test_it_uses_the_second_blank(solver):
    """The same boards with a tile in its place take many more moves."""
    with_blank = with_tile = 0
    for seed in range(6):
        board = solver.scramble(5, 5, seed=seed).board
        blanked = [[tile % 24 for tile in row] for row in board]
        with_blank += beam(solver, blanked, rows_of([*range(1, 24), 0, 0], 5), width=300)
        with_tile += beam(solver, board, "blank-last", width=300)
    assert with_blank < 0.93 * with_tile
