"""The cache of compiled kernels: one file each, named after its code and the processor that it is for.

Numba's own cache does not notice a change in a function that a kernel calls from another file, holds the install's
path, takes no lock, raises on a truncated file, and writes into the package if its folder is read-only.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from taquin.protocol.locations import cache_dir

_CHECKSUM_BYTES = 32
# Kernels of one name may all be in use, by two metrics, installs or processors, but most are left by older versions.
_KEEP_NEWEST, _KEEP_SECONDS = 8, 30 * 86_400


class NotCompiledError(Exception):
    """The cache does not hold a kernel, or holds it damaged."""


class OtherProcessorWarning(UserWarning):
    """A kernel is compiled although the cache holds it, for another processor."""


class Entry(NamedTuple):
    name: str
    code: str  # these two are fingerprints
    processor: str


class KernelCache:
    """Reading writes nothing, so a warm cache may be read-only."""

    def __init__(self, root: Path, may_compile: bool) -> None:
        self.folder = root / "kernels"
        self.may_compile = may_compile

    def read(self, entry: Entry) -> bytes | None:
        """None unless it is whole: damaged machine code could crash a worker, or give a wrong bound."""
        try:
            stored = self._path(entry).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return content if hashlib.sha256(content).digest() == checksum else None

    def has_for_another_processor(self, entry: Entry) -> bool:
        pattern = self._path(entry._replace(processor="*")).name
        return any(path != self._path(entry) for path in self.folder.glob(pattern))

    def lock(self, entry: Entry) -> AbstractContextManager[object]:
        """Held while compiling, so that others wait for the result. Raises OSError if the cache is read-only."""
        from filelock import FileLock  # slow to import

        self.folder.mkdir(0o755, parents=True, exist_ok=True)
        return FileLock(self._path(entry).with_suffix(".lock"))

    def write(self, entry: Entry, content: bytes) -> None:
        self._path(entry).touch(0o644)
        self._path(entry).write_bytes(hashlib.sha256(content).digest() + content)
        with suppress(OSError):
            written = sorted((path.stat().st_mtime, path) for path in self.folder.glob(f"{entry.name}-*.kernel"))
            for when, path in written[:-_KEEP_NEWEST]:
                if time.time() - when > _KEEP_SECONDS:
                    path.unlink()
                    path.with_suffix(".lock").unlink(missing_ok=True)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Kernels that this thread imports meanwhile come from here."""
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    def _path(self, entry: Entry) -> Path:
        return self.folder / f"{'-'.join(entry)}.kernel"


_in_use: ContextVar[KernelCache | None] = ContextVar("kernel cache", default=None)


def current_cache() -> KernelCache:
    return _in_use.get() or KernelCache(Path(cache_dir()), may_compile=True)
