"""Nearest centres and k-means."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import Metric, Points, Seed, check_assign, check_kmeans
from ._lloyd import lloyd, mean_variance
from ._pixels import as_points
from ._results import KMeansResult, masked_labels
from ._seeding import starts_and_tree


def assign(
    points: ArrayLike,
    centers: ArrayLike,
    *,
    metric: Metric = "euclidean",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Label each point with its nearest centre, the first on a tie.

    Parameters
    ----------
    points : (n, d) array_like, or a picture with `channel_axis`
        Read in place. NaN and infinity are errors, except in missing points.
    centers : (k, d) array_like
    metric : {"euclidean", "cosine", "manhattan"} or callable
        Distances are taken in float64. "cosine" is the spectral angle; a vector of zeros is at a
        right angle to every other. A function ``metric(point, center) -> float`` of two float64
        vectors is compiled with Numba, as are the last two metrics.
    mask : array_like of bool, optional
        True for the points to use, in the shape of `points` with or without the features' axis.
        A point is missing if `mask` or a masked array leaves out any of its features. It may then
        hold anything, takes no part, and gets the label -1.
    channel_axis : int, optional
        The axis of a picture's channels, which are the features. Each pixel is then a point.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    int32 ndarray
        Of shape (n,), or the picture's. It is a masked array if `points` is.

    Examples
    --------
    >>> ik.assign([[0, 1], [9, 9], [1, 1]], [[0, 2], [8, 8]])
    array([0, 1, 0], dtype=int32)
    >>> ik.assign([[0, 1], [9, 9], [1, 1]], [[0, 2], [8, 8]], metric="cosine")
    array([0, 1, 1], dtype=int32)
    >>> ik.assign([[0, 1], [9, 9], [np.nan, 1]], [[0, 2], [8, 8]], mask=[True, True, False])
    array([ 0,  1, -1], dtype=int32)
    """
    threads = worker_count(workers)
    picture = as_points(points, None, mask, channel_axis, threads)
    labels = nearest(picture, check_assign(centers, picture.features, metric), metric, threads)
    return masked_labels(labels, picture.used) if picture.masked else labels


def nearest(points: Points, centers: Array, metric: Metric, workers: int) -> Array:
    """`assign`, for checked arguments."""
    labels = np.empty(points.shape, np.int32)
    if not labels.size or (points.used is not None and not points.used.any()):
        labels.fill(-1)
    elif metric == "euclidean":
        native.assign(Points(points.values, used=points.used), centers, labels, None, workers)
    else:
        from ._metrics import assign_by_metric

        assign_by_metric(points, centers, metric, labels, workers)
    return labels


def kmeans(
    points: ArrayLike,
    k: int,
    *,
    init: str | ArrayLike = "k-means++",
    n_init: int = 1,
    max_iter: int = 300,
    tol: float = 1e-4,
    weights: ArrayLike | None = None,
    rng: Seed = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> KMeansResult:
    """Cluster points by Lloyd's algorithm.

    Parameters
    ----------
    points : (n, d) array_like, or a picture with `channel_axis`
        NaN and infinity are errors, except in missing points.
    k : int
        The number of clusters. One that falls empty takes the point farthest from its own centre.
    init : {"k-means++", "random"} or (k, d) array_like
        Greedy k-means++ with ``2 + floor(ln k)`` candidates, k of the points, or the first centres.
    n_init : int
        How many starts to draw. The run of least inertia is returned.
    max_iter : int
    tol : float
        Stop when the squared shifts of the centres sum to at most `tol` times the mean variance of
        the features.
    weights : array_like, optional
        One for each point: of shape (n,), or the picture's.
    rng : int or numpy.random.Generator, optional
    mask : array_like of bool, optional
        True for the points to use, in the shape of `points` with or without the features' axis.
        A point is missing if `mask` or a masked array leaves out any of its features. It may then
        hold anything, takes no part, and gets the label -1.
    channel_axis : int, optional
        The axis of a picture's channels, which are the features. Each pixel is then a point.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    KMeansResult
        With `centers`, `labels`, `inertia` and `n_iter`. The labels are a masked array if `points`
        or `weights` is.

    References
    ----------
    D. Arthur and S. Vassilvitskii, "k-means++: the advantages of careful seeding", 2007.

    T. Kanungo and others, "An efficient k-means clustering algorithm", 2002.

    Examples
    --------
    >>> result = ik.kmeans([[0], [1], [10], [14]], 2, init=[[0], [10]])
    >>> result.centers.ravel(), result.labels, result.inertia
    (array([ 0.5, 12. ]), array([0, 0, 1, 1], dtype=int32), 8.5)
    >>> bands = np.ma.masked_equal([[[0, 1], [10, -9999]], [[5, 5], [7, 7]]], -9999)
    >>> ik.kmeans(bands, 2, init=[[0, 5], [10, 7]], channel_axis=0).labels.tolist()
    [[0, 0], [1, None]]
    """
    threads = worker_count(workers)
    picture = as_points(points, weights, mask, channel_axis, threads)
    problem = check_kmeans(picture, k, init, n_init, max_iter, tol, rng)

    starts, tree = starts_and_tree(problem, threads)
    least_shift = problem.tol and problem.tol * mean_variance(picture, tree, threads)
    runs = (lloyd(problem, tree, start, least_shift, threads) for start in starts)
    best = min(runs, key=lambda run: run.inertia)
    if picture.masked:
        return replace(best, labels=masked_labels(best.labels, picture.used))
    return best
