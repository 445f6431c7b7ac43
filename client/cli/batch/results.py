"""RESULTS and RESULTS.meta. Rows are appended in the input's order, so their number says what is missing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from taquin.client.cli.batch.formats import BY_EXTENSION, WITH_METRIC, Format, Row, RowSummary
from taquin.daemon.cluster.durable import accessing, beside, exclusive, parse_stamped, replace_text
from taquin.protocol.errors import InvalidParamsError, describe

FORMAT = "taquin-batch"
VERSION = 1


class Results:
    """Read all of `existing` before the first `append`."""

    def __init__(self, path: Path, file: BinaryIO, row_format: Format) -> None:
        self._path, self._file, self._format = path, file, row_format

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
            file.truncate(whole_bytes)
            if not whole_bytes:
                file.write(header)

    def append(self, row: Row) -> None:
        with accessing(self._path, "write"):
            self._file.write(self._format.write(row).encode())
            self._file.flush()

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
    formats = WITH_METRIC if settings.keys() & {"metric", "own_rules"} else BY_EXTENSION
    if not (row_format := formats.get(path.suffix.lower())):
        raise InvalidParamsError(f"--out must end in .jsonl or .csv, which {path} does not")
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
            file = path.open("a+b")
        try:
            yield Results(path, file, row_format)
        finally:
            with accessing(path, "write"), file:
                file.flush()
                os.fsync(file.fileno())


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
