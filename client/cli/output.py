"""Exit statuses, and the forms that all commands print in. Results go to standard output, and all else to error."""

import argparse
import json
import os
import sys
from typing import Any, TextIO

from taquin.client import system
from taquin.protocol.errors import (
    InvalidParamsError,
    NotFoundError,
    RequestCancelledError,
    TaquinError,
    UnsolvableError,
)

SOLVED, UNSOLVABLE, BAD_INPUT, FAILURE, NOT_FOUND = range(5)


def exit_status(error: TaquinError) -> int:
    if isinstance(error, UnsolvableError):
        return UNSOLVABLE
    if isinstance(error, InvalidParamsError):
        return BAD_INPUT
    return NOT_FOUND if isinstance(error, NotFoundError | RequestCancelledError) else FAILURE


def fail(error: TaquinError, args: argparse.Namespace, subject: str | None = None) -> int:
    """Report an error, which under `--format json` also takes its result's place. Returns its exit status."""
    if getattr(args, "format", None) == "json":
        print_json({"error": error.to_wire()})
    message = error.message
    if isinstance(error, UnsolvableError) and error.reachable_goals:
        message += f": if that was meant, pass --goal {error.reachable_goals[0]}"
    if other := error.data.get("solved_in"):
        message += f": pass --notation {other}"
    note(f"taquin: {subject}: {message}" if subject else f"taquin: {message}")
    return exit_status(error)


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def note(text: str) -> None:
    """One line on standard error. It may quote a file's name or a daemon, so control codes are dropped."""
    print(text if text.isprintable() else "".join(filter(str.isprintable, text)), file=sys.stderr, flush=True)


def require_folder(flag: str, path: str | None) -> None:
    """So that a file that cannot be written is refused before the work."""
    if path and (os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or ".")):
        raise InvalidParamsError(f"{flag} needs a file in a folder that exists, not {path}")


def write_file(path: str, text: str) -> None:
    try:
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InvalidParamsError(f"cannot write {path}: {error.strerror}") from None


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and system.is_terminal(stream) and os.environ.get("TERM") != "dumb"


def has_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def help_style(examples: str) -> dict[str, Any]:
    """A parser's keywords for help that ends in these lines. Abbreviated flags would break as flags are added."""
    epilog = "\n  ".join(["examples:", *examples.strip().splitlines()])
    return {"epilog": epilog, "formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    for limit, unit, name in (120, 1, "s"), (7200, 60, "min"), (172_800, 3600, "h"):
        if seconds < limit:
            return f"{seconds / unit:.1f} {name}"
    return f"{seconds / 86_400:,.0f} days"


def byte_size(count: int) -> str:
    unit, name = (2**30, "GiB") if count >= 2**30 else (2**20, "MiB") if count >= 2**20 else (2**10, "KiB")
    return f"{count / unit:.1f} {name}"


def table(header: list[str], rows: list[list[object]]) -> str:
    lines = [header, *([("-" if value is None else str(value)) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
