"""Real daemons on sockets of their own, and a bare connection that speaks the wire."""

import itertools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import msgpack
import zmq

from support.puzzles import CACHE_DIR
from support.system import SHORT_TEMP
from taquin.client._dealer import connect
from taquin.client.system import PYTHON, PYTHON_ENV


class Daemon:
    def __init__(self, *flags, cache=None, endpoint=None, command=(), env=()):
        self.folder = Path(tempfile.mkdtemp(prefix="taquin-test-", dir=SHORT_TEMP))
        self.endpoint = endpoint or f"ipc://{self.folder / 'daemon.sock'}"
        self.cache = Path(cache or CACHE_DIR)
        self.log = self.folder / "daemon.log"
        places = {"TAQUIN_CACHE_DIR": self.cache, "TAQUIN_ENDPOINT": self.endpoint, "XDG_RUNTIME_DIR": self.folder}
        self.env = {**os.environ, **{name: str(value) for name, value in places.items()}, **dict(env)}
        flags = flags if "--workers" in flags else (*flags, "--workers", 2)
        arguments = [*command, PYTHON, "-P", "-m", "taquin.daemon", "--log", self.log, *flags]
        self.process = subprocess.Popen(
            list(map(str, arguments)), env=self.env | PYTHON_ENV, stderr=subprocess.PIPE, text=True
        )
        self.pid = self.process.pid
        with self.process.stderr:
            self.complaint = self.process.stderr.read()
        self._connections = []

    def connect(self, kind=zmq.DEALER, **options):
        self._connections.append(Connection(self.endpoint, kind, **options))
        return self._connections[-1]

    def close(self):
        for connection in self._connections:
            connection.close()
        self.process.terminate()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            log = self.log.read_text() if self.log.exists() else ""
            shutil.rmtree(self.folder, ignore_errors=True)
        assert "Traceback" not in log, log


class Connection:
    def __init__(self, endpoint, kind=zmq.DEALER, **options):
        self.socket = zmq.Context.instance().socket(kind)
        for name, value in {"linger": 0, "rcvtimeo": 150_000, **options}.items():
            setattr(self.socket, name, value)
        assert connect(self.socket, endpoint)
        self.notifications = []
        self.replies = {}
        self._ids = itertools.count(1)

    def close(self):
        self.socket.close()

    def send(self, method, params=None, **more):
        request_id = next(self._ids)
        self.socket.send(msgpack.packb({"id": request_id, "method": method, "params": {**(params or {}), **more}}))
        return request_id

    def cancel(self, request_id):
        self.socket.send(msgpack.packb({"method": "$/cancelRequest", "params": {"id": request_id}}))

    def receive(self):
        """The next message. Nothing may come for a request that has had its reply."""
        message = msgpack.unpackb(self.socket.recv())
        if "method" in message:
            assert message["params"].get("id", "none") not in self.replies
            self.notifications.append(message)
        else:
            assert message["id"] is None or message["id"] not in self.replies
            self.replies[message["id"]] = message
        return message

    def reply(self, request_id):
        give_up = time.monotonic() + 150
        while request_id not in self.replies:
            assert time.monotonic() < give_up
            self.receive()
        return self.replies[request_id] if request_id is not None else self.replies.pop(None)

    def result(self, request_id):
        reply = self.reply(request_id)
        assert "result" in reply, reply
        return reply["result"]

    def call(self, method, params=None, **more):
        return self.result(self.send(method, params, **more))

    def error(self, method, params=None, **more):
        return self.reply(self.send(method, params, **more))["error"]

    def streamed(self, request_id, method="solve/solution"):
        """The params of the request's notifications so far."""
        params = (message["params"] for message in self.notifications if message["method"] == method)
        return [one for one in params if one["id"] == request_id]

    def await_notification(self, request_id, method="solve/solution", where=lambda params: True):
        while not any(map(where, self.streamed(request_id, method))):
            assert request_id not in self.replies, self.replies[request_id]
            self.receive()
