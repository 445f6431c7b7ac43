"""The clients' requests: what is open, what is admitted, and exactly one reply for each."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from taquin.daemon.methods import Methods
from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.job import Job, Reply, perform
from taquin.daemon.statistics import Statistics
from taquin.daemon.transport.router import Frames, Router
from taquin.protocol import limits, names, wire
from taquin.protocol.errors import BusyError, InvalidRequestError, RequestCancelledError, TaquinError, TooLargeError
from taquin.protocol.requests import Params
from taquin.protocol.wire import Cancel, Incoming, Refusal, Request, RequestId
from taquin.solvers.model.function_task import FunctionTask

_INLINE_BYTES = 6000  # a longer message could take milliseconds to read, so a worker reads it
_MAX_UNREAD_BYTES = 8 * limits.MAX_MESSAGE_BYTES
_MOVES_A_CELL = 256  # as a measure of what a request holds
_ALIVE = (wire.encode_notification(names.ALIVE, {}),)
# A REQ socket hangs up on a bare frame. It quietly discards what looks like the reply to some other request.
_ALIVE_FOR_REQ = (bytes(4), b"", *_ALIVE)


class _Letter(NamedTuple):
    """A message, and what its reply needs."""

    envelope: Frames  # a REQ socket's, or empty
    frame: bytes
    arrived: float


@dataclass(eq=False)
class _Peer:
    address: bytes
    jobs: dict[Hashable, Job] = field(default_factory=dict)
    cells: int = 0
    unread_bytes: int = 0
    is_req: bool = False
    unread: deque[_Letter] = field(default_factory=deque)  # the first is with a worker, and the rest keep their order
    reader: Job | None = None


class Peers:
    def __init__(
        self, router: Router, engine: Engine, statistics: Statistics, answer: Callable[[str], dict[str, Any]]
    ) -> None:
        """`answer` gives the result of a method that has no parameters."""
        self.open_requests = 0
        self.is_closing = False
        self._router, self._engine, self._statistics, self._answer = router, engine, statistics, answer
        self._methods = Methods(engine)
        self._peers: dict[bytes, _Peer] = {}  # those with something open
        self._cells = self._unread_bytes = 0

    def __len__(self) -> int:
        return len(self._peers)

    def receive(self, messages: list[list[bytes]]) -> None:
        now = time.monotonic()
        for address, *envelope, frame in messages:
            peer = self._peers.get(address) or self._peers.setdefault(address, _Peer(address))
            if envelope and envelope[-1]:
                error = InvalidRequestError("a message must be a single frame, or follow an empty one")
                self._reply(peer, _Letter((), b"", now), None, error)
            else:
                peer.is_req = bool(envelope)
                self._take(peer, _Letter(tuple(envelope), frame, now))
            self._forget_if_idle(peer)
        self._engine.dispatch()

    def send_signs_of_life(self) -> None:
        """This is also how a peer that has vanished is found."""
        for address, peer in list(self._peers.items()):
            self._router.update(address, None, names.ALIVE, _ALIVE_FOR_REQ if peer.is_req else _ALIVE)

    def drop(self, address: bytes) -> None:
        if (peer := self._peers.pop(address, None)) is None:
            return
        self._statistics.counters["clients_dropped"] += 1
        for job in [*peer.jobs.values(), peer.reader]:
            if job is not None:
                self._engine.halt(job, "cancelled")
        self._engine.dispatch()

    def _take(self, peer: _Peer, letter: _Letter) -> None:
        size = len(letter.frame)
        is_full = peer.unread_bytes + size > _MAX_UNREAD_BYTES // 4 or self._unread_bytes + size > _MAX_UNREAD_BYTES
        if size <= _INLINE_BYTES and (is_full or not peer.unread):
            self._act(peer, letter, wire.read_message(letter.frame))
            return
        try:
            limits.check_length(size)
            if is_full:
                raise BusyError("the daemon has too many long messages to read", retry_after=1.0)
        except (TooLargeError, BusyError) as error:
            self._act(peer, letter, Refusal(wire.peek_id(letter.frame), error))
            return
        peer.unread.append(letter)
        self._count_unread(peer, letter, 1)
        if len(peer.unread) == 1:
            self._read_on(peer)

    def _read_on(self, peer: _Peer) -> None:
        """Read the peer's first unread message, here or in a worker."""
        letter = peer.unread[0]
        if self._peers.get(peer.address) is not peer:
            self._has_read(peer, None, None)
        elif len(letter.frame) <= _INLINE_BYTES:
            self._has_read(peer, None, wire.read_message(letter.frame))
        else:
            peer.reader = Job("read", peer.address, letter.arrived, partial(self._has_read, peer))
            chore = FunctionTask(
                function=wire.read_message, arguments=(letter.frame,), is_unbroken=len(letter.frame) > 2**17
            )
            self._engine.submit(peer.reader, perform(chore, "a result", is_small=False))
        self._engine.dispatch()

    def _has_read(self, peer: _Peer, job: Job | None, message: Incoming | TaquinError) -> None:
        peer.reader, letter = None, peer.unread[0]
        if isinstance(message, TaquinError):
            message = Refusal(wire.peek_id(letter.frame), message)
        if self._peers.get(peer.address) is peer:
            self._act(peer, letter, message)
        self._count_unread(peer, peer.unread.popleft(), -1)
        if peer.unread:
            asyncio.get_running_loop().call_soon(self._read_on, peer)
        self._forget_if_idle(peer)

    def _count_unread(self, peer: _Peer, letter: _Letter, sign: int) -> None:
        size = sign * (len(letter.frame) + _INLINE_BYTES)  # the addition bounds their number too
        peer.unread_bytes += size
        self._unread_bytes += size

    def _act(self, peer: _Peer, letter: _Letter, message: Incoming) -> None:
        if isinstance(message, Cancel):
            if job := peer.jobs.get(message.id):
                self._engine.halt(job, "cancelled")
        elif message is None:
            return
        elif message.id in peer.jobs:
            self._reply(peer, letter, None, InvalidRequestError(f"the id {message.id!r} is that of an open request"))
        elif isinstance(message, Refusal):
            self._reply(peer, letter, message.id, message.error)
        else:
            self._statistics.counters["requests"] += 1
            try:
                self._begin(peer, letter._replace(frame=b""), message)
            except TaquinError as error:
                self._reply(peer, letter, message.id, error)

    def _begin(self, peer: _Peer, letter: _Letter, request: Request) -> None:
        if request.params is None:
            self._reply(peer, letter, request.id, Reply(self._answer(request.method)))
            self._statistics.time(request.method, time.monotonic() - letter.arrived)
            return
        cells = _weight(request.params)
        self._require_room(peer, cells)
        job = Job(request.method, peer.address, letter.arrived, partial(self._end, peer, letter, cells), request.id)
        if getattr(request.params, "stream", False) and not letter.envelope:
            job.notify = partial(self._notify, peer.address, request.id)
        peer.jobs[request.id] = job
        self._account(peer, 1, cells)
        self._engine.submit(job, self._methods.script(job, request.params))

    def _require_room(self, peer: _Peer, cells: int) -> None:
        if self.is_closing:
            raise RequestCancelledError("the daemon is stopping", stop="shutdown")
        if self._router.is_behind(peer.address):
            raise BusyError("this client has too many replies that it has not read", retry_after=1.0)
        if len(peer.jobs) >= limits.MAX_REQUESTS_PER_CLIENT or peer.cells + cells > limits.MAX_OPEN_CELLS // 2:
            raise BusyError(f"this client has {len(peer.jobs):,} requests open, and may have no more", retry_after=0.1)
        if self.open_requests >= limits.MAX_REQUESTS or self._cells + cells > limits.MAX_OPEN_CELLS:
            raise BusyError(f"the daemon has {self.open_requests:,} requests open, and takes no more", retry_after=0.5)

    def _end(self, peer: _Peer, letter: _Letter, cells: int, job: Job, outcome: Reply | TaquinError) -> None:
        del peer.jobs[job.id]
        self._account(peer, -1, -cells)
        if self._peers.get(peer.address) is peer:
            self._reply(peer, letter, job.id, outcome)
            self._statistics.time(job.method, time.monotonic() - letter.arrived)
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

    def _reply(self, peer: _Peer, letter: _Letter, request_id: Any, outcome: Reply | TaquinError) -> None:
        if isinstance(outcome, TaquinError):
            self._statistics.counters[outcome.kind] += 1
            message = wire.encode_error(request_id, outcome)
        else:
            message = wire.encode_result(request_id, *outcome)
        self._statistics.counters["replies"] += 1
        self._router.reply(peer.address, (*letter.envelope, message), request_id)

    def _forget_if_idle(self, peer: _Peer) -> None:
        if not peer.jobs and not peer.unread and self._peers.get(peer.address) is peer:
            del self._peers[peer.address]


def _weight(params: Params) -> int:
    moves = getattr(params, "known", None) or getattr(params, "moves", None) or ()
    return 0 if params is None else len(params.goal.tiles) + len(moves) // _MOVES_A_CELL
