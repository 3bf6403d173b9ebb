"""Normalising an image, dropping values from a region, and making grey levels."""

import numpy as np

from ..._core.arrays import Array
from ...texture._args import MOST_LEVELS
from ._settings import Settings


def normalized(pixels: Array, settings: Settings) -> Array:
    """By the mean and the sample's standard deviation of the whole image, not of the region.

    The arithmetic is in ITK's order, since its rounding decides for a value on the edge of a bin.
    """
    values = pixels.astype(float, order="C")
    with np.errstate(all="ignore"):
        total, count = values.sum(), values.size
        spread = np.sqrt((np.square(values).sum() - total * total / count) / (count - 1))
    if not 0 < spread < np.inf:
        raise ValueError("normalize needs an image that varies, and has no NaN or infinity")
    values -= total / count
    values *= 1 / spread
    if settings.removeOutliers is not None:
        values.clip(-settings.removeOutliers, settings.removeOutliers, out=values)
    values *= settings.normalizeScale
    return values


def resegmented(pixels: Array, inside: Array, settings: Settings) -> Array:
    """Return the part of the region that is to be measured. An absolute range drops NaN."""
    if settings.resegmentRange is not None:
        limits = sorted(settings.resegmentRange)
        if settings.resegmentMode != "absolute":
            values = _finite(pixels[inside])
            is_relative = settings.resegmentMode == "relative"
            zero, unit = (0, values.max()) if is_relative else (values.mean(), values.std())
            limits = [float(zero) + float(unit) * limit for limit in limits]
        low, high = [*limits, np.inf][:2]
        with np.errstate(over="ignore"):
            inside = inside & (pixels >= low) & (pixels <= high)
    _finite(pixels[inside])
    return inside


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError("image holds NaN or infinity in the region; leave it out of mask")
    return values


def grey_levels(values: Array, settings: Settings) -> Array:
    """They start from 1. Bins of a fixed width have their edges at multiples of it."""
    if settings.binCount is not None:
        numbers = values.view(np.uint8) if values.dtype == bool else values
        # The last bin is closed.
        return np.digitize(values, np.histogram_bin_edges(numbers, settings.binCount)[:-1])
    least, greatest, width = float(values.min()), float(values.max()), settings.binWidth
    first_edge = least - least % width
    if (greatest - first_edge) / width >= MOST_LEVELS:
        raise ValueError(f"binWidth={width} makes more than {MOST_LEVELS} grey levels; widen it")
    return np.digitize(values, np.arange(first_edge, greatest + 2 * width, width))
