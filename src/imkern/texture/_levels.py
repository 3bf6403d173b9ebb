"""Images as grey levels, by the native kernels. A stack has its channels on the first axis."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array, dtype_limits
from .._core.extrema import memory_order
from .._core.threads import parallel_for
from ._args_quantize import Grading, as_written

_EXACT_IN_FLOAT64 = 2**52
_VALUES_PER_SORT = 2**18  # enough to be worth a thread


class Stack(NamedTuple):
    image: Array
    mask: Array | None

    @classmethod
    def of(cls, image: Array, mask: Array | None, axis: int | None = None) -> "Stack":
        if axis is None:
            return cls(image[None], None if mask is None else mask[None])
        return cls(
            np.moveaxis(image, axis, 0), None if mask is None else np.moveaxis(mask, axis, 0)
        )

    def part(self, channels: slice) -> "Stack":
        return Stack(self.image[channels], None if self.mask is None else self.mask[channels])


def grey_levels(stack: Stack, grading: Grading, workers: int) -> Array:
    if grading.method == "quantile":
        return count_passed(stack, quantile_limits(stack, grading, workers), grading, workers)
    if grading.range is not None:
        return levels_in_range(stack, grading, workers)
    return levels_between(stack, channel_extrema(stack, workers), grading, workers)


def channel_extrema(stack: Stack, workers: int) -> Array:
    """Return (channels, 2): each one's least and greatest value in use, or zeros."""
    image, mask = stack
    if not image.flags.c_contiguous:
        axes = [0, *(axis for axis in memory_order(image) if axis)]
        image, mask = image.transpose(axes), None if mask is None else mask.transpose(axes)
    ends = np.empty((len(image), 2), image.dtype)
    native.channel_extrema(image, mask, ends, workers)
    return ends


def levels_in_range(stack: Stack, grading: Grading, workers: int) -> Array:
    """Uniform levels over the one range that the grading gives."""
    assert grading.range is not None
    (low, high), dtype = grading.range, stack.image.dtype
    if grading.levels is None:
        top = grading.check_last_bin(low, high, dtype)
        steps, span = _bin_ratio(stack, grading)
    else:
        top, steps, span = grading.levels - 1, grading.levels, float(high) - float(low)
    are_whole = low % 1 == high % 1 == 0
    if dtype.kind == "f" or (are_whole and _is_exact(low, high, steps, span)):
        return _grade(stack, np.array([(low, steps, span, top)], float), grading, workers)
    return count_passed(stack, _exact_limits(low, high, stack, grading), grading, workers)


def levels_between(stack: Stack, ends: Array, grading: Grading, workers: int) -> Array:
    """Uniform levels over each channel's own `ends`."""
    grading.check_ends(ends)
    if len(ends) == 1 and ends[0, 0] < ends[0, 1] and grading.levels is not None:
        return levels_in_range(stack, grading._replace(range=ends[0].tolist()), workers)
    scales = np.empty((len(ends), 4))
    lows, steps, spans, tops = scales.T
    lows[:] = ends[:, 0]
    if grading.levels is None:
        # No value lies beyond its channel's last bin.
        (steps[:], spans[:]), tops[:] = _bin_ratio(stack, grading), np.iinfo(np.uint16).max
    else:
        steps[:], spans[:], tops[:] = grading.levels, ends[:, 1] - lows, grading.levels - 1
        spans[spans == 0] = 1  # a constant channel is all at the first level
    if ends.dtype.kind == "f" or not len(ends):
        return _grade(stack, scales, grading, workers)
    if _is_exact(int(ends.min()), int(ends.max()), steps[0], spans[0]):
        return _grade(stack, scales, grading, workers)
    out = np.empty(stack.image.shape, grading.dtype(ends.dtype))
    for channel, (low, high) in enumerate(ends.tolist()):
        part = stack.part(slice(channel, channel + 1))
        out[channel] = count_passed(
            part, _exact_limits(low, high, part, grading), grading, workers
        )[0]
    return out


def _bin_ratio(stack: Stack, grading: Grading) -> tuple[float, float]:
    """Return so many bins, and their span. For integers both are whole numbers."""
    assert grading.bin_width is not None
    if stack.image.dtype.kind == "f":
        return 1, grading.bin_width
    width = as_written(grading.bin_width)
    return min(width.denominator, _EXACT_IN_FLOAT64), width.numerator


def _is_exact(low: float, high: float, steps: float, span: float) -> bool:
    """Whether float64 finds the level of every integer in a range without rounding."""
    return max(-low, high, span, max(high - low, 1) * steps) < _EXACT_IN_FLOAT64


def _grade(stack: Stack, scales: Array, grading: Grading, workers: int) -> Array:
    """A scale is (low, steps, span, top), for clip(floor((x - low) * steps / span), 0, top)."""
    out = np.empty(stack.image.shape, grading.dtype(stack.image.dtype))
    native.grade(stack.image, stack.mask, scales, grading.first_level, out, workers)
    return out


def _exact_limits(low: float, high: float, stack: Stack, grading: Grading) -> Array:
    """Return a row with the last integer in each level but the top one."""
    if grading.bin_width is not None:
        start, width = as_written(low), as_written(grading.bin_width)
        top = grading.check_last_bin(low, high, stack.image.dtype)
    else:
        assert grading.levels is not None
        start, width = Fraction(low), (Fraction(high) - Fraction(low)) / grading.levels
        top = grading.levels - 1 if width else 0
    return np.array([[math.ceil(start + (j + 1) * width) - 1 for j in range(top)]], object)


def quantile_limits(stack: Stack, grading: Grading, workers: int) -> Array:
    """Return (channels, levels - 1): the last value in each level but the top one."""
    assert grading.levels is not None
    levels, (channels, *sides) = grading.levels, stack.image.shape
    limits = np.empty((channels, levels - 1), stack.image.dtype)
    step = max(1, _VALUES_PER_SORT // max(1, math.prod(sides)))

    def find(start: int) -> None:
        some = slice(start, start + step)
        values, counts = _sorted_values(stack.part(some), grading.range)
        # With no values every rank is -1, which finds the padding.
        ranks = quantile_ranks(levels, counts[:, None])
        limits[some] = np.take_along_axis(values, ranks, axis=1)

    parallel_for(find, range(0, channels, step), workers)
    return limits


def _sorted_values(stack: Stack, range: tuple[float, float] | None) -> tuple[Array, Array]:
    """Return a row of each channel's values in use, padded with the highest, and their numbers."""
    image, mask = stack
    size = math.prod(image.shape[1:])
    if range is not None:
        inside = is_within(image, *range)
        mask = inside if mask is None else np.logical_and(inside, mask, out=inside)
    if mask is None and size:
        values = np.array(image, order="C").reshape(len(image), size)
        counts = np.full(len(image), size)
    else:
        values, counts = (
            np.empty((len(image), max(size, 1)), image.dtype),
            np.zeros(len(image), np.int64),
        )
        # A lone channel's row is cut to fit, so no more of it is touched than is used.
        values[:, : None if len(image) > 1 else 1] = dtype_limits(image.dtype)[1]
        if mask is not None:
            native.pack(image, mask, values, counts, 1)
        values = values[:, : counts.max(initial=1)]
    values.sort(kind="stable" if values.itemsize == 1 else None)
    return values, counts


def is_within(values: Array, low: float, high: float) -> Array:
    numbers = values.astype(np.uint8) if values.dtype == bool else values
    with np.errstate(over="ignore"):
        return (numbers >= low) & (numbers <= high)


def quantile_ranks(levels: int, count: int | Array) -> Array:
    """Return the rank, among `count` values, of the last one in each level but the top."""
    return (np.arange(1, levels) * count - 1) // levels


def count_passed(stack: Stack, limits: Array, grading: Grading, workers: int) -> Array:
    """Number each pixel by how many of its channel's ascending `limits` it is above.

    Those have a row for each channel, or one for all.
    """
    image, mask = stack
    out = np.empty(image.shape, grading.dtype(image.dtype))
    # No pixel is above the highest value, nor above NaN.
    reals = np.where(limits < dtype_limits(image.dtype)[1], limits, math.inf).astype(float)
    never = reals == math.inf
    wide = image.dtype.kind in "iu" and image.itemsize == 8
    if wide and (np.abs(reals[~never]) >= _EXACT_IN_FLOAT64).any():
        for channel, row in enumerate(np.broadcast_to(limits, (len(image), limits.shape[1]))):
            out[channel] = _count_passed_exactly(image[channel], row.tolist())
        if mask is not None:
            np.multiply(out, mask, out=out)
        return np.add(out, grading.first_level, out=out)

    edges = np.full((len(limits), limits.shape[1] + 2), math.inf)
    edges[:, 0] = -math.inf
    with np.errstate(over="ignore"):
        np.nextafter(reals, math.inf, out=edges[:, 1:-1])
    # The first limit that is never passed closes the last bin, and NaN pads the rest of its row.
    edges[:, 2:][never] = math.nan
    native.digitize(image, mask, edges, grading.first_level, out, workers)
    return out


def _count_passed_exactly(image: Array, limits: list[int]) -> Array:
    ends = np.iinfo(image.dtype)
    inside = np.array([x for x in limits if ends.min <= x <= ends.max], image.dtype)
    return np.searchsorted(inside, image) + sum(x < ends.min for x in limits)
