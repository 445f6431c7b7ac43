"""The metric multi through a real daemon, mixed with the other features."""

import asyncio
import random
import zlib
from itertools import pairwise

import numpy as np
import pytest

from support.puzzles import distances, random_slides
from support.requests import check_solution, shuffled_rows
from taquin.client import AsyncClient, Client
from taquin.protocol.board import Board
from taquin.protocol.goal import read_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import NOTATIONS, IllegalMoveError, Replay, after, opposite, undo
from taquin.protocol.names import SOLVERS
from taquin.protocol.rules import read_puzzle
from taquin.solvers.model.problem import Problem

MULTI = Metric.MULTI
TWO_SLIDES = [[1, 2, 3], [0, 5, 6], [4, 7, 8]]


@pytest.fixture
def connection(daemon):
    return daemon.connect()


def fewest(board, goal="blank-last", metric=MULTI):
    problem, _ = Problem.of(*read_puzzle(board, goal), metric)
    return distances(problem.shape)[problem.tiles]


@pytest.mark.parametrize(("rows", "cols", "goal"), [(3, 3, "blank-last"), (4, 2, [[7, 1], [0, 3], [2, 6], [5, 4]])])
def test_every_solver_in_every_notation_agrees_with_breadth_first_search(connection, rows, cols, goal):
    rules = {"goal": goal, "metric": "multi"}
    connection.call("prepare", rules, rows=rows, cols=cols)
    for seed, (solver, notation) in enumerate((solver, notation) for solver in SOLVERS for notation in NOTATIONS):
        board = shuffled_rows(rows, cols, seed, goal)
        params = {**rules, "board": board, "notation": notation}
        options = {"width": 200} if solver == "beam" else None
        request = connection.send("solve", params, solver=solver, options=options, stream=True, time_limit=60)
        result, stream = connection.result(request), connection.streamed(request)
        for solution in *stream, result:
            check_solution(board, solution, goal)
            assert solution["lower_bound"] <= fewest(board, goal) <= solution["length"]
        assert all(earlier["length"] > later["length"] for earlier, later in pairwise(stream))
        assert result["optimal"] or solver in ("rows", "fringe", "beam")
        verdict = connection.call("verify", params, moves=result["moves"])
        assert (verdict["solved"], verdict["length"], verdict["counts"]) == (True, result["length"], result["counts"])


def test_the_metrics_do_not_mix_on_one_board(connection):
    connection.call("prepare", rows=3, cols=3, metric="multi")
    for seed in range(10):
        board = shuffled_rows(3, 3, seed)
        for metric in Metric:
            assert connection.call("solve", board=board, metric=metric)["length"] == fewest(board, metric=metric)
            hint = connection.call("hint", board=board, metric=metric, time_limit=60)
            assert (hint["remaining"], hint["optimal"]) == (fewest(board, metric=metric), True)


@pytest.mark.parametrize("size", [(1, 1), (1, 7), (5, 1)])
def test_a_single_line_takes_one_slide_at_most(connection, size):
    for seed, solver in enumerate(SOLVERS):
        board = shuffled_rows(*size, seed)
        result = connection.call("solve", board=board, metric="multi", solver=solver, notation="cells")
        check_solution(board, result)
        assert result["optimal"] and result["length"] == (board[-1][-1] != 0)
        assert connection.call("hint", board=board, metric="multi")["remaining"] == result["length"]


def test_known_is_read_as_clicks_which_are_joined(connection):
    params = {"board": TWO_SLIDES, "metric": "multi", "solver": "rows", "notation": "numbers"}
    result = connection.call("solve", params, known=[4, 7, 8])
    assert (result["moves"], result["length"], result["solver"]) == ([4, 8], 2, "known")
    assert "move 1," in connection.error("solve", params, known=[4, 6])["message"]
    assert "move 1," in connection.error("solve", params, known=[4, 8], metric="single")["message"]


def test_a_target_counts_slides_and_known_is_never_made_longer(connection):
    goal = read_goal("snail", 6, 7)
    walk = random_slides(goal, 40, 1)
    params = {"board": after(goal, walk).to_rows(), "goal": "snail", "metric": "multi", "known": undo(walk)}
    met = connection.call("solve", params, target_length=40, time_limit=60)
    assert (met["stop"], met["length"], met["counts"]["single"]) == ("target_length", 40, len(walk))
    missed = connection.call("solve", params, target_length=3, time_limit=60)
    assert missed["stop"] == "target_length" and 3 < missed["lower_bound"] <= missed["length"] <= 40


@pytest.mark.parametrize("notation", ["numbers", "cells"])
def test_a_long_solution_goes_out_and_comes_back(connection, notation):
    params = {"board": shuffled_rows(25, 20), "metric": "multi", "notation": notation}
    result = connection.call("solve", params, solver="fringe")
    check_solution(params["board"], result)
    again = connection.call("solve", params, solver="fringe", known=result["moves"])
    assert result["counts"]["single"] > 16_000 and again["moves"] == result["moves"]
    assert connection.call("verify", params, moves=result["moves"])["counts"] == result["counts"]


def shortest_solutions(board, goal):
    if not (left := fewest(board.to_rows(), goal)):
        yield ""
    for slide in (letter * tiles for letter in "UDLR" for tiles in (1, 2, 3)):
        try:
            child = after(board, slide)
        except IllegalMoveError:
            continue
        if fewest(child.to_rows(), goal) < left:
            yield from (slide + rest for rest in shortest_solutions(child, goal))


@pytest.mark.parametrize("notation", NOTATIONS)
def test_all_shortest_solutions(connection, notation):
    goals = "blank-last", [[7, 1], [0, 3], [2, 6], [5, 4]]
    boards = [[8, 6, 7], [2, 5, 4], [3, 0, 1]], shuffled_rows(4, 2, 5, goals[1])
    for rows, goal in zip(boards, goals, strict=True):
        board = Board.from_rows(rows)
        expected = sorted(shortest_solutions(board, goal))
        written = [Replay(board, MULTI).write(moves, notation) for moves in expected]
        firsts = [Replay(board, MULTI).write_one(slide, notation) for slide in set(map(MULTI.first, expected))]
        result = connection.call("solve", board=rows, goal=goal, metric="multi", notation=notation, all_solutions=5)
        assert result["solutions"] == (sorted(written) if notation == "tile" else written)[:5]
        assert (result["count"], result["first_moves"]) == (len(expected), sorted(firsts))
    line = connection.call("solve", board=[[0, 1, 2]], metric="multi", notation=notation, all_solutions=5)
    assert line["first_moves"] == [{"blank": "RR", "tile": "LL", "numbers": 2, "cells": [2, 0]}[notation]]


@pytest.mark.parametrize(
    ("size", "notation", "time_limit"), [((3, 3), "cells", None), ((6, 7), "numbers", 0), ((7, 6), "tile", 0)]
)
def test_following_hints_ends_and_straying_costs_only_the_stray_slides(connection, size, notation, time_limit):
    rng, board, goal = random.Random(1), Board.from_rows(shuffled_rows(*size, 1, "snail")), read_goal("snail", *size)
    params = {"goal": "snail", "metric": "multi", "notation": notation, "time_limit": time_limit}
    most, strays = 10**6, [8, 1, 2, 5]
    while (hint := connection.call("hint", params, board=board.to_rows()))["move"] is not None:
        moves = Replay(board, MULTI).read(hint["moves"], notation)
        assert after(board, moves) == goal and hint["lower_bound"] <= hint["remaining"] == MULTI.length(moves) <= most
        slide = MULTI.first(moves)
        assert hint["move"] == Replay(board, MULTI).write_one(slide, notation)
        assert hint["tile"] == board.tiles[after(board, slide).blank]
        if strays and rng.random() < 0.3:
            board, most = after(board, random_slides(board, strays[-1], rng.random())), hint["remaining"] + strays.pop()
        else:
            board, most = after(board, slide), hint["remaining"] - 1
    assert (board, hint["remaining"], hint["optimal"], strays) == (goal, 0, True, [])


def test_a_hint_takes_known_in_clicks(connection):
    goal = read_goal("blank-last", 6, 7)
    board = after(goal, walk := random_slides(goal, 50, 2))
    known = Replay(board, MULTI).write(undo(walk), "cells")
    hint = connection.call("hint", board=board.to_rows(), metric="multi", notation="cells", known=known)
    assert (hint["remaining"], hint["moves"], hint["move"]) == (50, known, known[:2])


# Games store these seeds. If this test fails, mend the code: never the boards.
@pytest.mark.parametrize(
    ("size", "distance", "checksum"),
    [((3, 3), 24, 353557200), ((2, 5), 18, 3820358669), ((6, 7), 14, 2738405526), ((12, 12), 20, 598374670)],
)
def test_a_scramble_has_its_distance_in_slides_and_its_board_for_ever(connection, size, distance, checksum):
    params = {"rows": size[0], "cols": size[1], "metric": "multi", "seed": 1, "time_limit": 120}
    board = connection.call("scramble", params, distance=distance)["board"]
    assert connection.call("solve", board=board, metric="multi", solver="idastar")["length"] == distance
    assert zlib.crc32(str(board).encode()) == checksum
    assert connection.call("scramble", params) == connection.call("scramble", params, metric="single")


def test_an_unknown_metric_and_a_distance_that_no_board_has_are_refused(connection):
    assert "single, multi" in connection.error("solve", board=TWO_SLIDES, metric="mtm")["message"]
    assert "than 24 slides" in connection.error("scramble", rows=3, cols=3, metric="multi", distance=25)["message"]


def test_a_long_line_is_hinted_whole_slides_at_a_time(connection):
    goal = read_goal("blank-last", 21, 20)
    board = after(goal, walk := random_slides(goal, 700, 3))
    params = {"metric": "multi", "notation": "tile", "known": opposite(undo(walk))}
    for most in 700, 699:
        hint = connection.call("hint", params, board=board.to_rows())
        moves, params["known"] = opposite(hint["moves"]), None
        assert after(board, moves) == goal and hint["remaining"] == MULTI.length(moves) <= most
        board = after(board, opposite(hint["move"]))


def test_both_clients_take_the_metric(daemon):
    async def solve_many():
        async with AsyncClient(daemon.endpoint) as client:
            return [each async for each in client.solve_many([TWO_SLIDES], metric="multi", notation="cells")]

    with Client(daemon.endpoint) as client:
        *_, best = client.stream(TWO_SLIDES, metric="multi", notation="cells")
        assert client.verify(TWO_SLIDES, np.array(best.moves), metric="multi", notation="cells").counts == best.counts
    for solution in best, *asyncio.run(solve_many()):
        assert (solution.moves, solution.metric, solution.counts) == ([6, 3, 8, 6], "multi", {"single": 3, "multi": 2})
