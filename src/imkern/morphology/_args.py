"""Images and footprints."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, choice, integer, real


def check_image(image: ArrayLike, name: str = "image") -> Array:
    array = as_array(image, name)
    if array.ndim == 0:
        raise ValueError(f"{name} must have at least one axis, not be a scalar")
    check_fits(array.shape, array.dtype, f"pass {name} in pieces")
    return array


def check_footprint(footprint: ArrayLike, ndim: int) -> Array:
    array = as_array(footprint, "footprint")
    if array.ndim != ndim or array.size == 0:
        raise ValueError(
            f"footprint must have {ndim} axes, like the image, and none empty, not shape "
            f"{array.shape}; add an axis of length 1 with None where it should not reach"
        )
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise ValueError("footprint must be flat, holding only 0 and 1; pass footprint != 0")
    return array.astype(bool, copy=False)


def check_connectivity(footprint: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    if footprint is not None:
        return check_footprint(footprint, len(shape))
    sides = tuple(3 if side > 1 else 1 for side in shape)
    check_fits(sides, np.int64, "give a footprint for an image of so many axes")
    return np.ones(sides, bool)


def check_reconstruct(
    seed: ArrayLike, mask: ArrayLike, method: str, footprint: ArrayLike | None, steps: int | None
) -> tuple[Array, Array, Array, int | None]:
    low, high = check_image(seed, "seed"), check_image(mask, "mask")
    if low.shape != high.shape:
        raise ValueError(f"seed and mask must have one shape, not {low.shape} and {high.shape}")
    choice(method, "method", ("dilation", "erosion"))
    if steps is not None:
        steps = integer(steps, "steps", least=0)
    if low.dtype != high.dtype:
        common = np.result_type(low, high)
        if common.kind == "f" and not (_fits_float64(low) and _fits_float64(high)):
            raise TypeError(
                f"seed ({low.dtype}) and mask ({high.dtype}) have float64 in common, which would "
                "round their integers; convert them to one dtype with astype"
            )
        low, high = low.astype(common, copy=False), high.astype(common, copy=False)
    return low, high, check_connectivity(footprint, low.shape), steps


def check_distance(distance: int | None, shape: tuple[int, ...]) -> int | None:
    """A distance that no path can reach is that of full reconstruction."""
    if distance is None or integer(distance, "distance", least=0) >= math.prod(shape):
        return None
    return int(distance)


def check_height(h: float, dtype: np.dtype[Any]) -> float:
    h = real(h, "h", least=0)
    if h % 1 and dtype.kind != "f":
        raise ValueError(f"h must be a whole number for {dtype}; convert the image to float")
    return h


def check_peak_height(h: float) -> float:
    if (h := real(h, "h", least=0)) == 0:
        raise ValueError("h must be above 0; a very small h finds all the regional extrema")
    return h


def refuse_nan(image: Array, name: str) -> Array:
    if image.dtype.kind == "f" and np.isnan(image.min(initial=0)):
        raise ValueError(f"{name} holds NaN; replace it")
    return image


def _fits_float64(array: Array) -> bool:
    if array.dtype.kind == "f" or array.itemsize < 8:
        return True
    return int(array.min(initial=0)) >= -(2**53) and int(array.max(initial=0)) <= 2**53


def check_disk(radius: float) -> float:
    radius = real(radius, "radius", least=0)
    check_fits((2 * math.floor(radius) + 1,) * 2, bool, "use a smaller radius")
    return radius


def check_line(length: int, angle: float) -> tuple[int, float]:
    length, angle = integer(length, "length", least=1), real(angle, "angle")
    slant = min(abs(math.sin(angle)), abs(math.cos(angle)))
    check_fits((length, math.ceil(length * slant) + 24), bool, "use a shorter length")
    return length, angle
