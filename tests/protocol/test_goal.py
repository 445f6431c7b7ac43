from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError, UnsolvableError
from taquin.protocol.goal import Goal, read_goal, standard_goal
from taquin.protocol.moves import IllegalMoveError, after


def reachable_from(board):
    found, frontier = {board}, [board]
    for current in frontier:
        for move in "UDLR":
            try:
                child = after(current, move)
            except IllegalMoveError:
                continue
            if child not in found:
                found.add(child)
                frontier.append(child)
    return found


@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (1, 4), (4, 1), (2, 2), (2, 3), (3, 2)])
@settings(max_examples=5, derandomize=True, deadline=None)
@given(data=st.data())
def test_solvability_is_what_moves_can_reach(rows, cols, data):
    goal = Board(rows, cols, tuple(data.draw(st.permutations(range(rows * cols)))))
    boards = (Board(rows, cols, tiles) for tiles in permutations(range(rows * cols)))
    assert {board for board in boards if Goal.of(goal).is_reachable_from(board)} == reachable_from(goal)


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2, 3], [8, 0, 4], [7, 6, 5]],
        [[1, 2, 3, 4], [10, 11, 0, 5], [9, 8, 7, 6]],
        [[1, 2], [0, 3], [5, 4]],
        [[1], [2], [0]],
        [[1, 2, 0]],
        [[0]],
    ],
)
def test_the_snail_runs_clockwise_and_ends_in_the_blank(rows):
    assert standard_goal("snail", len(rows), len(rows[0])).to_rows() == rows


def test_a_goal_must_be_known():
    with pytest.raises(InvalidParamsError, match="'spiral'"):
        read_goal("spiral", 2, 2)


def test_an_unsolvable_board_is_told_the_goals_that_it_can_reach():
    with pytest.raises(UnsolvableError, match="snail") as refusal:
        standard_goal("blank-last", 3, 3).require_reachable_from(Board.from_rows([[2, 6, 8], [0, 3, 4], [1, 7, 5]]))
    assert refusal.value.reachable_goals == ["snail"]
