"""Imports kernel modules, from a cache or by compiling them into it. Importing this does not load Numba."""

import importlib
from pathlib import Path
from types import ModuleType

from taquin.solvers.compiled.cache import KernelCache, NotCompiledError


def load(module: str, cache_dir: Path) -> ModuleType:
    """Import a module, compiling its kernels if nobody has yet. Raises OSError if they cannot be stored."""
    with KernelCache(cache_dir, may_compile=True).in_use():
        loaded = importlib.import_module(module)
    if not (mark := _mark(module, cache_dir)).exists():
        mark.parent.mkdir(0o755, parents=True, exist_ok=True)
        mark.touch()
    return loaded


def load_compiled(module: str, cache_dir: Path) -> ModuleType:
    """Import a kernel module without starting the compiler, or raise NotCompiledError."""
    if not _mark(module, cache_dir).exists():
        raise NotCompiledError(module)
    with KernelCache(cache_dir, may_compile=False).in_use():
        return importlib.import_module(module)


def _mark(module: str, cache_dir: Path) -> Path:
    """It says that some version of the module was compiled there, and spares a cold start the import of Numba."""
    return cache_dir / "kernels" / f"{module.removeprefix('taquin.solvers.')}.compiled"
