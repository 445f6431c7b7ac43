"""The blocking client."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from taquin.client._address import Address, BaseClient
from taquin.client._call import Call
from taquin.client._channel import Channel, ChannelPool
from taquin.client._window import Window
from taquin.protocol import signatures
from taquin.protocol.errors import TaquinError
from taquin.protocol.signatures import Batch, Closing, Outcome, Request, method_of

T = TypeVar("T")


class Stream(Closing, Generic[T]):
    """The solutions of one search, which starts when the first is asked for. The last is the reply."""

    def __init__(self, pool: ChannelPool, request: Request[T]) -> None:
        self._pool, self._request = pool, request
        self._call = Call(request.method, {**request.params, "stream": True})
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
        while (solution := self._call.next_solution(self._request.on_progress)) is None:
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


class Client(BaseClient, Closing):
    """A connection to a daemon, safe across threads and after a fork."""

    def _set_up(self, address: Address) -> None:
        self._pool = ChannelPool(address)

    def close(self) -> None:
        """Cancel this client's open requests, in every thread. The daemon goes on."""
        self._pool.close()

    def _stream(self, request: Request[T]) -> Stream[T]:
        return Stream(self._pool, request)

    def _run_batch(self, batch: Batch[T]) -> Iterator[T | TaquinError]:
        if not isinstance(batch.items, Iterable):
            raise TypeError("boards must be iterable: only AsyncClient reads them asynchronously")
        return (batch.read(outcome) for outcome in self._solve_many(map(batch.params_for, batch.items)))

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
        channel, call = self._pool.take(), Call(request.method, request.params)
        try:
            with channel.lock:
                channel.session.submit(call)
                channel.try_for_quick_reply()
                while call.outcome is None:
                    call.report_progress(request.on_progress)
                    channel.wait()
                call.report_progress(request.on_progress)
        finally:
            self._pool.give_back(channel)
        return request.read(call.result())

    solve = method_of(signatures.solve, _run)
    stream = method_of(signatures.solve, _stream, "stream")
    solve_many = method_of(signatures.solve_many, _run_batch)
    hint = method_of(signatures.hint, _run)
    scramble = method_of(signatures.scramble, _run)
    verify = method_of(signatures.verify, _run)
    review = method_of(signatures.review, _run)
    prepare = method_of(signatures.prepare, _run)
    status = method_of(signatures.status, _run)
    ping = method_of(signatures.ping, _run)
    request = method_of(signatures.request, _run)
    request_stream = method_of(signatures.request, _stream, "request_stream")
    request_solves = method_of(signatures.request_solves, _run_batch)
