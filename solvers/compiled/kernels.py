"""Compiles kernel modules once, and keeps them in the cache directory.

Numba's own cache does not notice a change in a function that a kernel calls from another file, takes no lock, and
raises on a truncated file. So each module gets a folder named after all that it depends on, a lock, and a mark.
"""

import gc
import hashlib
import importlib
import os
import platform
import re
import shutil
import sys
import threading
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from filelock import FileLock

_PACKAGE = "taquin.solvers"
_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from (taquin\.solvers[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_MARK = "compiled"
_KEEP_OTHERS_SECONDS = 30 * 86_400  # another install may share the cache, but most are left by older versions
_one_import = threading.RLock()  # Numba's cache folder is a global setting


def is_kernel(module: str) -> bool:
    """Whether importing the module loads Numba."""
    return _ROOT / "compiled" / "jit.py" in _sources(module)


def is_compiled(module: str, cache_dir: Path) -> bool:
    return (_folder(module, cache_dir) / _MARK).exists()


def load(module: str, cache_dir: Path) -> ModuleType:
    """Import a module, compiling its kernels if nobody has yet."""
    if not is_kernel(module):
        return importlib.import_module(module)
    with _one_import:
        try:
            return load_compiled(module, cache_dir)
        except NotCompiledError:
            return _compile(module, cache_dir)


class NotCompiledError(Exception):
    """The cache does not hold the module, or held it damaged."""


def load_compiled(module: str, cache_dir: Path) -> ModuleType:
    """Import a kernel module without starting the compiler."""
    folder = _folder(module, cache_dir)
    if not is_compiled(module, cache_dir) or (folder / _MARK).read_bytes() != _digest(folder):
        (folder / _MARK).unlink(missing_ok=True)
        raise NotCompiledError(module)
    return _import(module, folder)


def _compile(module: str, cache_dir: Path) -> ModuleType:
    folder = _folder(module, cache_dir)
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(folder.parent / f"{module}.lock"):
        if is_compiled(module, cache_dir):
            return _import(module, folder)
        for other in folder.parent.glob(f"{folder.name.rpartition('-')[0]}-*"):
            if other == folder or time.time() - other.stat().st_mtime > _KEEP_OTHERS_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        folder.mkdir()
        gc.disable()  # the compiler makes millions of objects, and collecting them takes a third of its time
        try:
            compiled = _import(module, folder)
        finally:
            gc.enable()
        draft = folder / "draft"
        draft.write_bytes(_digest(folder))
        draft.replace(folder / _MARK)
        return compiled


def _import(module: str, folder: Path) -> ModuleType:
    with _one_import:
        os.environ["NUMBA_CACHE_DIR"] = str(folder)
        importlib.import_module("numba").config.reload_config()
        return importlib.import_module(module)


def _digest(folder: Path) -> bytes:
    """A checksum of Numba's files: damaged machine code could crash a worker, or give a wrong bound."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*/*.nb[ic]")))).digest()


def _folder(module: str, cache_dir: Path) -> Path:
    return cache_dir / "kernels" / f"{module.removeprefix(_PACKAGE + '.')}-{_fingerprint(module)}"


@cache
def _fingerprint(module: str) -> str:
    """Changes whenever Numba would compile again, or ought to."""
    digest = hashlib.sha256(_toolchain().encode())
    for path in sorted(_sources(module)):
        digest.update(f"{path} {path.stat().st_mtime}".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _toolchain() -> str:
    cpu_info = Path("/proc/cpuinfo")
    text = cpu_info.read_text() if cpu_info.exists() else ""
    cpu = sorted(set(re.findall(r"^(?:model|flags|Features)\s*:.*", text, re.MULTILINE)))
    return f"{sys.version} {version('numba')} {platform.machine()} {cpu}"


@cache
def _sources(module: str) -> frozenset[Path]:
    """The module's file, and those of this package that it imports at the top level, directly or not."""
    found: set[Path] = set()
    names = [module]
    while names:
        path = _ROOT.joinpath(*names.pop().split(".")[2:]).with_suffix(".py")
        if path not in found and path.is_file():
            found.add(path)
            for parent, imported in _IMPORT.findall(path.read_text(encoding="utf-8")):
                names += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", imported))]
    return frozenset(found)
