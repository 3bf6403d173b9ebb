"""Channels, grey levels and offsets."""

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
    integer,
    interval,
    split_masked,
    without_half,
)
from .._core.channels import ChannelAxis, check_channel_axis, spatial_shape

MOST_LEVELS = 65536
# Offsets are kept as (plane, row, column), for 2-D images too.
_PLANAR = [(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 1, -1)]
DIRECTIONS = {
    2: np.array(_PLANAR, np.int64),
    3: np.array(_PLANAR + [(1, y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)], np.int64),
}
LEVELS_HELD = {"?": 2, "B": 256, "H": 65536}
# An array with so few entries on its first or last axis, and so many on the others, may be colour.
_COLOUR_CHANNELS, _LEAST_COLOUR_SIDE = range(2, 5), 16


class Pixels(NamedTuple):
    """The arguments that say which pairs to count, before any pixel has been read."""

    image: Array  # with any channels on the first axis, and so is the mask
    mask: Array | None
    offsets: Array
    levels: int
    range: tuple[float, float] | None
    channel_axis: int | None = None  # where the caller has them

    @property
    def channels(self) -> tuple[int, ...]:
        """Their number, as the start of a shape."""
        return () if self.channel_axis is None else self.image.shape[:1]

    @property
    def sides(self) -> tuple[int, ...]:
        """The shape of one channel."""
        return self.image.shape if self.channel_axis is None else self.image.shape[1:]

    @property
    def given_shape(self) -> tuple[int, ...]:
        """That of the image, with any channels where the caller has them."""
        sides, axis = self.sides, self.channel_axis or 0
        return (*sides[:axis], *self.channels, *sides[axis:])

    def holding(self, image: ArrayLike, mask: ArrayLike | None) -> "Pixels":
        """The same settings for another image with any channels first, such as a chunk of this."""
        values, used = check_image_and_mask(image, mask, None)
        sides = values.shape[len(self.channels) :]
        steps = check_offsets(self.offsets[:, -len(sides) :], sides)
        return self._replace(image=values, mask=used, offsets=steps)


def level_dtype(levels: int) -> type[np.unsignedinteger[Any]]:
    """The smallest that holds the integers from 0 to ``levels - 1``."""
    return np.uint8 if levels <= 2**8 else np.uint16 if levels <= 2**16 else np.uint32


def check_channels(
    image: Any,
    channel_axis: ChannelAxis,
    *,
    offsets: ArrayLike | None = None,
    window: Any = None,
    mask: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    aggregate: str | None = None,
) -> int | None:
    """Return the axis of the channels. Refuse what may be colour, unless it's shown to be 3-D."""
    if channel_axis is None:
        return None
    shape = _shape_of(image, "image")
    if channel_axis is not ... or len(shape) != 3:
        return check_channel_axis(channel_axis, len(shape))
    for axis, others in [(0, shape[1:]), (-1, shape[:-1])]:
        if shape[axis] not in _COLOUR_CHANNELS or min(others) < _LEAST_COLOUR_SIDE:
            continue
        if not (
            _shape_of(offsets, "offsets")[-1:] == (3,)
            or _shape_of(window, "window") == (3,)
            or len(_shape_of(mask, "mask")) == 3
            or len(_shape_of(labels, "labels")) == 3
            or str(aggregate).startswith(("2d-", "2.5d-", "3d-"))
        ):
            raise ValueError(
                f"image of shape {shape} may be a picture with {shape[axis]} channels, or a "
                f"volume; give channel_axis={axis} to take each channel on its own, or "
                "channel_axis=None for a volume"
            )
    return None


def _shape_of(value: Any, name: str) -> tuple[int, ...]:
    """It computes no lazy array."""
    if hasattr(value, "shape"):
        return tuple(value.shape)
    return () if value is None else split_masked(value, name)[0].shape


def check_sides(shape: tuple[int, ...], axis: int | None) -> tuple[int, ...]:
    """Return the shape of one channel."""
    sides = spatial_shape(shape, axis)
    if len(sides) not in DIRECTIONS:
        raise ValueError(
            f"image must be 2-D or 3-D, apart from any channel_axis, not of shape {shape}"
        )
    return sides


def check_pixels(
    image: ArrayLike,
    offsets: ArrayLike | None,
    levels: int | None,
    range: Any,
    mask: ArrayLike | None,
    axis: int | None = None,
) -> Pixels:
    """`axis` is the result of `check_channels`."""
    values, used = check_image_and_mask(image, mask, axis)
    sides = check_sides(values.shape, axis)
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
    limits = None if range is None else check_range(range, levels)
    if axis:
        values, used = (
            np.moveaxis(values, axis, 0),
            None if used is None else np.moveaxis(used, axis, 0),
        )
    return Pixels(values, used, check_offsets(offsets, sides), levels, limits, axis)


def check_matrices_fit(pixels: Pixels) -> tuple[int, ...]:
    shape = (*pixels.channels, len(pixels.offsets), pixels.levels, pixels.levels)
    check_fits(shape, np.int64, "use fewer levels, with range=(low, high) to quantise the image")
    return shape


def check_image_and_mask(
    image: ArrayLike, mask: ArrayLike | None, axis: int | None
) -> tuple[Array, Array | None]:
    values, used = split_masked(image, "image")
    if mask is not None:
        used = as_mask(mask, values.shape, used, channel_axis=axis)
    return without_half(values), used


def check_range(range: Any, levels: int) -> tuple[float, float]:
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
    cure = "change levels or first_level, or map values to levels with range=(low, high) or"
    if first and low == 0 and high < pixels.levels:
        cure = f"if they are levels from 0, give range=(0, {pixels.levels}), or make them with"
    raise ValueError(
        f"image holds {problem}, but with first_level={first} grey levels are the integers from "
        f"{first} to {stop - 1}; {cure} quantize(..., first_level={first})"
    )
