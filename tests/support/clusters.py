"""A real Dask scheduler and worker processes on loopback, each worker with a cache of its own."""

import json
import os
import shutil
import subprocess

from distributed import Client

from support.faulty_daemon import wait_until
from support.puzzles import CACHE_DIR, shuffled_board
from support.system import IS_WINDOWS
from taquin.client.system import PYTHON, PYTHON_ENV
from taquin.protocol.goal import standard_goal

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Wine does not always report the end of a killed worker's connection, and Dask would wait five minutes.
_SCHEDULER = {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "30s"} if IS_WINDOWS else {}


def seeded_boards(rows, cols, count):
    goal = standard_goal("blank-last", rows, cols)
    return [shuffled_board(goal, seed) for seed in range(count)]


def as_line(board):
    return "/".join(" ".join(map(str, row)) for row in board.to_rows())


def write_boards(path, boards):
    path.write_text("".join(as_line(board) + "\n" for board in boards))
    return path


def read_rows(path):
    """The whole lines of a JSON Lines file that may be growing."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.workers, self.caches = folder, [], []
        self._log = (folder / "dask.log").open("w")
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", contact, **_SCHEDULER)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"), 120)
        self.address = json.loads(contact.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_worker(self, threads=1):
        """Its cache has the kernels, and no table."""
        cache = self.folder / f"cache-{len(self.caches)}"
        shutil.copytree(CACHE_DIR / "kernels", cache / "kernels")
        flags = ["--nthreads", threads, "--no-nanny", "--memory-limit", 0, "--local-directory", cache]
        self.caches.append(cache)
        self.workers.append(self._start("worker", self.address, *flags, TAQUIN_CACHE_DIR=str(cache)))
        return self.workers[-1]

    def await_workers(self):
        alive = sum(worker.poll() is None for worker in self.workers)
        wait_until(lambda: len(self.client.nthreads()) == alive, 120)

    def tasks_running(self):
        return self.client.run(lambda dask_worker: dask_worker.state.executing_count).values()

    def close(self):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
        self._log.close()

    def _start(self, *arguments, **variables):
        command = [PYTHON, "-P", "-m", "dask", *map(str, arguments), *_LOOPBACK]
        return subprocess.Popen(
            command, env={**os.environ, **PYTHON_ENV, **variables}, stdout=self._log, stderr=self._log
        )
