"""Images as grey levels, by the native kernels."""

import math
from fractions import Fraction

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array, within
from .._core.extrema import extrema_on
from ._args import Pixels, Quantization, Texture, to_texture

_EXACT_IN_FLOAT64 = 2**52


def read_texture(pixels: Pixels, workers: int, first_level: int = 0) -> Texture:
    return to_texture(
        pixels,
        extrema_on(workers),
        lambda job: uniform_levels(job, workers),
        first_level,
    )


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
    ranks = (np.arange(1, levels) * len(values) - 1) // levels
    return count_passed(job, values[ranks].tolist() if len(values) else [], workers)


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
