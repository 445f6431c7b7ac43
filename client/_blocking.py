"""The blocking client."""

from collections.abc import Callable, Iterable, Iterator
from typing import Concatenate, Generic, ParamSpec, Self, TypeVar

from taquin.client import _methods
from taquin.client._address import Address, BaseClient
from taquin.client._call import Outcome
from taquin.client._channel import Channel, Pool
from taquin.client._methods import Batch, Request
from taquin.client._window import Window
from taquin.protocol.errors import TaquinError

T = TypeVar("T")
P = ParamSpec("P")


class Stream(Generic[T]):
    """The solutions of one search, which starts when the first is asked for. The last is the reply."""

    def __init__(self, pool: Pool, request: Request[T]) -> None:
        self._pool, self._request, self._call = pool, request, request.call
        self._call.params["stream"] = True
        self._channel: Channel | None = None
        self._wants_cancel = False
        self._is_over = False

    def __iter__(self) -> Iterator[T]:
        try:
            while not self._is_over:
                yield next(self)
        finally:
            self.cancel()

    def __next__(self) -> T:
        if self._is_over:
            raise StopIteration
        channel = self._channel or self._start()
        while (solution := self._request.next_solution()) is None:
            if self._call.outcome is not None:
                self.close()
                return self._request.read(self._call.result())
            channel.require_same_process()
            with channel.lock:
                self._send_cancel(channel)
                channel.wait()
        return self._request.read(solution)

    def cancel(self) -> None:
        """End the search. The reply still comes. Safe in any thread and in a signal handler."""
        self._wants_cancel = True
        if channel := self._channel:
            channel.do_or_wake(lambda: self._send_cancel(channel))

    def close(self) -> None:
        """End the search, and discard what has not been read."""
        self._is_over = True
        self.cancel()  # frees the channel, should another thread be reading
        channel, self._channel = self._channel, None
        if channel:
            self._pool.give_back(channel)

    __del__ = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self) -> Channel:
        channel = self._pool.take()
        with channel.lock:
            channel.allow_waking()
            channel.session.submit(self._call)
            self._channel = channel
        return channel

    def _send_cancel(self, channel: Channel) -> None:
        if self._wants_cancel and channel is self._channel:
            channel.session.cancel(self._call)
            channel.flush()


def _replying(template: Callable[P, Request[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(template(*args, **kwargs))

    return _methods.dressed(method, template)


def _streaming(template: Callable[P, Request[T]], name: str) -> Callable[Concatenate["Client", P], Stream[T]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Stream[T]:
        return Stream(self._pool, template(*args, **kwargs))

    return _methods.dressed(method, template, name, _methods.STREAM_DOC)


def _batching(template: Callable[P, Batch[T]]) -> Callable[Concatenate["Client", P], Iterator[T | TaquinError]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T | TaquinError]:
        batch = template(*args, **kwargs)
        if not isinstance(batch.items, Iterable):
            raise TypeError("boards must be iterable: only AsyncClient reads them asynchronously")
        return (batch.read(outcome) for outcome in self._solve_many(map(batch.params_for, batch.items)))

    return _methods.dressed(method, template)


class Client(BaseClient):
    """A connection to a daemon, safe across threads and after a fork."""

    def _set_up(self, address: Address) -> None:
        self._pool = Pool(address)

    solve = _replying(_methods.solve)
    stream = _streaming(_methods.solve, "stream")
    solve_many = _batching(_methods.solve_many)
    hint = _replying(_methods.hint)
    scramble = _replying(_methods.scramble)
    verify = _replying(_methods.verify)
    prepare = _replying(_methods.prepare)
    status = _replying(_methods.status)
    ping = _replying(_methods.ping)
    request = _replying(_methods.request)
    request_stream = _streaming(_methods.request, "request_stream")
    request_solves = _batching(_methods.request_solves)

    def close(self) -> None:
        """Cancel this client's open requests, in every thread. The daemon goes on."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _solve_many(self, items: Iterable[Outcome]) -> Iterator[Outcome]:
        channel, items = self._pool.take(), iter(items)
        window = Window(channel.session)
        try:
            while True:
                while window.has_room and (item := next(items, None)) is not None:
                    channel.require_same_process()
                    with channel.lock:
                        window.add(item)
                        channel.flush()
                if not window.calls:
                    return
                if not window.has_outcome:
                    channel.require_same_process()
                    with channel.lock:
                        channel.wait()
                while window.has_outcome:
                    self._pool.require_open()
                    yield window.pop()
        finally:
            self._pool.give_back(channel)

    def _run(self, request: Request[T]) -> T:
        channel, call = self._pool.take(), request.call
        try:
            with channel.lock:
                channel.session.submit(call)
                channel.try_for_quick_reply()
                while call.outcome is None:
                    request.report_progress()
                    channel.wait()
                request.report_progress()
        finally:
            self._pool.give_back(channel)
        return request.read(call.result())
