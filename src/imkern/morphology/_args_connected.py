"""The settings of filters by reconstruction, and exact arithmetic on any dtype for their seeds."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, check_fits, integer, real
from ._args import check_footprint, limits


def check_distance(distance: int | None, shape: tuple[int, ...]) -> int | None:
    """A distance that no path can reach is that of full reconstruction."""
    if distance is None or integer(distance, "distance", least=0) >= math.prod(shape):
        return None
    return int(distance)


def check_hole_footprint(footprint: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    return ball(1, shape) if footprint is None else check_footprint(footprint, len(shape))


def ball(radius: int, shape: tuple[int, ...]) -> Array:
    """The disk of any number of axes, less what reaches across the whole image."""
    reaches = [min(radius, max(side - 1, 0)) for side in shape]
    check_fits(tuple(2 * reach + 1 for reach in reaches), np.int64, "use a smaller distance")
    steps = np.ix_(*(np.arange(-reach, reach + 1) for reach in reaches))
    return np.asarray(sum(step**2 for step in steps) <= radius**2)


def complement(image: Array) -> Array:
    """Reverse the order of the values."""
    return -image if image.dtype.kind == "f" else ~image


def lowered(image: Array, h: float) -> Array:
    """Return image - h in the image's dtype, held at its lowest value."""
    h = real(h, "h", least=0)
    if image.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return image - min(h, float(np.finfo(image.dtype).max))
    if h % 1:
        raise ValueError(f"h must be a whole number for {image.dtype}; convert the image to float")
    low, high = map(int, limits(image.dtype))
    step = min(int(h), high - low)
    if image.dtype == bool:
        return image & (step == 0)
    # The subtraction wraps round to the right value even where the step is beyond the dtype.
    return np.maximum(image, low + step) - np.array(step, f"u{image.itemsize}").view(image.dtype)


def peak_seed(image: Array, h: float) -> tuple[Array, Array]:
    """Return image - h, and where the image is at least h above its own least value."""
    if real(h, "h", least=0) == 0:
        raise ValueError("h must be above 0; a very small h finds all the regional extrema")
    if image.dtype.kind == "f":
        # An h too small to change a value still lowers it.
        with np.errstate(over="ignore"):
            seed = np.minimum(lowered(image, h), np.nextafter(image, -np.inf))
        return seed, (seed >= image.min(initial=np.inf)) & (seed < image)
    least = int(image.min(initial=limits(image.dtype)[1])) + math.ceil(h)
    tall = image >= least if least <= limits(image.dtype)[1] else np.zeros(image.shape, bool)
    return lowered(image, math.ceil(h)), tall
