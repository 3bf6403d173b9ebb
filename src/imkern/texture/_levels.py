"""Images as grey levels, by the native kernels."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array, within
from .._core.extrema import extrema_on
from ._args import LEVELS_HELD, Pixels, check_grey_levels, level_dtype

_EXACT_IN_FLOAT64 = 2**52


class Quantization(NamedTuple):
    image: Array
    mask: Array | None
    levels: int
    low: float
    high: float

    @property
    def dtype(self) -> type[np.unsignedinteger[Any]]:
        return level_dtype(self.levels)


class Texture(NamedTuple):
    """Contiguous arrays, with a 2-D image as one plane."""

    image: Array
    mask: Array | None
    offsets: Array
    levels: int


def read_texture(pixels: Pixels, workers: int, first_level: int = 0) -> Texture:
    """Read the pixels as grey levels from 0. Those that are so already aren't copied."""
    image, mask, offsets, levels, limits = pixels
    if limits is None:
        if first_level or levels < LEVELS_HELD.get(image.dtype.char, math.inf):
            check_grey_levels(pixels, first_level, extrema_on(workers))
        if first_level or image.dtype != level_dtype(levels):
            limits = (first_level, first_level + levels)
    if limits is not None:
        image = uniform_levels(Quantization(image, mask, levels, *limits), workers)
    image, mask = np.ascontiguousarray(image), None if mask is None else np.ascontiguousarray(mask)
    if image.ndim == 3:
        return Texture(image, mask, offsets, levels)
    return Texture(image[None], None if mask is None else mask[None], offsets, levels)


def uniform_levels(job: Quantization, workers: int) -> Array:
    image, mask, levels, low, high = job
    if low == high:
        return np.zeros(image.shape, job.dtype)
    if image.dtype.kind == "f" or (
        low % 1 == high % 1 == 0 and max(-low, high, (high - low) * levels) < _EXACT_IN_FLOAT64
    ):
        out = np.empty(image.shape, job.dtype)
        native.quantize(image, mask, low, high, levels, out, workers)
        return out
    # float64 would round, so find exactly the last integer below each level.
    start, width = Fraction(low), (Fraction(high) - Fraction(low)) / levels
    return count_passed(job, [math.ceil(start + j * width) - 1 for j in range(1, levels)], workers)


def quantile_levels(job: Quantization, workers: int) -> Array:
    image, mask, levels, low, high = job
    values = image.flatten("K") if mask is None else image[mask]
    if math.isfinite(low):
        values = within(values, low, high)
    values.sort(kind="stable" if values.itemsize == 1 else None)
    ranks = quantile_ranks(levels, len(values))
    return count_passed(job, values[ranks].tolist() if len(values) else [], workers)


def quantile_ranks(levels: int, count: int) -> Array:
    """Return the rank, among `count` values, of the last one in each level but the top."""
    return (np.arange(1, levels) * count - 1) // levels


def count_passed(job: Quantization, limits: list[float], workers: int) -> Array:
    """Return how many of the ascending `limits` each pixel is above."""
    image, mask = job.image, job.mask
    out = np.empty(image.shape, job.dtype)
    wide = image.dtype.kind in "iu" and image.itemsize == 8
    if wide and limits and max(-limits[0], limits[-1]) >= _EXACT_IN_FLOAT64:
        ends = np.iinfo(image.dtype)
        inside = np.array([x for x in limits if ends.min <= x <= ends.max], image.dtype)
        out[...] = np.searchsorted(inside, image) + sum(x < ends.min for x in limits)
        return out if mask is None else np.multiply(out, mask, out=out)
    # No pixel is above infinity or NaN.
    lower_edges = [math.nextafter(x, math.inf) for x in limits if x < math.inf]
    native.digitize(image, mask, np.r_[-math.inf, lower_edges, math.inf], out, workers)
    return out
