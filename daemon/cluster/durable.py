"""Files that must survive a kill, and that only one command may write."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from taquin.protocol.errors import InvalidParamsError


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


@contextmanager
def accessing(path: Path, verb: str) -> Iterator[None]:
    """Puts the system's refusal in the user's terms."""
    try:
        yield
    except OSError as error:
        raise InvalidParamsError(f"cannot {verb} {path}: {error.strerror}") from None


def exclusive(path: Path) -> AbstractContextManager[object]:
    """The lock ends with the process, however that ends."""
    if path.is_dir() or not path.parent.is_dir():
        raise InvalidParamsError(f"{path} must be a file in a folder that exists")
    with accessing(path, "write"):
        try:
            return FileLock(beside(path.resolve(), ".lock"), blocking=False).acquire()
        except Timeout:
            raise InvalidParamsError(f"another command is writing {path}") from None


def replace_text(path: Path, text: str) -> None:
    replace_bytes(path, [text.encode()])


def replace_bytes(path: Path, pieces: Iterable[bytes]) -> None:
    """After any crash the file holds its old content or the new. The caller has it `exclusive`."""
    draft = beside(path.resolve(), ".draft")
    with accessing(path, "write"):
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path.resolve())


def parse_stamped(data: bytes, format_name: str) -> dict[str, Any] | None:
    """None unless it is a JSON object whose `format` is this."""
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) and content.get("format") == format_name else None
