"""Daemons on sockets of their own, and the caches that they use."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple, TypeAlias

import psutil

from benchmarks.boards import Case
from taquin.client import Client, NotFoundError, Solution
from taquin.client.system import PYTHON, PYTHON_ENV
from taquin.protocol.goal import Goal
from taquin.protocol.locations import cache_dir
from taquin.protocol.metric import Metric
from taquin.protocol.system import HAS_UNIX_SOCKETS
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import AnyTableSpec, table_sets
from taquin.solvers.tables.store import TableStore

Tier: TypeAlias = Literal["standard", "best"]

WORKERS = 2
_IDLE_PATIENCE = 30
RELEASE = ContextVar[str | None]("release", default=None)  # the Python of another install, while that is measured


class Place(NamedTuple):
    """Where one daemon lives, out of every other's way."""

    folder: Path
    cache: Path

    @property
    def endpoint(self) -> str:
        return f"ipc://{self.folder}/daemon.sock"

    @property
    def environment(self) -> dict[str, str]:
        """For the daemon and the command line. Bytecode is cached, as it is for an installed package."""
        ours = {"TAQUIN_CACHE_DIR": self.cache, "TAQUIN_ENDPOINT": self.endpoint, "XDG_RUNTIME_DIR": self.folder}
        return {
            **os.environ,
            **PYTHON_ENV,
            **{name: str(value) for name, value in ours.items()},
            "PYTHONDONTWRITEBYTECODE": "",
        }


class Timed(NamedTuple):
    solution: Solution
    seconds: float


class Daemon:
    def __init__(self, place: Place, pid: int, client: Client) -> None:
        self.place, self.process, self.client = place, psutil.Process(pid), client

    def prepare(self, goal: Goal, tier: Tier = "standard", metric: Metric = Metric.SINGLE) -> float:
        """Returns the seconds that it took."""
        store, beyond = TableStore(self.place.cache), tables_of(goal, "best", metric) - tables_of(goal, tier, metric)
        if beyond and all(map(store.has, beyond)):
            sys.exit(f"{self.place.cache} has the best {goal.rows}x{goal.cols} tables: set TAQUIN_CACHE_DIR elsewhere")
        began = time.perf_counter()
        named: Any = None if metric is Metric.SINGLE else metric.value  # an older release knows no such param
        self.client.prepare(goal.rows, goal.cols, goal=goal.to_rows(), tier=tier, metric=named)
        return time.perf_counter() - began

    def solve(self, case: Case, **params: Any) -> Timed:
        """One request, timed at the client, and replayed afterwards."""
        params |= case.params
        began = time.perf_counter()
        solution = self.client.solve(**params)
        seconds = time.perf_counter() - began
        case.check(solution.moves, solution.lower_bound)
        return Timed(solution, seconds)

    def try_to_solve(self, case: Case, **params: Any) -> Timed | None:
        """None if the solver found nothing in time."""
        try:
            return self.solve(case, **params)
        except NotFoundError:
            return None

    def first_solution_seconds(self, case: Case) -> float:
        """From the request to the first streamed solution. The search is then cancelled."""
        params = case.params
        began = time.perf_counter()
        with self.client.stream(**params) as stream:
            first = next(stream)
            seconds = time.perf_counter() - began
            stream.cancel()
            for solution in (first, *stream):
                case.check(solution.moves, solution.lower_bound)
        return seconds

    def workers(self) -> list[psutil.Process]:
        pids = {worker["pid"] for worker in self.client.status()["workers"]}
        return [child for child in self.process.children(recursive=True) if child.pid in pids]

    def wait_until_idle(self) -> None:
        give_up = time.monotonic() + _IDLE_PATIENCE
        while jobs := self.client.status()["jobs"]:
            if time.monotonic() > give_up:
                raise TimeoutError(f"the daemon is still at work on {jobs[0]}")
            time.sleep(0.02)


@contextmanager
def private_place(cache: Path | None) -> Iterator[Place]:
    """Without `cache`, it gets an empty one."""
    short = "/tmp" if HAS_UNIX_SOCKETS else None  # TMPDIR can be too long for a socket
    with TemporaryDirectory(prefix="taquin-bench-", dir=short, ignore_cleanup_errors=True) as folder:
        yield Place(Path(folder), cache or Path(folder, "cache"))


@contextmanager
def running(cache: Path | None, workers: int = WORKERS, prefix: Iterable[str] = ()) -> Iterator[Daemon]:
    """A new daemon, run by the command `prefix` if any. Any traceback in its log is shown when it stops."""
    with private_place(cache) as place:
        log = place.folder / "daemon.log"
        command = [*prefix, python(), "-P", "-m", "taquin.daemon", "--workers", str(workers), "--log", str(log)]
        with subprocess.Popen(command, env=place.environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr is not None
                if complaint := process.stderr.read():  # it lets go of standard error once it is bound
                    sys.exit(complaint)
                with Client(place.endpoint) as client:
                    yield Daemon(place, process.pid, client)
            finally:
                process.terminate()
                if log.exists() and "Traceback" in (text := log.read_text()):
                    print(text, file=sys.stderr)


def tables_of(goal: Goal, tier: Tier, metric: Metric = Metric.SINGLE) -> set[AnyTableSpec]:
    return {spec for table_set in table_sets(Shape.of(goal, metric), tier) for spec in table_set.tables}


def python() -> str:
    """That of the install that is being measured."""
    return RELEASE.get() or PYTHON


def solve_command(case: Case, *flags: str) -> list[str]:
    board = "/".join(" ".join(map(str, row)) for row in case.board.to_rows())
    return [python(), "-P", "-m", "taquin.client.cli", "solve", board, *flags]


def compile_bytecode() -> None:
    """As pip does when it installs a package."""
    for package in ("client", "daemon", "protocol", "solvers"):
        compileall.compile_dir(import_module(f"taquin.{package}").__path__[0], quiet=2)


def main_cache() -> Path:
    return Path(cache_dir(), "benchmarks-release" if RELEASE.get() else "")


def best_cache() -> Path:
    """A daemon uses the best tables that it finds, so those are kept apart."""
    return _sharing_kernels(main_cache() / "benchmarks-best")


@contextmanager
def scratch_cache(tables: Iterable[AnyTableSpec]) -> Iterator[Path]:
    """A cache with the main one's kernels, and copies of these of its tables."""
    with TemporaryDirectory(prefix="benchmarks-", dir=main_cache()) as name:
        source, target = TableStore(main_cache()).folder, TableStore(Path(name)).folder
        target.mkdir()
        for spec in tables:
            shutil.copy(source / spec.filename, target)
        yield _sharing_kernels(Path(name))


def _sharing_kernels(cache: Path) -> Path:
    kernels = main_cache() / "kernels"
    for folder in (kernels, cache):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (cache / kernels.name).is_symlink():
        (cache / kernels.name).symlink_to(kernels)
    return cache
