"""`Solver` against `Client` on a real daemon."""

import dataclasses
import inspect
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.programs import output_of
from support.puzzles import CACHE_DIR
from taquin.client import Client, DaemonError, InvalidParamsError, TaquinError
from taquin.solvers import Solver

BOARD = [[5, 1, 7, 3], [9, 2, 11, 4], [13, 6, 15, 8], [0, 10, 14, 12]]
HARD = [[8, 6, 7], [2, 5, 4], [3, 0, 1]]
INCIDENTAL = "elapsed", "stats", "solver", "heuristic", "weight", "warm"


@pytest.fixture
def client(daemon):
    with Client(daemon.endpoint) as client:
        yield client


def outcome(method, *arguments, **keywords):
    try:
        fields = dataclasses.asdict(method(*arguments, **keywords))
    except TaquinError as error:
        return type(error), error.message, error.data
    return {name: value for name, value in fields.items() if name not in INCIDENTAL}


@pytest.mark.parametrize("name", ["solve", "stream", "hint", "scramble", "verify", "review", "prepare"])
def test_it_has_the_clients_arguments(name):
    assert inspect.signature(getattr(Solver, name)) == inspect.signature(getattr(Client, name))


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("solve", [BOARD], {"optimal": True}),
        ("solve", [np.array(HARD)], {"all_solutions": 3, "notation": "numbers"}),
        ("solve", [tuple(map(tuple, HARD))], {"solver": "rows", "notation": "cells", "metric": "multi"}),
        ("solve", [[[2, 1], [3, 0]]], {}),
        ("solve", [[[1, 1], [3, 0]]], {}),
        ("solve", [BOARD], {"time_limit": -1}),
        ("solve", [BOARD], {"known": "LL"}),
        ("solve", [BOARD], {"goal": object()}),
        ("hint", [[[1, 2, 3], [4, 5, 6], [0, 7, 8]]], {"time_limit": 30, "notation": "tile"}),
        ("scramble", [4, 4], {"seed": 3, "distance": 30}),
        ("scramble", [30, 30], {"seed": 3}),
        ("solve", [[[2, 1, 3], [0, 4, 5]]], {"alike": [[1, 2]], "optimal": True}),
        ("verify", [HARD, "R2"], {}),
    ],
)
def test_it_gives_the_clients_results_and_errors(solver, client, name, arguments, keywords):
    here, there = (outcome(getattr(each, name), *arguments, **keywords) for each in (solver, client))
    assert here == there


def test_a_stream_gives_shorter_solutions_with_their_nodes_and_last_the_reply(solver):
    *improvements, reply = solver.stream(solver.scramble(4, 4, seed=5).board, optimal=True)
    lengths, nodes = [each.length for each in improvements], [each.stats["expanded"] for each in improvements]
    assert lengths == sorted(set(lengths), reverse=True) and nodes == sorted(nodes) and nodes[-1] > 0
    assert (reply.length, reply.stop) == (lengths[-1], "optimal")
    assert improvements[0].heuristic is None and reply.heuristic in ("pattern-db", "learned")


def test_leaving_a_stream_cancels_it_and_the_reply_can_still_be_read(solver):
    stream = solver.stream(solver.scramble(5, 5, seed=1).board, optimal=True)
    for solution in stream:
        if solution.length < 150:
            break
    *_, reply = stream
    assert reply.stop == "cancelled" and reply.length <= solution.length


def test_a_hint_says_whether_it_is_warm(solver, client):
    assert solver.hint(HARD).warm is client.hint(HARD).warm is True


def test_background_priority_keeps_its_time_limit(solver):
    board = solver.scramble(5, 5, seed=1).board
    assert solver.solve(board, priority="background", time_limit=0.05).stop == "time_limit"


def test_threads_share_one(solver, client):
    boards = [client.scramble(3, 3, seed=seed).board for seed in range(40)]
    with ThreadPoolExecutor(4) as threads:
        lengths = list(threads.map(lambda board: solver.solve(board, solver="astar").length, boards))
    assert lengths == [each.length for each in client.solve_many(boards)]


def test_a_client_says_where_a_function_belongs(client):
    with pytest.raises(InvalidParamsError, match=r"only taquin\.solvers\.Solver"):
        client.solve(BOARD, solver="astar", options={"heuristic": len})


def test_a_cache_that_cannot_be_written_is_named_after_a_first_answer(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TAQUIN_CACHE_DIR", str(tmp_path / "file" / "cache"))
    stream = Solver().stream(HARD)
    assert next(stream).solver == "fringe"
    with pytest.raises(DaemonError, match=r"cannot fill the cache .*TAQUIN_CACHE_DIR"):
        next(stream)


def test_it_needs_no_socket_library(daemon):
    code = f"import sys; from taquin.solvers import Solver; print(Solver().solve({HARD}).length, 'zmq' in sys.modules)"
    env = os.environ | {"TAQUIN_CACHE_DIR": str(CACHE_DIR)}
    assert output_of([sys.executable, "-P", "-c", code], env).split() == ["31", "False"]
