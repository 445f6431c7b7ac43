"""What the files of weights and the trainers' checkpoints have in common."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np


class WeightsError(Exception):
    """A file cannot be used as a network or as a checkpoint."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the path's place only once it is whole."""
    draft = path.with_name(path.name + ".part")
    with draft.open("wb") as file:
        yield file
    draft.replace(path)


def write_archive(path: Path, **arrays: Any) -> None:
    with replacing(path) as file:
        np.savez(file, **arrays)


@contextmanager
def reading_archive(path: Path, what: str) -> Iterator[Mapping[str, Any]]:
    """A NumPy archive's arrays, without pickle. What goes wrong in the block is blamed on the file."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            yield arrays
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise WeightsError(f"{path} is damaged, or is not {what}") from error


def check_version(path: Path, found: int, expected: int) -> None:
    if found != expected:
        raise WeightsError(f"{path} has format version {found}, not {expected}")
