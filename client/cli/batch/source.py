"""A batch's input, and what its results are known by."""

import argparse
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taquin.client.cli.inputs import read_text
from taquin.daemon.cluster.durable import accessing
from taquin.protocol.text.context import goal_name

# The flags that can change a row, each with the value that says the same as leaving it out.
_SETTINGS = {
    "metric": "single",
    "size": None,
    "blank": None,
    "wall": None,
    "locked": None,
    "alike": None,
    "own_rules": False,
    "time": None,
    "optimal": False,
    "all": None,
    "target_length": None,
    "known": None,
    "solver": "auto",
    "heuristic": None,
    "weights": None,
    "width": None,
    "notation": "blank",
    "excel": False,
}
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Source:
    path: str
    sha256: str
    lines: int


@contextmanager
def opened(name: str) -> Iterator[Source]:
    """The input is read twice, so a pipe is first copied to a file."""
    with ExitStack() as stack:
        with accessing(Path(name), "read"):
            if name == "-" or not os.path.isfile(name):
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="taquin-")), "input")
                with open(0 if name == "-" else name, "rb", closefd=name != "-") as pipe, copy.open("wb") as target:
                    shutil.copyfileobj(pipe, target)
                name = str(copy)
            digest, lines = hashlib.sha256(), 0
            with open(name, "rb") as file:
                while block := file.read(_BLOCK_BYTES):
                    digest.update(block)
                    lines += block.count(b"\n")
        yield Source(name, digest.hexdigest(), lines)


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    """As JSON would give them back. Defaults are left out, so that a flag of a later version does not refuse a file."""
    given = {name: value for name, plain in _SETTINGS.items() if (value := getattr(args, name)) not in (None, plain)}
    if args.goal is not None:
        given["goal"] = goal_name(args.goal) or read_text(args.goal).strip()
    return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
