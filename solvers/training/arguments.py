"""The kinds of argument that the trainers' commands share."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path


def whole(least: int = 1, most: float = math.inf) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be at least {least}" if int(text) < least else f"must be at most {most}")
        return int(text)

    return number


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be more than 0, and finite")
    return float(text)


def output_file(text: str) -> Path:
    """Checked at once, since it is first written after minutes of work."""
    if (path := Path(text)).is_dir() or not path.parent.is_dir():
        raise ArgumentTypeError(f"cannot write {path}")
    return path
