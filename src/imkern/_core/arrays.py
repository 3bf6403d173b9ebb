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
        raise ValueError(
            f"{name} has masked values, which have no meaning here; drop or replace them"
        )
    return array


def without_half(array: Array) -> Array:
    """Widen float16, which the kernels don't read."""
    return array.astype(np.float32) if array.dtype.char == "e" else array


def split_whole(value: ArrayLike, name: str) -> tuple[Array, Array | None]:
    """`split_masked` for labels. Floats that are whole, as NiBabel gives, become integers."""
    array, used = split_masked(value, name)
    if array.dtype.kind != "f":
        return array, used
    array = array if used is None else np.where(used, array, 0)
    _refuse_fractions(array, name)
    largest = max(-float(array.min(initial=0)), float(array.max(initial=0)))
    return array.astype(np.int32 if largest < 2**31 else np.int64), used


def _refuse_fractions(array: Array, name: str) -> None:
    for block in np.nditer(array, ["external_loop", "buffered", "zerosize_ok"], buffersize=2**15):
        if not ((np.floor(block) == block) & (np.abs(block, dtype=float) < 2.0**63)).all():
            raise TypeError(
                f"{name} must hold bool or whole numbers, not fractions, NaN or infinity; "
                "threshold or round it"
            )


def as_mask(
    mask: ArrayLike | None,
    shape: tuple[int, ...],
    *others: Array | None,
    channel_axis: int | None = None,
    name: str = "mask",
) -> Array | None:
    """Return where `mask` and all the others are True, or None if none is given.

    The mask is broadcast along its axes of length 1, and along `channel_axis` if it lacks that.
    """
    combined = None
    if mask is not None:
        combined, used = split_masked(mask, name)
        given = combined.shape
        if combined.dtype.kind == "f":
            _refuse_fractions(combined if used is None else combined[used], name)
        combined = combined.astype(bool, copy=False) if used is None else (combined != 0) & used
        combined = combined.reshape(mask_shape(given, shape, channel_axis, name))
        if combined.shape != shape:
            combined = np.broadcast_to(combined, shape)
    for other in others:
        if other is not None:
            combined = other if combined is None else combined & other
    return combined


def mask_shape(
    given: tuple[int, ...], shape: tuple[int, ...], channel_axis: int | None, name: str = "mask"
) -> tuple[int, ...]:
    """Return the shape in which a mask of the `given` one is broadcast over an image."""
    sides = given
    if channel_axis is not None and len(given) == len(shape) - 1:
        sides = (*given[:channel_axis], 1, *given[channel_axis:])
    if sides != shape and (
        len(sides) != len(shape)
        or any(side not in (1, wanted) for side, wanted in zip(sides, shape, strict=True))
    ):
        shared = ""
        if channel_axis is not None:
            shared = f", or {shape[:channel_axis] + shape[channel_axis + 1 :]} for every channel"
        raise ValueError(f"{name} must have shape {shape}{shared}, not {given}")
    return sides


def masked_like(result: Array, *inputs: ArrayLike) -> Array:
    """Return the result with the masks of those inputs that are masked arrays, if any is."""
    masked: list[Any] = [x for x in inputs if type(x) is not np.ndarray and _is_masked_array(x)]
    if not masked:
        return result
    masked = [np.ma.stack(x) if isinstance(x, list | tuple) else x for x in masked]
    missing = np.empty_like(result, bool)
    missing[...] = np.ma.getmask(masked[0])
    for array in masked[1:]:
        missing |= np.ma.getmask(array)
    fill_value = masked[0].fill_value if masked[0].dtype == result.dtype else None
    with np.errstate(over="ignore"):  # NumPy's default is too large for float16
        return np.ma.array(result, mask=missing, fill_value=fill_value)


def _is_masked_array(value: ArrayLike) -> bool:
    """Or a list of them, as one makes of a scene's bands."""
    items = value if isinstance(value, list | tuple) else [value]
    return any(map(np.ma.isMaskedArray, items))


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
