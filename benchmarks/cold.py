"""How long the first use takes: with no daemon and an empty cache, and with a warm cache that is read-only."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.boards import Case
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, spread
from benchmarks.daemons import Place, compile_bytecode, main_cache, private_place, running, solve_command
from taquin.client import Client

# Root may write anywhere, unless it gives up its capabilities.
_BOUND_BY_MODES = ("setpriv", "--bounding-set=-all")
_STARTS = 5


@contextmanager
def _first_use() -> Iterator[Place]:
    """An empty cache. The daemon that a command starts there is stopped afterwards."""
    compile_bytecode()
    with private_place(None) as place:
        try:
            yield place
        finally:
            with Client(place.endpoint) as client:
                daemon = psutil.Process(client.status()["pid"])
            daemon.terminate()
            psutil.wait_procs([daemon], timeout=2)


def _first_solution(bench: Bench) -> Figures:
    times = [_first_solution_seconds(case) for case in bench.boards.shuffled(5, 5, _STARTS).cases]
    yield "no daemon, empty cache: first 5x5 solution printed by `taquin solve --stream`", spread(times)


def _first_solution_seconds(case: Case) -> float:
    command = solve_command(case, "--stream", "--format", "json")
    with _first_use() as place:
        began = time.perf_counter()
        with subprocess.Popen(command, env=place.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as cli:
            assert cli.stdout is not None
            line = cli.stdout.readline()
            seconds = time.perf_counter() - began
            cli.kill()
    case.check(json.loads(line)["moves"])
    return seconds


def _whole_solve(bench: Bench) -> Figures:
    for case in bench.boards.named("korf50", 1).cases:
        command = solve_command(case, "--goal", case.goal_name, "--format", "json")
        with _first_use() as place:
            began = time.perf_counter()
            printed = subprocess.run(command, env=place.environment, capture_output=True, check=True).stdout
            seconds = time.perf_counter() - began
        length = f"{case.check(json.loads(printed)['moves'])} moves" + f", optimal {case.optimal}" * bool(case.optimal)
        yield "no daemon, empty cache: the whole of `taquin solve` on a 5x5", f"{duration(seconds)}; {length}"


def _prepare(bench: Bench) -> Figures:
    goal = bench.boards.shuffled(5, 5, 1).cases[0].goal
    compile_bytecode()
    began = time.perf_counter()
    with running(None) as daemon:
        daemon.prepare(goal)
        yield "no daemon, empty cache: `prepare` for the 5x5", duration(time.perf_counter() - began)


def _read_only(bench: Bench) -> Figures:
    goal, times = bench.boards.shuffled(5, 5, 1).cases[0].goal, []
    compile_bytecode()
    with running(main_cache()) as daemon:
        daemon.prepare(goal)
    with private_place(None) as baked:
        baked.cache.mkdir()
        subprocess.run(["cp", "-RL", main_cache() / "kernels", main_cache() / "tables", baked.cache], check=True)
        subprocess.run(["chmod", "-R", "a-w", baked.cache], check=True)
        before, written = _files(baked.cache), set[object]()
        for _ in range(bench.args.count or _STARTS):
            began = time.perf_counter()
            with running(baked.cache, prefix=_BOUND_BY_MODES if os.getuid() == 0 else ()) as daemon:
                daemon.prepare(goal)
                times.append(time.perf_counter() - began)
                written = written.union(*map(_files, daemon.place.folder.glob("*/*.cache")))  # it builds there instead
        written |= _files(baked.cache) - before
    what = "read-only warm cache: from the daemon's start until the 5x5 is prepared"
    yield what, f"{spread(times)}; {len(written)} files written"


def _files(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


ROWS = [
    Row("first", 5, _first_solution),
    Row("solve", 6, _whole_solve),
    Row("prepare", 15, _prepare),
    Row("read-only", 10, _read_only),
]

if __name__ == "__main__":
    print_rows(parser_for_rows("cold", __doc__, ROWS), ROWS)
