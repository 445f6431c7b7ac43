import pytest

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidBoardError, TooLargeError


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[1, 2, 3], [4, 7, 6], [7, 8, 0]], "tile 7 appears twice .* 5 is missing. If you mean repeated tiles"),
        ([[1, 0], [0, 2]], "If you mean several blanks, give the goal as rows"),
        ([[1, 2], [3, 4]], r"tile 4 at row 2, column 2 .* no blank \(0\)"),
        ([[1, 2], [-3, 0]], "tile -3 at row 2, column 1"),
        ([[1, 2], [0]], "row 2 of the board has 1 cells"),
        ([[1, 2.5], [3, 0]], "row 1, column 2 .* 2.5"),
        ([[True, 2], [3, 0]], "row 1, column 1 .* true"),
        ([[1, [2]], [3, 0]], "row 1, column 2 .* an array"),
        ([1, 2, 3, 0], "row 1 .* array of tiles"),
        ([[]], "row 1 of the board is empty"),
        ([], "no rows"),
        ("1 2 3 0", "array of rows"),
    ],
)
def test_a_bad_board_is_refused_with_its_fault(rows, words):
    with pytest.raises(InvalidBoardError, match=words):
        Board.from_rows(rows)


def test_whole_floats_are_tiles():
    assert [type(tile) for tile in Board.from_rows([[1.0, 2], [3, 0.0]]).tiles] == [int] * 4


@pytest.mark.parametrize("rows", [[list(range(101))], [[tile] for tile in range(101)]])
def test_a_side_past_the_limit_is_too_large(rows):
    with pytest.raises(TooLargeError, match="at most 100"):
        Board.from_rows(rows)
