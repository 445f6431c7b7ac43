import random
from itertools import groupby

import pytest

from support.puzzles import random_walk, shuffled_board
from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import NOTATIONS, IllegalMoveError, Replay, after, stretches, undo
from taquin.solvers.model.problem import Shape

BOARD = Board.from_rows([[1, 2, 3], [0, 4, 6], [7, 5, 8]])
WRITTEN = {"blank": "RDR", "tile": "LUL", "numbers": [4, 5, 8], "cells": [4, 3, 7, 4, 8, 7]}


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


@pytest.mark.parametrize(
    ("notation", "written", "first"),
    [("blank", "RRDL", "RR"), ("tile", "LLUR", "LL"), ("numbers", [6, 8, 5], 6), ("cells", [5, 3, 8, 5, 7, 8], [5, 3])],
)
def test_a_slide_is_written_as_its_farthest_tile(notation, written, first):
    assert Replay(BOARD, Metric.MULTI).write("RRDL", notation) == written
    assert Replay(BOARD, Metric.MULTI).write_one("RR", notation) == first
    assert Replay(BOARD, Metric.MULTI).read(written, notation) == "RRDL"


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("size", [(1, 1), (1, 4), (4, 1), (2, 2), (3, 5), (5, 3)])
def test_exactly_the_tiles_within_reach_of_the_blank_can_be_clicked(metric, size):
    for seed in range(10):
        board = shuffled_board(standard_goal("blank-last", *size), seed)
        for cell, tile in enumerate(board.tiles):
            apart = sorted(abs(a - b) for a, b in zip(divmod(cell, size[1]), divmod(board.blank, size[1]), strict=True))
            for moves, notation in ([tile], "numbers"), ([cell, board.blank], "cells"):
                replay = Replay(board, metric)
                if apart[0] == 0 and (apart[1] == 1 or (apart[1] and metric is Metric.MULTI)):
                    assert after(board, replay.read(moves, notation)) == replay.board
                    assert (replay.board.blank, replay.counts) == (cell, {"single": apart[1], "multi": 1})
                else:
                    with pytest.raises(IllegalMoveError):
                        replay.read(moves, notation)
                    assert replay.board == board


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("notation", NOTATIONS)
def test_moves_written_and_read_in_pieces_come_back_and_are_counted(metric, notation):
    for seed in range(30):
        rng = random.Random(seed)
        board = shuffled_board(standard_goal("snail", rng.randint(2, 7), rng.randint(2, 7)), seed)
        moves = random_walk(Shape(board.rows, board.cols, board.blank), 60, seed)
        writer, reader = Replay(board, metric), Replay(board, metric)
        written = [writer.write(stretch, notation) for stretch in stretches(moves, rng.randint(1, 9))]
        assert [entry for piece in written for entry in piece] == [*Replay(board, metric).write(moves, notation)]
        assert "".join(reader.read(piece, notation) for piece in written) == moves
        assert reader.counts == writer.counts == {"single": 60, "multi": len(list(groupby(moves)))}
        assert reader.board == after(board, moves)
