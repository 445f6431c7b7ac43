import random
from itertools import groupby

import pytest

from support.puzzles import random_walk
from taquin.protocol import verify as verify_module
from taquin.protocol.errors import InvalidParamsError, TooLargeError
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import Replay, after, undo
from taquin.protocol.requests import read_params
from taquin.protocol.results import Verdict
from taquin.solvers.model.problem import Shape

BOARD = [[1, 2, 3], [0, 4, 6], [7, 5, 8]]  # RDR solves it
ONE_SLIDE = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]


def judge(moves, board=BOARD, **params):
    """The verdict, and how often it paused."""
    replay, pauses = verify_module.verify(read_params("verify", {"board": board, "moves": moves, **params})), 0
    try:
        while True:
            next(replay)
            pauses += 1
    except StopIteration as end:
        return Verdict(**end.value), pauses


@pytest.mark.parametrize("moves", ["RDR", "rdr", " R, d,\nR ", "R1D01R", "R 1 U0 D R", "RD1R1"])
def test_loose_writing(moves):
    assert judge(moves)[0] == Verdict(solved=True, length=3, illegal_at=None, message="solved in 3 moves")


def test_other_notations():
    assert judge("LUL", notation="tile")[0].solved
    assert judge([4, 5, 8], notation="numbers")[0].solved


@pytest.mark.parametrize(
    ("moves", "notation", "index", "words"),
    [
        ("L", "blank", 0, "1st is illegal, as it is L and the blank is at the left edge"),
        ("R2U3", "blank", 3, "4th"),
        ("DD", "tile", 1, "top edge"),
        ("R" + "9" * 100_000, "blank", 2, "3rd"),
        ("R" + "0" * 100_000 + "3", "blank", 2, "right edge"),
        ([4, 8], "numbers", 1, "not next to the blank"),
        ([4, 0], "numbers", 1, "2nd"),
        ([10**30], "numbers", 0, "1st"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_first_illegal_move_is_named(moves, notation, index, words):
    verdict, _ = judge(moves, notation=notation)
    assert (verdict.solved, verdict.length, verdict.illegal_at) == (False, index, index)
    assert words in verdict.message


def test_legal_moves_that_fall_short():
    verdict, _ = judge("RD")
    assert (verdict.solved, verdict.length, verdict.illegal_at, verdict.solved_in) == (False, 2, None, None)
    assert "1 tile out of place" in verdict.message


@pytest.mark.parametrize(("moves", "notation", "other"), [("LUL", "blank", "tile"), ("RDR", "tile", "blank")])
def test_the_other_convention_is_pointed_out(moves, notation, other):
    verdict, _ = judge(moves, notation=notation)
    assert (verdict.solved, verdict.solved_in) == (False, other)
    assert f"notation {other}" in verdict.message


@pytest.mark.parametrize(
    ("moves", "position"), [("RDX", 2), ("2R", 0), ("LLLL?", 4), ("R1 2", 3), ("R,2", 2), ("R\u0663", 1)]
)
def test_malformed_letters(moves, position):
    with pytest.raises(InvalidParamsError, match=f"at position {position}$"):
        judge(moves)


def test_counts_cannot_multiply_past_the_limit(monkeypatch):
    monkeypatch.setattr(verify_module, "MAX_MOVES", 50_000)
    with pytest.raises(TooLargeError):
        judge("L99R99" * 1000, [[*range(1, 100), 0]])


def test_long_solutions_in_every_form_with_pauses():
    goal, rng = standard_goal("blank-first", 6, 6), random.Random(1)
    walk = random_walk(Shape.of(goal), 45_000, seed=1)
    board, moves = after(goal, walk), undo(walk)
    runs = [(letter, len(list(run))) for letter, run in groupby(moves)]
    forms = [
        ("blank", moves),
        ("blank", " ".join(moves)),
        ("blank", "".join(f"{letter}{count}" for letter, count in runs)),
        ("blank", "".join(f"{letter} {count}," if rng.random() < 0.001 else letter * count for letter, count in runs)),
        ("numbers", Replay(board).play(moves)),
    ]
    for notation, written in forms:
        verdict, pauses = judge(written, board.to_rows(), goal="blank-first", notation=notation)
        assert (verdict.solved, verdict.length) == (True, len(moves))
        assert pauses >= 5


@pytest.mark.parametrize(
    ("moves", "notation", "single", "multi"),
    [
        ("R R", "blank", 2, 1),
        ("L2", "tile", 2, 1),
        ("RRLR", "blank", 4, 3),
        ([8], "numbers", 2, 1),
        ([7, 8], "numbers", 2, 2),  # each click counts, though one would have done
        ([8, 6], "cells", 2, 1),
        ([7, 6, 8, 7], "cells", 2, 2),
    ],
)
def test_slides_are_counted(moves, notation, single, multi):
    verdict, _ = judge(moves, ONE_SLIDE, notation=notation, metric="multi")
    assert (verdict.solved, verdict.length, verdict.counts) == (True, multi, {"single": single, "multi": multi})
    assert verdict.message.startswith(f"solved in {multi} slide")


def test_single_moves_are_also_counted_in_slides():
    for moves, notation in ("RR", "blank"), ([7, 8], "numbers"), ([7, 6, 8, 7], "cells"):
        verdict, _ = judge(moves, ONE_SLIDE, notation=notation)
        assert (verdict.length, verdict.counts) == (2, {"single": 2, "multi": 1})


@pytest.mark.parametrize(
    ("moves", "notation", "metric", "index", "length", "words"),
    [
        ("RRUUU", "blank", "multi", 4, 2, "5th letter is illegal"),
        ([8, 1], "numbers", "multi", 1, 1, "2nd is illegal, as its tile is not in line with the blank"),
        ([8], "numbers", "single", 0, 0, "not next to the blank. They do solve it in the metric multi"),
        ([8, 6, 7, 6], "cells", "multi", 1, 1, "must be the blank's cell, which is 8"),
        ([9, 6], "cells", "multi", 0, 0, "not in line"),
        ([-1, 6], "cells", "multi", 0, 0, "not in line"),
        ([8, 6, 6, 8] * 2000 + [6, 6], "cells", "multi", 4000, 4000, "4,001st"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_illegal_slide_or_pair_of_cells_is_named(moves, notation, metric, index, length, words):
    verdict, _ = judge(moves, ONE_SLIDE, notation=notation, metric=metric)
    assert (verdict.solved, verdict.illegal_at, verdict.length) == (False, index, length)
    assert words in verdict.message


@pytest.mark.parametrize(
    ("moves", "words"), [([8], "two numbers a move"), ([[8, 6]], "one flat array"), ("RR", "an array of cells")]
)
def test_malformed_cells(moves, words):
    with pytest.raises(InvalidParamsError, match=words):
        judge(moves, notation="cells")


def test_clicks_cannot_multiply_past_the_limit(monkeypatch):
    monkeypatch.setattr(verify_module, "MAX_MOVES", 50_000)
    with pytest.raises(TooLargeError):
        judge([1, 99] * 1000, [[*range(1, 100), 0]], notation="numbers", metric="multi")
