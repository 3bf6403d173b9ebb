"""SciPy's arguments, as far as the kernels can answer them with SciPy's values."""

import operator
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..._core.arrays import Array, as_array
from .._declining import UNSERVED, Declined

Ints = int | Sequence[int]
Modes = str | Sequence[str]
Output = Array | DTypeLike | None
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_DTYPES = "?bBhHiIlLqQfd"
_EXACT_IN_FLOAT64 = 2**53


def or_scipy(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Hand the calls that a function can't serve to its namesake, which also words the errors."""

    @wraps(function)
    def drop_in(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except UNSERVED:
            if any(map(np.ma.is_masked, (*args, *kwargs.values()))):
                raise ValueError(
                    f"{function.__name__} would ignore the mask of a masked array; fill it, or use "
                    "imkern's own functions, which leave masked pixels out"
                ) from None
        import scipy.ndimage

        return getattr(scipy.ndimage, function.__name__)(*args, **kwargs)

    return drop_in


def check_input(input: ArrayLike) -> Array:
    if type(input) is not np.ndarray and np.ma.is_masked(input):
        raise Declined("a masked array")
    pixels = as_array(input, "input")
    if pixels.dtype.char not in _DTYPES or pixels.ndim == 0 or pixels.size == 0:
        raise Declined("float16, a scalar or an empty array")
    return pixels


def check_grey_input(input: ArrayLike) -> Array:
    pixels = check_input(input)
    is_long = pixels.dtype.kind != "f" and pixels.itemsize == 8
    if is_long and max(-int(pixels.min()), int(pixels.max())) > _EXACT_IN_FLOAT64:
        raise Declined("integers above 2**53, which SciPy rounds")
    return pixels


def check_axes(axes: Any, ndim: int) -> tuple[int, ...]:
    if axes is None:
        return tuple(range(ndim))
    given = [operator.index(axis) for axis in (axes if _is_sequence(axes) else [axes])]
    wrapped = tuple(axis % ndim for axis in given if -ndim <= axis < ndim)
    if not given or len(set(wrapped)) != len(given):
        raise ValueError("axes must be distinct axes of the input")
    return wrapped


def for_every_axis(value: Any, axes: tuple[int, ...], ndim: int, default: Any) -> tuple[Any, ...]:
    """Spread one value, or one for each of `axes`, over all the axes of the input."""
    spread = [default] * ndim
    if _is_sequence(value):
        for axis, item in zip(axes, value, strict=True):
            spread[axis] = item
    else:
        for axis in axes:
            spread[axis] = value
    return tuple(spread)


def check_integers(value: Ints, axes: tuple[int, ...], ndim: int, default: int) -> tuple[int, ...]:
    return tuple(map(operator.index, for_every_axis(value, axes, ndim, default)))


def check_footprint(footprint: ArrayLike, axes: tuple[int, ...], ndim: int) -> Array:
    """Return it as bool, with all the axes of the input."""
    array = np.asarray(footprint, bool)
    if array.ndim != len(axes):
        raise ValueError("the footprint must have an axis for each that is filtered")
    if sorted(axes) != list(axes):
        raise Declined("a footprint with its axes out of order")
    return array if len(axes) == ndim else array.reshape(for_every_axis(array.shape, axes, ndim, 1))


def check_output(output: Output, pixels: Array, dtype: np.dtype[Any]) -> Array | None:
    """Return the array to fill with a result of this dtype, or None if the result will do."""
    if output is None:
        return None
    if not isinstance(output, np.ndarray):
        if not isinstance(output, type | np.dtype | str) or (output in ("bool", "?")):
            raise Declined("an output that is neither an array nor a numeric dtype")
        output = np.empty(pixels.shape, output)
    if output.shape != pixels.shape or not output.flags.writeable:
        raise ValueError("output must be writeable, and of the input's shape")
    if output.dtype.char not in _DTYPES or not np.can_cast(dtype, output.dtype):
        raise Declined("an output whose dtype can't hold the input's values")
    return output


def deliver(result: Array, output: Array | None) -> Array:
    if output is None:
        return np.ascontiguousarray(result)
    output[...] = result
    return output


def _is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list | range) or getattr(value, "ndim", 0) == 1
