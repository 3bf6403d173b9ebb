"""Histograms."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema
from .._core.arrays import Array, without_half
from ._args import (
    Axes,
    Bins,
    Sample,
    check_finite,
    check_histogram,
    check_histogramdd,
    check_rgb,
    check_spacing,
    numpys_edges,
)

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
    channel_axis: int | None = None,
    workers: int | None = None,
) -> tuple[Array, Array]:
    """The reference for `imkern.histogram`."""
    check_workers(workers)
    job = check_histogram(a, bins, range, weights, mask, axis, channel_axis)
    (values,), (edges,), (limits,) = job.columns, job.bins, job.ranges
    used = np.ones(values.shape, bool) if job.mask is None else job.mask
    if not isinstance(edges, np.ndarray):
        if limits is None:
            check_finite(extrema(values, used), "a")
        elif values.dtype.kind in "iu" and limits[0] < limits[1]:
            # NumPy tests integers against the range exactly, and not against the rounded edges.
            used = used & (values >= limits[0]) & (values <= limits[1])
        edges = numpys_edges(values[used], edges, limits, job.kept)
    return _count(job, used, [edges], density), edges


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
    job = check_histogramdd(sample, bins, range, weights)
    points = np.stack(job.columns)
    used = np.ones(points.shape[1], bool) if job.mask is None else job.mask
    edges = []
    for values, spec, limits in zip(points, job.bins, job.ranges, strict=True):
        if isinstance(spec, int):
            if limits is None:
                limits = check_finite(extrema(values, used), "sample") if used.any() else (0, 1)
            is_flat = limits[0] == limits[1]
            ends = (limits[0] - 0.5, limits[1] + 0.5) if is_flat else tuple(limits)
            spec = check_spacing(np.linspace(ends[0], ends[1], spec + 1))
        edges.append(np.asarray(spec))
    return _count(job, used, edges, density), edges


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


def _count(job: Sample, used: Array, edges: list[Array], density: bool) -> Array:
    # Each value's place in the flat result: first its histogram, then its bin along each axis.
    kept_axes = (job.order or [])[: len(job.kept)]
    spread = [side if axis in kept_axes else 1 for axis, side in enumerate(used.shape)]
    histograms = np.arange(math.prod(job.kept)).reshape(job.kept)
    cells = histograms.transpose(np.argsort(kept_axes)).reshape(spread)
    for values, along in zip(job.columns, edges, strict=True):
        values = without_half(values)
        used = used & (values >= along[0]) & (values <= along[-1])
        cells = cells * (len(along) - 1) + np.searchsorted(along[1:-1], values, side="right")

    shape = (*job.kept, *(len(along) - 1 for along in edges))
    counts: Array
    if job.weights is None:
        counts = np.bincount(cells[used], minlength=math.prod(shape))
    else:
        counts = np.zeros(math.prod(shape), np.result_type(job.weights, np.float64))
        np.add.at(counts, cells[used], job.weights[used].astype(counts.dtype))
    counts = counts.reshape(shape)
    if not density:
        return counts
    totals = counts.sum(axis=tuple(range(len(job.kept), len(shape))), keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        for axis, along in enumerate(edges, len(job.kept)):
            counts = (counts.swapaxes(axis, -1) / np.diff(along).astype(float)).swapaxes(axis, -1)
        return counts / totals
