"""Dying workers, bad clients and damaged caches, each against a daemon of its own."""

import os
import shutil
import sys

import psutil
import pytest

from support.faulty_daemon import wait_until
from support.puzzles import CACHE_DIR
from support.requests import check_solution, endless_proof, shuffled_rows
from support.system import IS_WINDOWS
from taquin.solvers.tables.store import _discard

HARD_4X4 = {"board": shuffled_rows(4, 4, 1), "solver": "idastar", "options": {"heuristic": "pattern-db"}}


def worker_pids(connection):
    return [worker["pid"] for worker in connection.call("status")["workers"]]


def busy_worker(connection):
    """Waits for a worker that runs a search."""
    while not (busy := [worker["pid"] for worker in connection.call("status")["workers"] if worker["task"]]):
        pass
    return busy[0]


@pytest.fixture
def own_cache(daemon, tmp_path):
    """A copy of the warm cache's kernels and 4x4 tables, to damage."""
    shutil.copytree(CACHE_DIR / "kernels", tmp_path / "kernels")
    (tmp_path / "tables").mkdir()
    for table in (CACHE_DIR / "tables").glob("4x4-*"):
        if table.stat().st_size < 50e6:
            shutil.copy(table, tmp_path / "tables")
    return tmp_path


@pytest.mark.parametrize("blow", ["kill", "suspend"])
def test_a_worker_that_dies_or_hangs_is_replaced_and_its_task_runs_again(start_daemon, blow):
    connection, board = start_daemon("--workers", 1).connect(), shuffled_rows(80, 80)
    request = connection.send("solve", board=board, solver="rows")
    getattr(psutil.Process(victim := busy_worker(connection)), blow)()
    check_solution(board, connection.result(request))
    assert victim not in worker_pids(connection)


def test_a_task_that_loses_its_worker_twice_ends_its_request_with_the_best_so_far(daemon, start_daemon):
    connection, board = start_daemon("--workers", 1).connect(), shuffled_rows(5, 5)
    known = connection.call("solve", board=board, time_limit=0)["moves"]
    request = connection.send("solve", board=board, solver="astar", known=known, options={"heuristic": "manhattan"})
    for _ in range(4):
        status = connection.call("status")
        while request not in connection.replies and [worker["task"] for worker in status["workers"]] != ["astar"]:
            status = connection.call("status")
        if request not in connection.replies:
            psutil.Process(victim := status["workers"][0]["pid"]).kill()
            wait_until(lambda: victim not in worker_pids(connection))
    result = connection.result(request)
    assert (result["stop"], result["moves"]) == ("worker_lost", known)


def test_a_search_stops_cleanly_at_the_memory_budget(daemon, start_daemon):
    connection, board = start_daemon("--memory", "64M").connect(), shuffled_rows(5, 5)
    settings = {"board": board, "time_limit": 100, "options": {"heuristic": "manhattan"}}
    assert "memory ran out" in connection.error("solve", settings, solver="astar")["message"]
    result = connection.call("solve", settings, solver="weighted-astar")
    check_solution(board, result)
    assert result["stop"] == "memory_limit" and connection.call("status")["memory"]["granted"] == 0


def test_a_vanished_clients_requests_are_cancelled(daemon):
    connection, watcher = daemon.connect(), daemon.connect()
    connection.await_notification(connection.send("solve", endless_proof()))
    connection.close()
    wait_until(lambda: watcher.call("status")["queue"]["open"] == 0)


def flood(connection, requests):
    """More replies than the sockets' buffers hold."""
    return [connection.send("scramble", rows=20, cols=20, seed=seed) for seed in range(requests)]


def test_a_slow_reader_loses_no_reply(daemon):
    slow, watcher = daemon.connect(rcvhwm=1), daemon.connect()
    watcher.call("scramble", rows=2, cols=2)
    before = watcher.call("status")["latency"]["scramble"]["count"]

    def has_answered(method, count):
        return watcher.call("status")["latency"].get(method, {}).get("count", 0) >= count

    requests = flood(slow, 1000)
    wait_until(lambda: has_answered("scramble", before + 1000))
    solves = watcher.call("status")["latency"].get("solve", {}).get("count", 0)
    requests.append(slow.send("solve", board=shuffled_rows(5, 5), stream=True, time_limit=0.1))
    wait_until(lambda: has_answered("solve", solves + 1))
    assert all(slow.result(request) for request in requests)
    if not IS_WINDOWS:  # where TCP's buffers grow to take the whole flood, so that the daemon holds nothing back
        assert len(slow.streamed(requests[-1])) <= 1


def test_a_client_that_reads_nothing_is_dropped(start_daemon):
    daemon = start_daemon("--client-timeout", 1)
    deaf, watcher = daemon.connect(rcvhwm=1, rcvbuf=4096), daemon.connect()
    deaf.send("solve", endless_proof())
    # TCP, as on Windows, buffers several floods.
    wait_until(lambda: watcher.call("status")["counters"].get("clients_dropped") or not flood(deaf, 100), 120)
    wait_until(lambda: watcher.call("status")["queue"]["open"] == 0)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def alter(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(os.urandom(path.stat().st_size // 4))


def test_tables_that_are_damaged_on_disk_or_while_mapped_are_rebuilt(daemon, start_daemon, own_cache):
    truth = daemon.connect().call("solve", HARD_4X4)["length"]
    for table in (own_cache / "tables").iterdir():
        alter(table)
    connection = start_daemon(cache=own_cache).connect()
    for damage in (alter, *[truncate] * (not IS_WINDOWS), _discard, None):
        request = connection.send("solve", HARD_4X4, stream=True)
        assert connection.result(request)["length"] == truth
        assert all(
            progress.get("lower_bound", 0) <= truth for progress in connection.streamed(request, "taquin/progress")
        )
        for table in list((own_cache / "tables").glob("4x4-*")) if damage else ():
            damage(table)


def test_auto_goes_on_without_a_search_that_fails(daemon, start_daemon, tmp_path):
    (tmp_path / "5x5.weights").write_text("not weights")
    broken = start_daemon(env={"TAQUIN_WEIGHTS_DIR": str(tmp_path)})
    connection, board = broken.connect(), shuffled_rows(5, 5)
    connection.call("prepare", rows=5, cols=5)
    assert "5x5.weights" in connection.error("solve", board=board, solver="beam")["message"]
    result = connection.call("solve", board=board, time_limit=0.5)
    check_solution(board, result)
    assert "5x5.weights" in result["warnings"][0]
    broken.log.write_text("")  # it holds the failure's trace


def test_a_damaged_kernel_is_compiled_afresh(start_daemon, own_cache):
    for compiled in (own_cache / "kernels").glob("tables.descend.*.kernel"):
        truncate(compiled)
    connection = start_daemon(cache=own_cache).connect()
    connection.call("prepare", rows=2, cols=3)
    assert connection.call("solve", board=shuffled_rows(2, 3))["solver"] == "table"


def test_with_a_cache_that_cannot_be_written_solving_goes_on_and_says_why(start_daemon, own_cache):
    shutil.rmtree(own_cache / "tables")
    (own_cache / "tables").write_text("in the way")  # permissions would not stop root
    connection = start_daemon(cache=own_cache).connect()
    result = connection.call("solve", HARD_4X4, board=shuffled_rows(2, 3))
    assert result["optimal"] and "cannot be written" in result["warnings"][0]


def test_prepare_notices_that_tables_were_deleted(start_daemon, own_cache):
    connection = start_daemon(cache=own_cache).connect()
    for _ in range(2):
        (table,) = connection.call("prepare", rows=2, cols=3)["tables"]
        _discard(own_cache / "tables" / table["name"])


def test_tables_past_the_caps_are_refused_and_solving_goes_on_without(start_daemon, own_cache):
    connection = start_daemon("--cache-cap", "1M", cache=own_cache).connect()
    assert "the cache's cap is 1 MiB" in connection.error("prepare", rows=4, cols=5)["message"]
    params = {"board": shuffled_rows(4, 5), "solver": "weighted-astar", "time_limit": 100}
    assert "cap" in connection.call("solve", params, options={"weights": [5]})["warnings"][0]
    assert "cap" in connection.error("solve", params, options={"heuristic": "pattern-db"})["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has nameless files")
def test_a_cancelled_build_and_a_killed_daemon_leave_no_process_and_no_table(start_daemon, own_cache):
    daemon = start_daemon(cache=own_cache)
    connection, before = daemon.connect(), set((own_cache / "tables").iterdir())
    connection.send("solve", endless_proof(), options={"heuristic": "manhattan"}, solver="idastar", max_workers=1)
    process = psutil.Process(daemon.pid)

    def is_writing():
        return any("(deleted)" in file or "/#" in file for child in process.children() for file in open_paths(child))

    request = connection.send("prepare", rows=4, cols=4, tier="best")
    wait_until(is_writing)
    connection.cancel(request)
    wait_until(lambda: not is_writing())
    connection.send("prepare", rows=4, cols=4, tier="best")
    wait_until(is_writing)
    children = process.children(recursive=True)
    process.kill()
    wait_until(lambda: not any(map(is_alive, children)))
    assert set((own_cache / "tables").iterdir()) == before


def open_paths(process):
    try:
        folder = f"/proc/{process.pid}/fd"
        return [path for fd in os.listdir(folder) if "/tables/" in (path := os.readlink(f"{folder}/{fd}"))]
    except OSError:
        return []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
