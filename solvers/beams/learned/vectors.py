"""The network's inner loops, in LLVM's portable vector instructions.

Numba widens every integer to 64 bits, and wraps each loop that it does vectorise in checks that cost as much as the
loop. These take contiguous one-dimensional arrays, whose lengths are multiples of BLOCK.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from taquin.solvers.beams.learned.network import ONE, UNIT_BLOCK

BLOCK = UNIT_BLOCK

_intrinsic: Callable[[Callable[..., Any]], Callable[..., int]] = extending.intrinsic

_WORD, _INT, _SHORT = ir.IntType(64), ir.IntType(32), ir.IntType(16)
_SHORTS, _INTS, _PAIR_SUMS = ir.VectorType(_SHORT, BLOCK), ir.VectorType(_INT, BLOCK), ir.VectorType(_INT, BLOCK // 2)


class _Code:
    """Emits operations on blocks of an intrinsic's arguments."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder = builder
        self.args = [
            context.make_array(kind)(context, builder, arg) if isinstance(kind, types.Array) else arg
            for kind, arg in zip(signature.args, args, strict=True)
        ]

    @contextmanager
    def blocks(self, array: Any) -> Iterator[Any]:
        """Loop over where the array's blocks start."""
        with cgutils.for_range_slice(self.builder, _WORD(0), array.nitems, _WORD(BLOCK)) as (start, _):
            yield start

    def load(self, array: Any, start: Any) -> Any:
        return self.builder.load(self._pointer(array, start), align=1)

    def store(self, block: Any, array: Any, start: Any) -> None:
        self.builder.store(block, self._pointer(array, start), align=1)

    def moved(self, sums: Any, leaves: Any, enters: Any, start: Any) -> Any:
        old, new = (self.builder.sext(self.load(row, start), _SHORTS) for row in (leaves, enters))
        return self.builder.add(self.builder.sub(self.load(sums, start), old), new)

    def clipped(self, block: Any) -> Any:
        for beyond, limit in ("<", 0), (">", ONE):
            limits = ir.Constant(_SHORTS, [limit] * BLOCK)
            block = self.builder.select(self.builder.icmp_signed(beyond, block, limits), limits, block)
        return block

    def pair_products(self, left: Any, right: Any) -> Any:
        """The sums of neighbouring products, which most processors have one instruction for."""
        products = self.builder.mul(self.builder.sext(left, _INTS), self.builder.sext(right, _INTS))
        picks = (ir.Constant(_PAIR_SUMS, list(range(first, BLOCK, 2))) for first in (0, 1))
        return self.builder.add(*(self.builder.shuffle_vector(products, products, pick) for pick in picks))

    def _pointer(self, array: Any, start: Any) -> Any:
        block = ir.VectorType(array.data.type.pointee, BLOCK)
        return self.builder.bitcast(self.builder.gep(array.data, [start]), block.as_pointer())


def _emitting(emit: Callable[..., Any], *kinds: Any) -> Any:
    """An intrinsic's signature and its code generator."""

    def generate(*arguments: Any) -> Any:
        code = _Code(*arguments)
        return emit(code, *code.args) or _WORD(0)

    return types.int64(*kinds), generate


@_intrinsic
def move_sums(_: Any, sums: Any, leaves: Any, enters: Any) -> Any:
    """sums += enters - leaves"""

    def emit(code: _Code, sums: Any, leaves: Any, enters: Any) -> None:
        with code.blocks(sums) as start:
            code.store(code.moved(sums, leaves, enters, start), sums, start)

    return _emitting(emit, sums, leaves, enters)


@_intrinsic
def output_after(_: Any, sums: Any, leaves: Any, enters: Any, output: Any) -> Any:
    """output . clip(sums + enters - leaves) ** 2, without changing `sums`."""
    return _emitting(_emit_output, sums, leaves, enters, output)


@_intrinsic
def output_keeping(_: Any, sums: Any, leaves: Any, enters: Any, output: Any, kept: Any) -> Any:
    """`output_after`, which also leaves sums + enters - leaves in `kept`. That may be `sums` itself."""
    return _emitting(_emit_output, sums, leaves, enters, output, kept)


def _emit_output(code: _Code, sums: Any, leaves: Any, enters: Any, output: Any, kept: Any = None) -> Any:
    builder = code.builder
    dots = cgutils.alloca_once_value(builder, ir.Constant(_PAIR_SUMS, None))
    with code.blocks(sums) as start:
        moved = code.moved(sums, leaves, enters, start)
        if kept is not None:
            code.store(moved, kept, start)
        units = code.clipped(moved)
        products = code.pair_products(builder.mul(units, units), code.load(output, start))
        builder.store(builder.add(builder.load(dots), products), dots)
    name, signature = f"llvm.vector.reduce.add.v{BLOCK // 2}i32", ir.FunctionType(_INT, [_PAIR_SUMS])
    total = builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [builder.load(dots)])
    return builder.sext(total, _WORD)


@_intrinsic
def differences(_: Any, board: Any, other: Any, start: Any) -> Any:
    """A bit for each of the BLOCK cells from `start` on, set where the boards differ."""

    def emit(code: _Code, board: Any, other: Any, start: Any) -> Any:
        differs = code.builder.icmp_unsigned("!=", code.load(board, start), code.load(other, start))
        return code.builder.bitcast(differs, _WORD)

    return _emitting(emit, board, other, types.int64)


@_intrinsic
def copy_board(_: Any, target: Any, source: Any) -> Any:
    def emit(code: _Code, target: Any, source: Any) -> None:
        with code.blocks(source) as start:
            code.store(code.load(source, start), target, start)

    return _emitting(emit, target, source)
