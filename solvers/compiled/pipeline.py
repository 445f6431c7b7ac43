"""Shorter ways through Numba's compiler.

Numba optimises every function and makes machine code of it, and does both again for each caller that inlines it. A step
is only ever inlined, so it needs no machine code. Nor is the wrapper that reads a kernel's arguments optimised.
"""

from functools import partial
from types import CodeType
from typing import Any

from numba import types
from numba.core import cgutils, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class KernelCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self._library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.targetctx = state.targetctx.subtarget(pack_value=partial(_store, state.targetctx))
        (pipeline,) = super().define_pipelines()
        idle = {untyped_passes.WithLifting, typed_passes.NopythonRewrites}  # kernels have no `with` or array arithmetic
        if not any(isinstance(constant, CodeType) for constant in state.func_id.code.co_consts):
            idle.add(untyped_passes.InlineClosureLikes)
        pipeline.passes = [entry for entry in pipeline.passes if entry[0] not in idle]
        return [pipeline]

    def _library(self, codegen: Any, name: str) -> Any:
        library = _KernelLibrary(codegen, name)
        library.enable_object_caching()
        return library


class StepCompiler(KernelCompiler):
    def _library(self, codegen: Any, name: str) -> Any:
        return _StepLibrary(codegen, name)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if module.name == "wrapper" and not function.is_declaration:
                function.attributes.update(("noinline", "optnone"))
        super().add_ir_module(module)


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Still optimised alone: without that, compiling takes a quarter less, but a search up to a tenth more."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks it only to bind the function's Python environment, and a step uses none."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


def _store(context: Any, builder: Any, kind: Any, value: Any, target: Any, align: int | None = None) -> None:
    """Numba stores a record as so many single bytes, which LLVM does not always join again."""
    if isinstance(kind, types.Record):
        cgutils.raw_memmove(builder, target, value, cgutils.intp_t(1), kind.size)
    else:
        context.pack_value(builder, kind, value, target, align)
