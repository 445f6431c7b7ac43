import re
import subprocess
import sys

import pytest

from support.puzzles import distances, run_task, shuffled
from support.shapes import SMALL_SHAPES
from taquin.protocol.metric import Metric
from taquin.solvers.constructive import search
from taquin.solvers.constructive.task import Fringe, Rows
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context

both_solvers = pytest.mark.parametrize("task", [Rows(), Fringe()], ids=lambda task: task.solver)


def solve(task, problem):
    (solution,) = run_task(task, problem, seconds_left=lambda: 0).solutions
    assert not re.search("UD|DU|LR|RL", solution.moves)
    return solution.moves


@both_solvers
@pytest.mark.parametrize("shape", [*SMALL_SHAPES, Shape(3, 2), Shape(2, 3, 5)], ids=str)
def test_solves_small_boards_for_every_home(task, shape):
    boards = list(distances(shape).items())
    for tiles, optimal in boards[:: 1 + len(boards) // 400]:
        length = len(solve(task, Problem(shape, tiles)))
        assert length >= optimal
        assert (length == 0) == (optimal == 0)


@both_solvers
@pytest.mark.parametrize("metric", Metric)
def test_solves_every_shape(task, metric):
    sides = (1, 2, 3, 4, 5, 7, 12, 19)
    for seed, (rows, cols) in enumerate([(rows, cols) for rows in sides for cols in sides] * 3 + [(2, 100), (100, 3)]):
        solve(task, shuffled(Shape(rows, cols, seed * 7 % (rows * cols), metric), seed))


@both_solvers
@pytest.mark.parametrize("metric", Metric)
def test_a_solved_board_needs_no_moves_wherever_its_blank_is(task, metric):
    assert {solve(task, Problem(Shape(5, 7, home, metric), tuple(range(35)))) for home in range(35)} == {""}


@both_solvers
def test_takes_fewer_slides_when_it_counts_them(task):
    single, multi = (
        sum(Metric.MULTI.length(solve(task, shuffled(Shape(5, 5, 0, metric), seed))) for seed in range(30))
        for metric in Metric
    )
    assert multi < 0.98 * single


def test_rows_and_fringe_fill_the_board_in_their_own_order():
    problem = shuffled(Shape(6, 6), 1)
    last_rows, last_column = range(24, 36), range(5, 36, 6)

    def moves_until_placed(moves, cells):
        return next(n for n in range(len(moves)) if all(problem.after(moves[:n]).tiles[cell] == cell for cell in cells))

    by_rows, by_fringe = solve(Rows(), problem), solve(Fringe(), problem)
    assert moves_until_placed(by_rows, last_rows) < moves_until_placed(by_rows, last_column)
    assert moves_until_placed(by_fringe, last_column) < moves_until_placed(by_fringe, last_rows)


def test_the_largest_board_is_solved_in_slices_and_carried_diagonally():
    problem = shuffled(Shape(100, 100), 0)
    *pauses, solution = search.run(Fringe(), Context(problem))
    assert len(pauses) > 300
    assert len(solution.moves) < 2.8 * 100**3
    assert problem.is_solved_by(solution.moves)


def test_needs_neither_numba_nor_numpy():
    code = f"import sys, {search.__name__}; assert not {{'numba', 'numpy'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
