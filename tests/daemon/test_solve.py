"""`solve` through a real daemon."""

import random
from collections import deque
from itertools import pairwise

import pytest

from support.puzzles import distances
from support.requests import check_solution, endless_proof, shuffled_rows, walked_rows
from taquin.protocol.board import Board
from taquin.protocol.moves import IllegalMoveError, Replay, after
from taquin.protocol.names import HEURISTICS, SOLVERS
from taquin.protocol.rules import read_puzzle
from taquin.solvers.model.problem import Problem

EASY = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]
SETTINGS = [
    *({"solver": solver} for solver in ("auto", "rows", "fringe")),
    *({"solver": solver, "options": {"heuristic": heuristic}}
      for solver in ("astar", "weighted-astar", "idastar") for heuristic in HEURISTICS if heuristic != "zero"),
    *({"solver": "beam", "options": {"heuristic": heuristic, "width": 200}}
      for heuristic in ("manhattan", "linear-conflict", "pattern-db", "learned")),
]  # fmt: skip


@pytest.fixture
def connection(daemon):
    return daemon.connect()


def random_goal(rows, cols, rng):
    return Board(rows, cols, tuple(rng.sample(range(rows * cols), rows * cols))).to_rows()


def true_length(board, goal):
    problem, _ = Problem.of(*read_puzzle(board, goal))
    return distances(problem.shape)[problem.tiles]


@pytest.mark.parametrize(("rows", "cols"), [(2, 3), (4, 2), (3, 3)])
def test_every_solver_and_heuristic_agrees_with_breadth_first_search(connection, rows, cols):
    rng = random.Random(rows)
    for goal in ["blank-last", "snail", random_goal(rows, cols, rng)]:
        connection.call("prepare", rows=rows, cols=cols, goal=goal)
        for settings in SETTINGS * 3:
            board = shuffled_rows(rows, cols, rng.random(), goal)
            request = connection.send("solve", settings, board=board, goal=goal, stream=True, time_limit=60)
            result, truth = connection.result(request), true_length(board, goal)
            for solution in (*connection.streamed(request), result):
                check_solution(board, solution, goal)
                assert solution["lower_bound"] <= truth <= solution["length"]
            assert all(
                progress.get("lower_bound", 0) <= truth for progress in connection.streamed(request, "taquin/progress")
            )
            assert result["optimal"] or settings["solver"] in ("rows", "fringe", "beam")


@pytest.mark.parametrize("seed", range(12))
def test_any_shape_goal_and_notation_is_solved(connection, seed):
    rng = random.Random(seed)
    rows, cols = rng.sample([rng.choice([1, 2, 3, 7]), rng.randint(19, 30) if seed % 4 else 1], 2)
    goal, notation = random_goal(rows, cols, rng), rng.choice(["blank", "tile", "numbers"])
    board = shuffled_rows(rows, cols, seed, goal)
    for solver in SOLVERS if 1 in (rows, cols) else ("auto", "rows", "fringe"):
        result = connection.call("solve", board=board, goal=goal, notation=notation, solver=solver, time_limit=0.05)
        check_solution(board, result, goal)
        assert result["goal"] == goal and result["notation"] == notation
        assert result["optimal"] or 1 not in (rows, cols)


@pytest.mark.parametrize(("rows", "cols", "goal"), [(9, 12, "blank-last"), (11, 11, "snail"), (2, 20, "blank-first")])
def test_auto_beats_the_constructive_solution_on_a_large_board(connection, rows, cols, goal):
    board = shuffled_rows(rows, cols, 1, goal)
    connection.call("prepare", rows=rows, cols=cols, goal=goal)
    first = connection.call("solve", board=board, goal=goal, time_limit=0)
    assert (first["solver"], first["stop"]) == ("fringe", "time_limit")
    result = connection.call("solve", board=board, goal=goal, time_limit=60, target_length=first["length"] - 2)
    check_solution(board, result, goal)
    assert (result["solver"], result["stop"]) == ("beam", "target_length")


def test_the_largest_board_goes_out_and_comes_back_as_known(connection):
    board = shuffled_rows(100, 100)
    result = connection.call("solve", board=board, solver="fringe", notation="numbers")
    assert result["length"] == len(result["moves"]) > 10**6
    again = connection.call("solve", board=board, known=result["moves"], notation="numbers", time_limit=0)
    assert again["moves"] == result["moves"] and again["solver"] == "known"


def test_the_stream_gets_shorter_as_the_weight_falls(connection):
    board, options = shuffled_rows(5, 5), {"weights": [5, 3, 2, 1.7]}
    request = connection.send(
        "solve", board=board, solver="weighted-astar", options=options, stream=True, time_limit=60
    )
    result, stream = connection.result(request), connection.streamed(request)
    assert len(stream) > 1 and stream[-1]["moves"] == result["moves"] and result["stop"] == "finished"
    assert result["stats"]["generated"] > result["stats"]["expanded"] > 0
    for earlier, later in pairwise(stream):
        assert later["length"] < earlier["length"] and later["weight"] <= earlier["weight"]
        assert later["lower_bound"] >= earlier["lower_bound"]


def test_auto_streams_a_first_answer_and_a_cancel_gets_the_best_so_far(connection):
    board = shuffled_rows(5, 5, 3)
    request = connection.send("solve", board=board, stream=True, time_limit=100)
    connection.await_notification(request, where=lambda solution: solution["solver"] == "beam")
    connection.cancel(request)
    result, stream = connection.result(request), connection.streamed(request)
    assert stream[0]["solver"] == "fringe" and result["moves"] == stream[-1]["moves"] and result["stop"] == "cancelled"


def test_a_split_proof_agrees_with_a_star(connection):
    for seed in range(5):
        board = shuffled_rows(4, 4, seed)
        lengths = {
            connection.call("solve", settings, board=board, optimal=True)["length"]
            for settings in ({}, {"solver": "astar"}, {"solver": "idastar"}, {"max_workers": 1, "stream": True})
        }
        assert len(lengths) == 1


def test_a_proof_streams_its_rising_bound_and_an_estimate(connection):
    request = connection.send("solve", board=shuffled_rows(5, 5, 7), optimal=True, stream=True)
    connection.await_notification(request, "taquin/progress", lambda progress: "eta" in progress)
    connection.cancel(request)
    result = connection.result(request)
    bounds = [progress["lower_bound"] for progress in connection.streamed(request, "taquin/progress")]
    assert bounds == sorted(bounds) and bounds[-1] <= result["lower_bound"] < result["length"]


def test_a_shallow_large_board_is_proven(connection):
    board = walked_rows(10, 10, 40)
    result = connection.call("solve", board=board, optimal=True)
    check_solution(board, result)
    assert result["stop"] == "optimal" and result["length"] <= 40


def test_known_is_never_made_longer_and_is_checked(connection):
    result = connection.call("solve", board=EASY, solver="rows", known="LL", notation="tile")
    assert (result["moves"], result["solver"], result["stop"]) == ("LL", "known", "optimal")
    assert connection.call("solve", board=EASY, known="UDRR")["moves"] == "RR"
    assert "move 1" in connection.error("solve", board=EASY, known="RD")["message"]
    assert "do not end at the goal" in connection.error("solve", board=EASY, known="R")["message"]


def test_a_target_that_is_out_of_reach_stops_the_search(connection):
    result = connection.call("solve", board=shuffled_rows(5, 5), target_length=10, time_limit=100)
    assert result["stop"] == "target_length" and result["lower_bound"] > 10
    assert connection.call("solve", board=shuffled_rows(4, 4), target_length=10, optimal=True)["lower_bound"] > 10


def test_a_named_solver_without_a_solution_says_why(connection):
    hard = {"board": shuffled_rows(5, 5), "solver": "idastar"}
    error = connection.error("solve", hard, time_limit=0.02)
    assert (error["code"], error["data"]["kind"]) == (2, "not_found") and "time ran out" in error["message"]
    connection.cancel(request := connection.send("solve", hard))
    assert connection.reply(request)["error"]["code"] == -32800


def test_a_background_request_ends_at_its_time_limit(connection):
    assert connection.call("solve", endless_proof(), priority="background", time_limit=0.05)["stop"] == "time_limit"


def shortest_solutions(board, goal, notation):
    def extend(current, moves):
        if not (left := true_length(current.to_rows(), goal)):
            yield Replay(Board.from_rows(board)).write(moves, notation)
        for move in "DLRU":
            try:
                child = after(current, move)
            except IllegalMoveError:
                continue
            if true_length(child.to_rows(), goal) < left:
                yield from extend(child, moves + move)

    return list(extend(Board.from_rows(board), ""))


@pytest.mark.parametrize("notation", ["blank", "tile", "numbers"])
@pytest.mark.parametrize(
    ("board", "goal"),
    [([[8, 6, 7], [2, 5, 4], [3, 0, 1]], "blank-last"), (shuffled_rows(4, 2, 5, "snail"), "snail")],
)
def test_all_shortest_solutions(connection, board, goal, notation):
    expected = shortest_solutions(board, goal, notation)
    result = connection.call("solve", board=board, goal=goal, notation=notation, all_solutions=35)
    assert result["solutions"] == (expected if notation == "numbers" else sorted(expected))[:35]
    assert (result["count"], result["first_moves"]) == (len(expected), sorted({moves[0] for moves in expected}))


def test_all_solutions_of_a_solved_board_and_of_a_search_cut_short(connection):
    solved = connection.call("solve", board=[[1, 2], [3, 0]], all_solutions=5)
    assert (solved["solutions"], solved["count"], solved["first_moves"]) == ([""], 1, [])
    line = connection.call("solve", board=[[1, 2, 0, 3]], known="LRR", all_solutions=5, time_limit=0)
    assert (line["solutions"], line["count"], line["first_moves"]) == (["R"], 1, ["R"])
    cut = connection.call("solve", endless_proof(), all_solutions=5, time_limit=0.02)
    assert (cut["stop"], cut["count"], cut["first_moves"]) == ("time_limit", None, None)


def test_a_flood_of_first_answers_does_not_starve_another_clients_search(daemon, connection):
    other, quick = daemon.connect(), {"board": shuffled_rows(8, 8), "time_limit": 0}
    flood = deque(connection.send("solve", quick) for _ in range(200))
    other.send("solve", board=shuffled_rows(20, 20), solver="rows")
    for _ in range(3000):
        connection.result(flood.popleft())
        if other.socket.poll(0) and "result" in other.receive():
            break
        flood.append(connection.send("solve", quick))
    assert other.replies
    for request in flood:
        connection.result(request)


def test_many_clients_with_many_requests_each(daemon):
    connections = [daemon.connect() for _ in range(8)]
    boards = [shuffled_rows(side, side, seed) for seed in range(10) for side in (3, 5, 9)]
    sent = [(one, one.send("solve", board=board, time_limit=0.3), board) for board in boards for one in connections]
    for one, request, board in sent:
        check_solution(board, one.result(request))
