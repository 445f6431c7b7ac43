"""Both clients against a real daemon."""

import asyncio
import gc
import os
import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from support.faulty_daemon import BOARD, wait_until
from support.programs import output_of
from support.puzzles import shuffled_board
from support.system import IS_WINDOWS, LOOPS, free_tcp_endpoint, is_private, run_on
from taquin.client import AsyncClient, Client, DaemonError, InvalidParamsError, RequestCancelledError, UnsolvableError
from taquin.client.cli.commands.keys import make_keys
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after

GOAL = standard_goal("blank-last", 3, 3)
HARD = shuffled_board(standard_goal("blank-last", 6, 6), 1).to_rows()


@pytest.fixture
def client(daemon):
    with Client(daemon.endpoint) as client:
        yield client


def searches(client):
    return [job for job in client.status()["jobs"] if job["method"] == "solve"]


def test_importing_the_client_loads_nothing_heavy():
    code = "import sys; from taquin.client import Client; print(*sys.modules)"
    loaded = output_of([sys.executable, "-P", "-c", code], None).split()
    assert not {"asyncio", "subprocess", "numpy", "numba", "logging"}.intersection(loaded)


def test_boards_may_be_tuples_or_arrays(client):
    for board in (tuple(map(tuple, BOARD)), np.array(BOARD), np.array(BOARD, float), list(np.array(BOARD, np.uint8))):
        assert client.solve(board, goal=np.array(GOAL.to_rows()), time_limit=np.int64(60)).moves == "RR"
    assert client.verify(BOARD, np.array([7, 8]), notation="numbers").solved


def test_solve_many_keeps_order_and_yields_errors(client):
    boards = [shuffled_board(GOAL, seed) for seed in range(300)]
    *solutions, unsolvable, unsendable = client.solve_many([*boards, [[2, 1], [3, 0]], object()], time_limit=0)
    assert all(after(board, each.moves) == GOAL for board, each in zip(boards, solutions, strict=True))
    assert isinstance(unsolvable, UnsolvableError) and isinstance(unsendable, InvalidParamsError)


def test_plain_maps_go_through_both_clients(client, daemon):
    async def main():
        async with AsyncClient(daemon.endpoint) as other:
            streamed = [each async for each in other.request_stream("solve", params)]
            return await other.request("solve", params), streamed, [each async for each in other.request_solves(items)]

    params, slip = {"board": BOARD, "notation": "tile"}, InvalidParamsError("a slip")
    items = [params, slip]
    blocking = client.request("solve", params), client.request_stream("solve", params), client.request_solves(items)
    for reply, (*_, last), (first, error) in blocking, asyncio.run(main()):
        assert reply["moves"] == last["moves"] == first["moves"] == "LL" and error is slip


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_both_ends_of_an_idle_connection_keep_it_alive(start_daemon):
    def timers():
        rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        return [row[5][:2] for row in rows if row[3] == "01" and f"0100007F:{port:04X}" in row[1:3]]

    port = int((endpoint := free_tcp_endpoint()).rpartition(":")[2])
    with Client(start_daemon("--workers", 1, endpoint=endpoint).endpoint) as client:
        client.ping()
        wait_until(lambda: timers() == ["02", "02"])  # the kernel's number for a keepalive timer


def test_threads_share_a_client(client):
    def solves(seed):
        board = shuffled_board(GOAL, seed)
        return after(board, client.solve(board, time_limit=0).moves) == GOAL

    with ThreadPoolExecutor(24) as threads:
        assert all(threads.map(solves, range(500)))


@pytest.mark.unix
def test_a_forked_child_uses_the_client_without_harming_its_parent(daemon):
    code = f"""
import os, sys
from taquin.client import Client
client = Client({daemon.endpoint!r})
stream = client.stream({HARD}, optimal=True)
next(stream), client.ping()
if os.fork() == 0:
    del stream
    sys.exit(client.solve({BOARD}).moves != "RR")
assert os.wait()[1] == 0 and client.status()["jobs"]
stream.cancel()
print([*stream][-1].stop)
"""
    assert output_of([sys.executable, "-P", "-c", code], daemon.env) == "cancelled\n"


def test_leaving_a_loop_cancels(client):
    for _ in client.stream(HARD, optimal=True):
        assert searches(client)
        break
    wait_until(lambda: not searches(client))
    held = client.stream(HARD, optimal=True)
    for _ in held:
        break
    wait_until(lambda: not searches(client))
    assert [*held][-1].stop == "cancelled"


def test_a_signal_handler_cancels_a_stream(client):
    stream = client.stream(HARD, optimal=True)
    next(stream)
    previous = signal.signal(signal.SIGINT, lambda *_: stream.cancel())
    try:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        assert [*stream][-1].stop == "cancelled"
    finally:
        signal.signal(signal.SIGINT, previous)


def test_an_error_in_a_callback_cancels(client):
    with pytest.raises(ZeroDivisionError):
        client.solve(HARD, optimal=True, on_progress=lambda progress: 1 / 0)
    wait_until(lambda: not searches(client))


def test_closing_ends_the_calls_of_other_threads(client, daemon):
    with ThreadPoolExecutor() as threads, Client(daemon.endpoint) as doomed:
        proof = threads.submit(doomed.solve, HARD, optimal=True)
        wait_until(lambda: searches(client))
    assert isinstance(proof.exception(), RequestCancelledError)
    wait_until(lambda: not searches(client))


@pytest.mark.parametrize("loop", LOOPS)
def test_cancelled_tasks_take_nothing_from_the_others(client, daemon, loop):
    async def solves(shared, seed):
        if seed % 2:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(shared.solve(HARD, optimal=True), random.Random(seed).random() / 20)
            return True
        board = shuffled_board(GOAL, seed)
        return after(board, (await shared.solve(board, time_limit=0)).moves) == GOAL

    async def main():
        async with AsyncClient(daemon.endpoint) as shared:
            assert all(await asyncio.gather(*(solves(shared, seed) for seed in range(100))))
            async for _ in shared.stream(HARD, optimal=True):
                break
            await asyncio.to_thread(wait_until, lambda: not searches(client))

    run_on(LOOPS[loop], main())


def test_an_async_client_outlives_its_loop_and_reads_async_boards(daemon):
    async def boards():
        yield BOARD

    async def main():
        return [each.moves async for each in shared.solve_many(boards())]

    shared = AsyncClient(daemon.endpoint)
    assert [run_on(loop, main()) for loop in LOOPS.values()] == [["RR"]] * len(LOOPS)
    asyncio.run(shared.close())


@pytest.mark.unix
def test_clients_that_are_never_closed_leak_no_descriptors(daemon):
    def descriptors():
        gc.collect()
        return len(os.listdir("/dev/fd"))

    Client(daemon.endpoint).ping()
    before = descriptors()
    for _ in range(30):
        assert [*Client(daemon.endpoint).stream(BOARD, time_limit=0)]
    wait_until(lambda: descriptors() <= before)


def test_a_loop_without_readers_is_served_by_a_thread_that_ends_with_its_client(daemon):
    def new_loop():
        if not IS_WINDOWS:  # where the default loop is such a one
            (loop := asyncio.new_event_loop()).add_reader = Mock(side_effect=NotImplementedError)
            return loop
        return asyncio.new_event_loop()

    def threads():
        gc.collect()
        return [thread for thread in threading.enumerate() if thread.name == "taquin-select"]

    async def main(closes):
        client = AsyncClient(daemon.endpoint)
        replies = await asyncio.gather(*(client.solve(BOARD) for _ in range(200)))
        assert {reply.moves for reply in replies} == {"RR"} and threads()
        if closes:
            await client.close()
        return client

    for closes in (True, False):
        kept = run_on(new_loop, main(closes))
        kept = kept if closes else None
        wait_until(lambda: not threads())


@pytest.mark.unix
def test_many_threads_get_by_with_the_few_descriptors_of_macos(daemon):
    code = f"""
import resource
from taquin.client import Client
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
client = Client()
streams = [client.stream({HARD}, time_limit=1) for _ in range(64)]
print(sum(next(stream).length > 0 for stream in streams))
"""
    assert output_of([sys.executable, "-P", "-c", code], daemon.env) == "64\n"


def test_curve_admits_only_listed_keys(start_daemon, tmp_path):
    server, server_secret = make_keys(tmp_path / "server")
    _, friend = make_keys(tmp_path / "allowed" / "friend")
    _, stranger = make_keys(tmp_path / "stranger")
    endpoint = start_daemon("--key", server_secret, "--allow", str(tmp_path / "allowed")).endpoint
    assert Client(endpoint, server_key=server, client_key=friend).solve(BOARD).moves == "RR"
    for keys in ({"server_key": server, "client_key": stranger}, {"server_key": stranger, "client_key": friend}, {}):
        with pytest.raises(DaemonError, match="key"):
            Client(endpoint, **keys, connect_timeout=0.1).ping()


def test_key_files_are_private_checked_and_never_replaced(tmp_path):
    public, secret = make_keys(tmp_path / "a")
    assert is_private(secret)
    (tmp_path / "b.key").write_text("mine")
    for name in "ab":
        with pytest.raises(InvalidParamsError, match="already exists"):
            make_keys(tmp_path / name)
    assert sorted(os.listdir(tmp_path)) == ["a.key", "a.key_secret", "b.key"]
    (tmp_path / "next.key").write_text((tmp_path / "a.key").read_text().replace("key 1", "key 2"))
    faults = {"b.key": "not a key file", "next.key": "format", "none.key": "cannot read", "a.key": "no secret key"}
    for name, fault in faults.items():
        with pytest.raises(InvalidParamsError, match=fault):
            Client(f"ipc://{tmp_path}/unused", server_key=public, client_key=tmp_path / name)
