"""The seeds of filters by reconstruction, by exact arithmetic in any dtype."""

import math

import numpy as np

from .._core.arrays import Array, dtype_limits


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


def peak_seed(image: Array, h: float) -> tuple[Array, Array]:
    """Return image - h, and where the image is at least h above its own least value."""
    if image.dtype.kind == "f":
        # An h too small to change a value still lowers it.
        with np.errstate(over="ignore"):
            seed = np.minimum(lowered(image, h), np.nextafter(image, -np.inf))
        return seed, (seed >= image.min(initial=np.inf)) & (seed < image)
    least = int(image.min(initial=dtype_limits(image.dtype)[1])) + math.ceil(h)
    tall = image >= least if least <= dtype_limits(image.dtype)[1] else np.zeros(image.shape, bool)
    return lowered(image, math.ceil(h)), tall


def border_seed(image: Array, footprint: Array | None) -> Array:
    """Return the image where one step from outside it can land, and the highest value elsewhere."""
    inner = [slice(1, -1)] * image.ndim
    if footprint is not None:
        steps = np.argwhere(footprint) - np.array(footprint.shape) // 2
        forward, backward = steps.max(axis=0, initial=0), -steps.min(axis=0, initial=0)
        inner = list(map(slice, forward, np.maximum(image.shape - backward, 0)))
    seed = image.copy(order="K")
    seed[*inner] = dtype_limits(image.dtype)[1]
    return seed
