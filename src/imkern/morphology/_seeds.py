"""The seeds of filters by reconstruction, by exact arithmetic in any dtype."""

import math
from typing import Any

import numpy as np

from .._core.arrays import Array, dtype_limits, without_half
from .._core.channels import by_channel
from .._core.extrema import extrema_on, memory_order
from ._args import Image
from ._plateaus import cut_into_bands
from ._reconstruction import spread

_FEW_CHANNELS = 32  # for which a call each costs nothing


def complement(image: Array, out: Array | None = None) -> Array:
    """Reverse the order of the values."""
    return np.negative(image, out) if image.dtype.kind == "f" else np.invert(image, out)


def lowered(image: Array, h: float) -> Array:
    """Return image - h in the image's dtype, held at its lowest value."""
    if image.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return image - min(h, float(np.finfo(image.dtype).max))
    low, high = map(int, dtype_limits(image.dtype))
    step = min(int(h), high - low)
    if image.dtype == bool:
        return image & (step == 0)
    # The subtraction wraps round to the right value even where the step is beyond the dtype.
    seed = np.maximum(image, low + step)
    seed -= _wrapped(step, image)
    return seed


def peak_seed(image: Array, h: float) -> Array:
    """Return image - h, where an h too small to change a value still lowers it."""
    if image.dtype.kind != "f":
        return lowered(image, math.ceil(h))
    seed = lowered(image, h)
    if (unchanged := seed == image).any():
        seed[unchanged] = _next_below(image[unchanged])
    return seed


def _next_below(values: Array) -> Array:
    """As np.nextafter towards -inf, which is many times slower."""
    with np.errstate(invalid="ignore"):
        # Both zeros become positive, and infinity the float from which the next is infinity.
        negated = np.minimum(0 - values, np.finfo(values.dtype).max)
    # Read as an integer, a float's bits count its steps from zero, after the sign.
    bits = negated.view(f"i{values.itemsize}")
    bits += (bits >> (8 * values.itemsize - 1)) | 1
    return -negated


def is_tall(image: Array, seed: Array, least: Array, h: float) -> Array:
    """Return where the image is at least h above `least`, given its `peak_seed`."""
    if image.dtype.kind == "f":
        tall = seed >= _along_rows(least, image)
        return tall & (seed < image) if np.isneginf(least).any() else tall
    # The seed can't say, since it stops at the dtype's lowest value.
    low, high = map(int, dtype_limits(image.dtype))
    if (step := math.ceil(h)) > high - low:
        return np.zeros_like(image, bool)
    if image.dtype == bool:
        return is_above(image, least)
    highest_short = np.minimum(least, high - (step - 1)) + _wrapped(step - 1, image)
    return is_above(image, highest_short)


def is_above(image: Array, levels: Array) -> Array:
    """Compare the image with a level for each channel."""
    return image > _along_rows(levels, image)


def least_values(image: Image, threads: int) -> Array:
    """Return the least value of each channel that isn't missing, to broadcast over the pixels."""
    pixels, valid, channel_axis = image
    highest = pixels.dtype.type(dtype_limits(pixels.dtype)[1])
    if valid is None:
        return _least_by_channel(pixels, channel_axis, highest)
    shape = [side if axis == channel_axis else 1 for axis, side in enumerate(pixels.shape)]
    if channel_axis in (None, memory_order(pixels)[0]) and math.prod(shape) <= _FEW_CHANNELS:
        planes = by_channel(without_half(pixels), channel_axis), by_channel(valid, channel_axis)
        each = [ends.min(initial=highest) for ends in map(extrema_on(threads), *planes)]
        return np.array(each, pixels.dtype).reshape(shape)
    least = np.full(shape, highest)
    for band in cut_into_bands(pixels, [0] * pixels.ndim):
        filled = _with_gaps_at(highest, Image(pixels[band], valid[band], channel_axis), threads)
        own = least[*(cut if axis == channel_axis else slice(1) for axis, cut in enumerate(band))]
        np.minimum(own, _least_by_channel(filled, channel_axis, highest), out=own)
    return least


def _least_by_channel(pixels: Array, channel_axis: int | None, highest: Any) -> Array:
    axes = memory_order(pixels)
    # NumPy is slow over a short innermost axis, so the axes outside the channels' go one by one.
    for axis in [] if channel_axis is None else axes[: axes.index(channel_axis)]:
        pixels = pixels.min(axis=axis, initial=highest, keepdims=True)
    within = tuple(axis for axis in axes if axis != channel_axis)
    return pixels.min(axis=within, initial=highest, keepdims=True)


def _with_gaps_at(value: Any, image: Image, threads: int) -> Array:
    """As np.where, which is slow if the gaps are scattered or shared by the channels."""
    nowhere = np.ones((1,) * image.pixels.ndim, bool)
    kept = np.broadcast_to(value, image.pixels.shape)
    return spread(image.pixels, image, nowhere, "dilation", threads, steps=0, kept=kept)


def _along_rows(values: Array, image: Array) -> Array:
    """Repeat a value for each channel along a row, if that spares NumPy a loop for each pixel."""
    if values.size == 1 or values.shape == image.shape:
        return values
    *_, row, innermost = memory_order(image)
    if values.shape[innermost] == 1:
        return values
    shape = [image.shape[row] if axis == row else side for axis, side in enumerate(values.shape)]
    repeated = np.empty_like(image, shape=shape)
    repeated[...] = values
    return repeated


def _wrapped(number: int, image: Array) -> Array:
    """A number that may be beyond a signed dtype, as that dtype's wrapping arithmetic has it."""
    return np.array(number, f"u{image.itemsize}").view(image.dtype)
