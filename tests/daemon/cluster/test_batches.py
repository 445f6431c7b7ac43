import subprocess
from itertools import count, islice

from support.clusters import DaskCluster, read_rows, seeded_boards, write_boards
from support.commands import COMMAND, run
from support.faulty_daemon import wait_until
from support.programs import running
from taquin.client import Client, TaquinError
from taquin.daemon.cluster import batches
from taquin.daemon.cluster.connection import Cluster
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after

SMALL = [[8, 6, 7], [2, 5, 4], [3, 0, 1]]


def solve_all(dask_cluster, items):
    with Cluster(dask_cluster.address) as cluster:
        return list(batches.solve_many(cluster, items, bool))


def test_replies_and_errors_are_the_daemons(dask_cluster, daemon):
    items = [
        {"board": SMALL},
        {"board": SMALL},  # Dask would merge equal tasks
        {"board": SMALL, "all_solutions": 3, "notation": "numbers"},
        {"board": SMALL, "solver": "rows", "notation": "tile"},
        {"board": SMALL, "solver": "astar", "options": {"heuristic": "manhattan"}},
        {"board": SMALL, "known": "UU"},
        {"board": SMALL, "metric": "multi", "notation": "cells", "all_solutions": 3},
        {"board": [[1, 1, 0], [2, 0, 3]], "goal": [[-1, 1, 1], [2, 3, -1]], "locked": [2], "optimal": True},
        {"board": SMALL, "locked": [5]},
        {"board": [[2, 1], [3, 0]]},
        {"board": [[1, 0, 2]]},
        TaquinError("unreadable"),
        *({"board": board.to_rows(), "time_limit": 0} for board in seeded_boards(9, 9, 1)),
    ]

    def lasting(outcome):
        if isinstance(outcome, TaquinError):
            return outcome.to_wire()
        return {name: name in ("elapsed", "stats", "warm") or value for name, value in outcome.items()}

    with Client(daemon.endpoint) as client:
        assert list(map(lasting, solve_all(dask_cluster, items))) == list(map(lasting, client.request_solves(items)))


def test_deleted_tables_are_built_again(dask_cluster):
    def items():
        for number in range(300):
            if number == 100:
                for cache in dask_cluster.caches:
                    for table in cache.glob("tables/3x3-*"):
                        table.unlink()
            yield {"board": SMALL}

    assert {reply["length"] for reply in solve_all(dask_cluster, items())} == {31}


def test_endless_input_is_read_only_as_it_is_needed(dask_cluster, monkeypatch):
    monkeypatch.setattr(batches, "_MOST_CELLS_HELD", 1600)
    read = count()
    with Cluster(dask_cluster.address) as cluster:
        replies = batches.solve_many(cluster, ({"board": SMALL} for _ in read), bool)
        assert len(list(islice(replies, 500))) == 500
    assert next(read) <= 600


def test_sent_boards_are_not_kept_in_dasks_logs(dask_cluster):
    with Cluster(dask_cluster.address) as cluster:
        assert len(list(batches.solve_many(cluster, [{"board": SMALL}] * 20, bool))) == 20
        assert not cluster._client.scheduler_comm.recent_message_log


def test_hard_proofs_are_spread_and_keep_their_places(dask_cluster, daemon, monkeypatch):
    distributed, distribute = [], batches.DistributedSolve
    monkeypatch.setattr(batches, "_HARD_SECONDS", 0.002)
    monkeypatch.setattr(
        batches, "DistributedSolve", lambda *given: distributed.append(distribute(*given)) or distributed[-1]
    )
    plain = {"solver": "idastar", "options": {"heuristic": "manhattan"}}
    items = [{"board": board.to_rows(), **plain} for board in seeded_boards(3, 4, 12)]
    replies = solve_all(dask_cluster, items)
    assert distributed
    with Client(daemon.endpoint) as client:
        assert [(reply["length"], reply["optimal"]) for reply in replies] == [
            (reply["length"], True) for reply in client.request_solves(items)
        ]


def test_no_row_is_lost_or_doubled_when_the_command_and_a_worker_are_killed(dask_cluster, daemon, tmp_path):
    boards, out = seeded_boards(7, 7, 400), tmp_path / "out.jsonl"
    arguments = ["batch", write_boards(tmp_path / "boards", boards), "--out", out, "--cluster", dask_cluster.address]
    arguments += ["--time", "0.015"]  # so that no machine is done before the kills
    with running([*COMMAND, *arguments], daemon.env):
        wait_until(lambda: read_rows(out), 120)
    first_rows = read_rows(out)
    with running([*COMMAND, *arguments], daemon.env) as command:
        wait_until(lambda: all(dask_cluster.tasks_running()), 120)
        dask_cluster.workers[-1].kill()
        assert len(first_rows) <= len(read_rows(out)) < len(boards)
        dask_cluster.add_worker()
        assert command.wait() == 0
    dask_cluster.await_workers()
    rows = read_rows(out)
    assert rows[: len(first_rows)] == first_rows
    assert [row["index"] for row in rows] == list(range(1, len(boards) + 1))
    ends = {after(board, row["moves"]) for board, row in zip(boards, rows, strict=True)}
    assert ends == {standard_goal("blank-last", 7, 7)}


def test_a_long_task_ends_with_the_command(dask_cluster, daemon, tmp_path):
    boards = write_boards(tmp_path / "boards", seeded_boards(7, 7, 1))
    flags = ["--solver", "idastar", "--time", "1h", "--cluster", dask_cluster.address]
    with running([*COMMAND, "batch", boards, "--out", tmp_path / "out.csv", *flags], daemon.env):
        wait_until(lambda: any(dask_cluster.tasks_running()), 120)
    wait_until(lambda: not any(dask_cluster.tasks_running()))


def test_it_waits_for_workers_and_reports_a_lost_scheduler(daemon, tmp_path):
    empty = DaskCluster(tmp_path)
    boards = write_boards(tmp_path / "boards", seeded_boards(3, 3, 1))
    arguments = ["batch", boards, "--out", tmp_path / "out.csv", "--cluster", empty.address]
    with running([*COMMAND, *arguments], daemon.env, stderr=subprocess.PIPE, text=True) as command:
        try:
            assert "no workers" in command.stderr.readline()
        finally:
            empty.close()
        assert command.wait() == 3
        assert f"lost the Dask scheduler at {empty.address}" in command.stderr.read()


def test_a_malformed_address_is_named(daemon, tmp_path):
    boards = write_boards(tmp_path / "boards", seeded_boards(3, 3, 1))
    done = run(daemon.env, "batch", boards, "--out", tmp_path / "out.csv", "--cluster", "nonsense://127.0.0.1:1")
    assert done.status == 3
    assert "cannot reach a Dask scheduler at nonsense://127.0.0.1:1" in done.err
