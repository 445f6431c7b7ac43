"""The Language Server Protocol, for files of boards. No I/O: the bridge calls it, and gives it a way to write."""

from collections.abc import Callable, Generator, Iterable
from itertools import count
from time import perf_counter
from typing import Any, TypeAlias, TypeVar

from taquin.client._session import Session
from taquin.client.stdio import _features
from taquin.client.stdio._document import Document
from taquin.client.stdio._reading import Entry
from taquin.client.stdio._searches import Search, Searches
from taquin.client.stdio._text import Position, Text
from taquin.protocol.errors import InvalidParamsError, TaquinError, describe
from taquin.protocol.fields import is_whole
from taquin.protocol.signatures import Map

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]  # yields while it waits, and returns its result

CAPABILITIES = {
    "positionEncoding": "utf-16",
    "textDocumentSync": {"openClose": True, "change": 2},  # incremental
    "hoverProvider": True,
    "inlayHintProvider": True,
    "codeActionProvider": True,
}
HINTS, HOVER, ACTIONS = REQUESTS = ("textDocument/inlayHint", "textDocument/hover", "textDocument/codeAction")

_READING_SECONDS = 0.002  # between two looks at the input, which may have an edit that makes the reading stale
_REFRESH_SECONDS = 0.25
_HINT_SECONDS = 0.1  # how long a request for hints waits for them, if the editor can be told to ask again
_ONLY_HINT_SECONDS = 1.0  # and if it cannot
_PREPARING_SECONDS = 10.0  # and if it cannot, while a size is being prepared
_MAX_ACTION_BOARDS = 20
_ERROR = 1  # a message's type


class LanguageServer:
    def __init__(self, session: Session, write: Callable[[Map], None]) -> None:
        self._write = write
        self._searches = Searches(session)
        self._documents: dict[str, Document] = {}
        self._is_running = False  # from `initialize` to `shutdown`
        self._can_refresh = False
        self._refreshed_at = 0.0
        self._refresh_ids = count(1)
        self._has_shown_failure = False

    @property
    def is_reading(self) -> bool:
        return not all(document.is_read for document in self._documents.values())

    def initialize(self, params: Map) -> None:
        self._is_running = True
        self._can_refresh = _find(params, "capabilities.workspace.inlayHint.refreshSupport") is True

    def shut_down(self) -> None:
        self._is_running = self._can_refresh = False
        self._documents.clear()
        self._drop_stale_searches()

    def take_notification(self, method: str, params: Map) -> None:
        handlers = {
            "textDocument/didOpen": self._open,
            "textDocument/didChange": self._change,
            "textDocument/didClose": self._close,
        }
        try:
            if self._is_running and method in handlers:
                handlers[method](params)
        except TaquinError as error:
            self._notify("window/logMessage", type=_ERROR, message=f"{method} was ignored: {error.message}")

    def answer(self, method: str, params: Map) -> Steps[Any]:
        if not self._is_running:
            raise _lsp_error("not_initialized", -32002, f"{method} needs initialize first")
        handler = {HINTS: self._hints, HOVER: self._hover, ACTIONS: self._actions}[method]
        return (yield from handler(self._document(params), params))

    def catch_up(self) -> None:
        """Read on for a moment in what has changed, publish what is then read, and take in the daemon's answers."""
        for document in self._documents.values():
            if not document.is_read:
                if (diagnostics := document.read_for(_READING_SECONDS)) is not None:
                    self._publish(document, diagnostics)
                if document.is_read:
                    self._drop_stale_searches()
        self._searches.collect()

    def search(self) -> None:
        """Keep the daemon at work, and tell the editor what has come of it."""
        searches, now = self._searches, perf_counter()
        if not self.is_reading:  # diagnostics come first, and there may be no core to spare
            searches.start_more()
        is_time = (searches.is_idle and not self.is_reading) or now - self._refreshed_at > _REFRESH_SECONDS
        if searches.has_news and self._can_refresh and is_time:
            searches.has_news, self._refreshed_at = False, now
            self._write({"id": f"refresh-{next(self._refresh_ids)}", "method": "workspace/inlayHint/refresh"})
        if searches.failure and not self._has_shown_failure:
            self._notify("window/showMessage", type=_ERROR, message=f"taquin: {searches.failure.message}")
        self._has_shown_failure = searches.failure is not None

    def _open(self, params: Map) -> None:
        uri, text = _string(params, "textDocument.uri"), _string(params, "textDocument.text")
        self._documents[uri] = Document(uri, Text.of(text), _find(params, "textDocument.version"))

    def _change(self, params: Map) -> None:
        document = self._document(params)
        if not isinstance(changes := params.get("contentChanges"), list):
            raise InvalidParamsError(f"contentChanges must be an array, not {describe(changes)}")
        text = document.text
        for change in changes:
            if _find(change, "range") is None:
                text = Text.of(_string(change, "text"))
            else:
                start, end = _range(change)
                text, document.focus = text.edited(start, end, _string(change, "text")), start.line
        document.replace(text, _find(params, "textDocument.version"))

    def _close(self, params: Map) -> None:
        self._publish(self._documents.pop(self._document(params).uri), [])
        self._drop_stale_searches()

    def _hints(self, document: Document, params: Map) -> Steps[list[Map]]:
        start, end = _range(params)
        yield from self._wait(document, lambda: document.is_read)
        entries = document.reading.between(start.line, end.line)
        focus = start.line if document.focus is None else document.focus
        awaited = _searches_of(sorted(entries, key=lambda entry: abs(entry.span.line - focus)))
        self._searches.want(awaited)
        patience = _HINT_SECONDS if self._can_refresh else _ONLY_HINT_SECONDS
        began = asked_at = perf_counter()

        def is_ready() -> bool:
            nonlocal began
            if self._searches.is_preparing and not self._can_refresh:
                began = min(perf_counter(), asked_at + _PREPARING_SECONDS)
            while awaited and not self._is_awaited(awaited[-1], for_best=not self._can_refresh):
                awaited.pop()
            return not awaited or perf_counter() > began + patience

        yield from self._wait(document, is_ready)
        hints = map(_features.inlay_hint, [document] * len(entries), entries, [*entries[1:], None])
        return [hint for hint in hints if hint and hint["position"]["line"] <= end.line]

    def _hover(self, document: Document, params: Map) -> Steps[Map | None]:
        position = _position(params, "position")
        for entry in (yield from self._solved_boards(document, position, position, 1)):
            if text := _features.hover_text(entry):
                return {"contents": {"kind": "plaintext", "value": text}, "range": document.range(entry.span)}
        return None

    def _actions(self, document: Document, params: Map) -> Steps[list[Map]]:
        only = _find(params, "context.only")
        entries = yield from self._solved_boards(document, *_range(params), _MAX_ACTION_BOARDS)
        actions = []
        for entry in entries:
            action = _features.repair(document, entry) or _features.insertion(document, entry)
            if action and (not isinstance(only, list) or any(_is_kind(action["kind"], kind) for kind in only)):
                action["title"] += f", at line {entry.span.line + 1}" * (len(entries) > 1)
                actions.append(action)
        return actions

    def _solved_boards(self, document: Document, start: Position, end: Position, most: int) -> Steps[list[Entry]]:
        """The first boards in a range, once each has a solution or can get none."""
        yield from self._wait(document, lambda: document.is_read)
        entries, document.focus = document.touching(start, end)[:most], start.line
        searches = _searches_of(entries)
        for search in reversed(searches):
            self._searches.hurry(search)
        yield from self._wait(document, lambda: not any(map(self._is_awaited, searches)))
        return entries

    def _is_awaited(self, search: Search, *, for_best: bool = False) -> bool:
        return (for_best or search.is_new) and self._searches.is_pending(search)

    def _wait(self, document: Document, is_ready: Callable[[], bool]) -> Steps[None]:
        text = document.text
        while not is_ready():
            yield
            if document.text is not text or self._documents.get(document.uri) is not document:
                raise _lsp_error("content_modified", -32801, "the file has changed since this request")

    def _drop_stale_searches(self) -> None:
        entries = (entry for document in self._documents.values() for entry in document.reading.entries)
        self._searches.keep_only({entry.puzzle.search for entry in entries})

    def _document(self, params: Map) -> Document:
        if (uri := _string(params, "textDocument.uri")) not in self._documents:
            raise InvalidParamsError(f"the document {describe(uri)} is not open")
        return self._documents[uri]

    def _publish(self, document: Document, diagnostics: list[Map]) -> None:
        version = {"version": document.version} if is_whole(document.version) else {}
        self._notify("textDocument/publishDiagnostics", uri=document.uri, **version, diagnostics=diagnostics)

    def _notify(self, method: str, **params: Any) -> None:
        self._write({"method": method, "params": params})


def _searches_of(entries: Iterable[Entry]) -> list[Search]:
    return [entry.puzzle.search for entry in entries if entry.puzzle.fault is None]


def _is_kind(kind: str, wanted: object) -> bool:
    return wanted == "" or f"{kind}.".startswith(f"{wanted}.")


def _lsp_error(kind: str, code: int, message: str) -> TaquinError:
    return TaquinError.from_wire({"code": code, "message": message, "data": {"kind": kind}})


def _find(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _string(params: Any, path: str) -> str:
    if not isinstance(value := _find(params, path), str):
        raise InvalidParamsError(f"{path} must be a string, not {describe(value)}")
    return value


def _position(params: Any, path: str) -> Position:
    numbers = [_find(params, f"{path}.{name}") for name in Position._fields]
    if not all(is_whole(number) and number >= 0 for number in numbers):
        raise InvalidParamsError(f"{path} must have a line and a character, each a whole number of at least 0")
    return Position(*map(int, numbers))


def _range(params: Any) -> tuple[Position, Position]:
    return _position(params, "range.start"), _position(params, "range.end")
