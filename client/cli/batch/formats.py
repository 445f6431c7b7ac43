"""A row as one line of JSON Lines or CSV. No row spans lines, so a line without its end is a torn one."""

import csv
import io
import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from taquin.client.cli.naming import moves_text
from taquin.protocol.limits import MAX_MESSAGE_BYTES

Row: TypeAlias = dict[str, Any]

COLUMNS = (
    *("index", "title", "length", "lower_bound", "optimal", "moves", "notation", "solver", "weight", "stop"),
    *("elapsed", "expanded", "generated", "goal", "count", "first_moves", "solutions", "error", "message"),
)
# Programs may read a row by position, so these come last, and only where the metric may not be the default.
METRIC_COLUMNS = ("metric", "single", "multi")
# A spreadsheet may take a cell for a formula, a number, a date or a truth value, unless it begins like a word.
_NOT_PLAIN_TEXT = re.compile(r"[\W\d_]|(true|false) *$|[a-z]{3,9}[ ./-]*\d[\d ,./-]*$", re.IGNORECASE)
_LIKE_A_FORMULA = ("=", "+", "-", "@")


class RowSummary(NamedTuple):
    """What the summary and the exit status need of a row."""

    number: int
    error: str | None  # its kind
    length: int = 0
    optimal: bool = False
    is_counted: bool = False


class Format(NamedTuple):
    name: str
    header: str
    write: Callable[[Row], str]
    read: Callable[[str], RowSummary]  # raises ValueError for a line that is no row


def summary_of(row: Row) -> RowSummary:
    if "error" in row:
        return RowSummary(row["index"], row["error"]["data"]["kind"])
    return RowSummary(row["index"], None, int(row["length"]), row["optimal"], row.get("count") is not None)


def _write_json(row: Row) -> str:
    return json.dumps(row) + "\n"


def _read_json(line: str) -> RowSummary:
    try:
        return summary_of(json.loads(line))
    except (KeyError, TypeError, RecursionError):
        raise ValueError(line) from None


def _write_csv(columns: tuple[str, ...], row: Row) -> str:
    cells = {**row, "title": _as_text(row.get("title") or "")}
    if error := row.get("error"):
        cells.update(error=error["data"]["kind"], message=_as_text(error["message"]))
        if "stats" in (data := error["data"]):  # a search that ended without a solution
            cells.update(
                data["stats"], lower_bound=data["lower_bound"], stop=data["stop"], elapsed=f"{data['elapsed']:.6f}"
            )
    else:
        # These hold the user's names for the tiles.
        tiles = {
            "moves": moves_text(row["moves"]),
            "goal": "/".join(map(moves_text, row["goal"])),
            "first_moves": moves_text(row.get("first_moves") or ()),
            "solutions": "/".join(map(moves_text, row.get("solutions") or ())),
        }
        cells |= {name: "'" * text.startswith(_LIKE_A_FORMULA) + text for name, text in tiles.items()}
        cells |= row["stats"] | row.get("counts", {})
        cells.update(optimal=json.dumps(row["optimal"]), elapsed=f"{row['elapsed']:.6f}")
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(cells.get, columns))
    return line.getvalue()


def _read_csv(columns: tuple[str, ...], line: str) -> RowSummary:
    csv.field_size_limit(32 * MAX_MESSAGE_BYTES)
    try:
        cells = dict(zip(columns, next(csv.reader([line])), strict=True))
    except csv.Error:
        raise ValueError(line) from None
    if cells["error"]:
        return RowSummary(int(cells["index"]), cells["error"])
    return RowSummary(int(cells["index"]), None, int(cells["length"]), cells["optimal"] == "true", bool(cells["count"]))


def _as_text(text: str) -> str:
    """On one line, and behind an apostrophe if a spreadsheet could take it for anything else."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f"'{text}" if _NOT_PLAIN_TEXT.match(text) else text


def _csv(columns: tuple[str, ...]) -> Format:
    return Format("csv", ",".join(columns) + "\n", partial(_write_csv, columns), partial(_read_csv, columns))


_JSON_LINES = Format("jsonl", "", _write_json, _read_json)
BY_EXTENSION = {".jsonl": _JSON_LINES, ".ndjson": _JSON_LINES, ".csv": _csv(COLUMNS)}
WITH_METRIC = BY_EXTENSION | {".csv": _csv(COLUMNS + METRIC_COLUMNS)}
