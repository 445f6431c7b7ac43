"""Bare connections to the daemon. They cost less than the Python clients, and never hide a fault by asking again."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import msgpack
import zmq

from taquin.client._dealer import connect
from taquin.protocol import wire
from taquin.protocol.names import CANCEL

Message: TypeAlias = dict[str, Any]

PATIENCE_SECONDS = 20


class Connection:
    def __init__(self, endpoint: str) -> None:
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.set(zmq.LINGER, 0)
        for option in (zmq.RCVTIMEO, zmq.SNDTIMEO):
            self.socket.set(option, 1000 * PATIENCE_SECONDS)
        connect(self.socket, endpoint)
        self._ids = itertools.count()

    def send(self, method: str, params: Message | None = None) -> int:
        """Returns the request's id: 0 for the first, and so on."""
        request_id = next(self._ids)
        self.socket.send(wire.encode({"id": request_id, "method": method, "params": params}))
        return request_id

    def cancel(self, request_id: wire.RequestId) -> None:
        self.socket.send(wire.encode({"method": CANCEL, "params": {"id": request_id}}))

    def receive(self) -> Message:
        message: Message = msgpack.unpackb(self.socket.recv())
        return message

    def close(self) -> None:
        """Without a word to the daemon, as when a process dies."""
        self.socket.close()


@contextmanager
def connected(endpoint: str, count: int) -> Iterator[list[Connection]]:
    with ExitStack() as stack:
        connections = [Connection(endpoint) for _ in range(count)]
        for connection in connections:
            stack.callback(connection.close)
        yield connections


def arrivals(connections: Sequence[Connection], wait: float) -> Iterator[tuple[Connection, Message]]:
    """A message from each connection that has one, after waiting at most so many seconds for any."""
    by_socket = {connection.socket: connection for connection in connections}
    for socket in zmq.select(list(by_socket), [], [], wait)[0]:
        yield by_socket[socket], by_socket[socket].receive()


def replies(connections: Sequence[Connection]) -> Iterator[tuple[Connection, Message]]:
    """Every reply as it comes, without end. Raises TimeoutError if the daemon falls silent."""
    while batch := list(arrivals(connections, PATIENCE_SECONDS)):
        yield from ((connection, message) for connection, message in batch if "method" not in message)
    raise TimeoutError("the daemon is silent")
