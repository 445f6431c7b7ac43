"""What the commands share: their flags, their rows, and the Markdown that they print."""

import argparse
import math
import signal
import statistics
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from benchmarks.boards import Boards, BoardSet
from benchmarks.daemons import RELEASE, Daemon, Tier, best_cache, main_cache, running

Figures: TypeAlias = Iterator[tuple[str, str]]  # what was measured, and the result


class Bench(ExitStack):
    """One run's flags and boards, and the daemons that its rows share."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__()
        self.args = args
        self.boards = Boards(args.boards, args.seed, args.count)
        self._daemons: dict[Path, Daemon] = {}

    def warm(self, boards: BoardSet, tier: Tier = "standard") -> Daemon:
        """An idle daemon that is prepared for these boards."""
        if (cache := best_cache() if tier == "best" else main_cache()) not in self._daemons:
            self._daemons[cache] = self.enter_context(running(cache))
        daemon = self._daemons[cache]
        for goal, metric in {(case.goal, case.metric) for case in boards.cases}:
            daemon.prepare(goal, tier, metric)
        daemon.wait_until_idle()
        return daemon


class Row(NamedTuple):
    name: str
    seconds: float  # roughly, on two idle cores with the default flags
    measure: Callable[[Bench], Figures]


def make_parser(name: str, description: str | None, duration: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"python -m benchmarks.{name}",
        description=description,
        epilog=f"{duration}\nTAQUIN_CACHE_DIR picks the cache. Kernels and tables that it lacks are built first.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--boards", type=Path, metavar="DIR", help="the folder of korf50.tsv and the rest (default: random boards)")
    add("--seed", type=int, default=1, help="picks the random boards (default: 1)")
    add("--count", type=int, metavar="N", help="boards or samples for each figure (default: the figure's own)")
    return parser


def parser_for_rows(name: str, description: str | None, rows: Sequence[Row]) -> argparse.ArgumentParser:
    listing = "\n".join(f"  {row.name:20}{row.seconds:4.0f} s" for row in rows)
    minutes = sum(row.seconds for row in rows) / 60
    parser = make_parser(name, description, f"rows, which take about {minutes:.1f} minutes in all:\n{listing}\n")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="ROW", help="names of rows, or patterns with *")
    parser.add_argument("--skip", nargs="+", default=[], metavar="ROW", help="rows to leave out, likewise")
    parser.add_argument("--release", metavar="PYTHON", help="also measure the taquin that this Python has installed")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="run each row, or pair of rows, N times")
    return parser


def open_bench(parser: argparse.ArgumentParser) -> Bench:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that its daemons are stopped
    return Bench(parser.parse_args())


def print_rows(parser: argparse.ArgumentParser, rows: Sequence[Row]) -> None:
    with open_bench(parser) as bench:
        for pattern in (*bench.args.only, *bench.args.skip):
            if not any(fnmatch(row.name, pattern) for row in rows):
                parser.error(f"no row is called {pattern}")
        print_heading("row", "what", "measured")
        chosen = [row for row in rows if _matches(row, bench.args.only) and not _matches(row, bench.args.skip)]
        installs = [bench.args.release] * bool(bench.args.release) + [None]
        runs = [(row, release) for row in chosen for release in installs * bench.args.repeat]
        if failures := sum(not _print_row(row, release, bench) for row, release in runs):
            sys.exit(f"{failures} of {len(runs)} rows failed")


def _print_row(row: Row, release: str | None, bench: Bench) -> bool:
    """A row that fails says so, and does not cost the rest of a long run."""
    RELEASE.set(release)
    name = f"{row.name}, release" if release else row.name
    try:
        for figure in row.measure(bench):
            print_line(name, *figure)
    except Exception as error:
        traceback.print_exc()
        print_line(name, "**failed**", repr(error))
        return False
    return True


def _matches(row: Row, patterns: Sequence[str]) -> bool:
    return any(fnmatch(row.name, pattern) for pattern in patterns)


def print_heading(*titles: str) -> None:
    print_line(*titles)
    print("|---" * len(titles) + "|", flush=True)


def print_line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def solver_params(solver: str) -> dict[str, Any]:
    """From a solver's name, which a heuristic may follow, as in beam:pattern-db."""
    name, _, heuristic = solver.partition(":")
    return {"solver": name, "options": {"heuristic": heuristic} if heuristic else None}


def duration(seconds: float) -> str:
    value, unit = (seconds * 1000, "ms") if abs(seconds) < 1 else (seconds, "s")
    return f"{float(f'{value:.3g}'):g} {unit}"


def spread(seconds: Sequence[float]) -> str:
    """The median and the worst, and the 99th percentile where there are enough samples to have one."""
    ordered = sorted(seconds)
    p99 = f" p99 {duration(ordered[math.ceil(0.99 * len(ordered)) - 1])}," if len(ordered) >= 100 else ""
    return f"median {duration(statistics.median(ordered))},{p99} worst {duration(ordered[-1])} (of {len(ordered):,})"
