import os
import random

import pytest

from support.rules import COMBINATIONS, play, random_case, shortest, small_case
from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.metric import Metric
from taquin.protocol.scramble.walk import Random
from taquin.protocol.shuffling import shuffle_solved
from taquin.protocol.solvability import find_obstacle, is_decided
from taquin.solvers.constructive import search
from taquin.solvers.constructive.task import Fringe, Rows
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context

CASES = int(os.environ.get("TAQUIN_FUZZ_CASES", "400"))


def solve(board, task=Fringe(), metric=Metric.SINGLE):  # noqa: B008
    """The moves, once they are seen to solve the board, or None."""
    context = Context(Problem(Shape(board.rows, board.cols, 0, metric), ()), classed=board)
    for found in filter(None, search.run(task, context)):
        assert play(board, found.moves).is_solved, board
        assert "".join(metric.pieces(found.moves)) == found.moves
        return found.moves
    return None


def shuffled(rows, cols, wanted, seed):
    """`wanted` has no open cell."""
    sources = shuffle_solved(ClassedBoard(rows, cols, wanted, wanted), Random(str(seed)))
    return ClassedBoard(rows, cols, tuple(wanted[source] for source in sources), wanted)


def numbered(rows, cols, floor, seed):
    """A shuffled board with walls on all other cells."""
    classes = dict(zip(random.Random(seed).sample(sorted(floor), len(floor)), range(len(floor)), strict=True))
    return shuffled(rows, cols, tuple(classes.get(cell, WALL) for cell in range(rows * cols)), seed)


def test_solves_the_boards_that_breadth_first_search_solves():
    for seed in range(CASES):
        board, metric = small_case(seed, most_states=500).board, [*Metric][seed % 2]
        if find_obstacle(board) is None:
            moves, least = solve(board, metric=metric), shortest(board, metric)
            assert moves is not None or not is_decided(board), board
            assert moves is None or (metric.length(moves) >= least and (moves == "") == (least == 0))


def test_solves_larger_boards_under_every_combination_of_rules():
    solved = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        board = random_case(rng, rng.randint(1, 8), rng.randint(2, 8), COMBINATIONS[seed % len(COMBINATIONS)]).board
        if find_obstacle(board) is None and is_decided(board):
            assert solve(board, rng.choice([Rows(), Fringe()]), rng.choice([*Metric])) is not None, board
            solved += 1
    assert solved > CASES / 2


def test_solves_mazes_that_have_no_square_of_four_cells():
    for seed in range(CASES // 8):
        rng = random.Random(seed)
        rows, cols, floor = rng.randint(4, 7), rng.randint(4, 7), set()
        for cell in rng.sample(range(rows * cols), rows * cols):
            corners = [cell - up * cols - left for up in (0, 1) for left in (0, 1)]
            squares = [{first, first + 1, first + cols, first + cols + 1} for first in corners if (first + 1) % cols]
            floor |= set() if any(square - {cell} <= floor for square in squares) else {cell}
        assert solve(numbered(rows, cols, floor, seed)) is not None


@pytest.mark.parametrize("blanks", [(0, 1), (0, 2), (0, 5)])
def test_two_blanks_solve_either_parity_wherever_they_start(blanks):
    for order in (1, 2, 3, 4), (2, 1, 3, 4):
        tiles = list(order)
        for cell in blanks:
            tiles.insert(cell, BLANK)
        assert solve(ClassedBoard(2, 3, tuple(tiles), (1, 2, 3, 4, BLANK, BLANK))) is not None


def test_solves_the_largest_board_with_walls():
    floor = {cell for cell in range(256) if cell % 7 or cell % 3}
    assert len(solve(numbered(16, 16, floor, 1))) < 4 * 16**3


@pytest.mark.parametrize("side", [8, 20])
def test_a_partial_goal_stops_once_it_is_met(side):
    whole = shuffled(side, side, (*range(1, side * side), BLANK), 0)
    wanted = (*range(1, side + 1), *[ANYTHING] * (side * side - side))
    top_row = whole._replace(tiles=tuple(min(tile, side + 1) for tile in whole.tiles), wanted=wanted)
    moves = solve(top_row)
    assert len(moves) < 3 * len(solve(whole)) / side
    assert not play(top_row, moves[:-1]).is_solved


def test_look_alike_tiles_go_to_cells_nearby():
    stripes = (*(1 + cell // 30 % 2 for cell in range(898)), BLANK, BLANK)
    assert len(solve(shuffled(30, 30, stripes, 0))) < 30**3
