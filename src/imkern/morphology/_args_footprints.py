"""Footprints, and the sizes of those that imkern makes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, integer, real
from ._args import Image

# An array, or scikit-image's decomposition of one: its parts, and how often each is applied.
Footprint = ArrayLike | Sequence[tuple[ArrayLike, int]]

_PLAIN_DTYPES = frozenset(map(np.dtype, "?bBhHiIlLqQfd"))
_BOOL, _UINT8 = np.dtype(bool), np.dtype(np.uint8)
_SURE_TO_FIT = 2**20  # pixels


def are_plain(image: Any, footprint: Any) -> bool:
    """Whether both are sound, and ready for a kernel as they are. If not, they may be either."""
    return (
        type(image) is type(footprint) is np.ndarray
        and image.dtype in _PLAIN_DTYPES
        and image.ndim == footprint.ndim > 0
        and image.size < _SURE_TO_FIT
        and footprint.size > 0
        and image.flags.aligned
        and (footprint.dtype is _BOOL or (footprint.dtype is _UINT8 and _is_flat(footprint)))
    )


def check_footprint(footprint: Footprint, image: Image) -> Array:
    """Return it as bool, with the axes of the image's pixels."""
    given = _composed(footprint) if _is_decomposed(footprint) else _flat(footprint)
    array, axis = image.within_channels(given), image.channel_axis
    stays_in_channel = array.ndim == image.pixels.ndim and (axis is None or array.shape[axis] == 1)
    if not stays_in_channel or array.size == 0:
        like = "the image" if axis is None else "each channel"
        cure = "; if the image has channels, name their axis with channel_axis" * (axis is None)
        raise ValueError(
            f"footprint must have {len(image.sides)} axes, like {like}, and none empty, not shape "
            f"{given.shape}{cure}"
        )
    return array


def footprint_axes(footprint: Any) -> int:
    return _flat(footprint[0][0] if _is_decomposed(footprint) else footprint).ndim


def check_connectivity(footprint: Footprint | None, image: Image) -> Array:
    """By default, every neighbour."""
    if footprint is not None:
        return check_footprint(footprint, image)
    sides = tuple(3 if side > 1 else 1 for side in image.sides)
    check_fits(sides, np.int64, "give a footprint for an image of so many axes")
    return image.within_channels(np.ones(sides, bool))


def _flat(footprint: Any) -> Array:
    array = as_array(footprint, "footprint")
    if array.dtype != bool and not _is_flat(array):
        raise ValueError("footprint must be flat, holding only 0 and 1; pass footprint != 0")
    return array.astype(bool, copy=False)


def _is_flat(array: Array) -> bool:
    if array.itemsize == 1:
        return not array.tobytes().translate(None, delete=b"\0\1")
    return np.count_nonzero(array) == np.count_nonzero(array == 1)


def _is_decomposed(footprint: Any) -> bool:
    def is_part(item: Any) -> bool:
        is_pair = isinstance(item, list | tuple) and len(item) == 2
        return is_pair and isinstance(item[0], np.ndarray | list | tuple) and np.isscalar(item[1])

    return (
        isinstance(footprint, list | tuple) and len(footprint) > 0 and all(map(is_part, footprint))
    )


def _composed(decomposed: Any) -> Array:
    """The one footprint that does what the parts do in turn: each dilated by the next."""
    parts = [(_flat(part), integer(n, "footprint's repeats", least=0)) for part, n in decomposed]
    ndim = parts[0][0].ndim
    if any(part.ndim != ndim or part.size == 0 for part, _ in parts):
        raise ValueError("footprint's parts must have the same number of axes, and none empty")
    sides = [1 + sum(n * (part.shape[axis] - 1) for part, n in parts) for axis in range(ndim)]
    check_fits(tuple(sides), bool, "use a smaller footprint")

    whole = np.ones((1,) * ndim, bool)
    for part, repeats in parts:
        for _ in range(repeats if part.size > 1 else min(repeats, 1)):
            grown = np.zeros(np.add(whole.shape, part.shape) - 1, bool)
            for corner in np.argwhere(part):
                grown[*map(slice, corner, corner + whole.shape)] |= whole
            whole = grown
    return whole


def check_disk(radius: float) -> float:
    radius = real(radius, "radius", least=0)
    check_fits((2 * math.floor(radius) + 1,) * 2, bool, "use a smaller radius")
    return radius


def check_ball(radius: float, spacing: Any) -> tuple[float, list[float]]:
    """Return the radius, and the size of a pixel along each axis."""
    radius = real(radius, "radius", least=0)
    given: Any = 1 if spacing is None else spacing
    steps = [real(step, "spacing") for step in ([given] * 3 if np.ndim(given) == 0 else given)]
    if not steps or min(steps) <= 0:
        raise ValueError(f"spacing must be a size above 0, or one for each axis, not {spacing!r}")
    sides = tuple(2 * math.floor(min(radius / step, 2**62)) + 1 for step in steps)
    check_fits(sides, np.float64, "use a smaller radius")
    return radius, steps


def check_line(length: int, angle: float) -> tuple[int, float]:
    length, angle = integer(length, "length", least=1), real(angle, "angle")
    slant = min(abs(math.sin(angle)), abs(math.cos(angle)))
    check_fits((length, math.ceil(length * slant) + 24), bool, "use a shorter length")
    return length, angle
