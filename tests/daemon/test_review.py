import random
from itertools import accumulate, pairwise

import pytest

from support import rules
from support.requests import check_solution, shuffled_rows
from taquin.protocol.board import Board
from taquin.protocol.limits import MAX_REVIEWED_MOVES
from taquin.protocol.metric import Metric
from taquin.protocol.moves import Replay, after, opposite

SHARED_MOVES = "R2ULDLULU2R3D3L3UR2U2L2"
SHARED_BOARD = [[7, 1, 0, 3], [5, 9, 2, 8], [13, 6, 11, 4], [10, 14, 15, 12]]
AMPLE = 120


@pytest.fixture
def connection(daemon):
    return daemon.connect()


def check_sums(review):
    """What holds of every review, proven or not."""
    remaining, length = review["remaining"], review["length"]
    assert len(remaining) == len(review["played"]) + 1 == length + 1
    costs = [1 + after - before for before, after in pairwise(remaining)]
    assert all(0 <= cost <= 2 for cost in costs)
    assert [(one["at"], one["cost"]) for one in review["mistakes"]] == [pair for pair in enumerate(costs) if pair[1]]
    assert review["excess"] == sum(costs) and review["best"]["length"] == remaining[0]
    assert review["solved"] == (remaining[-1] == 0) and review["proven"] == (review["stop"] == "optimal")


def game_by_fringe(connection, side, seed=0, metric="single"):
    board = shuffled_rows(side, side, seed)
    return {"board": board, "moves": connection.call("solve", board=board, solver="fringe")["moves"], "metric": metric}


def test_a_small_game_has_exactly_the_contracts_figures(connection):
    review = connection.call("review", board=[[1, 2, 3], [4, 0, 6], [7, 5, 8]], moves="u d D, R", time_limit=AMPLE)
    wanted = {
        "board": [[1, 2, 3], [4, 0, 6], [7, 5, 8]],
        "end": [[1, 2, 3], [4, 5, 6], [7, 8, 0]],
        "solved": True,
        "length": 4,
        "counts": {"single": 4, "multi": 3},
        "played": ["U", "D", "D", "R"],
        "remaining": [2, 3, 2, 1, 0],
        "mistakes": [{"at": 0, "cost": 2, "better": "D"}],
        "excess": 2,
        "proven": True,
        "stop": "optimal",
    }
    assert {name: review[name] for name in wanted} == wanted
    assert review["best"]["moves"] == "DR" and review["best"]["optimal"]


@pytest.mark.parametrize(("notation", "metric"), [("tile", "single"), ("numbers", "single"), ("blank", "multi")])
def test_each_position_has_what_a_proof_of_it_gives(connection, notation, metric):
    game = game_by_fringe(connection, 4 if metric == "single" else 3, 1, metric)
    start, pieces = Board.from_rows(game["board"]), Metric(metric).pieces(game["moves"])
    moves = Replay(start, Metric(metric)).write(game["moves"], notation)
    review = connection.call("review", game, moves=moves, notation=notation, time_limit=AMPLE)
    check_sums(review)
    check_solution(game["board"], review["best"])

    def shortest(board):
        return connection.call("solve", board=board.to_rows(), metric=metric, optimal=True)["length"]

    boards = list(accumulate(pieces, after, initial=start))
    assert review["proven"] and review["remaining"] == list(map(shortest, boards))
    for mistake in review["mistakes"]:
        replay = Replay(boards[mistake["at"]], Metric(metric))
        replay.read([mistake["better"]] if notation == "numbers" else mistake["better"], notation)
        assert replay.length == 1 and shortest(replay.board) == review["remaining"][mistake["at"]] - 1


@pytest.mark.parametrize("metric", Metric)
def test_games_under_every_combination_of_rules_agree_with_breadth_first_search(connection, metric):
    reviewed = 0
    for seed in range(1, len(rules.COMBINATIONS)):
        (params, board), rng = rules.small_case(seed, most_states=200), random.Random(seed)
        params = params | {"metric": metric, "notation": "cells", "time_limit": AMPLE}
        if rules.shortest(board, metric) is None:
            assert connection.error("review", params, moves=[])["data"]["kind"] == "unsolvable"
            continue
        boards, cells = [board], []
        for _ in range(30 if seed % 8 == 1 else rng.choice([0, 4, 8])):
            if onward := list(rules.children(board, boards[-1].tiles, metric)):
                tiles, blank, letters = rng.choice(onward)
                step = {"U": -board.cols, "D": board.cols, "L": -1, "R": 1}[letters[0]]
                boards, cells = [*boards, board._replace(tiles=tiles)], [*cells, blank + step * len(letters), blank]
        review = connection.call("review", params, moves=cells)
        check_sums(review)
        shortest = {each: rules.shortest(each, metric) for each in set(boards)}
        assert review["proven"] and review["remaining"] == [shortest[each] for each in boards], seed
        assert connection.call("verify", params, moves=review["best"]["moves"], time_limit=None)["solved"]
        for mistake in (one for one in review["mistakes"] if review["remaining"][one["at"]]):
            moves = cells[: 2 * mistake["at"]] + mistake["better"]
            assert connection.call("review", params, moves=moves)["remaining"][-1] < review["remaining"][mistake["at"]]
            break
        reviewed += 1
    assert reviewed > 40


def test_two_clicks_that_could_have_been_one_slide_are_a_mistake(connection):
    board = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]
    for limit in (0, AMPLE):
        review = connection.call(
            "review", board=board, moves=[7, 8], notation="numbers", metric="multi", time_limit=limit
        )
        assert review["remaining"] == [1, 1, 0] and review["mistakes"] == [{"at": 0, "cost": 1, "better": 8}]


def test_no_move_is_better_on_a_board_that_is_solved(connection):
    review = connection.call("review", board=[[1, 2, 3], [4, 5, 6], [7, 8, 0]], moves="LR")
    assert review["mistakes"] == [{"at": 0, "cost": 2, "better": None}] and review["best"]["moves"] == ""


@pytest.mark.parametrize(
    ("params", "board"),
    [
        ({"moves": SHARED_MOVES, "notation": "tile"}, SHARED_BOARD),
        ({"moves": opposite(SHARED_MOVES), "metric": "multi", "time_limit": 0}, SHARED_BOARD),
        ({"board": SHARED_MOVES, "notation": "tile"}, SHARED_BOARD),
        ({"moves": "RD"}, [[0, 1], [3, 2]]),
        ({"moves": "R2"}, [[0, 1, 2]]),
        ({"moves": "R30", "time_limit": 60}, [list(range(31))]),
        ({"moves": ""}, [[0]]),
        ({"moves": "UL", "goal": "blank-first"}, [[1, 3], [2, 0]]),
        ({"moves": "RDL", "goal": "snail"}, [[0, 1], [3, 2]]),
        ({"moves": "LUR", "goal": "snail"}, [[1, 2, 3], [7, 8, 4], [6, 0, 5]]),
        ({"moves": "DR", "goal": [[1, 2, 3], [4, 5, 6], [7, 8, 0]]}, [[1, 2, 3], [4, 0, 6], [7, 5, 8]]),
        ({"moves": [1, 2], "notation": "numbers", "goal": [[1, 2], [3, 0]]}, [[0, 1], [3, 2]]),
        ({"moves": [2, 0], "notation": "cells", "metric": "multi", "goal": [[1, 1, 0]]}, [[0, 1, 1]]),
    ],
)
def test_the_moves_alone_tell_the_board(connection, params, board):
    review = connection.call("review", {"time_limit": 0} | params)
    check_sums(review)
    assert review["board"] == board and review["solved"]


@pytest.mark.parametrize(
    ("params", "kind", "words"),
    [
        ({"moves": SHARED_MOVES}, "invalid_params", "They can in the notation tile"),
        ({"moves": "RDLLUR2LU"}, "invalid_params", "give the board"),
        ({"moves": [1], "notation": "numbers"}, "invalid_params", "do not tell the board's size"),
        ({"moves": "R", "goal": [[-1, -1], [3, 0]]}, "invalid_params", "open cells"),
        ({"moves": "RX"}, "invalid_params", "'X' at position 1"),
        ({"board": SHARED_BOARD}, "invalid_params", "moves is missing"),
        ({"board": SHARED_BOARD, "moves": "DRR"}, "invalid_params", "the 3rd is illegal"),
        ({"board": [[2, 1], [3, 0]], "moves": "L"}, "unsolvable", "cannot reach"),
        ({"moves": "LR" * (MAX_REVIEWED_MOVES // 2) + "R"}, "too_large", "10,000 letters"),
        ({"moves": "R0" * 1_000_000}, "too_large", "10,000 letters"),
        ({"moves": "R30D30"}, "too_large", "31x31"),
        ({"board": shuffled_rows(21, 20), "moves": ""}, "too_large", "400 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_game_that_cannot_be_reviewed_is_refused_with_the_cause(connection, params, kind, words):
    error = connection.error("review", params)
    assert error["data"]["kind"] == kind and words in error["message"]


def test_an_illegal_move_comes_with_its_place_and_the_notation_that_fits(connection):
    data = connection.error("review", board=SHARED_BOARD, moves=SHARED_MOVES)["data"]
    assert data == {"kind": "invalid_params", "illegal_at": 1, "solved_in": "tile"}


@pytest.mark.parametrize("limit", [0, 0.2])
@pytest.mark.parametrize("played", [100, None])
def test_a_review_that_runs_out_of_time_is_still_consistent(connection, played, limit):
    game = game_by_fringe(connection, 5)
    request = connection.send("review", game, moves=game["moves"][:played], time_limit=limit, stream=True)
    check_sums(review := connection.result(request))
    check_solution(game["board"], review["best"])
    assert review["stop"] == "time_limit" and review["solved"] == (played is None) and not connection.streamed(request)


def test_a_cancel_gives_the_review_so_far(connection):
    game = game_by_fringe(connection, 5)
    request = connection.send("review", game, time_limit=10_000, stream=True)
    connection.await_notification(request, "taquin/progress", lambda progress: progress.get("fraction", 0) > 0.15)
    connection.cancel(request)
    check_sums(review := connection.result(request))
    assert review["stop"] == "cancelled" and review["mistakes"] and review["best"]["length"] < len(game["moves"])


def test_the_longest_game_is_reviewed(connection):
    review = connection.call("review", board=SHARED_BOARD, moves="DLUR" * (MAX_REVIEWED_MOVES // 4), time_limit=AMPLE)
    check_sums(review)
    assert review["proven"] and review["remaining"][:-12] == review["remaining"][12:]


def test_a_cold_cache_gives_a_review_at_once(start_daemon, tmp_path):
    connection = start_daemon(cache=tmp_path).connect()
    game = {"board": [[4, 1, 0], [6, 8, 5], [7, 2, 3]], "moves": "DLLURDRDLURULDRDLURULDDR"}
    check_sums(review := connection.call("review", game, time_limit=0.1))
    assert not review["warm"] and not review["proven"] and review["stop"] == "time_limit"


def test_a_review_in_the_callers_process_is_the_daemons(connection, solver):
    game = game_by_fringe(connection, 3)
    review, wanted = solver.review(**game, time_limit=AMPLE), connection.call("review", game, time_limit=AMPLE)
    assert review.proven and review.remaining == wanted["remaining"] and review.mistakes[0].cost == 2
    assert review.best.stats.keys() == {"expanded", "generated"} and "<polyline" in review._repr_svg_()
