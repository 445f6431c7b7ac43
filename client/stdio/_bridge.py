"""Forwards one editor's requests to the daemon, and answers LSP's lifecycle messages itself."""

import math
import os
import queue
import threading
from functools import partial
from time import perf_counter
from typing import Any, BinaryIO

from taquin.client._call import Call
from taquin.client._channel import Channel
from taquin.client.stdio._framing import frame, read_messages
from taquin.protocol import limits, names, wire
from taquin.protocol.errors import InvalidParamsError, InvalidRequestError, TaquinError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.signatures import Map
from taquin.protocol.version import VERSION

_LAST_SECONDS = 1.0  # what open requests get once the input has ended, before they are cancelled
_LSP_FIELDS = {"capabilities": {}, "serverInfo": {"name": "taquin", "version": VERSION}}


class Bridge:
    def __init__(self, channel: Channel, output: int) -> None:
        self._channel, self._session, self._output = channel, channel.session, output
        self._inbox: queue.Queue[Map | TaquinError | None] = queue.Queue(limits.MAX_REQUESTS_PER_CLIENT)
        self._open: dict[wire.RequestId, Call] = {}
        self._changed: dict[wire.RequestId, Call] = {}
        self._shutdown_id: wire.RequestId | None = None  # until it is answered
        self._is_shut_down = False
        self._input_ended_at = math.inf
        self._exit_status: int | None = None

    def serve(self, source: BinaryIO) -> int:
        self._channel.allow_waking()
        threading.Thread(target=self._read, args=(source,), name="taquin-stdin", daemon=True).start()
        while True:
            for _ in range(self._inbox.qsize()):
                self._take(self._inbox.get())
            if perf_counter() - self._input_ended_at > _LAST_SECONDS:
                self._cancel_all()
            self._channel.flush()
            self._write_changes()
            if self._exit_status is not None:
                return self._exit_status
            if self._input_ended_at < math.inf and not self._open:
                return 0
            self._channel.wait(even_if_idle=True)

    def _read(self, source: BinaryIO) -> None:
        try:
            for message in read_messages(source):
                self._inbox.put(message)
                self._channel.wake()
        finally:
            self._inbox.put(None)
            self._channel.wake()

    def _take(self, message: Map | TaquinError | None) -> None:
        if message is None:
            self._input_ended_at = perf_counter()
        elif isinstance(message, TaquinError):
            self._write_error(None, message)
        elif "method" not in message and ("result" in message or "error" in message):
            pass  # a response, though nothing was asked
        elif (request_id := message.get("id")) is not None and not _is_id(request_id):
            self._write_error(
                None, InvalidRequestError(f"id must be an integer or a string, not {describe(request_id)}")
            )
        elif request_id in self._open:
            self._write_error(None, InvalidRequestError(f"the id {describe(request_id)} is that of an open request"))
        elif not isinstance(method := message.get("method"), str):
            self._write_error(request_id, InvalidRequestError(f"method must be a string, not {describe(method)}"))
        elif request_id is None:
            self._take_notification(method, message.get("params"))
        else:
            self._take_request(request_id, method, message.get("params"))

    def _take_notification(self, method: str, params: Any) -> None:
        if method == "exit":
            self._exit_status = 0 if self._is_shut_down else 1
        elif method == names.CANCEL and isinstance(params, dict):
            target = params.get("id")
            if _is_id(target) and target in self._open:
                self._session.cancel(self._open[target])

    def _take_request(self, request_id: wire.RequestId, method: str, params: Any) -> None:
        if self._is_shut_down:
            self._write_error(request_id, InvalidRequestError("after shutdown, only exit is accepted"))
        elif method == "shutdown":
            self._is_shut_down, self._shutdown_id = True, request_id
            self._cancel_all()
        elif method == "initialize" or params in (None, []):  # an editor's capabilities are past the nesting limit
            self._forward(request_id, Call(method))
        elif isinstance(params, dict):
            self._forward(request_id, Call(method, params))
        else:
            self._write_error(request_id, InvalidParamsError(f"params must be an object, not {describe(params)}"))

    def _forward(self, request_id: wire.RequestId, call: Call) -> None:
        self._open[request_id] = call
        call.on_change = partial(self._changed.__setitem__, request_id, call)
        self._session.submit(call)
        self._channel.flush()

    def _cancel_all(self) -> None:
        for call in self._open.values():
            self._session.cancel(call)

    def _write_changes(self) -> None:
        for request_id, call in self._changed.items():
            while call.updates:
                method, update = call.updates.popleft()
                self._write({"method": method, "params": {"id": request_id, **update}})
            if call.outcome is not None:
                self._write_outcome(request_id, self._open.pop(request_id))
        self._changed.clear()
        if self._shutdown_id is not None and (not self._open or self._exit_status is not None):
            self._write({"id": self._shutdown_id, "result": None})
            self._shutdown_id = None

    def _write_outcome(self, request_id: wire.RequestId, call: Call) -> None:
        call.on_change = None
        if isinstance(call.outcome, TaquinError):
            self._write_error(request_id, call.outcome)
        else:
            added = _LSP_FIELDS if call.method == "initialize" else {}
            self._write({"id": request_id, "result": call.result() | added})

    def _write_error(self, request_id: wire.RequestId | None, error: TaquinError) -> None:
        self._write({"id": request_id, "error": error.to_wire()})

    def _write(self, message: Map) -> None:
        unwritten = memoryview(frame(message))
        while unwritten:
            unwritten = unwritten[os.write(self._output, unwritten) :]


def _is_id(value: object) -> bool:
    return isinstance(value, str) or is_whole(value)
