import json
import signal
import subprocess
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from support.clusters import as_line, seeded_boards
from support.commands import COMMAND
from support.faulty_daemon import wait_until
from support.programs import running
from support.requests import check_solution
from taquin.client import Client, InternalError, InvalidParamsError, RequestCancelledError
from taquin.daemon.cluster import proofs
from taquin.daemon.cluster.connection import Cluster
from taquin.daemon.cluster.proofs import ProofStream
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after

BOARD = seeded_boards(4, 4, 1)[0]
GOAL = standard_goal("blank-last", 4, 4)
WEAK = {"board": BOARD.to_rows(), "solver": "idastar", "options": {"heuristic": "linear-conflict"}}


@pytest.fixture(scope="module")
def shortest(daemon):
    with Client(daemon.endpoint) as client:
        return client.solve(BOARD.to_rows(), optimal=True).length


@pytest.fixture
def cluster(dask_cluster, monkeypatch):
    monkeypatch.setattr(proofs, "_PROGRESS_SECONDS", 0)
    with Cluster(dask_cluster.address) as connected:
        monkeypatch.setattr(connected, "task_seconds", lambda least: 0.05)  # so that short proofs are split too
        yield connected


def test_it_streams_solutions_and_bounds_up_to_the_proof(cluster, daemon):
    board, heard = seeded_boards(3, 4, 2)[1].to_rows(), []
    *solutions, reply = ProofStream(cluster, {"board": board, "all_solutions": 2}, heard.append)
    with Client(daemon.endpoint) as client:
        expected = client.request("solve", {"board": board, "solver": "idastar", "all_solutions": 2})
    lengths = [solution["length"] for solution in solutions]
    assert lengths == sorted(set(lengths), reverse=True) and len(lengths) > 1
    assert all(reply[name] == expected[name] for name in ("length", "optimal", "stop", "count", "solutions"))
    bounds = [progress.lower_bound for progress in heard if progress.lower_bound]
    assert bounds == sorted(bounds) and bounds[-1] <= reply["length"]


def test_a_proof_is_split_and_outlives_a_worker(cluster, dask_cluster, shortest):
    def kill_a_worker_at_work(progress):
        if progress.phase == "proving" and cluster.out >= 3 and not killed:
            killed.append(dask_cluster.workers[-1])
            killed[0].kill()

    killed = []
    reply = list(ProofStream(cluster, WEAK, kill_a_worker_at_work))[-1]
    dask_cluster.add_worker()
    dask_cluster.await_workers()
    assert killed
    assert (reply["length"], reply["optimal"], after(BOARD, reply["moves"])) == (shortest, True, GOAL)


@pytest.mark.parametrize("metric", ["single", "multi"])
def test_a_cancelled_proof_goes_on_from_its_checkpoint(cluster, shortest, metric, tmp_path):
    def cancel_in_a_late_bound(progress):
        state = json.loads(path.read_text())["state"]
        if state["lower_bound"] >= shortest - 2 and state["proof"]["nodes_done"]:
            stream.cancel()

    path, params = tmp_path / "proof", WEAK
    if metric == "multi":  # three slides along a shortest solution of the deepest 2x5, which needs 36
        params, shortest = WEAK | {"board": [[0, 3, 2, 1, 5], [4, 9, 8, 7, 6]], "goal": "blank-first"}, 33
        params["metric"] = metric
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proofs, "_SAVE_SECONDS", 0)
        with pytest.raises(RequestCancelledError):  # idastar has no solution before its last
            list(stream := ProofStream(cluster, params, cancel_in_a_late_bound, str(path)))
    earlier = json.loads(path.read_text())["state"]["expanded"]
    resumed = list(ProofStream(cluster, params, bool, str(path)))[-1]
    assert (resumed["length"], resumed["optimal"]) == (shortest, True)
    assert 0 < earlier < resumed["stats"]["expanded"]


def test_only_proofs_are_taken(cluster):
    for params in {}, {"solver": "astar"}:
        with pytest.raises(InvalidParamsError, match="--optimal"):
            ProofStream(cluster, {"board": BOARD.to_rows(), **params}, bool)


@pytest.mark.unix
def test_a_checkpoint_starts_a_loopback_cluster_and_survives_a_kill_and_ctrl_c(daemon, tmp_path):
    def bound():
        return json.loads(path.read_text())["state"]["lower_bound"] if path.exists() else 0

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    path, board = tmp_path / "proof", seeded_boards(5, 5, 1)[0]
    arguments = ["solve", as_line(board), "--optimal", "--checkpoint", path, "--format", "json"]
    with running([*COMMAND, *arguments], daemon.env) as command:
        first = wait_until(bound, 120)
        wait_until(lambda: bound() > first, 120)
        children = psutil.Process(command.pid).children(recursive=True)
        sockets = [each for one in (psutil.Process(command.pid), *children) for each in one.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        with pytest.raises(InvalidParamsError, match="another command is writing"):
            next(ProofStream(Cluster("local"), {"board": board.to_rows(), "optimal": True}, bool, str(path)))
    wait_until(lambda: all(map(is_gone, children)))
    kept = json.loads(path.read_text())["state"]

    options = {"stderr": subprocess.PIPE, "text": True}
    with running([*COMMAND, *arguments, "--stream"], daemon.env, **options) as command:
        resumed = json.loads(command.stdout.readline())
        assert (resumed["moves"], resumed["lower_bound"]) == (kept["moves"], kept["lower_bound"])
        wait_until(lambda: json.loads(path.read_text())["state"]["expanded"] > kept["expanded"], 120)
        for process in psutil.Process(command.pid), *psutil.Process(command.pid).children(recursive=True):
            process.send_signal(signal.SIGINT)  # as a terminal does
        reply, complaints = json.loads(command.stdout.readlines()[-1]), command.stderr.read()
        assert (command.wait(), reply["stop"], "Traceback" in complaints) == (4, "cancelled", False)
    assert reply["lower_bound"] == bound() >= kept["lower_bound"]


def test_a_failed_task_proves_nothing_and_is_the_requests_error(cluster, monkeypatch):
    send = cluster.send

    def send_broken(piece, on_response):
        return send(replace(piece, task=piece.task and replace(piece.task, span=None)), on_response)

    monkeypatch.setattr(cluster, "send", send_broken)
    with pytest.raises(InternalError, match="idastar failed"):
        list(ProofStream(cluster, WEAK, bool))


def test_a_proof_in_slides_goes_on_from_its_checkpoint_in_that_metric_alone(cluster, tmp_path):
    board, path = [[1, 4, 7], [2, 0, 8], [3, 6, 5]], tmp_path / "proof"  # as many slides as a 3x3 can take
    params = {"board": board, "metric": "multi", "solver": "idastar", "options": {"heuristic": "linear-conflict"}}
    first = list(ProofStream(cluster, params, bool, path))[-1]
    again = list(ProofStream(cluster, params | {"notation": "cells"}, bool, path))[-1]
    check_solution(board, again)
    assert (again["length"], again["optimal"], again["counts"]) == (24, True, first["counts"])
    assert again["stats"] == first["stats"]
    with pytest.raises(InvalidParamsError, match="in the metric multi"):
        list(ProofStream(cluster, params | {"metric": "single"}, bool, path))


def test_a_proof_under_other_rules_is_the_daemons_and_is_kept(cluster, daemon, tmp_path):
    params = {"board": [[8, 6, 7], [2, 5, 4], [3, 0, 1]], "alike": [[1, 2, 3], [0, 8]], "optimal": True}
    with Client(daemon.endpoint) as client:
        expected = client.request("solve", params)["length"]
    for _ in range(2):
        *_, reply = ProofStream(cluster, params, bool, tmp_path / "kept")
        assert (reply["length"], reply["optimal"]) == (expected, True)
    with pytest.raises(InvalidParamsError, match="under other rules"):
        next(ProofStream(cluster, params | {"alike": [[1, 2, 3]]}, bool, tmp_path / "kept"))
