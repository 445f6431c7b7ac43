"""Runs the real `taquin` command, in a pipe or on a terminal."""

import json
import os
import re
import select
import subprocess
import sys
import time
from dataclasses import dataclass

COMMAND = [sys.executable, "-P", "-m", "taquin.client.cli"]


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
    return Finished(done.returncode, done.stdout.decode(), done.stderr.decode())


class Terminal:
    """The command with a pseudo-terminal for all three streams."""

    def __init__(self, env, *arguments, **variables):
        self._master, slave = os.openpty()
        env = {**env, "TERM": "xterm-256color", "COLUMNS": "100", "LINES": "40", "NO_COLOR": "", **variables}
        self.process = subprocess.Popen([*COMMAND, *arguments], stdin=slave, stdout=slave, stderr=slave, env=env)
        os.close(slave)
        self.seen = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, pattern):
        """Wait for new output that matches."""
        start, give_up = len(self.seen), time.monotonic() + 60
        while not (match := re.search(pattern.encode(), self.seen[start:], re.DOTALL)):
            assert select.select([self._master], [], [], max(give_up - time.monotonic(), 0))[0], self.seen
            self.seen += os.read(self._master, 65536)
        return match
