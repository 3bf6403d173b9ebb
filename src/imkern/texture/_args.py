"""Grey levels and offsets."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    Extrema,
    as_array,
    as_mask,
    check_fits,
    choice,
    integer,
    interval,
    split_masked,
    without_half,
)

MOST_LEVELS = 65536
# Offsets are kept as (plane, row, column), for 2-D images too.
_PLANAR = [(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 1, -1)]
DIRECTIONS = {
    2: np.array(_PLANAR, np.int64),
    3: np.array(_PLANAR + [(1, y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)], np.int64),
}
LEVELS_HELD = {"?": 2, "B": 256, "H": 65536}


class Pixels(NamedTuple):
    """The arguments that say which pairs to count, before any pixel has been read."""

    image: Array
    mask: Array | None
    offsets: Array
    levels: int
    range: tuple[float, float] | None

    def holding(self, image: ArrayLike, mask: ArrayLike | None) -> "Pixels":
        """The same settings for another image, such as a chunk of this one."""
        values, used = _image_and_mask(image, mask)
        steps = check_offsets(self.offsets[:, -values.ndim :], values.shape)
        return self._replace(image=values, mask=used, offsets=steps)


def level_dtype(levels: int) -> type[np.unsignedinteger[Any]]:
    return np.uint8 if levels <= 256 else np.uint16


def check_quantize(
    image: ArrayLike, levels: int, range: Any, method: str, mask: ArrayLike | None
) -> tuple[Array, Array | None, int, tuple[float, float] | None]:
    values, used = _image_and_mask(image, mask)
    levels = integer(levels, "levels", 1, MOST_LEVELS)
    choice(method, "method", ("uniform", "quantile"))
    check_fits(values.shape, level_dtype(levels), "quantize the image in pieces")
    return values, used, levels, None if range is None else _check_range(range, levels)


def check_span(ends: Array, levels: int) -> tuple[float, float]:
    """`ends` is the least and greatest value in use, or is empty."""
    low, high = ends.tolist() or (0, 0)
    if not math.isfinite((high - low) * levels):
        raise ValueError(
            "image holds NaN, infinity or values too far apart for float64; "
            "leave them out with mask=, or give range="
        )
    return low, high


def check_pixels(
    image: ArrayLike,
    offsets: ArrayLike | None,
    levels: int | None,
    range: Any,
    mask: ArrayLike | None,
) -> Pixels:
    values, used = _image_and_mask(image, mask)
    if values.ndim not in DIRECTIONS:
        raise ValueError(f"image must be 2-D or 3-D, not of shape {values.shape}")
    if levels is not None:
        levels = integer(levels, "levels", 1, MOST_LEVELS)
    elif values.dtype.char in "B?":
        levels = LEVELS_HELD[values.dtype.char]
    else:
        raise ValueError(
            f"levels must be given for an image of {values.dtype}; unless it holds grey levels "
            "already, give range=(low, high) too, or use quantize"
        )
    check_fits(values.shape, level_dtype(levels), "pass the image in pieces")
    limits = None if range is None else _check_range(range, levels)
    return Pixels(values, used, check_offsets(offsets, values.shape), levels, limits)


def check_matrices_fit(pixels: Pixels) -> tuple[int, int, int]:
    shape = (len(pixels.offsets), pixels.levels, pixels.levels)
    check_fits(shape, np.int64, "use fewer levels, with range=(low, high) to quantise the image")
    return shape


def _image_and_mask(image: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Array | None]:
    values, used = split_masked(image, "image")
    return without_half(values), as_mask(mask, values.shape, used)


def _check_range(range: Any, levels: int) -> tuple[float, float]:
    low, high = interval(range, "range")
    if low == high or not math.isfinite((float(high) - float(low)) * levels):
        raise ValueError(f"range must have low < high, less than 1e303 apart, not {range!r}")
    return low, high


def check_offsets(offsets: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    if offsets is None:
        return DIRECTIONS[len(shape)]
    steps = np.atleast_2d(as_array(offsets, "offsets", "iuf"))
    if steps.shape[1:] != (len(shape),) or not len(steps):
        raise ValueError(
            f"offsets must be one or more steps of {len(shape)} integers for a {len(shape)}-D "
            f"image, not of shape {np.shape(offsets)}"
        )
    if steps.dtype.kind == "f" and not (np.isfinite(steps) & (steps == np.floor(steps))).all():
        raise ValueError("offsets must be whole numbers of pixels; round them")
    # Any step that leaves the image finds no pairs.
    sides = np.array(shape, float)
    clipped = np.zeros((len(steps), 3), np.int64)
    clipped[:, -len(shape) :] = np.maximum(np.minimum(steps, sides), -sides)
    return clipped


def check_grey_levels(pixels: Pixels, first: int, extrema: Extrema) -> None:
    image, mask, stop = pixels.image, pixels.mask, first + pixels.levels
    low, high = extrema(image, mask).tolist() or (first, first)
    if first <= low <= high < stop:
        used = True if mask is None else mask
        if image.dtype.kind != "f" or not np.any(image != np.floor(image), where=used):
            return
        problem = "fractions"
    elif math.isnan(low) or math.isnan(high):
        raise ValueError(
            "image holds NaN, which has no grey level; leave it out with mask=, and map the other "
            "values to levels with range=(low, high) or quantize"
        )
    else:
        problem = f"values from {low} to {high}"
    raise ValueError(
        f"image holds {problem}, but grey levels are the integers from {first} to {stop - 1}; "
        "change levels, or map values to levels with range=(low, high) or quantize"
    )
