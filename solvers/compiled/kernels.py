"""Imports kernel modules, from a cache or by compiling them into it. Importing this does not load Numba."""

import importlib
from pathlib import Path
from types import ModuleType

from taquin.solvers.compiled.cache import KernelCache, NotCompiledError

__all__ = ["NotCompiledError", "is_compiled", "load", "load_compiled"]


def is_compiled(module: str, cache_dir: Path) -> bool:
    """Whether some version of the module was compiled there. It spares a cold start the import of Numba."""
    return _mark(module, cache_dir).exists()


def load(module: str, cache_dir: Path) -> ModuleType:
    """Import a module, compiling its kernels if nobody has yet. Raises OSError if they cannot be stored."""
    with KernelCache(cache_dir, may_compile=True).in_use():
        loaded = importlib.import_module(module)
    if not is_compiled(module, cache_dir):
        _mark(module, cache_dir).parent.mkdir(0o755, parents=True, exist_ok=True)
        _mark(module, cache_dir).touch()
    return loaded


def load_compiled(module: str, cache_dir: Path) -> ModuleType:
    """Import a kernel module without starting the compiler, or raise NotCompiledError."""
    if not is_compiled(module, cache_dir):
        raise NotCompiledError(module)
    with KernelCache(cache_dir, may_compile=False).in_use():
        return importlib.import_module(module)


def _mark(module: str, cache_dir: Path) -> Path:
    return cache_dir / "kernels" / f"{module.removeprefix('taquin.solvers.')}.compiled"
