import pytest

from taquin.protocol.board import Board
from taquin.protocol.moves import IllegalMoveError, Replay, after, undo

BOARD = Board.from_rows([[1, 2, 3], [0, 4, 6], [7, 5, 8]])
WRITTEN = {"blank": "RDR", "tile": "LUL", "numbers": [4, 5, 8]}


@pytest.mark.parametrize("notation", WRITTEN)
def test_each_notation_is_written_and_read_back(notation):
    assert Replay(BOARD).write("RDR", notation) == WRITTEN[notation]
    replay = Replay(BOARD)
    assert replay.read(WRITTEN[notation], notation) == "RDR"
    assert replay.board.to_rows() == [[1, 2, 3], [4, 5, 6], [7, 8, 0]]


@pytest.mark.parametrize(("moves", "index"), [("L", 0), ("UU", 1), ("DD", 1), ("RRR", 2), ([4, 7], 1), ([0], 0)])
def test_the_first_illegal_move_is_named(moves, index):
    replay = Replay(BOARD)
    with pytest.raises(IllegalMoveError) as illegal:
        replay.read(moves, "blank" if isinstance(moves, str) else "numbers")
    assert illegal.value.index == replay.length == index


def test_undo_takes_moves_back():
    assert after(BOARD, "RDRUU" + undo("RDRUU")) == BOARD
