"""Starts a daemon in the background."""

import math
import os
import subprocess
import threading
from collections.abc import Sequence
from time import perf_counter

from taquin.client import system
from taquin.client._address import START_SECONDS
from taquin.protocol import locations
from taquin.protocol.errors import DaemonError

IDLE_EXIT_SECONDS = 600
_RELAUNCH_SECONDS = 0.5  # the lock's holder may have been on its way out


class Launch:
    """A detached daemon process. Once `settled` is set, it is bound, or another is, or `error` says why not."""

    def __init__(self, endpoint: str, flags: Sequence[str]) -> None:
        self.settled = threading.Event()
        self.settled_at = math.inf
        self.error: str | None = None
        self._log = locations.log_file(endpoint)
        locations.make_runtime_dir()
        flags = ["--announce", "--endpoint", _absolute(endpoint), "--log", self._log, *flags]
        try:
            process = system.detached_python(
                ["-P", "-m", "taquin.daemon", *flags],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd=os.path.abspath(os.sep),  # it outlives the directory that it was started from
                env=_environment(),
            )
        except OSError as error:
            raise DaemonError(f"cannot start the daemon: {error}") from None
        threading.Thread(target=self._watch, args=(process,), name="taquin-launch", daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        """Other processes may hold its standard error open, so it announces success. Waiting leaves no zombie."""
        assert process.stderr is not None
        with process.stderr:
            complaint = b""
            while (line := process.stderr.readline()) and locations.ANNOUNCEMENT not in line:
                complaint = line.strip() or complaint
        if not line and (status := process.wait()) not in (0, locations.EXIT_ALREADY_RUNNING):
            cause = complaint.decode(errors="replace") or f"it exited with status {status}"
            self.error = f"the daemon did not start: {cause}"
        self.settled_at = perf_counter()
        self.settled.set()
        if (status := process.wait()) > 0 and status != locations.EXIT_ALREADY_RUNNING and not self.error:
            self.error = f"the daemon exited with status {status}: see {self._log}"


def start_daemon(endpoint: str, flags: Sequence[str] = ()) -> None:
    """Return once a daemon is bound to `endpoint`, or another holds its lock. Paths in `flags` must be absolute."""
    launch = Launch(endpoint, flags)
    if not launch.settled.wait(START_SECONDS):
        raise DaemonError(f"the daemon did not start within {START_SECONDS:.0f} s: see {locations.log_file(endpoint)}")
    if launch.error:
        raise DaemonError(launch.error)


def auto_start(endpoint: str) -> Launch:
    """Start a daemon that exits when idle, unless this process has just done so."""
    with _locks.setdefault(os.getpid(), threading.Lock()):
        launch = _launches.get(key := (os.getpid(), endpoint))
        if launch is None or perf_counter() - launch.settled_at > _RELAUNCH_SECONDS:
            launch = _launches[key] = Launch(endpoint, ["--idle-exit", str(IDLE_EXIT_SECONDS)])
        return launch


def _absolute(endpoint: str) -> str:
    path = endpoint.removeprefix("ipc://")
    return endpoint if path == endpoint or path.startswith("@") else f"ipc://{os.path.abspath(path)}"


def _environment() -> dict[str, str]:
    """This process's, with the paths that depend on its directory resolved."""
    environment = {**os.environ, "TAQUIN_CACHE_DIR": locations.cache_dir(), "PYTHONIOENCODING": "utf-8"}
    if search_path := environment.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, search_path.split(os.pathsep)))
    return environment


# By process, since a fork copies a held lock but not the thread that would release it.
_locks: dict[int, threading.Lock] = {}
_launches: dict[tuple[int, str], Launch] = {}
