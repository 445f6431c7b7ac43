"""Names a kernel by all that the compiler reads to make it: its code, the steps and constants it reaches, its types.

Paths, line numbers, comments and the Python around the kernel are left out, so they cause no compiling.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.typing.templates import Signature, builtin_registry

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}  # their versions stand for their code
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_TOOLCHAIN = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_PLAIN = (type(None), type(...), int, float, complex, str, bytes, range, slice, np.generic, ir.Type, ir.Constant)


def fingerprint(*values: Any) -> str:
    settings = [repr(getattr(numba.config, name)) for name in _SETTINGS]
    words = _Description().of((_TOOLCHAIN, settings, values))
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]


class _Description:
    """Spells out a value in words that are the same in every process."""

    def __init__(self) -> None:
        self._described: dict[Any, int] = {}  # functions and classes, which may refer to themselves

    def of(self, value: Any) -> Iterator[str]:
        if isinstance(value, _PLAIN):
            yield repr(value)
        elif isinstance(value, FunctionType | type) and value in self._described:
            yield f"#{self._described[value]}"
        else:
            if isinstance(value, FunctionType | type):
                self._described[value] = len(self._described)
            yield f"{type(value).__name__}("
            for part in _parts(value):
                yield from self.of(part)
            yield ")"


def _parts(value: Any) -> list[Any]:
    match value:
        case tuple() | list():
            return [getattr(value, "_fields", None), *value]
        case set() | frozenset():
            return sorted(value, key=repr)
        case dict():
            return list(value.items())
        case Enum():
            return [value.name, value.value]
        case np.ndarray():
            return [value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()]
        case np.dtype():
            return [repr(value)]
        case numba.types.Type():
            return [value.key]
        case Signature():
            return [value.return_type, value.args]
        case Dispatcher():
            declared = None if value._can_compile else value.nopython_signatures  # type: ignore[attr-defined]
            return [value.py_func, value.targetoptions, value.locals, declared]
        case _Intrinsic():
            return [value._defn]
        case CodeType():
            return [value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_consts]
        case property():
            return [value.fget]
        case staticmethod() | classmethod():
            return [value.__func__]
        case ModuleType():
            return [value.__name__]
        case FunctionType() if _is_ours(value.__module__):
            return _function_parts(value)
        case type() if _is_ours(value.__module__):
            return _class_parts(value)
    if hasattr(value, "__name__") and not _is_ours(getattr(value, "__module__", None) or "builtins"):
        return [getattr(value, "__module__", None), value.__name__]
    raise TypeError(f"a kernel refers to {value!r}, and the kernel cache cannot tell when that changes")


def _function_parts(function: FunctionType) -> list[Any]:
    code = function.__code__
    names = sorted(_names(code))
    reached = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    reached += [("", cell.cell_contents) for cell in function.__closure__ or ()]
    for _, module in reached:  # grows with the modules' own attributes
        if isinstance(module, ModuleType) and _is_ours(module.__name__):
            members = [(f"{module.__name__}.{name}", vars(module)[name]) for name in names if name in vars(module)]
            reached += [member for member in members if member[0] not in dict(reached)]
    overloads = [
        template._overload_func
        for overloaded, kind in builtin_registry.globals
        if overloaded is function
        for template in kind.templates
    ]
    constants = tuple(None if constant is function.__doc__ else constant for constant in code.co_consts)
    return [code.replace(co_consts=constants), function.__defaults__, function.__kwdefaults__, reached, overloads]


def _class_parts(cls: type) -> list[Any]:
    name = [cls.__module__, cls.__qualname__]  # a compiled kernel looks its argument types up by name
    if hasattr(cls, "_fields"):
        return [name, cls._fields, getattr(cls, "_field_defaults", None)]
    if issubclass(cls, Enum):
        return [name, [(member.name, member.value) for member in cls]]
    members = [
        (key, member)
        for key, member in vars(cls).items()
        if isinstance(member, FunctionType) or not key.startswith(("__", "_abc_"))
    ]
    return [name, cls.__bases__, members]


def _names(code: CodeType) -> set[str]:
    """Of globals and attributes alike, nested functions included."""
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES
