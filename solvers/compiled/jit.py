"""Decorators for kernels. Importing this loads Numba.

A kernel module compiles as it is imported, so import it only through `taquin.solvers.compiled.kernels.load`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(signature: Any, **options: Any) -> Callable[[Function], Function]:
    """An entry point, called from Python. Its explicit signature means that no call can start the compiler."""
    return cast(Callable[[Function], Function], numba.njit(signature, cache=True, **_OPTIONS, **options))


def step(function: Function) -> Function:
    """A part of a kernel. LLVM inlines it, which compiles much faster than Numba's own inlining."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))
