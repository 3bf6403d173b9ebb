"""Arrays, masks and scalars."""

import math
import operator
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import limits

Array = NDArray[Any]
# (values, mask) -> the least and greatest value in use: empty if there is none, and with a NaN if
# there is one.
Extrema = Callable[[Array, Array | None], Array]


class TooLargeError(ValueError, MemoryError):
    """The result would not fit in this machine's memory."""


def check_fits(shape: tuple[int, ...], dtype: DTypeLike, cure: str) -> None:
    if (count := math.prod(shape)) < 2**20:
        return
    size = count * np.dtype(dtype).itemsize
    if size > limits.memory():
        raise TooLargeError(
            f"the result would need {size >> 30:,} GiB, and there are "
            f"{limits.memory() / 2**30:.1f}; {cure}"
        )


def split_masked(value: ArrayLike, name: str, kinds: str = "biuf") -> tuple[Array, Array | None]:
    """Return an aligned array in native byte order, and where it is in use if any is masked."""
    used = None
    if type(value) is np.ndarray:
        array = value
    else:
        try:
            if isinstance(value, list | tuple) and any(map(np.ma.isMaskedArray, value)):
                value = np.ma.stack(value)
            array = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
        if np.ma.isMaskedArray(value) and np.ma.is_masked(value):
            used = ~np.ma.getmaskarray(value)
    dtype = array.dtype
    if dtype.kind not in kinds or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        wanted = "integers" if "f" not in kinds else "numbers" if "c" in kinds else "real numbers"
        raise TypeError(f"{name} must hold {wanted} of at most 64 bits, not {dtype}; convert it")
    if not (dtype.isnative and array.flags.aligned):
        array = array.astype(dtype.newbyteorder("="))
    return array, used


def as_array(value: ArrayLike, name: str, kinds: str = "biuf") -> Array:
    array, used = split_masked(value, name, kinds)
    if used is not None:
        raise ValueError(f"{name} has masked values, which have no meaning here; use .filled()")
    return array


def without_half(array: Array) -> Array:
    """Widen float16, which the kernels don't read."""
    return array.astype(np.float32) if array.dtype.char == "e" else array


def as_mask(mask: ArrayLike | None, shape: tuple[int, ...], *others: Array | None) -> Array | None:
    """Return where `mask` and all the others are True, or None if none is given."""
    combined = None
    if mask is not None:
        combined, used = split_masked(mask, "mask", "biu")
        if combined.ndim != len(shape) or any(
            side not in (1, wanted) for side, wanted in zip(combined.shape, shape, strict=True)
        ):
            raise ValueError(f"mask must have shape {shape}, not {combined.shape}")
        combined = combined.astype(bool, copy=False) if used is None else (combined != 0) & used
        if combined.shape != shape:
            combined = np.broadcast_to(combined, shape)
    for other in others:
        if other is not None:
            combined = other if combined is None else combined & other
    return combined


def integer(value: Any, name: str, least: int, most: float = math.inf) -> int:
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not least <= number <= most:
        limits = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be {limits}, not {number}")
    return number


def real(value: Any, name: str, least: float = -math.inf) -> float:
    """Return a finite Python number; an integer stays exact."""
    number = (
        value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    )
    if not isinstance(number, int | float):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if not (abs(number) <= sys.float_info.max and number >= least):
        limit = "" if least == -math.inf else f" and at least {least}"
        raise ValueError(f"{name} must be finite{limit}, not {number}")
    return number


def interval(value: Any, name: str) -> tuple[float, float]:
    try:
        low, high = value
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a pair (low, high), not {value!r}") from None
    low, high = real(low, name), real(high, name)
    if low > high:
        raise ValueError(f"{name} must be (low, high) in that order, not {value!r}")
    return low, high


def within(values: Array, low: float, high: float) -> Array:
    """Return the values from `low` to `high`, which may lie outside the dtype."""
    numbers = values.astype(np.uint8) if values.dtype == bool else values
    with np.errstate(over="ignore"):
        return values[(numbers >= low) & (numbers <= high)]


def choice(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def dtype_limits(dtype: np.dtype[Any]) -> tuple[float, float]:
    """Return the lowest and highest value of a dtype."""
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (False, True) if dtype.kind == "b" else (-np.inf, np.inf)
