import copy
import dataclasses
import json
import pickle
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from taquin.client import Client, Grid, InvalidBoardError, InvalidParamsError

ROWS = [[1, 2, 3], [0, 5, 6], [4, 7, 8]]


def shown(value):
    """The picture's words, and how many of its tiles move."""
    root = ElementTree.fromstring(value._repr_svg_())
    return [text.text for text in root.findall(".//{*}text")], len(root.findall(".//{*}animateTransform"))


@pytest.mark.parametrize(
    ("moves", "keywords"),
    [
        ("DRR", {}),
        ("d r2", {}),
        ("ULL", {"notation": "tile"}),
        (np.array([4, 8]), {"notation": "numbers", "metric": "multi"}),
    ],
)
def test_moves_in_any_notation_give_a_new_board(moves, keywords):
    grid = Grid(np.array(ROWS))
    assert grid.play(moves, **keywords).is_solved
    assert (json.loads(json.dumps(grid)), grid.is_solved) == (ROWS, False)


def test_it_keeps_to_its_rules():
    grid = Grid([[2, 1, 3], [4, 5, 6], [7, 0, 8]], alike=[{1, 2}], locked=[5])
    assert grid.play("R").is_solved and pickle.loads(pickle.dumps(grid)).play("R").is_solved
    with pytest.raises(InvalidParamsError, match=r"^the 1st .*illegal") as caught:
        grid.play("U")
    assert caught.value.data == {"illegal_at": 0}
    with pytest.raises(InvalidBoardError, match="tile 1 appears twice"):
        Grid([[1, 1], [2, 0]])


@pytest.mark.parametrize(
    ("board", "goal", "moves"),
    [
        ("A B/_ C", "A B/C _", "R"),
        ("# taquin: goal=blank-first\n1 0/2 3", None, "L"),
        ("# taquin: alike=1,2\n2 1/0 3", None, "R"),
        ("3 1 2/0 4 5", "1 2 ?/? ? ?", "URR"),
    ],
)
def test_it_keeps_the_goal_and_the_rules_that_text_gave_it(solver, board, goal, moves):
    grid = Grid(board, goal=goal)
    assert grid.play(moves).is_solved and not grid.is_solved and shown(grid)
    assert solver.verify(grid, moves).solved


def test_a_method_takes_its_rules_unless_it_is_given_others(daemon):
    grid = Grid([[1, 0], [2, 3]], goal="blank-first")
    with Client(daemon.endpoint) as client:
        assert client.solve(grid).moves == next(iter(client.solve_many([grid]))).moves == "L"
        assert client.solve(grid, goal=[[1, 3], [2, 0]]).moves == "D"


def test_boards_and_solutions_show_as_pictures(daemon, solver):
    assert shown(Grid(ROWS)) == (list("12345678"), 0)
    with Client(daemon.endpoint) as client:
        for each in client, solver:
            assert shown(each.scramble(2, 3, seed=1, goal="snail")) == (list("12345"), 0)
            assert shown(each.scramble(2, 3, seed=1, goal="A B C/D E _")) == (list("12345"), 0)
            assert shown(each.review(moves="RDLURD").best)[0][-1] == "6 moves, optimal"
            assert shown(each.solve(ROWS, metric="multi", notation="numbers")) == (
                [*"12345678", "2 slides, optimal"],
                3,
            )
            assert shown(next(each.stream(ROWS, goal=[[1, 2, 3], [4, -1, -1], [-1, -1, -1]])))[1] >= 1


def test_a_result_is_still_plain_data_and_shows_no_board_that_has_changed(solver):
    board = copy.deepcopy(ROWS)
    solution = solver.solve(board)
    assert vars(solution) == dataclasses.asdict(solution) == vars(pickle.loads(pickle.dumps(solution)))
    board[0][:2] = 2, 1
    assert solution._repr_svg_() is None and copy.copy(solution)._repr_svg_() is None
