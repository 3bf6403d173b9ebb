"""Images with their gaps and channels, and the settings of reconstruction."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    as_mask,
    check_fits,
    choice,
    integer,
    real,
    split_masked,
)
from .._core.channels import check_channel_axis, for_each_channel, spatial_shape

TOP_HAT_OVERFLOWS = (
    "image has neighbours too far apart for its dtype to hold their difference; convert it to a "
    "wider one with astype, or leave out its no-data values with mask="
)


class Image(NamedTuple):
    pixels: Array
    valid: Array | None  # of the pixels' shape, or None if none is missing
    channel_axis: int | None

    @property
    def sides(self) -> tuple[int, ...]:
        """The shape of one channel."""
        return spatial_shape(self.pixels.shape, self.channel_axis)

    def holding(self, pixels: Array) -> "Image":
        """Other values, with the same gaps and channels."""
        return Image(pixels, self.valid, self.channel_axis)

    def within_channels(self, footprint: Array) -> Array:
        """Give a footprint for one channel the axes of the pixels."""
        return for_each_channel(footprint, self.pixels.ndim, self.channel_axis)


def check_image(
    image: ArrayLike,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    name: str = "image",
) -> Image:
    pixels, unmasked = split_masked(image, name)
    if pixels.ndim == 0:
        raise ValueError(f"{name} must have at least one axis, not be a scalar")
    check_fits(pixels.shape, pixels.dtype, f"pass {name} in pieces")
    axis = check_channel_axis(channel_axis, pixels.ndim)
    return Image(pixels, as_mask(mask, pixels.shape, unmasked, channel_axis=axis), axis)


def check_seed_and_mask(
    seed: ArrayLike, mask: ArrayLike, valid: ArrayLike | None, channel_axis: int | None
) -> tuple[Image, Image]:
    """Return both in one dtype, and with the gaps of either."""
    first = check_image(seed, None, channel_axis, "seed")
    second = check_image(mask, None, channel_axis, "mask")
    low, high, axis = first.pixels, second.pixels, first.channel_axis
    if low.shape != high.shape:
        raise ValueError(f"seed and mask must have one shape, not {low.shape} and {high.shape}")
    used = as_mask(valid, low.shape, first.valid, second.valid, channel_axis=axis, name="valid")
    if low.dtype != high.dtype:
        common = np.result_type(low, high)
        if common.kind == "f" and not (_fits_float64(low, used) and _fits_float64(high, used)):
            raise TypeError(
                f"seed ({low.dtype}) and mask ({high.dtype}) have float64 in common, which would "
                "round their integers; convert them to one dtype with astype"
            )
        low, high = low.astype(common, copy=False), high.astype(common, copy=False)
    return Image(low, used, axis), Image(high, used, axis)


def check_spreading(method: str, steps: int | None) -> int | None:
    choice(method, "method", ("dilation", "erosion"))
    return None if steps is None else integer(steps, "steps", least=0)


def check_distance(distance: int | None, sides: tuple[int, ...]) -> int | None:
    """A distance that no path can reach is that of full reconstruction."""
    if distance is None or integer(distance, "distance", least=0) >= math.prod(sides):
        return None
    return int(distance)


def check_height(h: float, dtype: np.dtype[Any]) -> float:
    h = real(h, "h", least=0)
    if h % 1 and dtype.kind != "f":
        raise ValueError(f"h must be a whole number for {dtype}; convert the image to float")
    return h


def check_peak_height(h: float) -> float:
    if (h := real(h, "h", least=0)) == 0:
        raise ValueError(
            "h must be above 0; regional_maxima and regional_minima find all the peaks and pits"
        )
    return h


def refuse_nan(image: Image, name: str = "image", keyword: str = "mask") -> Image:
    pixels, valid, _ = image
    if pixels.dtype.kind != "f":
        return image
    if valid is None:
        found = np.isnan(pixels.min(initial=0))
    else:
        nan = np.isnan(pixels)
        found = np.logical_and(nan, valid, out=nan).any()
    if found:
        raise ValueError(f"{name} holds NaN; replace it, or leave it out with {keyword}=")
    return image


def _fits_float64(array: Array, used: Array | None) -> bool:
    if array.dtype.kind == "f" or array.itemsize < 8:
        return True
    values = array if used is None else array[used]
    return int(values.min(initial=0)) >= -(2**53) and int(values.max(initial=0)) <= 2**53
