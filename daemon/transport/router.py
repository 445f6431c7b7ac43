"""The ROUTER socket, and an outbox for each peer that cannot take its messages at once."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import zmq
import zmq.backend

BUSY_BYTES = 32 * 2**20  # a peer with more than this unread gets `busy`
DROP_BYTES = 256 * 2**20
_MESSAGE_OVERHEAD = 200
MAX_FRAMES, MAX_ENVELOPE_BYTES = 8, 255  # of a message, and of each frame before its last. A REQ socket adds two.
_EFFORT_A_TURN, _FRAME_EFFORT = 8000, 100  # in bytes read, after which the loop sees to other things
_RETRY_SECONDS = 0.002, 0.1  # the least and the most
# pyzmq's enums are slow to combine, and its wrappers take as long as the calls that they wrap.
_send: Callable[..., object] = zmq.backend.Socket.send
_receive: Callable[..., Any] = zmq.backend.Socket.recv
_NOBLOCK, _MORE = int(zmq.NOBLOCK), int(zmq.NOBLOCK | zmq.SNDMORE)

Frames = tuple[bytes, ...]


@dataclass
class _Outbox:
    """Every reply, and only the newest of each request's updates."""

    replies: deque[Frames] = field(default_factory=deque)
    updates: dict[Hashable, dict[str, Frames]] = field(default_factory=dict)
    bytes: int = 0
    stalled_seconds: int = 0


class Router:
    """Reads with `add_reader`: twice as fast as `zmq.asyncio`, and no `recv` is ever cancelled."""

    def __init__(self, socket: "zmq.Socket[bytes]", patience: float) -> None:
        """`patience` is how many seconds a peer may read nothing."""
        self._socket, self._patience = socket, patience
        self._loop = asyncio.get_running_loop()
        self._outboxes: dict[bytes, _Outbox] = {}
        self._ready: list[tuple[bytes, Frames, Hashable]] = []
        self._incoming: list[bytes] | None = None  # a message that is not all read
        self._drain_is_due = self._is_closed = False
        self._retry: asyncio.TimerHandle | None = None

    def open(self, on_messages: Callable[[list[list[bytes]]], None], on_gone: Callable[[bytes], None]) -> None:
        self._on_messages, self._on_gone = on_messages, on_gone
        self._loop.add_reader(self._socket.fileno(), self._drain)
        self._drain_soon()

    def close(self) -> None:
        self._loop.remove_reader(self._socket.fileno())
        self._send_ready()
        self._flush_all(0)
        if self._retry:
            self._retry.cancel()
        self._is_closed = True

    @property
    def is_flushed(self) -> bool:
        return not self._outboxes and not self._ready

    def is_behind(self, peer: bytes) -> bool:
        return peer in self._outboxes and self._outboxes[peer].bytes > BUSY_BYTES

    def reply(self, peer: bytes, frames: Frames, request: Hashable = None) -> None:
        """Send a message that must arrive. It replaces the request's unsent updates."""
        if not self._ready:
            self._loop.call_soon(self._send_ready)
        self._ready.append((peer, frames, request))

    def _send_ready(self) -> None:
        """Replies leave together, so that libzmq's thread and the clients wake once for many."""
        ready, self._ready = self._ready, []
        for entry in ready:
            self._reply(*entry)

    def _reply(self, peer: bytes, frames: Frames, request: Hashable) -> None:
        if outbox := self._send_or_hold(peer, frames):
            outbox.updates.pop(request, None)
            outbox.replies.append(frames)
            outbox.bytes += len(frames[-1]) + _MESSAGE_OVERHEAD
            if outbox.bytes > DROP_BYTES:
                self._drop(peer)

    def update(self, peer: bytes, request: Hashable, method: str, frames: Frames) -> None:
        """Send a notification that the next of its request and method may replace."""
        if outbox := self._send_or_hold(peer, frames):
            unsent = outbox.updates.setdefault(request, {})
            unsent.pop(method, None)  # keeps them in the order in which they were made
            unsent[method] = frames

    def check_readers(self) -> None:
        """Called each second: drops the peers that have read nothing for too long."""
        for peer, outbox in list(self._outboxes.items()):
            outbox.stalled_seconds += 1
            if outbox.stalled_seconds > self._patience:
                self._drop(peer)

    def _drain_soon(self) -> None:
        # The socket's descriptor is edge-triggered, and a send can swallow the edge.
        if not self._drain_is_due:
            self._drain_is_due = True
            self._loop.call_soon(self._drain)

    def _drain(self) -> None:
        self._drain_is_due = False
        messages: list[list[bytes]] = []
        effort = 0
        while not self._is_closed and (frames := self._incoming or self._begin_message()):
            frame = _receive(self._socket, _NOBLOCK, False)
            effort += _FRAME_EFFORT + len(frame)
            if len(frames) <= MAX_FRAMES and (not frame.more or len(frame) <= MAX_ENVELOPE_BYTES):
                frames.append(frame.bytes)
            else:
                frames += [b"?"] * (MAX_FRAMES + 2 - len(frames))  # the rest is dropped, and the whole is refused
            if not frame.more:
                messages.append(frames)
            self._incoming = frames if frame.more else None
            if effort > _EFFORT_A_TURN:
                self._drain_soon()
                break
        if messages:
            self._on_messages(messages)

    def _begin_message(self) -> list[bytes] | None:
        """Its sender's address. To ask first whether one waits would cost a system call each time."""
        try:
            return [_receive(self._socket, _NOBLOCK)]
        except zmq.Again:
            return None

    def _send_or_hold(self, peer: bytes, frames: Frames) -> _Outbox | None:
        """The outbox that the message must wait in, unless it is sent or its peer is gone."""
        if peer not in self._outboxes:
            if self._try_to_send(peer, frames) is not False:
                return None
            self._outboxes[peer] = _Outbox()
            if self._retry:
                self._retry.cancel()
            self._retry = self._loop.call_later(_RETRY_SECONDS[0], self._flush_all, _RETRY_SECONDS[0])
        return self._outboxes[peer]

    def _try_to_send(self, peer: bytes, frames: Frames) -> bool | None:
        """False if the peer is full, and None if it is gone."""
        self._drain_soon()
        try:
            _send(self._socket, peer, _MORE)
        except zmq.Again:
            return False
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
            self._drop(peer)
            return None
        for frame in frames[:-1]:
            _send(self._socket, frame, _MORE)
        _send(self._socket, frames[-1], _NOBLOCK)
        return True

    def _flush_all(self, waited: float) -> None:
        """`POLLOUT` does not speak of one peer, so full ones are tried on a timer, which slows while none reads."""
        has_sent = sum([self._flush(peer, outbox) for peer, outbox in list(self._outboxes.items())])
        wait = _RETRY_SECONDS[0] if has_sent else min(2 * waited, _RETRY_SECONDS[1])
        self._retry = self._loop.call_later(wait, self._flush_all, wait) if self._outboxes else None

    def _flush(self, peer: bytes, outbox: _Outbox) -> bool:
        has_sent = False
        while outbox.replies or outbox.updates:
            request = next(iter(outbox.updates), None)
            frames = outbox.replies[0] if outbox.replies else next(iter(outbox.updates[request].values()))
            if not self._try_to_send(peer, frames):
                return has_sent
            has_sent, outbox.stalled_seconds = True, 0
            if outbox.replies:
                outbox.bytes -= len(outbox.replies.popleft()[-1]) + _MESSAGE_OVERHEAD
            elif len(unsent := outbox.updates[request]) > 1:
                del unsent[next(iter(unsent))]
            else:
                del outbox.updates[request]
        del self._outboxes[peer]
        return has_sent

    def _drop(self, peer: bytes) -> None:
        self._outboxes.pop(peer, None)
        self._loop.call_soon(self._on_gone, peer)  # not now: the caller may be in the middle of that peer's request
