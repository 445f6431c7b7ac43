"""Programs written against release a33ebd3 keep working. If a test here fails, mend the code: never the record.

That release printed a33ebd3.txt, by running support/public.py, and wrote the keys, which guard nothing but this test.
"""

import sys
import zlib
from pathlib import Path

import pytest

from support.programs import output_of
from support.public import flags, python_names
from taquin.client import Client, Verdict

HERE = Path(__file__).parent
BOARD = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]
GOAL = [[1, 2, 3], [4, 5, 6], [7, 8, 0]]
SIZE = {"rows": 3, "cols": 3, "goal": "blank-last", "stream": False}
# Every param of each method; then the result's values, and its fields whose values vary.
EXCHANGES = {
    "solve": (
        {"board": BOARD, "goal": GOAL, "solver": "weighted-astar", "time_limit": 60, "optimal": True, "stream": True}
        | {"options": {"heuristic": "manhattan", "weights": [2, 1]}, "target_length": 2, "known": [7, 8]}
        | {"max_workers": 1, "priority": "background", "notation": "numbers", "all_solutions": 2},
        {"moves": [7, 8], "notation": "numbers", "length": 2, "lower_bound": 2, "optimal": True, "stop": "optimal"}
        | {"goal": GOAL, "solutions": [[7, 8]], "count": 1, "first_moves": [7]},
        "solver elapsed stats warm",
    ),
    "hint": (
        {"board": BOARD, "goal": GOAL, "notation": "tile", "time_limit": 1, "known": "LL"},
        {"move": "L", "tile": 7, "remaining": 2, "moves": "LL", "lower_bound": 2, "optimal": True},
        "",
    ),
    "scramble": (
        SIZE | {"seed": 1, "distance": 10, "time_limit": 60},
        {"board": [[4, 1, 3], [5, 0, 6], [2, 7, 8]], "seed": 1},
        "",
    ),
    "verify": (
        {"board": BOARD, "goal": GOAL, "moves": "LL", "notation": "blank"},
        {"solved": False, "length": 0, "illegal_at": 0, "solved_in": "tile"},
        "message",
    ),
    "prepare": (SIZE | {"tier": "standard"}, {"tier": "standard"}, "tables elapsed"),
    "initialize": ({}, {"protocol": 1}, "version instance methods solvers limits"),
    "ping": ({}, {}, "instance"),
    "status": (
        {},
        {},
        "pid version instance endpoint uptime workers jobs queue tables memory counters latency warnings",
    ),
    "daemon/keep": ({}, {}, ""),
}


def test_every_python_name_and_parameter_and_every_flag_is_still_there():
    released = (HERE / "a33ebd3.txt").read_text(encoding="utf-8").splitlines()
    assert set(released) - {*python_names(), *flags()} == set()


@pytest.mark.parametrize("method", EXCHANGES)
def test_a_released_request_gets_its_released_result(daemon, method):
    params, values, varying = EXCHANGES[method]
    result = daemon.connect().call(method, params)
    assert {name: result[name] for name in values} == values
    assert result.keys() >= set(varying.split())


def test_the_methods_and_solvers_are_still_offered(daemon):
    greeting = daemon.connect().call("initialize")
    assert set(greeting["methods"]) >= {*EXCHANGES, "daemon/stop"}
    assert set(greeting["solvers"]) >= {"auto", "rows", "fringe", "astar", "weighted-astar", "beam", "idastar"}


def test_a_verdict_can_still_be_compared_and_hashed(daemon):
    with Client(daemon.endpoint) as client:
        assert {client.verify(BOARD, "RR")} == {
            Verdict(solved=True, length=2, illegal_at=None, message="solved in 2 moves")
        }


@pytest.mark.parametrize(
    ("module", "flag"), [("taquin.client.cli", "--version"), ("taquin.solvers.learned.train", "--output")]
)
def test_the_modules_still_run(daemon, module, flag):
    assert flag in output_of([sys.executable, "-P", "-m", module, "--help"], daemon.env)


@pytest.mark.parametrize(
    ("goal", "checksum"), [("blank-last", 2496808791), ("blank-first", 3348785092), ("snail", 289056590)]
)
def test_seeds_give_the_released_boards_on_many_sizes(daemon, goal, checksum):
    """protocol/test_scramble.py has those that take a proof."""
    uniform = [(rows, cols, None) for rows in range(1, 8) for cols in range(1, 8)]
    exact = [(1, 9, 3), (7, 1, 2), (2, 2, 5), (3, 2, 15), (2, 4, 20), (3, 3, 12), (4, 4, 6), (5, 8, 6)]
    with Client(daemon.endpoint) as client:
        boards = [
            client.scramble(rows, cols, goal=goal, seed=seed, distance=distance).board
            for rows, cols, distance in uniform + exact
            for seed in (0, 7)
        ]
    assert zlib.crc32(str(boards).encode()) == checksum


def test_released_keys_admit_a_client(start_daemon):
    keys = HERE / "keys"
    guarded = start_daemon("--key", keys / "server.key_secret", "--allow", keys / "clients", "--workers", 1)
    with Client(
        guarded.endpoint, server_key=keys / "server.key", client_key=keys / "clients/alice.key_secret"
    ) as client:
        assert client.verify(BOARD, "RR").solved
