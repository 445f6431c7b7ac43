"""A link that a thread blocks on, and a pool of them. With one for each caller, no reply changes threads."""

import math
import os
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import zmq

from taquin.client._address import Address
from taquin.client._link import Link
from taquin.client.system import socket_pair
from taquin.protocol.errors import DaemonError

if TYPE_CHECKING:
    import socket

_MAX_IDLE_CHANNELS = 16
_IDLE_MS = 1000  # on Windows, Ctrl-C does not end a wait
_POLLIN = int(zmq.POLLIN)


class Channel(Link):
    """Whoever touches its session or its sockets holds `lock`."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.lock = threading.Lock()
        self._is_closing = False
        self._waker: tuple[socket.socket, socket.socket] | None = None

    def require_same_process(self) -> None:
        if self.pid != os.getpid():
            raise DaemonError("results cannot be read on after a fork: ask again")

    def try_for_quick_reply(self) -> None:
        """Most replies come at once, and a plain `recv` takes them with half the system calls of `wait`."""
        self.flush()
        if self.session.calls and self.dealer and self.dealer.was_up and (frame := self.dealer.receive_if_quick()):
            self.session.receive(frame, time.perf_counter())

    def wait(self, *, even_if_idle: bool = False) -> None:
        """Send, block until something happens or a timer is due, and take it in."""
        self.flush()
        if not (self.session.calls or even_if_idle):
            return
        sockets = (self.dealer.socket, self.dealer.monitor) if self.dealer else ()
        watched: list[tuple[Any, int]] = [(each, _POLLIN) for each in sockets]
        if self._waker:
            watched.append((self._waker[0].fileno(), _POLLIN))
        timeout = math.ceil(1000 * self.seconds_to_wait()) if self.session.calls else _IDLE_MS
        if watched:
            ready = dict(zmq.zmq_poll(watched, timeout))
        else:
            ready = {}
            time.sleep(timeout / 1000)
        if self._waker and self._waker[0].fileno() in ready:
            self._waker[0].recv(4096)
        has_message, has_event = [each in ready for each in sockets] or (False, False)
        self.pump(has_message=has_message, has_event=has_event)
        if self._is_closing:
            self.close()

    def allow_waking(self) -> None:
        """Costs two descriptors, so only a channel that needs `wake` asks for it."""
        if self._waker is None:
            self._waker = socket_pair()
            for end in self._waker:
                end.setblocking(False)
                weakref.finalize(self, end.close).atexit = False

    def wake(self) -> None:
        """End the current or the next `wait`. Safe in any thread and in a signal handler."""
        if self._waker:
            with suppress(BlockingIOError):
                self._waker[1].send(b"!")

    def do_or_wake(self, action: Callable[[], object]) -> None:
        """Act now if the channel is free. Otherwise its holder wakes, and must see for itself what is wanted."""
        if self.pid != os.getpid():
            return
        if not self.lock.acquire(blocking=False):
            self.wake()
            return
        try:
            action()
        finally:
            self.lock.release()

    def close_soon(self) -> None:
        self._is_closing = True
        self.do_or_wake(self.close)


class ChannelPool:
    """Takes no lock, so that a fork, a signal handler or a finalizer cannot find one held."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._idle: list[Channel] = []
        self._all: set[Channel] = set()
        self._is_closed = False

    def take(self) -> Channel:
        try:
            while (channel := self._idle.pop()).pid != os.getpid():
                self._all.discard(channel)
        except IndexError:
            self._all.add(channel := Channel(self._address))
        if self._is_closed:  # tested last, so that `close` cannot miss the channel
            self._all.discard(channel)
        self.require_open()
        return channel

    def require_open(self) -> None:
        if self._is_closed:
            raise DaemonError("the client is closed")

    def give_back(self, channel: Channel) -> None:
        """Whatever is still open on it is cancelled."""
        if channel.pid != os.getpid():
            return
        if self._is_closed:
            channel.close_soon()
            return
        with channel.lock:
            for call in list(channel.session.calls.values()):
                channel.session.abandon(call)
            channel.flush()
        if self._is_closed or len(self._idle) >= _MAX_IDLE_CHANNELS:
            self._all.discard(channel)
            channel.close_soon()
        else:
            self._idle.append(channel)

    def close(self) -> None:
        self._is_closed = True
        self._idle.clear()
        while self._all:
            with suppress(KeyError):
                self._all.pop().close_soon()
