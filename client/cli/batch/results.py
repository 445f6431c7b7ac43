"""RESULTS and RESULTS.meta. Rows are appended in the input's order, so their number says what is missing."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from taquin.client.cli.batch.formats import Format, Row, RowSummary, format_for
from taquin.daemon.cluster.durable import accessing, beside, exclusive, parse_stamped, replace_bytes, replace_text
from taquin.protocol.errors import InvalidParamsError, describe

FORMAT = "taquin-batch"
VERSION = 1


class Results:
    """Read all of `existing` before the first `write`."""

    def __init__(self, path: Path, row_format: Format) -> None:
        self._path, self._file, self._format = path, path.open("a+b"), row_format
        self._rows = 0  # that the file had
        self._replacements: dict[int, bytes] = {}  # by index

    def existing(self) -> Iterator[RowSummary]:
        """The rows of earlier runs. What a kill left of a last line is cut off."""
        file, header = self._file, self._format.header.encode()
        with accessing(self._path, "write"):
            file.seek(0)
            whole_bytes = rows = 0
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    break
                if number > 1 or line != header:
                    rows += 1
                    yield self._summary(line, number, rows)
                whole_bytes += len(line)
            self._rows = rows
            file.truncate(whole_bytes)
            if not whole_bytes:
                file.write(header)

    def write(self, row: Row) -> None:
        """Rows that replace earlier ones must come first, and are put in place together."""
        with accessing(self._path, "write"):
            line = self._format.write(row).encode()
            if row["index"] <= self._rows:
                self._replacements[row["index"]] = line
                return
            self._replace_rows()
            self._file.write(line)
            self._file.flush()

    def close(self) -> None:
        with accessing(self._path, "write"):
            try:
                self._replace_rows()
                self._file.flush()
                os.fsync(self._file.fileno())
            finally:
                self._file.close()

    def _replace_rows(self) -> None:
        if self._replacements:
            self._file.close()  # Windows replaces no file that is open
            try:
                replace_bytes(self._path, self._lines_with_replacements())
            finally:
                self._file, self._replacements = self._path.open("a+b"), {}

    def _lines_with_replacements(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            first = 0 if file.peek().startswith(header := self._format.header.encode()) and header else 1
            yield from (self._replacements.get(index, line) for index, line in enumerate(file, first))

    def _summary(self, line: bytes, number: int, index: int) -> RowSummary:
        with suppress(ValueError):
            if (summary := self._format.read(line.decode())).number == index:
                return summary
        raise InvalidParamsError(
            f"line {number} of {self._path} should be the row of board {index}: delete the lines from there on,"
            " and they will be solved again"
        )


@contextmanager
def opened(path: Path, input_sha256: str, settings: dict[str, Any]) -> Iterator[Results]:
    """Raises, and changes nothing, if the file holds anything but results of this input and these settings."""
    row_format = format_for(path, settings)
    meta = {
        "format": FORMAT,
        "version": VERSION,
        "rows": row_format.name,
        "input_sha256": input_sha256,
        "settings": settings,
    }
    with exclusive(path):
        with accessing(path, "write"):
            if path.exists() and path.stat().st_size > 0:
                _require_same(path, meta)
            else:  # before the first row, so that no kill leaves rows without it
                replace_text(beside(path, ".meta"), json.dumps(meta, indent=2) + "\n")
            results = Results(path, row_format)
        with closing(results):
            yield results


def _require_same(path: Path, meta: dict[str, Any]) -> None:
    meta_path, advice = beside(path, ".meta"), "delete it, or name another --out"
    try:
        kept = parse_stamped(meta_path.read_bytes(), FORMAT)
    except FileNotFoundError:
        raise InvalidParamsError(f"{path} exists, but {meta_path.name} does not: {advice}") from None
    if not kept:
        raise InvalidParamsError(f"{meta_path} is damaged, so nothing can be added to {path.name}: {advice}")
    if kept.get("version") != VERSION:
        raise InvalidParamsError(
            f"{path} is of version {describe(kept.get('version'))}, and this taquin writes {VERSION}: {advice}"
        )
    if kept.get("input_sha256") != meta["input_sha256"]:
        raise InvalidParamsError(f"{path} holds the results of other input: {advice}")
    theirs, ours = kept["settings"] if isinstance(kept.get("settings"), dict) else {}, meta["settings"]
    if names := sorted(name for name in theirs.keys() | ours.keys() if theirs.get(name) != ours.get(name)):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in names)
        raise InvalidParamsError(f"{path} was made with other settings of {flags} (see {meta_path.name}): {advice}")
