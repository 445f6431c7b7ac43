import pickle
import random
from itertools import islice, pairwise

import pytest

from support import rules as reference
from taquin.protocol.errors import InvalidBoardError, InvalidParamsError
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, Replay, moves_from_clicks, stretches
from taquin.protocol.requests import read_params
from taquin.protocol.rules import read_puzzle, read_sized_goal

SOLVED = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]
BOARD = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]


def puzzle_of(case):
    return read_puzzle(**case.params)


@pytest.mark.parametrize("metric", Metric)
def test_the_goal_and_its_bound_agree_with_breadth_first_search(metric):
    for seed in range(192):
        case = reference.small_case(seed, most_states=800)
        board, goal = puzzle_of(case)
        classed, best = goal.classify(board), reference.shortest_solution(case.board, metric)
        assert goal.is_met_by(goal.board)
        assert goal.to_rows() == case.params["goal"]
        assert pickle.loads(pickle.dumps(goal)) == goal
        assert reference.shortest(classed, metric) == (best and best[0])
        assert set(classed.tiles) >= set(range(max(classed.tiles) + 1))
        if best:
            length, moves = best
            assert min(length, 1) <= classed.lower_bound(metric) <= length == classed.round_up(length, metric)
            assert metric.length(moves) == len(metric.pieces(moves)) == length
            replay = Replay(board, metric, goal.walls)
            for move in metric.pieces(moves):
                assert not goal.is_met_by(replay.board)
                replay.play(move)
            assert goal.is_met_by(replay.board)
            assert replay.length == length


@pytest.mark.parametrize("metric", Metric)
def test_exactly_the_legal_clicks_are_made(metric):
    for seed in range(64):
        case = reference.small_case(seed)
        board, goal = puzzle_of(case)
        classed, made = goal.classify(board), set()
        for blank in range(-1, len(board.tiles) + 1):
            for clicked in range(-1, len(board.tiles) + 1):
                replay = Replay(board, metric, goal.walls)
                try:
                    moves = replay.read([clicked, blank], "cells")
                except IllegalMoveError:
                    assert replay.board == board
                    continue
                assert moves == moves_from_clicks(board, [(blank, clicked)])
                made.add(goal.classify(replay.board).tiles)
        assert made == {child for child, _, _ in reference.children(classed, classed.tiles, metric)}


@pytest.mark.parametrize("metric", Metric)
def test_moves_come_back_from_cells_whatever_pieces_they_are_written_in(metric):
    for seed in range(64):
        board, goal = puzzle_of(reference.small_case(seed))
        *_, (tiles, length, moves) = islice(reference.reachable(goal.classify(board), metric), 200)
        writer, reader = (Replay(board, metric, goal.walls) for _ in "wr")
        cells = [cell for piece in stretches(moves, 3) for cell in writer.write(piece, "cells")]
        cuts = [0, 2 * random.Random(seed).randint(0, length), None]
        again = "".join(reader.read(cells[start:stop], "cells") for start, stop in pairwise(cuts))
        assert again == moves_from_clicks(board, zip(cells[1::2], cells[::2], strict=True))
        assert len(cells) == 2 * length == 2 * writer.length == 2 * reader.length
        assert goal.classify(reader.board).tiles == goal.classify(writer.board).tiles == tiles


@pytest.mark.parametrize(
    "rules",
    [
        {"alike": [], "locked": []},
        {"alike": [[1], [], [0], [2, 2]]},
        {"goal": [[1, 2, 3], [4, 5, 6], [7, 8, -1]]},
        {"board": [[10, 20], [0, 30]], "goal": [[10, 20], [30, 0]]},
    ],
)
def test_rules_that_change_nothing_leave_the_plain_puzzle(rules):
    assert read_params("solve", {"board": BOARD, **rules}).goal.is_plain


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"alike": [[1, 2], [3, 2]]}, "tile 2 is in groups 1 and 2 of alike"),
        ({"alike": [1, 2]}, "an array of groups"),
        ({"alike": [[1, 9]]}, "group 1 of alike has tile 9, which is not on the board"),
        ({"alike": [[1, "2"]]}, "only tiles' numbers, not '2'"),
        ({"alike": [[]] * 10}, "10 groups"),
        ({"locked": 5}, "locked must be an array"),
        ({"locked": [0]}, "the blank cannot be locked"),
        ({"locked": [5, 8]}, "tile 8 is locked at row 3, column 3, away from its goal cell at row 3, column 2"),
        ({"locked": [7], "alike": [[7, 8]]}, "tile 7 is locked at row 3, column 2"),
        ({"locked": [7], "goal": [[1, 2, 3], [4, 5, 6], [7, -1, -1]]}, "tile 7 is locked at row 3, column 2"),
        ({"goal": [[1, 2, 3], [4, 5, 5], [7, 8, 0]]}, "tile 5 appears once in the board but twice .* tile 6 appears"),
        ({"goal": [[1, 2, 9], [-1] * 3, [-1] * 3]}, "tile 9 appears nowhere in the board but once in the goal$"),
        ({"goal": [[1, 2, 3], [4, 5, 6], [7, 0, 0]]}, r"the blank \(0\) appears once in the board but twice"),
        ({"goal": [[1, 2, 3], [4, 5, 6], [7, 8, -2]]}, "tile -2 at row 3, column 3 of the goal is out of range"),
        ({"board": [[1, -1], [2, 0]], "goal": [[1, -1], [2, 0]]}, "tile -1 at row 1, column 2 of the board"),
        ({"board": [[1, 1], [2, 2]], "goal": [[1, 2], [1, 2]]}, "no blank"),
        ({"board": [[1, 1], [2, 0]]}, "tile 1 appears twice .* give the goal as rows"),
        ({"board": [[1, 1], [2, 0]], "goal": [[1, 1], [0, 2]], "notation": "numbers"}, "which tile 1 moves"),
        ({"board": [[1, 0], [2, 0]], "goal": [[1, 2], [0, 0]], "notation": "blank"}, "several blanks .* use cells"),
    ],
)
def test_bad_rules_are_refused_by_name(rules, words):
    with pytest.raises(InvalidParamsError, match=words):
        read_params("solve", {"board": BOARD, **rules})


@pytest.mark.parametrize(("wanted", "misplaced"), [([[1, -1, -1]], 1), ([[-1, -1, 0]], 1), ([[1, 2, 0]], 2)])
def test_a_tile_is_misplaced_if_a_cell_lacks_it(wanted, misplaced):
    board, goal = read_puzzle([[0, 1, 2]], wanted)
    assert goal.count_misplaced(board) == misplaced


def test_a_wall_may_stand_on_an_open_cell():
    board, goal = read_puzzle(BOARD, [[1, 2, 3], [-1] * 3, [-1] * 3], locked=[7])
    assert goal.walls == {7}
    assert goal.is_met_by(board)


def test_without_a_board_the_open_cells_get_the_numbers_that_are_left():
    assert read_sized_goal(3, 3, [[1, 2, 3], [-1] * 3, [-1] * 3]).board.to_rows() == SOLVED
    assert read_sized_goal(2, 2, [[2, 2], [0, -1]]).tiles == (2, 2, 0, 1)
    with pytest.raises(InvalidBoardError, match="the goal is 1x4, but the board is 2x2"):
        read_sized_goal(2, 2, [[1, 2, 3, 0]])
