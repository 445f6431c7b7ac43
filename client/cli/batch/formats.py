"""A row as one line of JSON Lines or CSV. No row spans lines, so a line without its end is a torn one."""

import csv
import io
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from taquin.client.cli.naming import moves_text
from taquin.daemon.cluster.durable import beside
from taquin.protocol.errors import InvalidParamsError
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
_EXCEL_CELL = 32_767  # characters
_LIKE_A_FORMULA = ("=", "+", "-", "@")


class RowSummary(NamedTuple):
    """What the summary and the exit status need of a row."""

    number: int
    error: str | None  # its kind
    length: int = 0
    optimal: bool = False
    is_counted: bool = False
    stop: str | None = None

    @property
    def is_lost(self) -> bool:
        """Whether the row tells of the daemon's or the cluster's fate, and not of the board."""
        return self.error in ("internal", "cancelled", "busy") or self.stop in ("worker_lost", "shutdown")


class Format(NamedTuple):
    name: str
    header: str
    write: Callable[[Row], str]
    read: Callable[[str], RowSummary]  # raises ValueError for a line that is no row


def summary_of(row: Row) -> RowSummary:
    if "error" in row:
        return RowSummary(row["index"], row["error"]["data"]["kind"])
    is_counted = row.get("count") is not None
    return RowSummary(row["index"], None, int(row["length"]), row["optimal"], is_counted, row.get("stop"))


def _write_json(row: Row) -> str:
    return json.dumps(row) + "\n"


def _read_json(line: str) -> RowSummary:
    try:
        return summary_of(json.loads(line))
    except (KeyError, TypeError, RecursionError):
        raise ValueError(line) from None


def _write_csv(columns: tuple[str, ...], long_cells: Path | None, row: Row) -> str:
    cells = {**row, "title": _as_text(row.get("title") or "")}
    if error := row.get("error"):
        place = f"line {error['data']['line']}: " if "line" in error["data"] else ""
        cells.update(error=error["data"]["kind"], message=_as_text(place + error["message"]))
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
    if long_cells:
        cells |= {name: _set_aside(cells, name, long_cells) for name in columns if _is_too_long(cells.get(name))}
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(cells.get, columns))
    return line.getvalue()


def _is_too_long(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) > _EXCEL_CELL


def _set_aside(cells: Row, name: str, folder: Path) -> str:
    """Writes a cell to a file of its own, and says where."""
    folder.mkdir(exist_ok=True)
    (file := folder / f"{cells['index']}-{name}.txt").write_text(cells[name] + "\n", encoding="utf-8")
    return f"see {folder.name}/{file.name}"


def _read_csv(columns: tuple[str, ...], line: str) -> RowSummary:
    csv.field_size_limit(32 * MAX_MESSAGE_BYTES)
    try:
        cells = dict(zip(columns, next(csv.reader([line])), strict=True))
    except csv.Error:
        raise ValueError(line) from None
    if cells["error"]:
        return RowSummary(int(cells["index"]), cells["error"])
    is_optimal, is_counted = cells["optimal"] == "true", bool(cells["count"])
    return RowSummary(int(cells["index"]), None, int(cells["length"]), is_optimal, is_counted, cells["stop"])


def _as_text(text: str) -> str:
    """On one line, and behind an apostrophe if a spreadsheet could take it for anything else."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f"'{text}" if _NOT_PLAIN_TEXT.match(text) else text


def format_for(path: Path, settings: dict[str, Any]) -> Format:
    extension, is_excel = path.suffix.lower(), "excel" in settings
    if extension in (".jsonl", ".ndjson") and not is_excel:
        return Format("jsonl", "", _write_json, _read_json)
    if extension != ".csv":
        wanted = ".csv with --excel" if is_excel else ".jsonl or .csv"
        raise InvalidParamsError(f"--out must end in {wanted}, which {path} does not")
    columns = COLUMNS + METRIC_COLUMNS * bool(settings.keys() & {"metric", "own_rules"})
    header = "\N{BYTE ORDER MARK}" * is_excel + ",".join(columns) + "\n"
    write = partial(_write_csv, columns, beside(path, ".cells") if is_excel else None)
    return Format("csv", header, write, partial(_read_csv, columns))
