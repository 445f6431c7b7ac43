"""One window's units as a value in kernels, which LLVM keeps in vector registers. They have +, - and *.

Searches use 16-bit integers, in which ONE stands for 1, and training uses floats. Nothing here checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from taquin.solvers.beams.learned.network import ONE
from taquin.solvers.beams.windows.network import UNITS
from taquin.solvers.compiled.jit import step

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
_numba: Any = extending  # which has no annotations

_INT, _FLOAT = ir.IntType(32), ir.FloatType()
_SHORTS, _FLOATS = ir.VectorType(ir.IntType(16), UNITS), ir.VectorType(_FLOAT, UNITS)
_INTS, _PAIR_SUMS = ir.VectorType(_INT, UNITS), ir.VectorType(_INT, UNITS // 2)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, form: Any) -> None:
        self.form = form
        super().__init__(f"units{form.count}x{form.element}")


_numba.register_model(_Vector)(lambda manager, kind: _numba.models.PrimitiveModel(manager, kind, kind.form))


def _define(operation: Any, name: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Vector) and left == right else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if args[0].type == _FLOATS:
            return getattr(builder, f"f{name}")(*args, flags=["contract"])
        return getattr(builder, name)(*args)

    _numba.type_callable(operation)(lambda context: typer)
    _numba.lower_builtin(operation, _Vector, _Vector)(emit)


for _name in "add", "sub", "mul":
    _define(getattr(operator, _name), _name)
    _define(getattr(operator, f"i{_name}"), _name)


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """To the row of the first argument that the second numbers."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, ir.VectorType(data.type.pointee, UNITS).as_pointer()), [args[1]])


def _all(form: Any, value: float) -> Any:
    return ir.Constant(form, [value] * form.count)


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """The n-th UNITS items of a contiguous array, whatever its shape."""
    form = _FLOATS if array.dtype == types.float32 else _SHORTS

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        units = builder.load(_pointer(context, builder, signature, args), align=1)
        return units if units.type == form else builder.sext(units, form)

    return _Vector(form)(array, types.int64), emit


@_intrinsic
def store(_: Any, array: Any, row: Any, units: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=1)

    return types.void(array, types.int64, units), emit


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """Floats that all have this value."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_all(_FLOATS, 0), args[0], _INT(0))
        return builder.shuffle_vector(first, first, _all(_INTS, 0))

    return _Vector(_FLOATS)(types.float32), emit


@_intrinsic
def clipped(_: Any, units: Any) -> Any:
    """To between 0 and 1."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector,) = args
        compare, one = (builder.fcmp_ordered, 1) if vector.type == _FLOATS else (builder.icmp_signed, ONE)
        for within, limit in (">", _all(vector.type, 0)), ("<", _all(vector.type, one)):
            vector = builder.select(compare(within, vector, limit), vector, limit)
        return vector

    return units(units), emit


@step
def units_of(sums: Any) -> Any:
    return clipped(sums) * clipped(sums)


@_intrinsic
def unclipped(_: Any, units: Any) -> Any:
    """The floats that are between 0 and 1, and 0 for the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector,), zeros = args, _all(_FLOATS, 0)
        for within, limit in (">", zeros), ("<", _all(_FLOATS, 1)):
            vector = builder.select(builder.fcmp_ordered(within, vector, limit), vector, zeros)
        return vector

    return units(units), emit


@_intrinsic
def pair_products(_: Any, left: Any, right: Any) -> Any:
    """The 32-bit sums of neighbouring products, which most processors have one instruction for."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        products = builder.mul(*(builder.sext(vector, _INTS) for vector in args))
        picks = (ir.Constant(_PAIR_SUMS, list(range(first, UNITS, 2))) for first in (0, 1))
        return builder.add(*(builder.shuffle_vector(products, products, pick) for pick in picks))

    return _Vector(_PAIR_SUMS)(left, right), emit


@_intrinsic
def total(_: Any, units: Any) -> Any:
    """Of floats, or of `pair_products`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if args[0].type == _FLOATS:
            name, operands, flags = f"fadd.v{UNITS}f32", [_FLOAT(0), *args], ["reassoc"]
        else:
            name, operands, flags = f"add.v{UNITS // 2}i32", args, []
        kind = ir.FunctionType(args[0].type.element, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.{name}")
        return builder.call(function, operands, fastmath=flags)

    return (types.float32 if units.form == _FLOATS else types.int32)(units), emit
