"""Grey levels and co-occurrence matrices."""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema, overlap
from .._core.arrays import Array, within
from ._args import (
    Pixels,
    check_grey_levels,
    check_matrices_fit,
    check_pixels,
    check_quantize,
    check_span,
)


def quantize(
    image: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.quantize`."""
    check_workers(workers)
    values, used, levels, limits = check_quantize(image, levels, range, method, mask)
    if limits is None:
        whole = method == "quantile"
        limits = (-np.inf, np.inf) if whole else check_span(extrema(values, used), levels)
    return _to_levels(values, used, levels, limits, method)


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.glcm`."""
    check_workers(workers)
    pixels = check_pixels(image, offsets, levels, range, mask)
    check_matrices_fit(pixels)
    matrices = _count_pairs(read_volume(pixels), directions(pixels, offsets is None), pixels.levels)
    return matrices + matrices.transpose(0, 2, 1) if symmetric else matrices


class Volume(NamedTuple):
    """(planes, rows, columns): grey levels from 0, and where they are in use."""

    grey: Array
    used: Array


def read_volume(pixels: Pixels, first_level: int = 0) -> Volume:
    image, mask, _, levels, limits = pixels
    used = np.ones(image.shape, bool) if mask is None else mask
    if limits is None:
        check_grey_levels(pixels, first_level, extrema)
        grey = np.where(used, image, first_level).astype(np.int64) - first_level
    else:
        grey = _to_levels(image, mask, levels, limits, "uniform").astype(np.int64)
    shape = (1, *image.shape)[-3:]
    return Volume(grey.reshape(shape), used.reshape(shape))


def directions(pixels: Pixels, by_default: bool, in_plane: bool = False) -> Array:
    """The offsets that were given, or else one of each pair of opposite neighbours."""
    if not by_default:
        return pixels.offsets
    planar = [(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 1, -1)]
    across = list(itertools.product([1], [-1, 0, 1], [-1, 0, 1]))
    return np.array(planar if in_plane or pixels.image.ndim == 2 else planar + across)


def _count_pairs(volume: Volume, offsets: Array, levels: int) -> Array:
    grey, used = volume
    matrices = []
    for offset in offsets:
        here, there = overlap(grey.shape, offset)
        cells = (grey[here] * levels + grey[there])[used[here] & used[there]]
        matrices.append(np.bincount(cells, minlength=levels**2).reshape(levels, levels))
    return np.array(matrices)


def _to_levels(
    image: Array, mask: Array | None, levels: int, limits: tuple[float, float], method: str
) -> Array:
    low, high = limits
    used = np.ones(image.shape, bool) if mask is None else mask
    values = image[used]
    if np.isnan(values).any():
        raise ValueError("image holds NaN, which has no grey level; leave it out with mask=")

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

    out = np.zeros(image.shape, np.uint8 if levels <= 256 else np.uint16)
    out[used] = np.clip(found, 0, levels - 1)
    return out
