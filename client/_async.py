"""The asyncio client."""

import asyncio
import os
from collections.abc import AsyncIterable, AsyncIterator, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from taquin.client._address import Address, BaseClient
from taquin.client._call import Call
from taquin.client._link import Link
from taquin.client._readers import watch
from taquin.client._window import Window
from taquin.protocol import signatures
from taquin.protocol.errors import DaemonError, TaquinError
from taquin.protocol.signatures import Batch, Request, method_of

T = TypeVar("T")
P = ParamSpec("P")


class _LoopLink(Link):
    """A link that an event loop pumps. No task reads the socket, so cancelling one cannot lose a message."""

    def __init__(self, address: Address, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(address)
        self.loop = loop
        self._timer: asyncio.TimerHandle | None = None
        self._is_scheduled = False
        self._stop_watching: Callable[[], None] | None = None

    def submit(self, call: Call) -> None:
        self.session.submit(call)
        self.schedule()

    def schedule(self) -> None:
        if not self._is_scheduled and not self.loop.is_closed():
            self._is_scheduled = True
            self.loop.call_soon(self._step)

    def abandon(self, call: Call) -> None:
        if call.outcome is None and self.pid == os.getpid():
            self.session.abandon(call)
            self.schedule()

    def call_soon_threadsafe(self, action: Callable[[], object]) -> None:
        if self.pid == os.getpid():
            with suppress(RuntimeError):  # the loop is closed
                self.loop.call_soon_threadsafe(action)

    def _step(self, has_event: bool = False) -> None:
        self._is_scheduled = False
        self.flush()
        self.pump(has_message=self.dealer is not None and self.dealer.has_message(), has_event=has_event)
        self.flush()
        # The descriptor signals only a change, and any use of the socket may swallow that signal.
        if self.dealer and (self.dealer.has_message() or self.dealer.is_lost):
            self.schedule()
        if self.session.calls:
            self._set_timer(self.seconds_to_wait())

    def _set_timer(self, seconds: float) -> None:
        if self._timer and self._timer.when() <= self.loop.time() + seconds:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(max(seconds, 0.002), self._on_timer)  # uvloop's timers count milliseconds

    def _on_timer(self) -> None:
        self._timer = None
        self._step()

    def _connect(self) -> None:
        super()._connect()
        assert self.dealer is not None
        messages, events = self.dealer.socket.fileno(), self.dealer.monitor.fileno()
        self._stop_watching = watch(self.loop, {messages: self._step, events: lambda: self._step(has_event=True)})
        self.dealer.read_events()  # a descriptor signals nothing until its socket has been found empty

    def _disconnect(self) -> None:
        if self._stop_watching:
            self._stop_watching()
        self._stop_watching = None
        super()._disconnect()


class AsyncStream(Generic[T]):
    """The solutions of one search, which starts when the first is asked for. The last is the reply."""

    def __init__(self, client: "AsyncClient", request: Request[T]) -> None:
        self._client, self._request = client, request
        self._call = Call(request.method, {**request.params, "stream": True})
        self._link: _LoopLink | None = None
        self._wants_cancel = False
        self._is_over = False

    async def __aiter__(self) -> AsyncIterator[T]:
        try:
            while not self._is_over:
                yield await anext(self)
        finally:
            self.cancel()

    async def __anext__(self) -> T:
        if self._is_over:
            raise StopAsyncIteration
        if self._link is None:
            self._link = self._client._link()
            self._link.submit(self._call)
            if self._wants_cancel:
                self.cancel()
        while (solution := self._call.next_solution(self._request.on_progress)) is None:
            if self._call.outcome is not None:
                self._is_over = True
                return self._request.read(self._call.result())
            await _await_change(self._call)
        return self._request.read(solution)

    def cancel(self) -> None:
        """End the search. The reply still comes. Call it in the loop's own thread."""
        self._wants_cancel = True
        if self._link and self._call.outcome is None:
            self._link.session.cancel(self._call)
            self._link.schedule()

    async def aclose(self) -> None:
        """End the search, and discard what has not been read."""
        self._is_over = True
        if self._link:
            self._link.abandon(self._call)

    def __del__(self) -> None:
        link, call = self._link, self._call
        if link and call.outcome is None:
            link.call_soon_threadsafe(lambda: link.abandon(call))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


def _replying(template: Callable[P, Request[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        request, link = template(*args, **kwargs), self._link()
        call = Call(request.method, request.params)
        link.submit(call)
        try:
            while call.outcome is None:
                await _await_change(call)
                call.report_progress(request.on_progress)
        finally:
            link.abandon(call)
        return request.read(call.result())

    return signatures.with_signature(method, template)


class AsyncClient(BaseClient):
    """`Client` for asyncio, with the same arguments and methods. Cancelling a task cancels its request."""

    def _set_up(self, address: Address) -> None:
        self._address = address
        self._links: dict[asyncio.AbstractEventLoop, _LoopLink] = {}
        self._is_closed = False

    async def close(self) -> None:
        """Cancel this client's open requests. The daemon goes on."""
        self._is_closed = True
        self._drop_dead_links()
        while self._links:
            loop, link = self._links.popitem()
            if loop is asyncio.get_running_loop():
                link.close()
            else:
                link.call_soon_threadsafe(link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __del__(self) -> None:
        """A loop's readers would keep its link alive for ever."""
        for link in getattr(self, "_links", {}).values():
            link.call_soon_threadsafe(link.close)

    def _link(self) -> _LoopLink:
        """Each loop has its own, so that the client may be made before its loop, and outlive it."""
        self._require_open()
        loop = asyncio.get_running_loop()
        link = self._links.get(loop)
        if link is None or link.pid != os.getpid():
            self._drop_dead_links()
            link = self._links[loop] = _LoopLink(self._address, loop)
        return link

    def _require_open(self) -> None:
        if self._is_closed:
            raise DaemonError("the client is closed")

    def _drop_dead_links(self) -> None:
        for loop, link in list(self._links.items()):
            if loop.is_closed() or link.pid != os.getpid():
                self._links.pop(loop, None)

    async def _solve_many(self, batch: Batch[T]) -> AsyncIterator[T | TaquinError]:
        link, changed = self._link(), asyncio.Event()
        window = Window(link.session, changed.set)
        boards = _each(batch.items)
        end: Any = object()
        try:
            while True:
                while window.has_room and (board := await anext(boards, end)) is not end:
                    self._require_open()
                    window.add(batch.params_for(board))
                    link.schedule()
                if not window.calls:
                    return
                if not window.has_outcome:
                    changed.clear()
                    await changed.wait()
                while window.has_outcome:
                    self._require_open()
                    yield batch.read(window.pop())
        finally:
            for call in window.calls:
                link.abandon(call)

    solve = _replying(signatures.solve)
    stream = method_of(signatures.solve, AsyncStream, "stream")
    solve_many = method_of(signatures.solve_many, _solve_many)
    hint = _replying(signatures.hint)
    scramble = _replying(signatures.scramble)
    verify = _replying(signatures.verify)
    review = _replying(signatures.review)
    prepare = _replying(signatures.prepare)
    status = _replying(signatures.status)
    ping = _replying(signatures.ping)
    request = _replying(signatures.request)
    request_stream = method_of(signatures.request, AsyncStream, "request_stream")
    request_solves = method_of(signatures.request_solves, _solve_many)


async def _await_change(call: Call) -> None:
    if not call.has_unread:
        changed = asyncio.get_running_loop().create_future()
        call.on_change = lambda: None if changed.done() else changed.set_result(None)
        try:
            await changed
        finally:
            call.on_change = None


async def _each(items: Iterable[Any] | AsyncIterable[Any]) -> AsyncIterator[Any]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
