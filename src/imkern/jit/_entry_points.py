"""Calling the extension's C entry points, those of _imkern_native.pxd, from compiled code."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import get_cython_function_address, intrinsic, register_jitable

_DTYPES = "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64".split()  # noqa: SIM905
_AXES = 8
_PLAIN = (types.NoneType, types.Boolean, types.Integer, types.RawPointer)
_INT, _INDEX, _POINTER = ir.IntType(32), ir.IntType(64), cgutils.voidptr_t
_ARRAY = ir.LiteralStructType(
    [_POINTER, _INT, _INT, ir.ArrayType(_INDEX, _AXES), ir.ArrayType(_INDEX, _AXES)]
)


def link(name: str) -> str:
    """Make an entry point known by name. Code that held its address could not be cached."""
    address = get_cython_function_address("imkern._imkern_native", symbol := f"imkern_{name}")
    llvmlite.binding.add_symbol(symbol, address)
    return symbol


def entry_point(name: str) -> Callable[[tuple[Any, ...]], int]:
    """Return a function, for compiled code, of a tuple of arrays, None, integers and addresses."""
    symbol = link(name)

    @intrinsic
    def call(_: Any, arguments: Any) -> Any:
        for kind in arguments:
            if not isinstance(kind, _PLAIN):
                _check_array(kind, name)

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            given = zip(arguments, cgutils.unpack_tuple(builder, values[0]), strict=True)
            lowered = [_lower(context, builder, kind, value) for kind, value in given]
            prototype = ir.FunctionType(_INT, [value.type for value in lowered])
            function = cgutils.get_or_insert_function(builder.module, prototype, symbol)
            return builder.call(function, lowered)

        return types.int32(arguments), generate

    return call


def _check_array(kind: Any, name: str) -> None:
    if not (
        isinstance(kind, types.Array) and str(kind.dtype) in _DTYPES and 0 < kind.ndim <= _AXES
    ):
        raise TypingError(f"imkern.jit.{name} needs real arrays of 1 to {_AXES} axes, not {kind}")


def _lower(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Return an int, an address, or a pointer that is null or to an Array on the stack."""
    if isinstance(kind, types.NoneType):
        return _POINTER(None)
    if isinstance(kind, types.RawPointer):
        return value
    if not isinstance(kind, types.Array):
        return context.cast(builder, value, kind, types.int32)
    array = context.make_array(kind)(context, builder, value)
    described = _ARRAY([None, _DTYPES.index(str(kind.dtype)), kind.ndim, None, None])
    described = builder.insert_value(described, builder.bitcast(array.data, _POINTER), 0)
    for field, numbers in enumerate([array.shape, array.strides], 3):
        for axis, number in enumerate(cgutils.unpack_tuple(builder, numbers)):
            described = builder.insert_value(described, number, [field, axis])
    return builder.bitcast(cgutils.alloca_once_value(builder, described), _POINTER)


_last_error = types.ExternalFunction(link("error"), types.CPointer(types.uint8)())


@register_jitable
def _last_message() -> str:
    """Were this loop in the function that raises, Numba 0.61 would raise with the empty string."""
    message = ""
    for code in carray(_last_error(), 256):
        if code == 0:
            break
        message += chr(code)
    return message


@register_jitable
def check(status: int) -> None:
    """Raise the error that an entry point's status stands for."""
    if status == 2:
        raise MemoryError("out of memory")
    if status:
        raise ValueError(_last_message())
