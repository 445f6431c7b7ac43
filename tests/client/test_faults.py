"""Both clients against a daemon that misbehaves."""

import asyncio
import tempfile
from itertools import count, islice

import pytest

from support.faulty_daemon import BOARD, Die, FaultyDaemon, solution, wait_until
from support.system import IS_WINDOWS, LOOPS, SHORT_TEMP, free_tcp_endpoint
from taquin.client import (
    AsyncClient,
    BusyError,
    Client,
    DaemonError,
    InvalidParamsError,
    RequestCancelledError,
    TaquinError,
    TooLargeError,
    _session,
    _window,
)
from taquin.protocol import limits, names


class Driven:
    """An AsyncClient, or one of its iterators, behind the blocking interface."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._settle(getattr(self._target, name)(*args, **kwargs))

    def __iter__(self):
        return self

    def __next__(self):
        try:
            return self._loop.run_until_complete(anext(self._target))
        except StopAsyncIteration:
            raise StopIteration from None

    def _settle(self, value):
        if hasattr(value, "__anext__"):
            return Driven(value, self._loop)
        return self._loop.run_until_complete(value) if asyncio.iscoroutine(value) else value


@pytest.fixture
def endpoint():
    with tempfile.TemporaryDirectory(dir=SHORT_TEMP) as directory:
        yield free_tcp_endpoint() if IS_WINDOWS else f"ipc://{directory}/faulty.sock"


@pytest.fixture
def serve(endpoint):
    daemons = []
    yield lambda handler: daemons.append(FaultyDaemon(endpoint, handler)) or daemons[-1]
    for daemon in daemons:
        daemon.stop()


@pytest.fixture(params=["blocking", *LOOPS])
def connect(request, endpoint):
    clients = []

    def connect(**settings):
        blocking = request.param == "blocking"
        clients.append(Client(endpoint, **settings) if blocking else Driven(AsyncClient(endpoint, **settings), loop))
        return clients[-1]

    loop = LOOPS.get(request.param, asyncio.new_event_loop)()
    yield connect
    for client in clients:
        client.close()
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "SILENCE_SECONDS", 0.1)
    monkeypatch.setattr(_session, "TICK_SECONDS", 0.02)


def test_unknown_notifications_fields_stops_and_kinds_are_tolerated(serve, connect):
    def handler(message):
        message.send(method="from/the/future", params=[1])
        message.send(id=987654, result={})
        if message.method == "ping":
            message.refuse("novel", 77, detail=1)
        else:
            message.improve(4, colour="red")
            message.reply(solution(2, stop="bored", colour="red"))

    serve(handler)
    client = connect()
    assert [(each.length, each.stop) for each in client.stream(BOARD)] == [(4, None), (2, "bored")]
    with pytest.raises(TaquinError) as caught:
        client.ping()
    assert (caught.value.kind, caught.value.code, caught.value.data) == ("novel", 77, {"detail": 1})


@pytest.mark.parametrize("frame", [b"\xc1", b"\x01", b"\x80", b"\x82\xa2id\x01\xa6result\x05"])
def test_a_foreign_message_is_an_error(serve, connect, frame):
    serve(lambda message: message.send_bytes(frame))
    with pytest.raises(DaemonError, match="not of taquin's protocol"):
        connect().ping()


def test_a_restart_resumes_with_the_best_so_far_and_never_gets_worse(serve, connect):
    def handler(message):
        if "known" not in message.params:
            message.improve(20, 4)
            message.improve(12, 6)
            raise Die(restart=True)
        for length in (16, 12, 10):
            message.improve(length, 2)
        message.reply(solution(14, 4, stop="time_limit"))

    daemon, board = serve(handler), [list(row) for row in BOARD]
    stream = connect().stream(board, time_limit=500)
    solutions = [next(stream)]
    board[0][0] = "changed by the caller"
    solutions += stream
    assert [(each.length, each.lower_bound) for each in solutions] == [(20, 4), (12, 6), (10, 6), (10, 6)]
    assert solutions[-1].moves == solution(10)["moves"]
    again = daemon.received("solve")[1].params
    assert (again["board"], again["known"]) == (BOARD, solution(12)["moves"])
    assert 400 < again["time_limit"] < 500


def test_a_reply_sent_just_before_the_end_is_not_lost(serve, connect):
    def handler(message):
        message.reply(solution(4, stop="shutdown"))
        raise Die(restart=False)

    serve(handler)
    assert connect().solve(BOARD).stop == "shutdown"


def test_an_idle_client_finds_the_next_daemon(serve, connect):
    first, client = serve(lambda message: message.reply({"instance": 1})), connect()
    assert client.ping() == {"instance": 1}
    first.stop()
    second = serve(lambda message: message.reply({"instance": 2}))
    assert client.ping() == {"instance": 2}
    assert len(second.messages) == 1


def test_a_missing_daemon_is_an_error_and_its_request_is_not_sent_later(serve, connect, endpoint):
    client = connect(connect_timeout=0.05)
    with pytest.raises(DaemonError, match=f"no daemon answers at {endpoint}"):
        client.status()
    daemon = serve(lambda message: message.reply({}))
    client.ping()
    assert [message.method for message in daemon.messages] == ["ping"]


def test_a_silent_daemon_is_given_up(serve, connect, impatient):
    serve(lambda message: None)
    with pytest.raises(DaemonError, match="does not answer"):
        connect(connect_timeout=0.1).solve(BOARD, optimal=True)


def test_after_silence_the_request_goes_over_a_new_connection(serve, connect, impatient):
    daemon = serve(lambda message: message.peer != daemon.messages[0].peer and message.reply({"at": "last"}))
    assert connect().ping() == {"at": "last"}


def test_a_request_that_kills_every_daemon_ends(serve, connect):
    def handler(message):
        message.improve(8)
        raise Die(restart=True)

    serve(handler)
    with pytest.raises(DaemonError, match="lost 6 times"):
        connect().solve(BOARD)


def test_cancel_still_gives_the_reply(serve, connect):
    serve(lambda message: message.improve(8) if message.method == "solve" else message.reply(solution(6, stop="yes")))
    stream = connect().stream(BOARD)
    assert next(stream).length == 8
    stream.cancel()
    assert [(each.length, each.stop) for each in stream] == [(6, "yes")]


def test_an_ignored_cancel_ends_with_the_best_so_far(serve, connect, impatient):
    serve(lambda message: message.improve(8))
    stream = connect().stream(BOARD)
    next(stream)
    stream.cancel()
    assert [(each.length, each.stop) for each in stream] == [(8, "cancelled")]


def test_cancel_before_the_start_sends_nothing(connect):
    stream = connect().stream(BOARD)
    stream.cancel()
    with pytest.raises(RequestCancelledError):
        next(stream)


def test_closing_the_client_cancels_a_stream_that_is_still_held(serve, connect):
    daemon, client = serve(lambda message: message.improve(8)), connect()
    stream = client.stream(BOARD)
    next(stream)
    client.close()
    wait_until(lambda: daemon.received(names.CANCEL))
    with pytest.raises(RequestCancelledError, match="closed"):
        next(stream)
    with pytest.raises(DaemonError, match="closed"):
        client.ping()


def test_what_cannot_be_sent_is_refused_here(connect):
    client = connect()
    with pytest.raises(TooLargeError):
        client.verify(BOARD, "R" * limits.MAX_MESSAGE_BYTES)
    with pytest.raises(InvalidParamsError, match="a set"):
        client.solve([{1, 0}])
    with pytest.raises(InvalidParamsError, match="huge number"):
        client.solve([[2**80, 0]])


def test_an_error_without_an_id_reaches_the_request_that_caused_it(serve, connect):
    serve(lambda message: message.send(id=None, error={"code": -32700, "message": "?"}))
    with pytest.raises(TaquinError, match="string keys"):
        connect().solve(BOARD, options={1: 2})


def test_solve_raises_busy_and_solve_many_waits_it_out(serve, connect):
    turns = count()

    def handler(message):
        if next(turns) % 3 == 0:
            message.refuse("busy", 3, retry_after=0.001)
        else:
            message.reply(solution(2 * message.params["board"][0][0]))

    daemon, client = serve(handler), connect()
    with pytest.raises(BusyError):
        client.solve(BOARD)
    assert [each.length for each in client.solve_many([[n]] for n in range(1, 60))] == list(range(2, 120, 2))
    assert daemon.messages[-1].params["priority"] == "background"


def test_solve_many_reads_a_bounded_way_past_a_slow_board(serve, connect, monkeypatch):
    monkeypatch.setattr(_window, "MAX_HELD", 50)
    numbers = count(1)

    def handler(message):
        if message.method == "solve" and message is not daemon.messages[0]:
            message.reply(solution(2))
        if len(daemon.messages) == 50:
            daemon.messages[0].refuse("unsolvable", 1)

    daemon = serve(handler)
    outcomes = list(islice(connect().solve_many([[number]] for number in numbers), 2))
    assert (outcomes[0].kind, outcomes[1].length) == ("unsolvable", 2)
    assert next(numbers) <= 52


def test_solve_many_loses_and_repeats_nothing_over_a_restart(serve, connect):
    def handler(message):
        if len(daemon.messages) == 100:
            raise Die(restart=True)
        message.reply(solution(2 * message.params["board"][0][0]))

    daemon = serve(handler)
    assert [each.length for each in connect().solve_many([[n]] for n in range(1, 300))] == list(range(2, 600, 2))


def test_solve_many_keeps_no_result_that_a_shutdown_cut_short(serve, connect):
    def handler(message):
        if len(daemon.messages) == 1:
            message.reply(solution(40, stop="shutdown"))
        elif len(daemon.messages) == 2:
            message.refuse("cancelled", -32800, stop="shutdown")
            raise Die(restart=True)
        else:
            message.reply(solution(2, stop="optimal"))

    daemon = serve(handler)
    assert [each.length for each in connect().solve_many([BOARD] * 3)] == [2, 2, 2]


def test_solve_many_raises_when_there_is_no_daemon(connect):
    with pytest.raises(DaemonError):
        list(connect(connect_timeout=0).solve_many([BOARD]))
