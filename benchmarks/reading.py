"""Reading boards as text: whether the time grows in step with the text, and whether sample files give their results."""

import csv
import json
import shlex
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows
from benchmarks.daemons import main_cache, running
from taquin.protocol.text import read_boards

Rows = list[list[int]]


def _joined(rows: Rows, between_rows: str, between_cells: str = " ") -> str:
    return between_rows.join(between_cells.join(map(str, row)) for row in rows)


_FORMS: dict[str, Callable[[int, Rows], str]] = {
    "one a line": lambda _, rows: _joined(rows, " "),
    "with ids": lambda number, rows: f"{number} {_joined(rows, ' ')}",
    "with slashes": lambda _, rows: _joined(rows, "/"),
    "grids": lambda _, rows: _joined(rows, "\n") + "\n",
    "a letter to a cell": lambda _, rows: "".join(f"{tile:x}" for row in rows for tile in row),
    "JSON Lines": lambda number, rows: json.dumps({"id": number, "board": rows}),
    "one a line, with a stray [ after every hundredth": lambda n, rows: _joined(rows, " ") + "\n[" * (n % 100 == 0),
    "in brackets, with a stray [ after every 200th": lambda n, rows: str(rows) + "\n[" * (n % 200 == 1),
}
_BAD_LINES = ("1 ", "x", "[", "[1,", '"', "a:", "1/", "(a", "#", "R2", "é ", "goal ", "<td ")
_REPEATS = 3


def _seconds(text: str, readings: int) -> float:
    began = time.process_time()
    for _ in range(readings):
        deque(read_boards([text]), maxlen=0)
    return (time.process_time() - began) / readings


def _growth(short: str, long: str) -> str:
    """Ten readings of one take turns with one of the other, so that the machine's slow spells fall on both alike."""
    pairs = [(_seconds(short, 10), _seconds(long, 1)) for _ in range(_REPEATS)]
    return f"{duration(median(few for few, _ in pairs))}; {median(many / few for few, many in pairs):.1f} times"


def _many_boards(bench: Bench) -> Figures:
    boards = [case.board.to_rows() for case in bench.boards.shuffled(4, 4, 1000).cases]
    for name, write in _FORMS.items():
        few, many = ("\n".join(write(*each) for each in enumerate(boards * times, 1)) for times in (1, 10))
        yield f"{len(boards):,} 4x4 boards, {name}; and ten times as many", _growth(few, many)


def _long_line(_: Bench) -> Figures:
    for piece in _BAD_LINES:
        short, long = (piece * (length // len(piece)) for length in (300_000, 3_000_000))
        yield f"a line of 300,000 characters, `{piece}` repeated; and one ten times as long", _growth(short, long)


def _samples(bench: Bench) -> Figures:
    with running(main_cache()) as daemon:
        for table in sorted(bench.args.samples.rglob("expected.tsv")) if bench.args.samples else ():
            rows, wrong = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t")), []
            for row in rows:
                command = [sys.executable, "-m", "taquin.client.cli", "solve", str(table.parent / row["file"])]
                flags = [
                    *shlex.split(row["args"]),
                    "--optimal",
                    "--format",
                    "json",
                    "--endpoint",
                    daemon.place.endpoint,
                ]
                done = subprocess.run(command + flags, capture_output=True, text=True, check=False)
                if not any(_is_as_expected(done, expect) for expect in row["expect"].split(" or ")):
                    wrong.append(row["file"])
            yield (
                f"rows of {table.parent.name}/{table.name} that hold",
                " ".join([f"{len(rows) - len(wrong)} of {len(rows)}", *wrong]),
            )


def _is_as_expected(done: "subprocess.CompletedProcess[str]", expect: str) -> bool:
    """`expect` is the boards' lengths, or `unsolvable` or `invalid`, with perhaps words of the message."""
    kind, _, words = expect.partition(": ")
    lengths = [str(result["length"]) for result in map(json.loads, done.stdout.splitlines()) if "length" in result]
    if status := {"unsolvable": 1, "invalid": 2}.get(kind):
        return done.returncode == status and words in done.stderr and not lengths
    return done.returncode == 0 and lengths == expect.split()


ROWS = [Row("boards", 40, _many_boards), Row("line", 80, _long_line), Row("samples", 15, _samples)]

if __name__ == "__main__":
    parser = parser_for_rows("reading", __doc__, ROWS)
    parser.add_argument("--samples", type=Path, metavar="DIR", help="board files, with an expected.tsv in each folder")
    print_rows(parser, ROWS)
