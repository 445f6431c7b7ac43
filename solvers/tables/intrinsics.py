"""Portable machine instructions that Numba has no words for. All of them take and give int64.

One search reads many mapped files, so kernels reach them by address, not as arrays.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD, _INT, _BYTE = ir.IntType(64), ir.IntType(32), ir.IntType(8)


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typer(typing_context: Any, value: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, args: emit(builder, args[0])

    return cast(Callable[[Any], int], intrinsic(typer))


def _reader(bits: int) -> Callable[[Any], int]:
    pointer = ir.IntType(bits).as_pointer()
    return _instruction(lambda builder, address: builder.zext(builder.load(builder.inttoptr(address, pointer)), _WORD))


def _emit_prefetch(builder: Any, address: Any) -> Any:
    signature = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for_reading, into_every_cache, as_data = _INT(0), _INT(3), _INT(1)
    builder.call(function, [builder.inttoptr(address, _BYTE.as_pointer()), for_reading, into_every_cache, as_data])
    return address


def _emit_take_flags(builder: Any, address: Any) -> Any:
    vector = ir.VectorType(_BYTE, 64)
    pointer, zeros = builder.inttoptr(address, vector.as_pointer()), ir.Constant(vector, None)
    flags = builder.icmp_signed("<", builder.load(pointer, align=1), zeros)
    builder.store(zeros, pointer, align=1)
    return builder.bitcast(flags, _WORD)


def _emit_set_bit(builder: Any, bit_address: Any) -> Any:
    pointer = builder.inttoptr(builder.lshr(bit_address, _WORD(3)), _BYTE.as_pointer())
    bit = builder.shl(_BYTE(1), builder.and_(builder.trunc(bit_address, _BYTE), _BYTE(7)))
    builder.atomic_rmw("or", pointer, bit, "monotonic")
    return bit_address


def _type_copy32(typing_context: Any, source: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> None:
        source, target = (builder.inttoptr(address, ir.VectorType(_WORD, 4).as_pointer()) for address in addresses)
        builder.store(builder.load(source, align=1), target, align=1)

    return types.void(types.int64, types.int64), emit


def _writer(bits: int) -> Callable[[Any, Any], None]:
    kind = ir.IntType(bits)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(builder.trunc(args[1], kind), builder.inttoptr(args[0], kind.as_pointer()))

    def typer(typing_context: Any, address: Any, value: Any) -> Any:
        return types.void(types.int64, types.int64), emit

    return cast(Callable[[Any, Any], None], intrinsic(typer))


copy32 = cast(Callable[[Any, Any], None], intrinsic(_type_copy32))  # 32 bytes, from one address to another
write8, write64 = _writer(8), _writer(64)
count_ones = _instruction(lambda builder, word: builder.ctpop(word))
lowest_one = _instruction(lambda builder, word: builder.cttz(word, ir.IntType(1)(1)))
read8, read16, read32, read64 = _reader(8), _reader(16), _reader(32), _reader(64)
prefetch = _instruction(_emit_prefetch)
set_bit = _instruction(_emit_set_bit)  # at an address in bits, even if other threads write to the same byte
take_flags = _instruction(_emit_take_flags)  # the top bits of the 64 bytes at an address, which it then clears
