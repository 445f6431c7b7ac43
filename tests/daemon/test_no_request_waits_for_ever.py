"""Crowds with short limits, and workers and builders that never get anywhere."""

import asyncio
import os
import signal

import psutil
import pytest

from support.faulty_daemon import wait_until
from support.puzzles import CACHE_DIR
from support.requests import check_solution, shuffled_rows
from taquin.daemon.provisioning import builder, builder_pool
from taquin.solvers.model.resources import CACHE_CAP
from taquin.solvers.tables.exact import Descend

# Python imports it in every process. Only the daemon's children have this argument.
DYING_CHILDREN = """import os, sys
if "--multiprocessing-fork" in sys.argv and os.path.exists(__file__ + ".on"):
    os._exit(1)
"""


@pytest.mark.parametrize("params", [{"optimal": True}, {"all_solutions": 2}, {"optimal": True, "stream": True}])
@pytest.mark.parametrize(("count", "time_limit"), [(256, 0.05), (16, 0.02)])
def test_a_crowd_of_proofs_with_short_limits_is_answered(daemon, params, count, time_limit):
    connection, boards = daemon.connect(), [shuffled_rows(4, 4, seed) for seed in range(count)]
    requests = [connection.send("solve", params, board=board, time_limit=time_limit) for board in boards]
    for board, request in zip(boards, requests, strict=True):
        check_solution(board, connection.result(request))


def test_workers_that_die_at_start_fail_requests_until_one_starts(daemon, start_daemon, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DYING_CHILDREN)
    (switch := tmp_path / "sitecustomize.py.on").touch()
    connection, board = start_daemon(env={"PYTHONPATH": str(tmp_path)}).connect(), shuffled_rows(3, 3)
    asked = [
        ("prepare", {"rows": 3, "cols": 3}),
        *(("solve", {"board": board, "solver": s}) for s in ("astar", "auto")),
    ]
    for request in [connection.send(method, params) for method, params in asked]:
        error = connection.reply(request)["error"]
        assert error["data"]["stop"] == "worker_lost" and "fails each time that it starts" in error["message"]
    assert "fails each time" in connection.call("status")["warnings"][0]
    switch.unlink()
    wait_until(lambda: not connection.call("status")["warnings"])
    check_solution(board, connection.call("solve", board=board))


@pytest.mark.unix
def test_a_builder_that_is_stopped_is_killed_and_its_build_fails_in_the_end(monkeypatch, tmp_path):
    def spawn_stopped(*arguments):
        process, channel = spawn(*arguments)
        os.kill(process.pid, signal.SIGSTOP)
        stopped.append(process.pid)
        return process, channel

    async def build():
        pool, ended = builder_pool.BuilderPool(CACHE_DIR, tmp_path / "spare", CACHE_CAP, 1), asyncio.Future()
        pool.on_built, pool.dispatch = lambda item, failure: ended.set_result(failure), bool
        pool.add(Descend.module)
        return await ended

    spawn, stopped = builder.spawn, []
    monkeypatch.setattr(builder, "spawn", spawn_stopped)
    monkeypatch.setattr(builder, "HANG_SECONDS", 1)
    assert "hung" in asyncio.run(build())
    assert len(stopped) == 2 and not any(map(psutil.pid_exists, stopped))


def test_on_a_cold_cache_errors_and_hints_say_that_the_solvers_are_not_ready(start_daemon, tmp_path):
    connection, board = start_daemon("--workers", 1, cache=tmp_path).connect(), shuffled_rows(4, 4)
    astar = connection.error("solve", board=board, solver="astar", time_limit=0.01)
    scramble = connection.error("scramble", rows=4, cols=4, distance=50, time_limit=0.01)
    for error in (astar, scramble):
        assert "still compiling" in error["message"] and "prepare" in error["message"]
    assert connection.call("hint", board=board)["warm"] is False
    assert connection.call("status")["ready"] == []
