"""A scripted stand-in for the daemon, on a real socket, for the faults that a real one does not show on demand."""

import queue
import threading
import time

import msgpack
import zmq

BOARD = [[1, 2, 3], [4, 5, 6], [0, 7, 8]]


def solution(length, lower_bound=2, **more):
    """A solution of BOARD, of any even length."""
    moves = "UD" * (length // 2 - 1) + "RR"
    fields = {"moves": moves, "notation": "blank", "length": length, "lower_bound": lower_bound}
    return {**fields, "optimal": length == lower_bound, "solver": "scripted", "elapsed": 0.001, **more}


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


class Message:
    """What a client sent, and the ways to answer it."""

    def __init__(self, socket, peer, fields):
        self._socket, self.peer = socket, peer
        self.method, self.params = fields["method"], fields.get("params", {})
        self.id = fields.get("id", self.params.get("id"))

    def send_bytes(self, frame):
        self._socket.send_multipart([self.peer, frame])

    def send(self, **fields):
        self.send_bytes(msgpack.packb(fields))

    def notify(self, method, params):
        self.send(method=method, params={"id": self.id, **params})

    def improve(self, *args, **more):
        self.notify("solve/solution", solution(*args, **more))

    def reply(self, result):
        self.send(id=self.id, result=result)

    def refuse(self, kind, code=0, **data):
        self.send(id=self.id, error={"code": code, "message": f"scripted {kind}", "data": {"kind": kind, **data}})


class Die(Exception):
    """Raised by a handler to close the socket. With `restart`, a new one is bound at once."""

    def __init__(self, *, restart):
        self.restart = restart


class FaultyDaemon:
    """Calls `handler(message)` in a thread for each message. It sends nothing unasked, not even `$/alive`."""

    def __init__(self, endpoint, handler):
        self.endpoint, self.handler = endpoint, handler
        self.messages = []
        self._stopping = threading.Event()
        bound = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=(bound,), daemon=True)
        self._thread.start()
        bound.get(timeout=30)

    def received(self, method):
        return [message for message in self.messages if message.method == method]

    def stop(self):
        self._stopping.set()
        self._thread.join()

    def _run(self, bound):
        while not self._stopping.is_set():
            with zmq.Context() as context, context.socket(zmq.ROUTER) as socket:
                socket.linger, socket.sndhwm = 1000, 0
                socket.bind(self.endpoint)
                bound.put(None)
                try:
                    self._serve(socket)
                except Die as death:
                    if not death.restart:
                        return

    def _serve(self, socket):
        while not self._stopping.is_set():
            if socket.poll(10):
                peer, frame = socket.recv_multipart()
                self.messages.append(message := Message(socket, peer, msgpack.unpackb(frame, strict_map_key=False)))
                self.handler(message)
