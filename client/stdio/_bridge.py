"""One editor's JSON-RPC connection: each request goes to the daemon or the language server, and gets one reply."""

import math
import os
import queue
import threading
import traceback
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, BinaryIO

from taquin.client._call import Call
from taquin.client._channel import Channel
from taquin.client.stdio._framing import frame, read_messages
from taquin.client.stdio._language import CAPABILITIES, REQUESTS, LanguageServer
from taquin.client.stdio._progress import ProgressReporter
from taquin.protocol import limits, names, wire
from taquin.protocol.errors import (
    InternalError,
    InvalidParamsError,
    InvalidRequestError,
    RequestCancelledError,
    TaquinError,
    describe,
)
from taquin.protocol.fields import is_whole
from taquin.protocol.signatures import Map
from taquin.protocol.version import VERSION

_LAST_SECONDS = 1.0  # what open requests get once the input has ended, before they are cancelled
_LSP_FIELDS = {"capabilities": CAPABILITIES, "serverInfo": {"name": "taquin", "version": VERSION}}
_STREAMING_METHODS = ("solve", "review", "scramble", "prepare")
_NO_PARAMS: tuple[Any, ...] = (None, [], [None])  # vscode-jsonrpc sends the last for an argument that is undefined
_NOTIFICATIONS = ("exit", "initialized", names.CANCEL)  # some encoders give these the id null


@dataclass(eq=False)
class _Request:
    id: wire.RequestId | None
    progress: ProgressReporter
    steps: Generator[None, None, Any]  # yields while it waits, and returns the result
    call: Call | None = None  # if the daemon answers it

    @property
    def key(self) -> object:
        """Any number of requests may have the id null."""
        return self if self.id is None else self.id


class Bridge:
    def __init__(self, channel: Channel, output: int) -> None:
        self._channel, self._session, self._output = channel, channel.session, output
        self._language = LanguageServer(channel.session, self._write)
        self._inbox: queue.Queue[Map | TaquinError | None] = queue.Queue(limits.MAX_REQUESTS_PER_CLIENT)
        self._open: dict[object, _Request] = {}
        self._due: dict[object, _Request] = {}  # those that may have something to say
        self._shutdown_reply: Map | None = None  # until it is sent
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
            self._language.catch_up()
            self._advance_requests()
            self._language.search()
            if self._exit_status is not None:
                return self._exit_status
            if self._input_ended_at < math.inf and not self._open and not self._language.is_reading:
                return 0
            if self._language.is_reading:
                self._channel.wake()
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
            pass  # nothing that the server asks needs its response
        elif (request_id := message.get("id")) is not None and not _is_id(request_id):
            self._write_error(
                None, InvalidRequestError(f"id must be an integer or a string, not {describe(request_id)}")
            )
        elif request_id in self._open:
            self._write_error(None, InvalidRequestError(f"the id {describe(request_id)} is that of an open request"))
        elif not isinstance(method := message.get("method"), str):
            self._write_error(request_id, InvalidRequestError(f"method must be a string, not {describe(method)}"))
        elif "id" not in message or (request_id is None and method in _NOTIFICATIONS):
            self._take_notification(method, params if isinstance(params := message.get("params"), dict) else {})
        else:
            try:
                self._take_request(request_id, method, message.get("params"))
            except TaquinError as error:
                self._write_error(request_id, error)

    def _take_notification(self, method: str, params: Map) -> None:
        if method == "exit":
            self._exit_status = 0 if self._is_shut_down else 1
        elif method == names.CANCEL:
            if _is_id(target := params.get("id")) and target in self._open:
                self._cancel(self._open[target])
        elif method == "window/workDoneProgress/cancel":
            for request in list(self._open.values()):
                if request.progress.work_token is not None and request.progress.work_token == params.get("token"):
                    self._cancel(request)
        else:
            self._language.take_notification(method, params)

    def _take_request(self, request_id: wire.RequestId | None, method: str, params: Any) -> None:
        if self._is_shut_down:
            raise InvalidRequestError("after shutdown, only exit is accepted")
        if method == "shutdown":
            self._is_shut_down, self._shutdown_reply = True, {"id": request_id, "result": None}
            self._cancel_all()
            self._language.shut_down()
            return
        if not isinstance(params, dict):
            if method != "initialize" and params not in _NO_PARAMS:
                raise InvalidParamsError(f"params must be an object, not {describe(params)}")
            params = {}
        progress = ProgressReporter(params, self._write)
        progress.begin(method)
        if method in REQUESTS:
            request = _Request(request_id, progress, self._language.answer(method, params))
            self._open[request.key] = request
            self._advance(request)  # now, while its positions mean what they did when it was sent
        else:
            self._forward(request_id, method, params, progress)

    def _forward(self, request_id: wire.RequestId | None, method: str, params: Map, progress: ProgressReporter) -> None:
        if method == "initialize":
            self._language.initialize(params)
            params = {}  # an editor's capabilities are past the daemon's nesting limit
        call, is_streamed = Call(method, params), params.get("stream") is True
        if progress.is_followed and method in _STREAMING_METHODS and params.get("stream") in (None, False):
            call.params["stream"] = True
        request = _Request(request_id, progress, self._follow(request_id, call, progress, is_streamed), call)
        self._open[request.key] = request
        call.on_change = partial(self._due.__setitem__, request.key, request)
        self._session.submit(call)
        self._channel.flush()

    def _follow(
        self, request_id: wire.RequestId | None, call: Call, progress: ProgressReporter, is_streamed: bool
    ) -> Generator[None, None, Map]:
        while True:
            while call.updates:
                method, update = call.updates.popleft()
                progress.report(method, update)
                if is_streamed:
                    self._write({"method": method, "params": {"id": request_id, **update}})
            if call.outcome is not None:
                call.on_change = None
                return call.result() | (_LSP_FIELDS if call.method == "initialize" else {})
            yield

    def _cancel(self, request: _Request) -> None:
        if request.call:
            self._session.cancel(request.call)
        else:
            request.steps.close()
            self._reply(request, {"error": RequestCancelledError("the request was cancelled").to_wire()})

    def _cancel_all(self) -> None:
        for request in list(self._open.values()):
            self._cancel(request)

    def _advance_requests(self) -> None:
        for request in list(self._due.values()):
            self._advance(request)
        if self._shutdown_reply and (not self._open or self._exit_status is not None):
            self._write(self._shutdown_reply)
            self._shutdown_reply = None

    def _advance(self, request: _Request) -> None:
        try:
            next(request.steps)
        except StopIteration as end:
            self._reply(request, {"result": end.value})
        except TaquinError as error:
            self._reply(request, {"error": error.to_wire()})
        except OSError:
            raise  # the editor is gone
        except Exception as error:
            traceback.print_exc()
            self._reply(request, {"error": InternalError(f"taquin stdio failed: {error!r}").to_wire()})
        else:
            if request.call:
                del self._due[request.key]  # until its call changes again
            else:
                self._due[request.key] = request

    def _reply(self, request: _Request, outcome: Map) -> None:
        del self._open[request.key]
        self._due.pop(request.key, None)
        request.progress.end()  # a token is valid only until the reply
        self._write({"id": request.id, **outcome})

    def _write_error(self, request_id: wire.RequestId | None, error: TaquinError) -> None:
        self._write({"id": request_id, "error": error.to_wire()})

    def _write(self, message: Map) -> None:
        unwritten = memoryview(frame(message))
        while unwritten:
            unwritten = unwritten[os.write(self._output, unwritten) :]


def _is_id(value: object) -> bool:
    return isinstance(value, str) or is_whole(value)
