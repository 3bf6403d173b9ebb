"""Histograms with NumPy's edges and counts."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._args import Axes, Bins, check_histogram, check_histogramdd, check_rgb
from ._binning import Binning, bin_points, bin_values, to_density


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
    """Count values in bins, as `numpy.histogram` does.

    Parameters
    ----------
    a : array_like
        A masked array's masked values are left out.
    bins : int, str or array_like
        A number of equal bins, the name of one of NumPy's rules, or the edges. A bin holds its
        lower edge, and the last its upper edge too.
    range : (low, high), optional
        By default the least and greatest value in use. Values outside it, and NaN, are left out.
    density : bool
        Scale each histogram to integrate to 1.
    weights : array_like, optional
        Of the same shape as `a`. They are summed in float64.
    mask : array_like of bool, optional
        True means use.
    axis : int or tuple of int, optional
        The axes to reduce; by default all. The histograms share their edges.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    counts : ndarray
        The axes that were not reduced, then the bins. int64, or float64 with weights or density.
    edges : ndarray

    Examples
    --------
    >>> ik.histogram([0, 1, 2], 2)
    (array([1, 2]), array([0., 1., 2.]))
    >>> ik.histogram([[0, 0, 2], [2, 2, 2]], 2, axis=1)[0]
    array([[2, 1],
           [0, 3]])
    """
    threads = worker_count(workers)
    job = bin_values(check_histogram(a, bins, range, weights, mask, axis), threads)
    counts = _count(job, threads)
    return to_density(counts, job.edges) if density else counts, job.edges[0]


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Any = None,
    density: bool = False,
    weights: ArrayLike | None = None,
    *,
    workers: int | None = None,
) -> tuple[Array, list[Array]]:
    """Count points in a grid of bins, as `numpy.histogramdd` does.

    Parameters
    ----------
    sample : (n, d) ndarray, or a list of d arrays of length n
        A point with a masked coordinate is left out.
    bins : int or sequence
        A number of bins for every coordinate, or for each a number or the edges.
    range : sequence, optional
        For each coordinate (low, high), or None for its least and greatest value.
    density, weights, workers
        As for `histogram`.

    Returns
    -------
    counts : ndarray
        One axis for each coordinate. int64, or float64 with weights or density.
    edges : list of ndarray

    Examples
    --------
    >>> ik.histogramdd(np.array([[0, 0], [0, 1], [1, 1]]), 2)[0]
    array([[1, 1],
           [0, 1]])
    """
    threads = worker_count(workers)
    job = bin_points(check_histogramdd(sample, bins, range, weights), threads)
    counts = _count(job, threads)
    return to_density(counts, job.edges) if density else counts, job.edges


def hsv_histogram(
    rgb: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """Count colours in 16 bins of hue, 4 of saturation and 4 of value.

    The upper edges of hue are 15, 25, 45, 55, 80, 108, 140, 165, 190, 220, 255, 275, 290, 316, 330
    and 345 degrees; more than 345, and any grey, is bin 0. Those of saturation and value are 0.15,
    0.4, 0.75 and 1. A bin holds its upper edge, exactly.

    Parameters
    ----------
    rgb : (..., 3) uint8 array_like
    mask : (...) array_like of bool, optional
        True means use.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    (16, 4, 4) int64 ndarray

    Examples
    --------
    >>> np.argwhere(ik.hsv_histogram(np.uint8([[0, 0, 255]])))
    array([[10,  3,  3]])
    """
    threads = worker_count(workers)
    pixels, used = check_rgb(rgb, mask)
    axes = memory_order(pixels[..., 0])
    out = np.zeros((16, 4, 4), np.int64)
    used = None if used is None else used.transpose(axes)
    native.hsv_histogram(pixels.transpose(*axes, -1), used, out, threads)
    return out


def _count(job: Binning, workers: int) -> Array:
    weights, first = job.weights, job.columns[0]
    if weights is not None and weights.dtype.kind == "c":
        parts = [_count(job._replace(weights=w), workers) for w in (weights.real, weights.imag)]
        return np.stack(parts, axis=-1).view(np.complex128)[..., 0]
    if weights is None and not first.flags.c_contiguous:
        # Counts don't depend on the order, so read in that of memory.
        kept = len(job.kept)
        job = job.transpose([*range(kept), *(d for d in memory_order(first) if d >= kept)])
    columns, edges = zip(*map(_as_float64, job.columns, job.edges), strict=True)
    shape = (math.prod(job.kept), math.prod(job.bins))
    out = np.zeros(shape, np.int64 if weights is None else np.float64)
    native.histogram(columns, edges, job.mask, job.weights, out, workers)
    return out.reshape(job.kept + job.bins)


def _as_float64(values: Array, edges: Array) -> tuple[Array, Array]:
    """Return values and float64 edges that give the same bins when compared as float64."""
    if edges.dtype.kind == "f" or np.result_type(values, edges).kind == "f":
        return values, edges.astype(np.float64, copy=False)
    if max(-int(edges[0]), int(edges[-1])) < 2**53:
        return values, edges.astype(np.float64)
    # Integers too long for float64, such as times in nanoseconds, are replaced by their ranks.
    ranks = np.searchsorted(edges[:-1], values, side="right") + 2 * (values > edges[-1])
    return ranks, np.arange(1.0, len(edges) + 1)
