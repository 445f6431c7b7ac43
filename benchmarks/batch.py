"""Measures `taquin batch` and proofs on Dask: speed, memory, and what an interruption costs."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.boards import BoardSet, Case, WrongAnswerError
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows
from benchmarks.daemons import Place, python
from benchmarks.estimate import tasks
from taquin.daemon import host
from taquin.protocol.board import Board

_COMMAND = ["-P", "-m", "taquin.client.cli"]
_LOCAL = ["--cluster", "local"]
_START_ALLOWANCE = 5
_KILLS = 2
# 70 moves, and among the slowest 4x4 boards to prove.
_HARD = Case(Board(4, 4, (0, 15, 8, 3, 12, 11, 7, 4, 14, 10, 6, 5, 9, 13, 2, 1)), optimal=70)


def speed(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(4, 4, 10_000)
    place = bench.warm(boards, "best").place
    seconds = []
    for flags in [], _LOCAL:
        arguments, out = _batch(place, boards.cases)
        seconds.append(_timed(place, *arguments, "--optimal", "--tier", "best", *flags))
        if _wrong_rows(out, boards):
            raise WrongAnswerError(f"{out} does not have one row for each board")
    daemon, dask = seconds
    yield f"{boards}, proven with the best tables, through the daemon", duration(daemon)
    ratio = f"{(dask - _START_ALLOWANCE) / daemon:.2f} times the daemon's after allowing {_START_ALLOWANCE} s to start"
    yield f"the same through {host.cores()} Dask workers", f"{duration(dask)}, {ratio}"


def memory(bench: Bench) -> Figures:
    most = bench.args.count or 1_000_000
    boards = bench.boards.shuffled(3, 3, 10_000)
    place, through = bench.warm(boards).place, bench.args.memory_through
    peaks = []
    for count in most // 10, most:
        arguments, out = _batch(place, islice(cycle(boards.cases), count))
        with _running(place, *arguments, *_LOCAL * (through == "dask")) as command:
            peaks.append(_peak_memory(command))
        with out.open() as rows:
            if sum(1 for _ in rows) != count:
                raise WrongAnswerError(f"{out} does not have {count} rows")
    sizes = " against ".join(f"{peak / 2**20:.1f} MiB" for peak in reversed(peaks))
    what = f"the command's peak memory for {most:,} 3x3 boards against {most // 10:,}, through {through}"
    yield what, f"{peaks[1] / peaks[0]:.2f} times ({sizes})"


def kills(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(3, 3, 20_000)
    place = bench.warm(boards).place
    arguments, out = _batch(place, boards.cases)
    for number, flags in enumerate(([], _LOCAL), 1):
        with _running(place, *arguments, *flags) as command:
            _await_rows(command, out, len(boards.cases) * number // 8)
            command.kill()
    with _running(place, *arguments, *_LOCAL) as command:
        _await_rows(command, out, len(_read(out)) + 1)
        max(psutil.Process(command.pid).children(), key=lambda child: child.cpu_times().user).kill()
        left = len(boards.cases) - len(_read(out))
    yield (
        f"{boards}: rows lost or doubled after killing the command twice, and a Dask worker with {left:,} rows to go",
        str(_wrong_rows(out, boards)),
    )


def resume(bench: Bench) -> Figures:
    place = bench.warm(BoardSet("hard", [_HARD])).place
    arguments = ["solve", _as_line(_HARD), "--optimal", "--checkpoint", path := place.folder / "proof"]
    whole = _timed(place, *arguments)
    nodes = json.loads(path.read_text())["state"]["expanded"]
    path.unlink()
    began = time.perf_counter()
    for number in range(1, _KILLS + 1):
        with _running(place, *arguments) as command:
            _await(command, partial(_keeps, path, nodes * number // (_KILLS + 1)))
            time.sleep(0.4)  # until just before the next checkpoint
            command.kill()
    _timed(place, *arguments)
    extra = (time.perf_counter() - began - whole) / _KILLS
    state = json.loads(path.read_text())["state"]
    _HARD.check(state["moves"], state["lower_bound"])
    yield (
        f"time that a kill adds to a proof of {duration(whole)}, with the new start (mean of {_KILLS})",
        duration(extra),
    )


def _keeps(checkpoint: Path, nodes: int) -> bool:
    return checkpoint.exists() and json.loads(checkpoint.read_text())["state"]["expanded"] >= nodes


def _as_line(case: Case) -> str:
    return " ".join(map(str, case.board.tiles))


def _batch(place: Place, cases: Iterable[Case]) -> tuple[list[object], Path]:
    """The arguments of a new batch, and its results."""
    source, out = place.folder / "boards.txt", place.folder / "results.jsonl"
    with source.open("w") as file:
        file.writelines(_as_line(case) + "\n" for case in cases)
    out.unlink(missing_ok=True)
    return ["batch", source, "--out", out], out


@contextmanager
def _running(place: Place, *arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    """Waits for the command, which must succeed unless it is killed."""
    words = [python(), *_COMMAND, *map(str, arguments)]
    with subprocess.Popen(words, env=place.environment, stdout=subprocess.DEVNULL) as command:
        try:
            yield command
            if command.wait() > 0:
                raise subprocess.CalledProcessError(command.returncode, words)
        finally:
            command.kill()


def _timed(place: Place, *arguments: object) -> float:
    began = time.perf_counter()
    with _running(place, *arguments):
        pass
    return time.perf_counter() - began


def _peak_memory(command: subprocess.Popen[bytes]) -> int:
    """Its own: the figure that `wait` gives would be that of its largest child."""
    process, peak = psutil.Process(command.pid), 0
    while command.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    return peak


def _await(command: subprocess.Popen[bytes], condition: Callable[[], bool]) -> None:
    while not condition():
        if command.poll() is not None:
            sys.exit("the command ended before it could be interrupted: use a larger --count")
        time.sleep(0.05)


def _await_rows(command: subprocess.Popen[bytes], out: Path, count: int) -> None:
    _await(command, lambda: out.exists() and out.read_bytes().count(b"\n") >= count)


def _read(out: Path) -> list[str]:
    return out.read_text().split("\n")[:-1]


def _wrong_rows(out: Path, boards: BoardSet) -> int:
    """Those that are lost or doubled. Each row is replayed on its board."""
    rows = [json.loads(line) for line in _read(out)]
    for row in rows:
        boards.cases[row["index"] - 1].check(row["moves"], row["lower_bound"])
    different = len({row["index"] for row in rows})
    return (len(boards.cases) - different) + (len(rows) - different)


ROWS = [
    Row("speed", 30, speed),
    Row("kills", 20, kills),
    Row("resume", 70, resume),
    Row("tasks", 15, tasks),
    Row("memory", 180, memory),
]

if __name__ == "__main__":
    parser = parser_for_rows("batch", __doc__, ROWS)
    parser.add_argument(
        "--memory-through",
        choices=("dask", "daemon"),
        default="dask",
        help="the daemon takes two or three times as long",
    )
    print_rows(parser, ROWS)
