"""The methods other than `solve`, and the wire's rules, through a real daemon."""

import random
import subprocess
import sys

import msgpack
import psutil
import pytest
import zmq

from support.faulty_daemon import wait_until
from support.fuzz import cases, mutated_messages
from support.puzzles import random_walk
from support.requests import endless_proof, shuffled_rows
from taquin.protocol import limits
from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after, undo
from taquin.protocol.wire import Refusal, Request, read_message
from taquin.solvers.model.problem import Shape

EASY = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]


@pytest.fixture
def connection(daemon):
    return daemon.connect()


def test_initialize_and_status(daemon, connection):
    greeting = connection.call("initialize", processId=1)
    assert greeting["protocol"] == 1 and "hint" in greeting["methods"] and "idastar" in greeting["solvers"]
    assert greeting["limits"]["max_side"] == 100 and greeting["instance"] == connection.call("ping")["instance"]
    request = connection.send("solve", endless_proof())
    connection.await_notification(request)
    status = connection.call("status")
    assert status["pid"] == daemon.pid and len(status["workers"]) == 2 and status["latency"]["ping"]["count"] >= 1
    assert {"id": request, "size": "6x6"}.items() <= next(j for j in status["jobs"] if j["method"] == "solve").items()
    connection.cancel(request)
    assert connection.result(request)["stop"] == "cancelled"


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
def test_only_workers_load_numba_and_they_share_the_tables(daemon, connection):
    assert not [area for area in psutil.Process(daemon.pid).memory_maps() if "llvmlite" in area.path]
    connection.call("prepare", rows=5, cols=5)
    for worker in connection.call("status")["workers"]:
        tables = [area for area in psutil.Process(worker["pid"]).memory_maps() if "/5x5-" in area.path]
        assert tables and not any(area.anonymous or area.private_clean or area.private_dirty for area in tables)


def test_the_client_loads_neither_numba_nor_numpy():
    code = "import sys, taquin.client; sys.exit('numba' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0


def test_an_unsolvable_board_is_refused(connection):
    error = connection.error("solve", board=[[2, 6, 8], [0, 3, 4], [1, 7, 5]])
    assert (error["code"], error["data"]) == (1, {"kind": "unsolvable", "reachable_goals": ["snail"]})


def test_an_open_id_cannot_be_used_again_and_only_its_owner_can_cancel_it(daemon, connection):
    request = connection.send("solve", endless_proof())
    connection.socket.send(msgpack.packb({"id": request, "method": "ping"}))
    assert connection.reply(None)["error"]["data"]["kind"] == "invalid_request"
    stranger = daemon.connect()
    stranger.cancel(request)
    stranger.call("ping")
    while connection.receive().get("method") != "$/alive":
        assert request not in connection.replies
    connection.cancel(request)
    assert connection.result(request)["stop"] == "cancelled"


@pytest.mark.parametrize("correlate", [False, True])
def test_a_req_socket_gets_only_the_reply_even_past_a_sign_of_life(daemon, correlate):
    connection = daemon.connect(zmq.REQ, req_correlate=correlate, rcvtimeo=20_000)
    assert connection.call("solve", endless_proof(), time_limit=1.2 * limits.ALIVE_SECONDS)["stop"]
    assert connection.call("solve", board=EASY)["moves"] == "RR" and not connection.notifications


def test_several_frames_and_an_oversize_message_are_refused(connection):
    connection.socket.send_multipart([b"a", b"b"])
    assert connection.reply(None)["error"]["data"]["kind"] == "invalid_request"
    error = connection.error("verify", board=EASY, moves="R" * limits.MAX_MESSAGE_BYTES)
    assert error["data"]["kind"] == "too_large"


def test_a_cancel_does_not_overtake_a_long_message(connection):
    connection.cancel(request := connection.send("solve", board=shuffled_rows(60, 60), optimal=True))
    reply = connection.reply(request)
    assert (reply.get("result") or reply["error"]["data"])["stop"] == "cancelled"


def test_past_the_limit_of_open_requests_comes_busy(daemon, connection):
    params = {**endless_proof(), "stream": False}
    requests = [connection.send("solve", params) for _ in range(limits.MAX_REQUESTS_PER_CLIENT)]
    error = connection.error("solve", board=EASY)
    assert error["code"] == 3 and error["data"]["retry_after"] > 0
    assert daemon.connect().call("solve", board=EASY)["moves"] == "RR"
    for request in requests:
        connection.cancel(request)
    for request in requests:
        connection.reply(request)


def test_every_mutated_request_gets_one_reply_and_none_is_internal(connection):
    for frame in mutated_messages(cases(2000), seed=2):
        connection.socket.send(frame)
        if isinstance(message := read_message(frame), Request | Refusal):
            if isinstance(message, Request) and is_slow(message.params):
                connection.cancel(message.id)
            reply = connection.reply(message.id)
            assert "result" in reply or reply["error"]["data"]["kind"] != "internal", reply
            connection.replies.clear()
            connection.notifications.clear()
    assert connection.call("solve", board=EASY)["moves"] == "RR"


def is_slow(params):
    return getattr(params, "time_limit", 0) > 0.01 or hasattr(params, "tier")


def test_scrambles_follow_their_seed_and_have_their_distance(connection):
    first = connection.call("scramble", rows=30, cols=20, goal="snail")
    assert connection.call("scramble", rows=30, cols=20, goal="snail", seed=first["seed"]) == first
    for side, distance in [(3, 31), (4, 50), (10, 30)]:
        board = connection.call("scramble", rows=side, cols=side, distance=distance, seed=1, time_limit=100)["board"]
        assert connection.call("solve", board=board, optimal=True)["length"] == distance
    assert connection.error("scramble", rows=4, cols=4, distance=80, time_limit=0.05)["data"]["kind"] == "not_found"


def test_verify_short_and_long(connection):
    assert connection.call("verify", board=EASY, moves="R2")["solved"]
    assert connection.call("verify", board=EASY, moves="RL" * 5000 + "D")["illegal_at"] == 10_000


def hint(connection, board, **params):
    answer = connection.call("hint", params, board=board.to_rows())
    assert after(board, answer["moves"]) == standard_goal("blank-last", board.rows, board.cols)
    assert answer["lower_bound"] <= answer["remaining"] == len(answer["moves"])
    return answer


@pytest.mark.parametrize(("side", "seed", "time_limit"), [(5, 0, None), (5, 1, 0), (7, 2, 0), (3, 3, None)])
def test_following_hints_ends_and_straying_costs_only_the_stray_moves(connection, side, seed, time_limit):
    rng, board = random.Random(seed), Board.from_rows(shuffled_rows(side, side, seed))
    answer, strays = hint(connection, board, time_limit=time_limit), 6
    while answer["move"] is not None:
        if strays and rng.random() < 0.2:
            strays, moves = strays - 1, random_walk(Shape(side, side, board.blank), rng.randint(1, 8), rng.random())
            most = answer["remaining"] + len(moves)
        else:
            moves, most = answer["move"], answer["remaining"] - 1
            assert board.tiles[after(board, moves).blank] == answer["tile"]
        board, earlier = after(board, moves), answer
        answer = hint(connection, board, time_limit=time_limit)
        assert answer["remaining"] <= most
        if moves == earlier["move"] and answer["remaining"] == most:
            assert answer["moves"] == earlier["moves"][1:]
    assert (answer["tile"], answer["remaining"], answer["optimal"]) == (None, 0, True)


def test_a_hinted_line_improves_in_the_background_and_solve_does_not_see_it(connection):
    board = Board.from_rows(shuffled_rows(5, 5, 11))
    first = hint(connection, board, time_limit=0)
    while hint(connection, board)["remaining"] == first["remaining"]:
        connection.call("solve", board=EASY)
    assert connection.call("solve", board=board.to_rows(), time_limit=0)["solver"] == "fringe"


def test_a_hint_takes_known_and_any_notation(connection):
    goal = standard_goal("blank-last", 12, 12)
    walk = random_walk(Shape(12, 12, goal.blank), 300, 0)
    assert hint(connection, after(goal, walk), known=undo(walk))["remaining"] <= 300
    for notation, move, moves in [("tile", "L", "LL"), ("numbers", 7, [7, 8])]:
        answer = connection.call("hint", board=EASY, notation=notation)
        assert (answer["move"], answer["tile"], answer["moves"]) == (move, 7, moves)


def test_sizes_named_at_start_become_ready(daemon, start_daemon):
    connection = start_daemon("--workers", 1, "--prepare", "3x2", "--prepare", "1x4-multi").connect()
    wait_until(lambda: connection.call("status")["ready"] == ["1x4-multi", "2x3", "3x2", "4x1-multi"], 150)
    assert connection.call("solve", board=shuffled_rows(3, 2))["solver"] == "table"


def test_prepare_for_one_solver_lists_only_the_tables_that_it_uses(daemon):
    connection, size = daemon.connect(), {"rows": 4, "cols": 4}
    assert connection.call("prepare", size, solver="astar")["tables"] == connection.call("prepare", size)["tables"]
    assert connection.call("prepare", size, solver="astar", options={"heuristic": "manhattan"})["tables"] == []
    assert connection.call("prepare", size, solver="auto")["tables"] == []
    assert connection.call("prepare", rows=3, cols=3, solver="auto")["tables"]
    assert connection.call("prepare", rows=1, cols=3, solver="beam")["tables"] == []
    assert "need a solver" in connection.error("prepare", size, options={"width": 3})["message"]
