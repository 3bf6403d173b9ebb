"""The seeds of filters by reconstruction, by exact arithmetic in any dtype."""

import math

import numpy as np

from .._core.arrays import Array, dtype_limits, without_half
from .._core.channels import by_channel
from .._core.extrema import extrema_on
from ._args import Image


def complement(image: Array) -> Array:
    """Reverse the order of the values."""
    return -image if image.dtype.kind == "f" else ~image


def lowered(image: Array, h: float) -> Array:
    """Return image - h in the image's dtype, held at its lowest value."""
    if image.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return image - min(h, float(np.finfo(image.dtype).max))
    low, high = map(int, dtype_limits(image.dtype))
    step = min(int(h), high - low)
    if image.dtype == bool:
        return image & (step == 0)
    # The subtraction wraps round to the right value even where the step is beyond the dtype.
    return np.maximum(image, low + step) - np.array(step, f"u{image.itemsize}").view(image.dtype)


def peak_seed(image: Array, h: float) -> Array:
    """Return image - h, where an h too small to change a value still lowers it."""
    if image.dtype.kind != "f":
        return lowered(image, math.ceil(h))
    seed = lowered(image, h)
    with np.errstate(over="ignore"):
        return np.nextafter(image, -np.inf, out=seed, where=seed == image)


def is_tall(image: Array, seed: Array, least: Array, h: float) -> Array:
    """Return where the image is at least h above `least`, given its `peak_seed`."""
    if image.dtype.kind == "f":
        return (seed >= least) & (seed < image)
    # The seed can't say, since it stops at the dtype's lowest value.
    heights = (image ^ least if image.dtype == bool else image - least).view(f"u{image.itemsize}")
    return heights >= math.ceil(h)


def least_values(image: Image, threads: int) -> Array:
    """Return the least value of each channel that isn't missing, to broadcast over the pixels."""
    pixels, valid, channel_axis = image
    highest = dtype_limits(pixels.dtype)[1]
    within = tuple(axis for axis in range(pixels.ndim) if axis != channel_axis)
    if valid is None:
        return pixels.min(axis=within, initial=highest, keepdims=True)
    # NumPy's minimum is slow with `where`.
    extrema = extrema_on(threads)
    channels = zip(
        by_channel(without_half(pixels), channel_axis), by_channel(valid, channel_axis), strict=True
    )
    least = [extrema(values, used).min(initial=highest) for values, used in channels]
    shape = [1 if axis in within else side for axis, side in enumerate(pixels.shape)]
    return np.array(least, pixels.dtype).reshape(shape)
