"""How long an editor waits for the language server, in a file of 1,000 boards."""

import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from benchmarks.boards import WrongAnswerError
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, spread
from benchmarks.connection import Message
from benchmarks.daemons import Daemon, python
from taquin.client.stdio._framing import frame, read_messages

_URI = "file:///boards.taquin"
_BOARDS, _EDITS, _RULE_EDITS = 1000, 40, 4
_TYPING_SECONDS = 0.03


class _Editor:
    """As Neovim does, it asks for the whole file's hints after each edit, and whenever it is told to."""

    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdin and server.stdout
        self._input, self._messages = server.stdin, read_messages(server.stdout)  # type: ignore[arg-type]
        self._version = self._id = 0
        self._ask("initialize", capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}})
        next(self._messages)

    def time_diagnostics(self, method: str, expected: int, document: Message, **params: Any) -> float:
        self._version += 1
        params["textDocument"] = {"uri": _URI, "version": self._version, **document}
        self._edited_at = time.perf_counter()
        self._send({"method": f"textDocument/{method}", "params": params})
        self._ask_for_hints()
        for message in self._messages:
            assert isinstance(message, dict)
            if message.get("method") == "workspace/inlayHint/refresh":
                self._send({"id": message["id"], "result": None})
                self._ask_for_hints()
            elif message.get("method") == "textDocument/publishDiagnostics":
                if (found := len(message["params"]["diagnostics"])) != expected:
                    raise WrongAnswerError(f"{found} diagnostics came, and not {expected}")
                return time.perf_counter() - self._edited_at
        raise EOFError("the server has ended")

    def time_hints(self) -> float:
        """From the last edit. They wait until the whole file has been read again."""
        asked = self._id
        next(each for each in self._messages if isinstance(each, dict) and each.get("id") == asked)
        return time.perf_counter() - self._edited_at

    def _ask_for_hints(self) -> None:
        self._ask("textDocument/inlayHint", textDocument={"uri": _URI}, range=_range(0, 0, 2**31 - 1, 0))

    def _ask(self, method: str, **params: Any) -> None:
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})

    def _send(self, message: Message) -> None:
        self._input.write(frame(message))
        self._input.flush()


@contextmanager
def _editor(daemon: Daemon) -> Iterator[_Editor]:
    command = [python(), "-P", "-m", "taquin.client.cli", "stdio"]
    with subprocess.Popen(
        command, env=daemon.place.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        try:
            yield _Editor(server)
        finally:
            server.kill()


def _range(line: int, character: int, end_line: int, end_character: int) -> Message:
    return {"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end_character}}


def _edits(side: int, row_end: str, board_end: str, bench: Bench) -> Figures:
    """Every other edit spoils a tile of a random board, and the next mends it. The searches go on meanwhile."""
    boards, rng = bench.boards.shuffled(side, side, _BOARDS), random.Random(bench.args.seed)
    grids = (case.board.to_rows() for case in boards.cases)
    text = "".join(row_end.join(" ".join(map(str, row)) for row in grid) + board_end for grid in grids)
    lines = [number for number, line in enumerate(text.splitlines()) if line[:1] not in "0"]  # 770 would be a blank
    times, hints, rules = [], [], []
    with _editor(bench.warm(boards)) as editor:
        opening = editor.time_diagnostics("didOpen", 0, {"languageId": "taquin", "text": text})
        for line in rng.choices(lines, k=_EDITS // 2):
            for faults, replaced, typed in ((1, 0, "77"), (0, 2, "")):
                time.sleep(_TYPING_SECONDS)
                change = {"range": _range(line, 0, line, replaced), "text": typed}
                times.append(editor.time_diagnostics("didChange", faults, {}, contentChanges=[change]))
            hints.append(editor.time_hints())
        for replaced_lines, typed in [(0, "# taquin: goal=blank-last\n"), (1, "")] * _RULE_EDITS:
            change = {"range": _range(0, 0, replaced_lines, 0), "text": typed}
            rules.append(editor.time_diagnostics("didChange", 0, {}, contentChanges=[change]))
            editor.time_hints()
    what = f"{len(boards.cases):,} {side}x{side} boards, {'as grids' if row_end.isspace() else 'one a line'}"
    yield f"from opening to diagnostics, {what}", duration(opening)
    yield f"from an edit to its diagnostics, {what}", spread(times)
    yield f"the same for a line of rules above them all, {what}", spread(rules)
    yield f"from an edit to all its hints, {what}", spread(hints)


ROWS = [Row("lines", 10, partial(_edits, 4, "/", "\n")), Row("grids", 12, partial(_edits, 5, "\n", "\n\n"))]

if __name__ == "__main__":
    print_rows(parser_for_rows("editor", __doc__, ROWS), ROWS)
