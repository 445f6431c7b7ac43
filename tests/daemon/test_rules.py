"""Every combination of rules, through a real daemon, against plain breadth-first search."""

import asyncio
import os
import random
from functools import cache
from itertools import chain, groupby

import pytest

from support import rules as reference
from taquin.client import AsyncClient, Client, UnsolvableError
from taquin.protocol.metric import Metric

CASES = max(len(reference.COMBINATIONS), int(os.environ.get("TAQUIN_FUZZ_CASES", "0")) // 1000)
RACE = [[-1] * 5, [-1, 1, 2, 3, -1], [-1, 4, 5, 6, -1], [-1, 1, 2, 3, -1], [-1] * 5]
RACE_TILES = [[1, 1, 1, 1, 2], [2, 2, 2, 3, 3], [3, 3, 4, 4, 4], [4, 5, 5, 5, 5], [6, 6, 6, 6, 0]]


@pytest.fixture(scope="module")
def connection(daemon):
    connection = daemon.connect()
    connection.call("prepare", rows=3, cols=3, locked=[5])
    return connection


@cache
def cases(metric):
    """At least one of each combination, with its true length."""
    seeds = range(CASES * (metric is Metric.MULTI), CASES * (1 + (metric is Metric.MULTI)))
    found = (reference.small_case(seed, most_states=1500) for seed in seeds)
    return [(params | {"metric": str(metric)}, board, reference.shortest(board, metric)) for params, board in found]


def click(board, clicked, blank, metric):
    """The reference's board after a move that counts one."""
    down, right = (new - old for new, old in zip(divmod(clicked, board.cols), divmod(blank, board.cols), strict=True))
    assert not (down and right)
    assert metric is Metric.MULTI or abs(down + right) == 1
    return reference.play(board, chr(reference.SELECT + blank) + "D" * down + "U" * -down + "R" * right + "L" * -right)


def after_clicks(board, cells, metric):
    for clicked, blank in zip(cells[::2], cells[1::2], strict=True):
        board = click(board, clicked, blank, metric)
    return board


def classed(rows, like, like_rows):
    """Another board of the same puzzle."""
    classes = dict(zip((tile for row in like_rows for tile in row), like.tiles, strict=True))
    return like._replace(tiles=tuple(classes[tile] for row in rows for tile in row))


@pytest.mark.parametrize("metric", Metric)
def test_solve_finds_the_shortest_solution_or_says_that_there_is_none(connection, metric):
    unsolvable = 0
    for params, board, length in cases(metric):
        if length is None:
            unsolvable += 1
            assert connection.error("solve", params, optimal=True)["data"]["kind"] == "unsolvable", params
            continue
        request = connection.send("solve", params, optimal=True, stream=True, notation="cells")
        best = connection.result(request)
        assert (best["length"], best["optimal"], best["goal"]) == (length, True, params["goal"]), params
        for solution in *connection.streamed(request), best:
            assert after_clicks(board, solution["moves"], metric).is_solved
            assert solution["lower_bound"] <= length <= solution["length"] == len(solution["moves"]) // 2
        verdict = connection.call("verify", params, moves=best["moves"], notation="cells")
        assert (verdict["solved"], verdict["counts"]) == (True, best["counts"])
        if length:
            assert not connection.call("verify", params, moves=best["moves"][:-2], notation="cells")["solved"]
            again = connection.call("solve", params, known=best["moves"], notation="cells", time_limit=0)
            assert again["length"] == length
    assert unsolvable > 2


@pytest.mark.parametrize("metric", Metric)
def test_a_first_answer_comes_without_time_in_the_default_notation(connection, metric):
    for params, board, length in cases(metric):
        has_several_blanks = board.tiles.count(0) > 1
        if length is None or (has_several_blanks and "locked" in params):
            continue
        first = connection.call("solve", params, time_limit=0)
        assert first["lower_bound"] <= length <= first["length"]
        assert first["notation"] == ("cells" if has_several_blanks else "blank")
        if has_several_blanks:
            assert after_clicks(board, first["moves"], metric).is_solved
        else:
            assert reference.play(board, first["moves"]).is_solved
            assert first["counts"] == {"single": len(first["moves"]), "multi": len([*groupby(first["moves"])])}


@pytest.mark.parametrize("metric", Metric)
def test_following_hints_ends_even_for_a_player_who_strays(connection, metric):
    for params, board, length in cases(metric):
        if length is None:
            assert connection.error("hint", params, time_limit=30)["data"]["kind"] == "unsolvable", params
            continue
        tiles, rng, most = [tile for row in params["board"] for tile in row], random.Random(length), length
        while True:
            rows = [tiles[start : start + board.cols] for start in range(0, len(tiles), board.cols)]
            hint = connection.call("hint", params, board=rows, notation="cells", time_limit=30)
            assert hint["lower_bound"] <= reference.shortest(board, metric) <= hint["remaining"] <= most
            assert after_clicks(board, hint["moves"], metric).is_solved
            if board.is_solved:
                assert (hint["move"], hint["remaining"]) == (None, 0)
                break
            (clicked, blank), most = hint["move"], hint["remaining"] - 1
            assert hint["tile"] == tiles[clicked]
            step = (board.cols if (clicked - blank) % board.cols == 0 else 1) * (1 if clicked > blank else -1)
            if rng.random() < 0.15:
                _, blank, letters = rng.choice([*reference.children(board, board.tiles, metric)])
                step = {"U": -board.cols, "D": board.cols, "L": -1, "R": 1}[letters[0]]
                clicked, most = blank + step * len(letters), most + 2
            board = click(board, clicked, blank, metric)
            for cell in range(blank, clicked, step):
                tiles[cell], tiles[cell + step] = tiles[cell + step], 0


@pytest.mark.parametrize("metric", Metric)
def test_a_scramble_is_solvable_and_as_far_as_asked(connection, metric):
    for seed, (params, board, length) in enumerate(cases(metric)):
        sized = params | {"rows": board.rows, "cols": board.cols, "seed": seed}
        shuffled = classed(connection.call("scramble", sized)["board"], board, params["board"])
        assert reference.shortest(shuffled, metric) is not None
        if length is not None:
            exact = classed(connection.call("scramble", sized, distance=length)["board"], board, params["board"])
            assert reference.shortest(exact, metric) == length


@pytest.mark.parametrize(
    "rules", [{"alike": [[1, 2, 3]]}, {"locked": [6], "metric": "multi"}, {"goal": [[1, 2, 3, 4], *[[-1] * 4] * 3]}]
)
def test_a_scramble_that_takes_proofs(connection, rules):
    board = connection.call("scramble", rules, rows=4, cols=4, seed=3, distance=14, time_limit=120)["board"]
    assert connection.call("solve", rules, board=board, optimal=True)["length"] == 14


def test_a_scramble_too_large_to_prove_says_so(connection):
    goal = [list(range(1, 21)), *[[-1] * 20] * 19]
    error = connection.error("scramble", rows=20, cols=20, goal=goal, seed=0, distance=200, time_limit=120)
    assert error["data"]["kind"] == "too_large"
    assert "distance takes a proof" in error["message"]


def test_other_rules_are_not_taken_for_the_plain_puzzle(connection):
    """Small boards have a path of their own, and hints are remembered."""
    board = [[2, 3, 1], [4, 5, 6], [7, 8, 0]]
    for method, field in ("solve", "length"), ("hint", "remaining"):
        rules = {}, {"alike": [[1, 2, 3]]}, {"alike": [[1], []], "locked": []}
        assert [connection.call(method, each, board=board)[field] for each in rules] == [16, 0, 16]
        assert connection.error(method, board=board, locked=[5])["data"]["kind"] == "unsolvable"


def test_numbers_need_not_be_consecutive(connection):
    puzzle = {"board": [[10, 20], [0, 9999]], "goal": [[10, 20], [9999, 0]]}
    assert connection.call("solve", puzzle, notation="numbers")["moves"] == [9999]
    assert connection.call("hint", puzzle)["tile"] == 9999
    assert connection.error("solve", puzzle | {"board": [[20, 10], [0, 9999]]})["data"]["kind"] == "unsolvable"
    assert connection.call("scramble", puzzle, rows=2, cols=2, distance=0)["board"] == puzzle["goal"]


@pytest.mark.parametrize(
    ("params", "index", "words"),
    [
        ({"locked": [2], "moves": "U"}, 0, "it is U and tile 2 is locked"),
        ({"locked": [2], "moves": [2], "notation": "numbers"}, 0, "tile 2 is locked"),
        ({"locked": [6], "moves": [4, 6], "notation": "numbers", "metric": "multi"}, 1, "tile 6 is locked"),
        ({"locked": [7], "moves": "RR"}, 1, "the blank is at the right edge"),
        (
            {"board": [[1, 0, 0, 2]], "goal": [[0, 0, 1, 2]], "moves": [0, 2], "metric": "multi"},
            0,
            "1 has no tile",
        ),
        ({"board": [[1, 0, 0, 2]], "goal": [[0, 0, 1, 2]], "moves": [0, 1, 2, 3]}, 1, "a blank's cell, and 3 is not"),
    ],
)
def test_verify_says_what_is_in_the_way(connection, params, index, words):
    verdict = connection.call("verify", {"board": [[1, 2, 3], [4, 0, 6], [7, 5, 8]]} | params)
    assert verdict["illegal_at"] == index
    assert words in verdict["message"]


def test_both_clients_play_rubiks_race(daemon, connection):
    async def solve_two(board):
        async with AsyncClient(daemon.endpoint) as client:
            hint = await client.hint(board, goal=RACE, alike=[(1, 2)], locked=())
            return hint, [best async for best in client.solve_many([board] * 2, goal=RACE, optimal=True)]

    with Client(daemon.endpoint) as client:
        assert client.prepare(5, 5, goal=RACE, board=RACE_TILES)["tables"] == []
        board = client.scramble(5, 5, goal=RACE, board=RACE_TILES, seed=1, distance=12, time_limit=120).board
        assert sorted(chain(*board)) == sorted(chain(*RACE_TILES))
        hint, solutions = asyncio.run(solve_two(board))
        assert [best.length for best in solutions] == [12, 12]
        assert client.verify(board, hint.moves, goal=RACE, alike=[{1, 2}]).solved
        with pytest.raises(UnsolvableError, match="is cut off"):
            client.solve([[2, 1, 3], [4, 5, 6], [7, 8, 0]], locked={3, 4, 5})
