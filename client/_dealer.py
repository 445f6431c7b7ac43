"""A socket that makes one connection to a daemon, and notices its end."""

import os
import weakref
from functools import cache
from typing import TypeAlias

import zmq

from taquin.client._address import Address
from taquin.client.system import LOOPBACK_OPTIONS
from taquin.protocol import limits, locations, port_file, system
from taquin.protocol.errors import DaemonError

Socket: TypeAlias = zmq.Socket[bytes]

_REJECTIONS = zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_AUTH
_LOSSES = zmq.EVENT_DISCONNECTED | zmq.EVENT_CONNECT_RETRIED
_NEVER_MS = 2**30
_QUICK_MS = 5
_MAX_UNREAD_MESSAGES = 256
# Plain integers, since pyzmq's enumerations take microseconds to combine.
_EVENTS, _POLLIN, _NOBLOCK = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.NOBLOCK)


class Dealer:
    """A DEALER that never reconnects, so that it cannot replay its queue to the next daemon."""

    def __init__(self, address: Address) -> None:
        self.was_up = False  # the handshake succeeded
        self.is_lost = False
        self.was_rejected = False
        self.was_hung_up_on = False  # somebody was listening
        try:
            if address.is_in_runtime_dir:
                locations.make_runtime_dir()  # so that nobody else can make it between the check and the connection
            self.socket: Socket = _context(os.getpid()).socket(zmq.DEALER)
            # A descriptor's number, the default name, is reused before libzmq has let go of the name.
            monitor = f"inproc://monitor-{os.urandom(8).hex()}"
            self.monitor = self.socket.get_monitor_socket(
                zmq.EVENT_HANDSHAKE_SUCCEEDED | _REJECTIONS | _LOSSES, monitor
            )
            self.close = weakref.finalize(self, _close, self.socket, self.monitor, os.getpid())
            self.close.atexit = False  # another thread may still be polling
            self._connect(address)
        except zmq.ZMQError as error:
            raise DaemonError(f"cannot connect to {address.endpoint}: {error}") from None

    def _connect(self, address: Address) -> None:
        # An interval of -1 would say "never" too, but discards the unread replies of a daemon that has just left.
        options = {"reconnect_ivl": _NEVER_MS, "sndhwm": 0, "rcvhwm": _MAX_UNREAD_MESSAGES, "rcvtimeo": _QUICK_MS}
        options |= {"linger": 0, "ipv6": address.endpoint.startswith("tcp://["), **limits.KEEPALIVE}
        options |= LOOPBACK_OPTIONS if address.is_local else {}
        for name, value in (options | address.curve_options).items():
            setattr(self.socket, name, value)
        self.is_lost = not connect(self.socket, address.endpoint)

    def send(self, frame: bytes) -> None:
        try:
            self.socket.send(frame, _NOBLOCK)
        except zmq.Again:  # a failed handshake has closed the queue
            self.is_lost = True

    def receive_if_quick(self) -> bytes | None:
        try:
            return self.socket.recv()
        except zmq.Again:
            return None

    def has_message(self) -> bool:
        return _is_readable(self.socket)

    def read_events(self) -> None:
        while _is_readable(self.monitor):
            event = memoryview(self.monitor.recv_multipart()[0])[:2].cast("H")[0]
            self.was_up |= event == zmq.EVENT_HANDSHAKE_SUCCEEDED
            self.was_rejected |= bool(event & _REJECTIONS)
            self.was_hung_up_on |= event == zmq.EVENT_DISCONNECTED
            self.is_lost |= event != zmq.EVENT_HANDSHAKE_SUCCEEDED


def connect(socket: Socket, endpoint: str) -> bool:
    """False if it is known at once that nobody is there."""
    if path := port_file.path_of(endpoint):
        if not (published := port_file.read(path)):
            return False
        endpoint, server_key = published
        if server_key:  # knowing it is enough, so any pair will do for the client
            socket.curve_serverkey = server_key
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
    socket.connect(endpoint)
    return True


@cache
def _context(pid: int) -> zmq.Context[Socket]:
    """A forked child can neither use its parent's context nor safely destroy it."""
    system.allow_descriptors(1024)  # each thread's connection takes up to nine
    context = zmq.Context()
    context.set(zmq.MAX_SOCKETS, min(16384, int(context.get(zmq.SOCKET_LIMIT))))
    return context


def _is_readable(socket: Socket) -> bool:
    return bool(socket.get(_EVENTS) & _POLLIN)  # type: ignore[operator]


def _close(socket: Socket, monitor: Socket, pid: int) -> None:
    if pid != os.getpid():
        socket.close()  # in a child, pyzmq only marks them closed
        monitor.close()
        return
    socket.monitor(None, 0)  # an event with no reader would block libzmq's thread for ever
    monitor.close(0)
    socket.close(100)  # a last cancel gets this many milliseconds, in the background
