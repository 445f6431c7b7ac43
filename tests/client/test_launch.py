"""Starting the default daemon, and starting it again."""

import os
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
import zmq

from support.commands import run
from support.daemons import Connection
from support.faulty_daemon import BOARD, wait_until
from support.programs import output_of, running, with_taquin_command
from support.puzzles import CACHE_DIR, shuffled_board
from support.system import IS_WINDOWS, SHORT_TEMP, free_tcp_endpoint, is_private
from taquin.client import Client, DaemonError
from taquin.protocol import locations
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after
from taquin.protocol.system import runtime_dir


@pytest.fixture(autouse=True)
def private_default(monkeypatch):
    """A default endpoint of this test's own, whose daemon is stopped afterwards."""
    with tempfile.TemporaryDirectory(dir=SHORT_TEMP, ignore_cleanup_errors=True) as directory:
        monkeypatch.setenv("XDG_RUNTIME_DIR", directory)
        monkeypatch.setenv("TAQUIN_CACHE_DIR", str(CACHE_DIR))
        monkeypatch.delenv("TAQUIN_ENDPOINT", raising=False)
        yield
        with suppress(DaemonError), Client(locations.default_endpoint(), connect_timeout=0) as client:
            process = psutil.Process(client.status()["pid"])
            client.request("daemon/stop")
            wait_until(lambda: has_ended(process))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_daemon_is_replaced_and_the_stream_goes_on():
    goal = standard_goal("blank-last", 6, 6)
    board = shuffled_board(goal, 2)
    with Client() as client:
        pid = client.status()["pid"]
        assert IS_WINDOWS or os.getsid(pid) == pid
        assert psutil.Process(pid).cmdline()[-2:] == ["--idle-exit", "600"]
        stream = client.stream(board, time_limit=1)
        solutions = [next(stream)]
        psutil.Process(pid).kill()
        solutions += stream
        assert client.status()["pid"] != pid
    assert solutions[-1].stop and after(board, solutions[-1].moves) == goal
    assert all(a.length >= b.length and a.lower_bound <= b.lower_bound for a, b in pairwise(solutions))
    wait_until(lambda: not psutil.pid_exists(pid))  # as it would for ever, as a zombie


def test_many_clients_starting_at_once_get_one_daemon():
    waits = "import asyncio, taquin.client as c; open(0).read(); "
    ways = ["print(c.Client().ping())", "print(asyncio.run(c.AsyncClient().ping()))"]
    start, signal_start = os.pipe()
    with ExitStack() as stack:
        commands = [[sys.executable, "-P", "-c", waits + way] for way in ways * (3 if IS_WINDOWS else 10)]
        clients = [stack.enter_context(running(command, None, stdin=start)) for command in commands]
        os.close(start), os.close(signal_start)
        [instance] = {client.communicate()[0] for client in clients}
    assert b"instance" in instance


def test_a_start_prints_all_that_a_plugin_needs_and_a_stranger_cannot_guess():
    def is_answered(**options):
        with closing(Connection(contact["endpoint"], rcvtimeo=2000, sndtimeo=0, **options)) as connection:
            with suppress(zmq.Again):
                return bool(connection.call("ping"))
            return False

    [contact] = run(None, "daemon", "start", "--workers", 1, "--format", "json").json
    assert is_private(locations.default_endpoint().removeprefix("ipc://"))
    if not IS_WINDOWS:
        assert contact == {"endpoint": locations.default_endpoint(), "curve": None} and is_answered()
        return
    keys = {f"curve_{name.replace('_', '')}": key.encode() for name, key in contact["curve"].items()}
    assert contact["endpoint"].startswith("tcp://127.0.0.1:") and is_answered(**keys)
    assert not is_answered() and not is_answered(**keys | {"curve_serverkey": zmq.curve_keypair()[0]})


def test_an_endpoint_that_the_user_names_stays_open():
    endpoint = free_tcp_endpoint()
    try:
        done = run(None, "daemon", "start", "--workers", 1, "--endpoint", endpoint, "--format", "json")
        assert done.json == [{"endpoint": endpoint, "curve": None}]
        with closing(Connection(endpoint)) as connection:
            assert connection.call("ping")
    finally:
        run(None, "daemon", "stop", "--endpoint", endpoint)


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows has job objects")
@pytest.mark.parametrize("lets_go", [True, False])
def test_a_daemon_starts_in_a_games_job_and_outlives_it_if_it_may(lets_go):
    code = f"""
import ctypes
from taquin.client import Client
kernel, limits, extended = ctypes.windll.kernel32, (ctypes.c_ulong * 36)(), 9
limits[4] = 0x2000 | {0x800 * lets_go}  # its end kills its processes; they may ask to leave it
job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
assert kernel.SetInformationJobObject(job, extended, limits, ctypes.sizeof(limits))
assert kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
print(Client().status()["pid"])
"""
    pid = int(output_of([sys.executable, "-P", "-c", code], None))
    assert (Client().status()["pid"] == pid) == lets_go


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows opens consoles by itself")
def test_the_daemon_and_its_workers_share_a_console_without_a_window():
    status = Client().status()
    code = f"""
import ctypes
kernel, pids = ctypes.windll.kernel32, (ctypes.c_ulong * 64)()
kernel.FreeConsole()
assert kernel.AttachConsole({status["pid"]}) and not kernel.GetConsoleWindow()
print(*pids[: kernel.GetConsoleProcessList(pids, 64)])
"""
    attached = set(map(int, output_of([sys.executable, "-c", code], None).split()))
    assert {status["pid"], *(worker["pid"] for worker in status["workers"])} <= attached and os.getpid() not in attached


@pytest.mark.skipif(not IS_WINDOWS, reason="elsewhere the tests of the cold cache cover it")
def test_the_installed_command_starts_from_an_empty_cache_with_an_awkward_name(monkeypatch, tmp_path):
    for name in "TAQUIN_CACHE_DIR", "XDG_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path / "Zoë 拼图"))
    options = {"shell": True, "encoding": "utf-8", "cwd": tmp_path}
    env = with_taquin_command(os.environ)
    assert "optimal" in output_of("taquin scramble 3x3 --seed 1 | taquin solve --optimal 2>&1", env, **options)
    assert output_of("taquin keys 拼图", env, **options).split() == ["拼图.key", "拼图.key_secret"]
    assert Client().prepare(3, 3)["tables"] and list((tmp_path / "Zoë 拼图" / "kernels").iterdir())


def test_an_explicit_endpoint_is_never_started():
    with pytest.raises(DaemonError, match="no daemon answers"):
        Client(locations.default_endpoint(), connect_timeout=0).ping()
    assert not os.listdir(runtime_dir())


def test_a_daemon_that_cannot_start_says_why():
    locations.make_runtime_dir()
    Path(locations.default_endpoint().removeprefix("ipc://")).write_text("somebody's file")
    with pytest.raises(DaemonError, match="is not a socket"):
        Client().solve(BOARD)


@pytest.mark.unix
def test_a_directory_that_others_can_enter_is_not_trusted():
    os.mkdir(runtime_dir())
    os.chmod(runtime_dir(), 0o755)
    with pytest.raises(DaemonError, match="only you can enter"):
        Client().ping()
