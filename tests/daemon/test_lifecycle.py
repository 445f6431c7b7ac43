"""Starting, stopping, and who may connect."""

import logging
import os
import stat
from pathlib import Path

import pytest
import zmq
import zmq.auth

from support.faulty_daemon import wait_until
from support.requests import check_solution, endless_proof
from support.system import free_tcp_endpoint
from taquin.daemon.__main__ import LOG_BACKUPS, LOG_BYTES, log_handler
from taquin.protocol.locations import EXIT_ALREADY_RUNNING, EXIT_CANNOT_START


def path_of(daemon):
    return Path(daemon.endpoint.removeprefix("ipc://"))


@pytest.mark.parametrize("how", [pytest.param("signal", marks=pytest.mark.unix), "method"])
def test_stopping_answers_open_requests_with_their_best(start_daemon, how):
    daemon, params = start_daemon(), endless_proof()
    connection = daemon.connect()
    connection.await_notification(request := connection.send("solve", params))
    daemon.process.terminate() if how == "signal" else daemon.connect().call("daemon/stop")
    result = connection.result(request)
    check_solution(params["board"], result)
    assert result["stop"] == "shutdown" and daemon.process.wait() == 0 and not path_of(daemon).exists()


@pytest.mark.parametrize("shares_its_lock", [True, False])
def test_a_live_socket_is_never_taken_and_a_stale_one_is(start_daemon, shares_its_lock):
    first = start_daemon()
    settings = {"endpoint": first.endpoint, "env": {"XDG_RUNTIME_DIR": str(first.folder)} if shares_its_lock else {}}
    assert start_daemon(**settings).process.wait() == EXIT_ALREADY_RUNNING
    assert first.connect().call("status")["pid"] == first.pid
    first.process.kill()
    first.process.wait()
    assert path_of(first).exists()
    third = start_daemon(**settings)
    assert third.connect().call("status")["pid"] == third.pid


def test_somebodys_file_is_left_alone(start_daemon):
    path = start_daemon().folder / "notes.txt"
    path.write_text("mine")
    daemon = start_daemon(endpoint=f"ipc://{path}")
    assert daemon.process.wait() == EXIT_CANNOT_START and "not a socket" in daemon.complaint
    assert path.read_text() == "mine"


@pytest.mark.unix
def test_the_socket_is_private_and_comes_back_if_it_is_deleted(start_daemon):
    daemon = start_daemon()
    assert stat.S_IMODE(os.lstat(path_of(daemon)).st_mode) == 0o600
    path_of(daemon).unlink()
    wait_until(path_of(daemon).exists)
    assert daemon.connect().call("status")["pid"] == daemon.pid


def test_an_idle_daemon_exits_unless_it_is_kept(start_daemon):
    kept = start_daemon("--idle-exit", 2)
    kept.connect().call("daemon/keep")
    assert start_daemon("--idle-exit", 3).process.wait() == 0
    assert kept.connect().call("ping")


@pytest.mark.parametrize(
    ("endpoint", "flags", "words"),
    [
        ("tcp://*:5555", (), "needs --key and --allow"),
        ("tcp://0.0.0.0:5555", (), "needs --key and --allow"),
        ("tcp://127.0.0.1:5555", ("--key", "x"), "go together"),
        ("tcp://127.0.0.1:5555", ("--key", "missing", "--allow", "missing"), "cannot read the keys"),
        ("ipc://@abstract", (), "must be ipc://PATH"),
        pytest.param("ipc:///" + "x" * 200, (), "too long", marks=pytest.mark.unix),
    ],
)
def test_an_endpoint_that_is_unsafe_or_unusable_is_refused(start_daemon, endpoint, flags, words):
    daemon = start_daemon(*flags, endpoint=endpoint)
    assert daemon.process.wait() == EXIT_CANNOT_START and words in daemon.complaint


def test_curve_admits_only_listed_keys(start_daemon, tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    files = {
        name: zmq.auth.create_certificates(folder, name)[1]
        for name, folder in [("server", tmp_path), ("stranger", tmp_path), ("friend", allowed)]
    }
    daemon = start_daemon("--key", files["server"], "--allow", allowed, endpoint=free_tcp_endpoint())

    def connect(name):
        public, secret = zmq.auth.load_certificate(files[name])
        server, _ = zmq.auth.load_certificate(files["server"])
        return daemon.connect(curve_publickey=public, curve_secretkey=secret, curve_serverkey=server, sndtimeo=0)

    refused = [connect("stranger"), daemon.connect(sndtimeo=0)]
    for connection in refused:
        try:
            connection.send("ping")
        except zmq.Again:  # it has been turned away already
            continue
    friend = connect("friend")
    assert "refused over CURVE" in friend.error("daemon/stop")["message"]
    assert not any(connection.socket.poll(300) for connection in refused)
    assert "ping" not in friend.call("status")["latency"]


def test_the_log_rotates(tmp_path):
    handler = log_handler(str(tmp_path / "log"))
    for _ in range(20):
        handler.handle(logging.makeLogRecord({"msg": "x" * (LOG_BYTES // 3)}))
    handler.close()
    assert len(list(tmp_path.iterdir())) == 1 + LOG_BACKUPS
