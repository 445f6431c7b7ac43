"""The tables in the cache directory: adding, listing, dropping and mapping them."""

import hashlib
import math
import mmap
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from taquin.protocol.system import open_movable
from taquin.solvers.tables.catalog import SUFFIX, AnyTableSpec, SlideTableSet, TableSet
from taquin.solvers.tables.layout import CHECKSUM_BYTES, HEADER
from taquin.solvers.tables.slides.views import slide_views

_DRAFT = ".draft"
_DISCARDED = ".discarded"
_LEADING_VIEWS = 2
_QUICK_SECONDS = 0.25  # to check a set


class DamagedTableError(Exception):
    """A table's file was missing, or damaged and is now deleted."""


@dataclass(frozen=True)
class Entry:
    """A file in the store."""

    name: str
    shape: str  # such as "4x4"
    bytes: int
    last_use: float  # seconds since the epoch


class MappedTables:
    """A set's files, checked and mapped. Its patterns and lookups point into them, and must not outlive it."""

    def __init__(self, table_set: TableSet, folder: Path, meanwhile: Callable[[], object]) -> None:
        from taquin.solvers.tables.patterns import Views, patterns_of
        from taquin.solvers.tables.slides.lookups import NO_LOOKUPS, lookups_of

        self.table_set = table_set
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._checked_at = -math.inf
        self._files: dict[AnyTableSpec, mmap.mmap] = {}
        began = time.perf_counter()
        for spec in table_set.tables:
            if time.perf_counter() - began >= _QUICK_SECONDS:
                meanwhile()
            self._files[spec] = self._map(folder / spec.filename)
        shape, views = table_set.shape, table_set.views
        self.patterns = patterns_of(shape, views[:_LEADING_VIEWS], self._files)
        self.views = self.leading_views = Views(patterns_of(shape, views, self._files, share=True))
        if len(views) > _LEADING_VIEWS:  # more views pay only in a long proof
            self.leading_views = self.views.only(range(_LEADING_VIEWS))
        self.lookups = NO_LOOKUPS
        if isinstance(table_set, SlideTableSet):
            self.lookups = lookups_of(slide_views(shape, table_set.partitions), self._files)

    def is_current(self, since: float = math.inf) -> bool:
        """False once a file has been deleted, replaced or written to. A look taken after `since` is good enough."""
        if self._checked_at <= since:
            now = time.perf_counter()
            try:
                is_unchanged = [_stamp(os.stat(path)) for path in self._stamps] == list(self._stamps.values())
            except OSError:
                is_unchanged = False
            self._checked_at = now if is_unchanged else -math.inf
        return self._checked_at > -math.inf

    def _map(self, path: Path) -> mmap.mmap:
        try:
            with open(path, "rb", opener=open_movable) as file:
                self._stamps[str(path)] = _stamp(os.fstat(file.fileno()))
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except FileNotFoundError:
            raise DamagedTableError(f"the table {path} is missing") from None
        except ValueError:  # an empty file cannot be mapped
            pass
        else:
            with suppress(AttributeError, OSError):  # only Linux knows this advice, which saves misses of the TLB
                mapped.madvise(mmap.MADV_HUGEPAGE)  # type: ignore[attr-defined, unused-ignore]
            # Reading it all also brings in every page, so that no search waits for one.
            if mapped[:CHECKSUM_BYTES] == _checksum(path.name, [memoryview(mapped)[CHECKSUM_BYTES:]]):
                return mapped
        with suppress(OSError):
            _discard(path)
        raise DamagedTableError(f"the table {path} was damaged")


class TableStore:
    """Any number of processes may share one."""

    def __init__(self, cache_dir: Path) -> None:
        self.folder = cache_dir / "tables"
        self._locks = cache_dir / "locks"

    def has(self, spec: AnyTableSpec) -> bool:
        return os.path.isfile(self.folder / spec.filename)

    def map(self, table_set: TableSet, meanwhile: Callable[[], object] = bool) -> MappedTables:
        """Raises `DamagedTableError` unless every file is whole. A slow check calls `meanwhile` between files."""
        return MappedTables(table_set, self.folder, meanwhile)

    def add(self, spec: AnyTableSpec, build: Callable[[], tuple[memoryview, memoryview]]) -> None:
        """Store the index and rows that `build` gives, unless another process gets there first."""
        self.folder.mkdir(0o755, parents=True, exist_ok=True)
        with FileLock(self._locks / spec.filename):
            if self.has(spec):
                return
            with _appearing_whole(self.folder / spec.filename) as file:
                index, rows = build()
                parts = [memoryview(HEADER.pack(b"", HEADER.size + len(index)))[CHECKSUM_BYTES:], index, rows]
                file.writelines([_checksum(spec.filename, parts), *parts])

    def entries(self) -> list[Entry]:
        """Every table, of this format or another, by name."""
        entries = []
        for path in sorted(self.folder.glob(f"*{SUFFIX}")):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append(Entry(path.name, path.name.partition("-")[0], status.st_size, status.st_atime))
        return entries

    def touch(self, table_set: TableSet) -> None:
        """Note that the set is in use. That goes in the access times: a new modification time would mean damage."""
        for spec in table_set.tables:
            with suppress(OSError):
                path = self.folder / spec.filename
                os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))

    def trim(self, cap_bytes: int, keep: Iterable[AnyTableSpec] = ()) -> None:
        """Drop the least recently used tables, other than `keep`, until the rest fit."""
        entries, kept = self.entries(), {spec.filename for spec in keep}
        excess = sum(entry.bytes for entry in entries) - cap_bytes
        for entry in sorted(entries, key=lambda entry: entry.last_use):
            if excess > 0 and entry.name not in kept:
                _discard(self.folder / entry.name)
                excess -= entry.bytes

    def clear(self) -> None:
        self.trim(-1)
        self.sweep()

    def sweep(self) -> None:
        """Remove discarded tables that were still mapped, and what a killed build left."""
        for path in self.folder.glob(f"*{_DISCARDED}"):
            with suppress(OSError):
                path.unlink()
        for draft in self.folder.glob(f"*{_DRAFT}"):
            with suppress(OSError), FileLock(self._locks / draft.stem, blocking=False):
                draft.unlink()


def _discard(path: Path) -> None:
    """Windows cannot delete a mapped file, but can move it out of the way of its successor."""
    with suppress(FileNotFoundError):
        moved = path.rename(path.with_name(os.urandom(8).hex() + _DISCARDED))
        with suppress(PermissionError):
            moved.unlink()


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _checksum(name: str, parts: Iterable[memoryview]) -> bytes:
    """It covers the name, so that one table cannot pass for another. hashlib releases the GIL meanwhile."""
    digest = hashlib.sha256(name.encode())
    for part in parts:
        digest.update(part)
    return digest.digest()


@contextmanager
def _appearing_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that gets its name only once it is written. A nameless one vanishes even if the process is killed."""
    try:
        nameless = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o644)  # type: ignore[attr-defined, unused-ignore]
    except (AttributeError, OSError):  # only Linux has them, and not on every file system
        draft = path.with_name(path.name + _DRAFT)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    else:
        with open(nameless, "wb") as file:
            yield file
            file.flush()
            # The path is absolute, so `src_dir_fd` only makes Python call linkat, which follows the link.
            os.link(f"/proc/self/fd/{nameless}", path, src_dir_fd=nameless)
