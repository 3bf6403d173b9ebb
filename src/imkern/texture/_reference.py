"""Grey levels and co-occurrence matrices."""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema, overlap
from .._core.arrays import Array, masked_like, within
from .._core.channels import ChannelAxis
from ._args import Pixels, check_channels, check_grey_levels, check_matrices_fit, check_pixels
from ._args_quantize import Grading, as_written, check_grading, check_quantize


def quantize(
    image: ArrayLike,
    levels: int | None = None,
    *,
    bin_width: float | None = None,
    first_level: int = 0,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.quantize`."""
    check_workers(workers)
    grading = check_grading(levels, bin_width, range, method, first_level)
    values, used, axis = check_quantize(image, grading, mask, channel_axis)
    used = np.ones(values.shape, bool) if used is None else used
    out = np.full(values.shape, first_level, grading.dtype(values.dtype))
    stacks = [a[None] if axis is None else np.moveaxis(a, axis, 0) for a in (values, used, out)]
    for number in np.arange(len(stacks[0])):
        channel, inside, grey = (stack[number, ...] for stack in stacks)
        grey[inside] = first_level + _to_levels(channel[inside], grading)
    return masked_like(out, image)


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.glcm`."""
    check_workers(workers)
    axis = check_channels(image, channel_axis, offsets=offsets, mask=mask)
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    shape, steps = check_matrices_fit(pixels), directions(pixels, offsets is None)
    counts = [_count_pairs(volume, steps, pixels.levels) for volume in read_volumes(pixels)]
    matrices = np.array(counts, np.int64).reshape(shape)
    return matrices + matrices.swapaxes(-1, -2) if symmetric else matrices


class Volume(NamedTuple):
    """(planes, rows, columns): grey levels from 0, and where they are in use."""

    grey: Array
    used: Array


def read_volumes(pixels: Pixels, first_level: int = 0) -> list[Volume]:
    """Return one for each channel."""
    image, mask, _, levels, limits, _ = pixels
    used = np.ones(image.shape, bool) if mask is None else mask
    grey = np.zeros(image.shape, np.int64)
    if limits is None:
        check_grey_levels(pixels, first_level, extrema)
        grey[used] = image[used].astype(np.int64) - first_level
    else:
        grey[used] = _to_levels(image[used], Grading(levels, limits))
    shape = (*(pixels.channels or [1]), *(1, *pixels.sides)[-3:])
    return list(map(Volume, grey.reshape(shape), used.reshape(shape)))


def directions(pixels: Pixels, by_default: bool, in_plane: bool = False) -> Array:
    """The offsets that were given, or else one of each pair of opposite neighbours."""
    if not by_default:
        return pixels.offsets
    planar = [(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 1, -1)]
    across = list(itertools.product([1], [-1, 0, 1], [-1, 0, 1]))
    return np.array(planar if in_plane or len(pixels.sides) == 2 else planar + across)


def _count_pairs(volume: Volume, offsets: Array, levels: int) -> Array:
    grey, used = volume
    matrices = []
    for offset in offsets:
        here, there = overlap(grey.shape, offset)
        cells = (grey[here] * levels + grey[there])[used[here] & used[there]]
        matrices.append(np.bincount(cells, minlength=levels**2).reshape(levels, levels))
    return np.array(matrices)


def _to_levels(values: Array, grading: Grading) -> Array:
    """Return the levels, from 0, of a list of values."""
    levels, limits, _, bin_width, method = grading
    if not len(values):
        return np.zeros(0, np.int64)
    if limits is None and method == "uniform":
        grading.check_ends(extrema(values, None)[None])
        limits = (values.min().item(), values.max().item())
    if np.isnan(values).any():
        raise ValueError("image holds NaN, which has no grey level; leave it out with mask=")
    low, high = limits or (-np.inf, np.inf)
    if levels is None:
        assert bin_width is not None
        return _by_width(values, low, high, bin_width).astype(np.int64)

    found: Array
    if method == "quantile":
        ranked = np.sort(within(values, low, high))
        found = levels * np.searchsorted(ranked, values) // max(1, len(ranked))
    elif low == high:
        found = np.zeros(len(values))
    elif values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            found = np.floor((values.astype(float) - low) * levels / (float(high) - float(low)))
    else:
        distinct, which = np.unique(values, return_inverse=True)
        start, span = Fraction(low), Fraction(high) - Fraction(low)
        exact = [(x - start) * levels // span for x in distinct.tolist()]
        found = np.array([min(max(level, 0), levels) for level in exact])[which]
    return np.clip(found, 0, levels - 1).astype(np.int64)


def _by_width(values: Array, low: float, high: float, width: float) -> Array:
    if values.dtype.kind == "f":
        return np.floor((np.clip(values.astype(float), float(low), float(high)) - low) / width)
    distinct, which = np.unique(values, return_inverse=True)
    start, stop, step = as_written(low), as_written(high), as_written(width)
    return np.array([(min(max(x, start), stop) - start) // step for x in distinct.tolist()])[which]
