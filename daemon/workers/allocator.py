"""Tunes glibc's allocator for a worker. With any other C library it does nothing."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 32 * 2**20
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def keep_freed_blocks() -> None:
    """Touching fresh pages can take a short search as long as searching does."""
    if _LIBC is not None and hasattr(_LIBC, "malloc_trim"):
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 2 * _KEPT_BYTES)


def give_back() -> None:
    """For a worker that has become idle."""
    gc.collect()
    if _LIBC is not None and hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
