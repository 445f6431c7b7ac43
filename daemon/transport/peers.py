"""The clients' requests: what is open, what is admitted, and exactly one reply for each."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from taquin.daemon.methods import Methods
from taquin.daemon.scheduling.express import glance
from taquin.daemon.statistics import Statistics
from taquin.daemon.transport.router import MAX_FRAMES, Frames, Router
from taquin.daemon.workers.pool import Pool
from taquin.protocol import limits, names, wire
from taquin.protocol.errors import BusyError, InvalidRequestError, RequestCancelledError, TaquinError, TooLargeError
from taquin.protocol.requests import Params
from taquin.protocol.wire import Incoming, Refusal, RequestId
from taquin.solvers.methods.request import Reply, Request, call_in_worker
from taquin.solvers.model.events import Cancel
from taquin.solvers.model.function_task import FunctionTask

_INLINE_BYTES = 6000  # a longer message could take milliseconds to read, so a worker reads it
_MAX_UNREAD_BYTES = 8 * limits.MAX_MESSAGE_BYTES
_MOVES_A_CELL = 256  # as a measure of what a request holds
_CANCEL = Cancel("cancelled")
_ALIVE = (wire.encode_notification(names.ALIVE, {}),)
# A REQ socket hangs up on a bare frame. It quietly discards what looks like the reply to some other request.
_ALIVE_FOR_REQ = (bytes(4), b"", *_ALIVE)


class _Received(NamedTuple):
    """A message, and what its reply needs."""

    envelope: Frames  # a REQ socket's, or empty
    frame: bytes
    arrived: float


@dataclass(eq=False)
class _Peer:
    address: bytes
    requests: dict[Hashable, Request] = field(default_factory=dict)
    cells: int = 0
    unread_bytes: int = 0
    is_req: bool = False
    unread: deque[_Received] = field(default_factory=deque)  # the first is with a worker, and the rest keep their order
    reader: Request | None = None


class Peers:
    def __init__(
        self, router: Router, pool: Pool, statistics: Statistics, answer: Callable[[str], dict[str, Any]]
    ) -> None:
        """`answer` gives the result of a method that has no parameters."""
        self.open_requests = 0
        self.is_closing = False
        self._router, self._statistics, self._answer = router, statistics, answer
        self._engine, self._dispatch, self._methods = pool.engine, pool.dispatch, Methods(pool.engine)
        self._peers: dict[bytes, _Peer] = {}  # those with something open
        self._cells = self._unread_bytes = 0

    def __len__(self) -> int:
        return len(self._peers)

    def receive(self, messages: list[list[bytes]]) -> None:
        now = time.perf_counter()
        for address, *envelope, frame in messages:
            peer = self._peers.get(address) or self._peers.setdefault(address, _Peer(address))
            if envelope and (envelope[-1] or len(envelope) >= MAX_FRAMES):
                error = InvalidRequestError("a message must be a single frame, or follow a REQ socket's short envelope")
                self._reply(peer, _Received((), b"", now), None, error)
            else:
                peer.is_req = bool(envelope)
                received = _Received(tuple(envelope), frame, now)
                if self._begin_express(peer, received):
                    continue
                self._take(peer, received)
            self._forget_if_idle(peer)
        self._dispatch()

    def send_signs_of_life(self) -> None:
        """This is also how a peer that has vanished is found."""
        for address, peer in list(self._peers.items()):
            self._router.update(address, None, names.ALIVE, _ALIVE_FOR_REQ if peer.is_req else _ALIVE)

    def drop(self, address: bytes) -> None:
        if (peer := self._peers.pop(address, None)) is None:
            return
        self._statistics.counters["clients_dropped"] += 1
        for request in filter(None, [*peer.requests.values(), peer.reader]):
            self._engine.apply(request, _CANCEL)
        self._dispatch()

    def _take(self, peer: _Peer, received: _Received) -> None:
        size = len(received.frame)
        is_full = peer.unread_bytes + size > _MAX_UNREAD_BYTES // 4 or self._unread_bytes + size > _MAX_UNREAD_BYTES
        if _is_quick_to_read(received.frame) and (is_full or not peer.unread):
            self._act(peer, received, wire.read_message(received.frame))
            return
        try:
            limits.check_length(size)
            if is_full:
                raise BusyError("the daemon has too many long messages to read", retry_after=1.0)
        except (TooLargeError, BusyError) as error:
            self._act(peer, received, Refusal(wire.peek_id(received.frame), error))
            return
        peer.unread.append(received)
        self._count_unread(peer, received, 1)
        if len(peer.unread) == 1:
            self._read_on(peer)

    def _read_on(self, peer: _Peer) -> None:
        """Read the peer's first unread message, here or in a worker."""
        received = peer.unread[0]
        if self._peers.get(peer.address) is not peer:
            self._has_read(peer, None)
        elif _is_quick_to_read(received.frame):
            self._has_read(peer, wire.read_message(received.frame))
        elif self.is_closing:
            self._has_read(peer, self._lack_of_room(peer, 0))
        else:
            peer.reader = reader = Request("read", self._engine.provisioner, received.arrived)
            is_unbroken, reader.client = len(received.frame) > 2**17, peer.address
            task = FunctionTask(function=wire.read_message, arguments=(received.frame,), is_unbroken=is_unbroken)
            reader.start(call_in_worker(reader, "a result", task))
            self._engine.submit(reader, lambda _: self._has_read(peer, reader.outcome))
        self._dispatch()

    def _has_read(self, peer: _Peer, message: Incoming | TaquinError) -> None:
        peer.reader, received = None, peer.unread[0]
        if isinstance(message, TaquinError):
            message = Refusal(wire.peek_id(received.frame), message)
        if self._peers.get(peer.address) is peer:
            self._act(peer, received, message)
        self._count_unread(peer, peer.unread.popleft(), -1)
        if peer.unread:
            asyncio.get_running_loop().call_soon(self._read_on, peer)
        self._forget_if_idle(peer)

    def _count_unread(self, peer: _Peer, received: _Received, sign: int) -> None:
        size = sign * (len(received.frame) + _INLINE_BYTES)  # the addition bounds their number too
        peer.unread_bytes += size
        self._unread_bytes += size

    def _act(self, peer: _Peer, received: _Received, message: Incoming) -> None:
        if isinstance(message, wire.Cancel):
            if request := peer.requests.get(message.id):
                self._engine.apply(request, _CANCEL)
        elif message is None:
            return
        elif message.id in peer.requests:
            self._reply(peer, received, None, InvalidRequestError(f"the id {message.id!r} is that of an open request"))
        elif isinstance(message, Refusal):
            self._reply(peer, received, message.id, message.error)
        else:
            self._statistics.counters["requests"] += 1
            try:
                self._begin(peer, _Received(received.envelope, b"", received.arrived), message)
            except TaquinError as error:
                self._reply(peer, received, message.id, error)

    def _begin(self, peer: _Peer, received: _Received, message: wire.Request) -> None:
        if message.params is None:
            self._reply(peer, received, message.id, Reply(self._answer(message.method)))
            self._statistics.time(message.method, time.perf_counter() - received.arrived)
            return
        cells = _weight(message.params)
        if refusal := self._lack_of_room(peer, cells):
            raise refusal
        request = peer.requests[message.id] = Request(message.method, self._engine.provisioner, received.arrived)
        request.id, request.client = message.id, peer.address
        if getattr(message.params, "stream", False) and not received.envelope:
            request.notify = partial(self._notify, peer.address, message.id)
        self._account(peer, 1, cells)
        self._methods.begin(request, message.params, partial(self._end, peer, received, cells))

    def _begin_express(self, peer: _Peer, received: _Received) -> bool:
        small = None if peer.unread else glance(received.frame)
        if small is None or small.id in peer.requests or self._lack_of_room(peer, small.cells):
            return False
        request = Request("solve", self._engine.provisioner, received.arrived)
        request.id, request.client = small.id, peer.address
        on_end = partial(self._end, peer, received, small.cells)
        if not self._methods.begin_express(request, received.frame, small, on_end):
            return False
        peer.requests[small.id] = request
        self._statistics.counters["requests"] += 1
        self._account(peer, 1, small.cells)
        return True

    def _lack_of_room(self, peer: _Peer, cells: int) -> TaquinError | None:
        if self.is_closing:
            return RequestCancelledError("the daemon is stopping", stop="shutdown")
        if self._router.is_behind(peer.address):
            return BusyError("this client has too many replies that it has not read", retry_after=1.0)
        own = len(peer.requests)
        if own >= limits.MAX_REQUESTS_PER_CLIENT or peer.cells + cells > limits.MAX_OPEN_CELLS // 2:
            return BusyError(f"this client has {own:,} requests open, and may have no more", retry_after=0.1)
        if self.open_requests >= limits.MAX_REQUESTS or self._cells + cells > limits.MAX_OPEN_CELLS:
            return BusyError(f"the daemon has {self.open_requests:,} requests open, and takes no more", retry_after=0.5)
        return None

    def _end(self, peer: _Peer, received: _Received, cells: int, request: Request) -> None:
        del peer.requests[request.id]
        self._account(peer, -1, -cells)
        if self._peers.get(peer.address) is peer:
            self._reply(peer, received, request.id, request.outcome)
            self._statistics.time(request.method, request.elapsed)
            self._forget_if_idle(peer)

    def _account(self, peer: _Peer, requests: int, cells: int) -> None:
        self.open_requests += requests
        self._cells += cells
        peer.cells += cells

    def _notify(
        self, address: bytes, request_id: RequestId, method: str, params: dict[str, Any], moves: bytes | None
    ) -> None:
        message = wire.encode_notification(method, {"id": request_id, **params}, moves)
        self._router.update(address, request_id, method, (message,))

    def _reply(self, peer: _Peer, received: _Received, request_id: Any, outcome: Reply | TaquinError | bytes) -> None:
        if isinstance(outcome, bytes):
            message = outcome
        elif isinstance(outcome, TaquinError):
            self._statistics.counters[outcome.kind] += 1
            message = wire.encode_error(request_id, outcome)
        else:
            message = wire.encode_result(request_id, *outcome)
        self._statistics.counters["replies"] += 1
        self._router.reply(peer.address, (*received.envelope, message), request_id)

    def _forget_if_idle(self, peer: _Peer) -> None:
        if not peer.requests and not peer.unread and self._peers.get(peer.address) is peer:
            del self._peers[peer.address]


def _is_quick_to_read(frame: bytes) -> bool:
    return len(frame) <= _INLINE_BYTES and not wire.may_hold_text(frame)


def _weight(params: Params) -> int:
    moves = getattr(params, "known", None) or getattr(params, "moves", None) or ()
    return 0 if params is None else len(params.goal.tiles) + len(moves) // _MOVES_A_CELL
