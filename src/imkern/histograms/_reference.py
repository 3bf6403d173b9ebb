"""Histograms."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema
from .._core.arrays import Array
from ._args import Axes, Binning, Bins, check_histogram, check_histogramdd, check_rgb

HUE_EDGES = (15, 25, 45, 55, 80, 108, 140, 165, 190, 220, 255, 275, 290, 316, 330, 345)
PERCENT_EDGES = (15, 40, 75)


def histogram(
    a: ArrayLike,
    bins: Bins = 10,
    range: tuple[float, float] | None = None,
    density: bool = False,
    weights: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    axis: Axes = None,
    workers: int | None = None,
) -> tuple[Array, Array]:
    """The reference for `imkern.histogram`."""
    check_workers(workers)
    job = check_histogram(a, bins, range, weights, mask, axis, extrema)
    counts = _count(job)
    return job.density(counts) if density else counts, job.edges[0]


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool = False,
    weights: ArrayLike | None = None,
    *,
    workers: int | None = None,
) -> tuple[Array, list[Array]]:
    """The reference for `imkern.histogramdd`."""
    check_workers(workers)
    job = check_histogramdd(sample, bins, range, weights, extrema)
    counts = _count(job)
    return job.density(counts) if density else counts, job.edges


def hsv_histogram(
    rgb: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.hsv_histogram`."""
    check_workers(workers)
    pixels, used = check_rgb(rgb, mask)
    red, green, blue = (pixels.reshape(-1, 3) if used is None else pixels[used]).T.astype(np.int32)
    top = np.maximum.reduce([red, green, blue])
    chroma = top - np.minimum.reduce([red, green, blue])
    # The hue in degrees, times the chroma: an integer.
    hue = np.select(
        [(top == red) & (green >= blue), top == red, top == green],
        [60 * (green - blue), 60 * (green - blue) + 360 * chroma, 60 * (blue - red) + 120 * chroma],
        60 * (red - green) + 240 * chroma,
    )
    h = sum(hue > edge * chroma for edge in HUE_EDGES) % 16
    s = sum(100 * chroma > edge * top for edge in PERCENT_EDGES)
    v = sum(100 * top > edge * 255 for edge in PERCENT_EDGES)
    return np.bincount(16 * h + 4 * s + v, minlength=256).reshape(16, 4, 4)


def _count(job: Binning) -> Array:
    shape = job.columns[0].shape
    used = np.ones(shape, bool) if job.mask is None else job.mask
    # Each value's place in the flat result: first its histogram, then its bin along each axis.
    cells = np.arange(math.prod(job.kept)).reshape(job.kept + (1,) * (len(shape) - len(job.kept)))
    for values, edges in zip(job.columns, job.edges, strict=True):
        used = used & (values >= edges[0]) & (values <= edges[-1])
        cells = cells * (len(edges) - 1) + np.searchsorted(edges[1:-1], values, side="right")

    result = job.kept + job.bins
    if job.weights is None:
        return np.bincount(cells[used], minlength=math.prod(result)).reshape(result)
    sums = np.zeros(math.prod(result), np.result_type(job.weights, np.float64))
    np.add.at(sums, cells[used], job.weights[used].astype(sums.dtype))
    return sums.reshape(result)
