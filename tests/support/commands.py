"""Runs the real `taquin` command, in a pipe or on a terminal."""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from support.consoles import Console

COMMAND = [sys.executable, "-P", "-m", "taquin.client.cli"]
_CURSOR = re.compile(rb"\x1b\[\?25[hl]")  # Windows hides it around each write


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(env, *arguments, stdin=b"", cwd=None):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=data, capture_output=True, env=env, cwd=cwd)
    assert b"Traceback" not in done.stderr
    return Finished(done.returncode, *(text.decode().replace(os.linesep, "\n") for text in (done.stdout, done.stderr)))


class Terminal:
    """The command with a terminal for all three streams."""

    def __init__(self, env, *arguments, **variables):
        env = {**env, "TERM": "xterm-256color", "COLUMNS": "100", "LINES": "40", "NO_COLOR": "", **variables}
        self._console = Console([*COMMAND, *arguments], env)
        self.process, self.interrupt = self._console.process, self._console.interrupt
        self.seen, self._unseen = b"", queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with suppress(psutil.NoSuchProcess):
            for process in (*self.process.children(recursive=True), self.process):
                process.kill()
        self.process.wait()
        self._console.close()

    def type(self, keys):
        os.write(self._console.keyboard, keys.encode())

    def expect(self, pattern):
        """Wait for new output that matches."""
        start, give_up = len(self.seen), time.perf_counter() + 60
        while not (match := re.search(pattern.encode(), self.seen[start:], re.DOTALL)):
            assert time.perf_counter() < give_up, self.seen
            with suppress(queue.Empty):
                self.seen += self._unseen.get(timeout=1)
                self.seen = _CURSOR.sub(b"", self.seen)
        return match

    def _read(self):
        with open(self._console.screen, "rb", buffering=0) as screen, suppress(OSError):
            while data := screen.read(65536):
                self._unseen.put(data)
