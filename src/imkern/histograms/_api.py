"""Histograms with NumPy's edges and counts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._args import Axes, Bins, check_histogram, check_histogramdd, check_rgb
from ._binning import bin_points, bin_values, to_density
from ._counting import count
from ._masks import laid_out_like
from ._plain import plain_histogram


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
        Of the same shape as `a`, or as one of its channels. They are summed in float64.
    mask : array_like of bool, optional
        True means use.
    axis : int or tuple of int, optional
        The axes to reduce; by default all. The histograms share their edges.
    channel_axis : int, optional
        The axis of the channels, or of a batch. Each gets its own histogram. They share their
        edges, so the default range is that of all the channels together.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    counts : ndarray
        The channels, any other axes that were not reduced, then the bins. int64, or float64 with
        weights or density.
    edges : ndarray

    Examples
    --------
    >>> ik.histogram([0, 1, 2], 2)
    (array([1, 2]), array([0., 1., 2.]))
    >>> ik.histogram([[0, 0, 2], [2, 2, 2]], 2, axis=1)[0]
    array([[2, 1],
           [0, 3]])
    >>> ik.histogram(np.zeros((4, 5, 3), np.uint8), 256, (0, 256), channel_axis=-1)[0].shape
    (3, 256)
    """
    is_plain = weights is None and axis is None and channel_axis is None
    if is_plain and (found := plain_histogram(a, bins, range, mask, workers)):
        counts, edges = found
    else:
        threads = worker_count(workers)
        sample = check_histogram(a, bins, range, weights, mask, axis, channel_axis)
        job = bin_values(sample, threads)
        counts, edges = count(job, threads), job.edges[0]
    return to_density(counts, [edges]) if density else counts, edges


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
    counts = count(job, threads)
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
    used = laid_out_like(pixels[..., 0], used, threads)
    used = None if used is None else used.transpose(axes)
    native.hsv_histogram(pixels.transpose(*axes, -1), used, out, threads)
    return out
