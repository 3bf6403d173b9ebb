"""How values are to become grey levels."""

import math
from fractions import Fraction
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
    without_half,
)
from .._core.channels import ChannelAxis, check_channel_axis
from ._args import MOST_LEVELS, check_channels, check_range, level_dtype

_TOP_BIN = 65535


class Grading(NamedTuple):
    """The arguments of `quantize`, but for the arrays."""

    levels: int | None  # None with a bin_width
    range: tuple[float, float] | None
    first_level: int = 0
    bin_width: float | None = None
    method: str = "uniform"

    @property
    def is_pointwise(self) -> bool:
        """Whether a pixel's level depends on that pixel alone."""
        return self.range is not None and self.method == "uniform"

    def dtype(self, values: np.dtype[Any]) -> type[np.unsignedinteger[Any]]:
        """That of the levels. It is known before any pixel is read, and serves every channel."""
        if self.levels is not None:
            return level_dtype(self.first_level + self.levels)
        if self.range is None:
            return np.uint16
        return level_dtype(self.first_level + self.check_last_bin(*self.range, values) + 1)

    def check_last_bin(self, low: float, high: float, values: np.dtype[Any]) -> int:
        """Return the bin, counted from 0, that `high` falls in."""
        assert self.bin_width is not None
        bins: float | Fraction
        if values.kind == "f":
            bins = (float(high) - float(low)) / self.bin_width
        else:
            bins = (as_written(high) - as_written(low)) / as_written(self.bin_width)
        if bins >= _TOP_BIN + 1 - self.first_level:
            raise ValueError(
                f"bin_width={self.bin_width} makes grey levels above {_TOP_BIN}; widen it, or "
                "narrow the values with range= or mask="
            )
        return math.floor(bins)

    def check_ends(self, ends: Array) -> None:
        """`ends` has a row for each channel: its least and greatest value in use."""
        spans = [high - low for low, high in ends.tolist()]
        widest = max(spans, default=0)
        if any(map(math.isnan, spans)) or not math.isfinite(widest * (self.levels or 1)):
            raise ValueError(
                "image holds NaN, infinity or values too far apart for float64; "
                "leave them out with mask=, or give range="
            )
        if self.bin_width is not None:
            self.check_last_bin(0, widest, ends.dtype)


def as_written(number: float) -> Fraction:
    """Take 0.1 for a tenth, so that ten bins of that width come to 1."""
    return Fraction(number if number % 1 == 0 else repr(float(number)))


def check_grading(
    levels: int | None, bin_width: float | None, range: Any, method: str, first_level: int
) -> Grading:
    choice(method, "method", ("uniform", "quantile"))
    if (levels is None) == (bin_width is None):
        raise TypeError("give either levels, their number, or bin_width, the width of each")
    if bin_width is None:
        levels = integer(levels, "levels", 1, MOST_LEVELS)
    elif (bin_width := real(bin_width, "bin_width")) <= 0:
        raise ValueError(f"bin_width must be above 0, not {bin_width}")
    elif method != "uniform":
        raise ValueError("bin_width makes uniform levels; for quantiles give levels instead")
    limits = None if range is None else check_range(range, levels or 1)
    return Grading(levels, limits, integer(first_level, "first_level", 0, 1), bin_width, method)


def check_graded_channels(
    image: Any, grading: Grading, mask: ArrayLike | None, channel_axis: ChannelAxis
) -> int | None:
    """Pointwise levels are the same for channels as for a volume, so the caller needn't say."""
    if grading.is_pointwise:
        return check_channel_axis(channel_axis, image.ndim)
    return check_channels(image, channel_axis, mask=mask)


def check_quantize(
    image: ArrayLike, grading: Grading, mask: ArrayLike | None, channel_axis: ChannelAxis
) -> tuple[Array, Array | None, int | None]:
    """Return the values, where they are in use, and the axis of their channels."""
    values, present = split_masked(image, "image")
    axis = check_graded_channels(values, grading, mask, channel_axis)
    values, used = without_half(values), as_mask(mask, values.shape, present, channel_axis=axis)
    check_fits(values.shape, grading.dtype(values.dtype), "quantize the image in pieces")
    return values, used, axis
