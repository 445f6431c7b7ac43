"""An open file of boards, and its diagnostics."""

import re
import traceback
from collections.abc import Iterator
from time import perf_counter
from weakref import WeakValueDictionary

from taquin.client.stdio._excerpt import faults_after_edit
from taquin.client.stdio._reading import Entry, Faults, Reading
from taquin.client.stdio._text import Position, Text
from taquin.protocol.errors import InternalError, TaquinError, UnsolvableError
from taquin.protocol.signatures import Map
from taquin.protocol.text import Span

_MAX_DIAGNOSTICS = 1000
_FLAG = re.compile(r"--(size|blank|wall|goal)\b")
_ERROR = 1  # a diagnostic's severity


class Document:
    """`reading` is that of `text` once it `is_read`, and until then that of an earlier one."""

    def __init__(self, uri: str, text: Text, version: int | None) -> None:
        self.uri = uri
        self.reading = Reading([], WeakValueDictionary())
        self.focus: int | None = None  # the line that the user last edited or asked about
        self.replace(text, version)

    def replace(self, text: Text, version: int | None) -> None:
        self.text, self.version, self.is_read = text, version, False
        self._steps = self._read()

    def read_for(self, seconds: float) -> list[Map] | None:
        """Returns the diagnostics, if there are new ones to publish."""
        give_up = perf_counter() + seconds
        try:
            for diagnostics in self._steps:
                if diagnostics is not None or perf_counter() > give_up:
                    return diagnostics
        except Exception as error:  # the connection's other files and requests must outlive a bug in the reader
            traceback.print_exc()
            self.reading, self.is_read = Reading([], self.reading.puzzles), True
            return [self.diagnostic(Span(), InternalError(f"taquin failed to read this file: {error!r}"))]
        return None

    def touching(self, start: Position, end: Position) -> list[Entry]:
        """The boards in a range, or else those on its lines."""
        first, last = self.text.locate(start), self.text.locate(end)
        on_lines = self.reading.between(start.line, end.line)
        return [entry for entry in on_lines if entry.span[:2] <= last and first <= entry.span[2:]] or on_lines

    def range(self, span: Span) -> Map:
        return {"start": self.text.position(*span[:2]), "end": self.text.position(*span[2:])}

    def diagnostic(self, span: Span, fault: TaquinError) -> Map:
        fields = {"range": self.range(span), "severity": _ERROR, "source": "taquin", "code": fault.kind}
        if isinstance(fault, UnsolvableError):
            fields["data"] = {"reachable_goals": fault.reachable_goals}
        flag = None if "# taquin:" in fault.message else _FLAG.search(fault.message)
        advice = f". In an editor, {flag[0]} is a line `# taquin: {flag[1]}=...` above the board" if flag else ""
        return fields | {"message": fault.message + advice}

    def _diagnostics(self, faults: Faults) -> list[Map]:
        spans = sorted(faults)
        shown = [self.diagnostic(span, faults[span]) for span in spans[: _MAX_DIAGNOSTICS + 1]]
        if len(spans) > _MAX_DIAGNOSTICS:
            shown[-1]["message"] = f"this fault and the {len(spans) - len(shown):,} below it are not shown"
        return shown

    def _read(self) -> Iterator[list[Map] | None]:
        early = faults_after_edit(self.reading, self.text.lines)
        yield (published := None if early is None else self._diagnostics(early))
        reading = Reading(self.text.lines, self.reading.puzzles)
        yield from reading.steps()
        self.reading, self.is_read = reading, True
        if (diagnostics := self._diagnostics(reading.faults)) != published:
            yield diagnostics
