"""Decorators for kernels. Importing this loads Numba.

A kernel is read from the cache, or compiled, as its module is imported. `taquin.solvers.compiled.kernels` imports one
with a chosen cache; a plain import uses the user's.
"""

import gc
import pickle
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from taquin.solvers.compiled.cache import Entry, KernelCache, NotCompiledError, OtherProcessorWarning, current_cache
from taquin.solvers.compiled.fingerprint import fingerprint
from taquin.solvers.compiled.pipeline import KernelCompiler, StepCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(signature: Any, **options: Any) -> Callable[[Function], Function]:
    """An entry point, called from Python. Its explicit signature means that no call can start the compiler."""

    def decorate(function: Function) -> Function:
        name = f"{function.__module__.removeprefix('taquin.solvers.')}.{function.__name__}"
        code = fingerprint(function, signature, _OPTIONS, options, StepCompiler)
        # Machine code is linked by name, and kernels that one function makes would otherwise share theirs.
        function.__qualname__ += f"_{code}"
        dispatcher = numba.njit(pipeline_class=KernelCompiler, **_OPTIONS, **options)(function)
        processor = fingerprint(dispatcher.targetctx.codegen().magic_tuple())[:8]
        _load_or_compile(dispatcher, signature, current_cache(), Entry(name, code, processor))
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return decorate


def unchecked(compiled: Function) -> Function:
    """A kernel that takes its arguments' types on trust. Checking nested tuples takes longer than a lookup does."""
    dispatcher: Any = compiled
    return cast(Function, dispatcher.get_overload(dispatcher.signatures[0]))


def step(function: Function) -> Function:
    """A part of a kernel. LLVM inlines it, which compiles much faster than Numba's own inlining."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False, **_OPTIONS}
    return cast(Function, numba.njit(pipeline_class=StepCompiler, **options)(function))


def _load_or_compile(dispatcher: Any, signature: Any, cache: KernelCache, entry: Entry) -> None:
    dispatcher._cache = slot = _Slot(cache, entry)
    with suppress(NotCompiledError):
        dispatcher.compile(signature)
        return
    if not cache.may_compile:
        raise NotCompiledError(entry.name)
    if cache.has_for_another_processor(entry):
        message = f"the kernels in {cache.folder} are for another processor, so they are compiled again for this one"
        warnings.warn(message, OtherProcessorWarning, stacklevel=1)
    slot.may_miss = True
    with cache.lock(entry):
        resume = gc.enable if gc.isenabled() else gc.disable
        gc.disable()  # the compiler makes millions of objects, and collecting them takes a third of its time
        try:
            dispatcher.compile(signature)
        finally:
            resume()


class _Slot(NullCache):  # type: ignore[misc]
    """One entry of the cache, as a Numba dispatcher reads and writes it."""

    def __init__(self, cache: KernelCache, entry: Entry) -> None:
        self.may_miss = False
        self._cache, self._entry = cache, entry

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (content := self._cache.read(self._entry)) is not None:
            rtsys.initialize(context)  # all that loading needs of `context.refresh`, which takes 0.3 s
            return CompileResult._rebuild(context, *pickle.loads(content))
        if not self.may_miss:
            raise NotCompiledError(self._entry.name)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._entry.name} holds an address of this process: pass large arrays as arguments")
        self._cache.write(self._entry, dumps(compiled._reduce()))
