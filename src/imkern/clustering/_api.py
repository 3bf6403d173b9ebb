"""Nearest centres and k-means."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import NOT_FINITE, Metric, Points, Problem, Seed, check_assign, check_kmeans
from ._pixels import as_points, pixels_of, values_at
from ._results import KMeansResult, masked_labels

_BLOCKS_PER_PICK = 16  # the farthest points seldom share a block, if there are this many for each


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
        Read in place. NaN and infinity are errors, except in missing points.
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

    starts = _starts(problem, threads)
    least_shift = problem.tol and problem.tol * _mean_variance(picture, threads)
    runs = (_lloyd(problem, start, least_shift, threads) for start in starts)
    best = min(runs, key=lambda run: run.inertia)
    if picture.masked:
        return replace(best, labels=masked_labels(best.labels, picture.used))
    return best


def _starts(problem: Problem, workers: int) -> list[Array]:
    """Return the first centres of each run."""
    if not isinstance(problem.init, str):
        return [problem.init]
    points, k = problem.points, problem.k
    rng = np.random.default_rng(problem.rng)

    def draw() -> Array:
        if problem.init == "k-means++":
            return greedy_seeds(points, rng.random((k, 2 + int(math.log(k)))), workers)
        return pixels_of(points, _random_seeds(points, k, rng))

    return [values_at(points, draw()).astype(np.float64, order="C") for _ in range(problem.n_init)]


def _random_seeds(points: Points, k: int, rng: "np.random.Generator") -> Array:
    """Draw the numbers of k points, by weight."""
    if points.weights is None:
        return rng.choice(points.n, k, replace=False)
    weights = points.weights.reshape(-1) if points.used is None else points.weights[points.used]
    shares = weights / weights.sum(dtype=float)
    too_few = int(np.count_nonzero(shares)) < k
    return rng.choice(len(shares), k, replace=too_few, p=shares / shares.sum())


def greedy_seeds(points: Points, draws: Array, workers: int | None = None) -> Array:
    """Turn uniform draws, (k, candidates), into the flat indices that k-means++ chooses."""
    chosen = np.empty(len(draws), np.int64)
    native.seed_centers(points, draws, chosen, worker_count(workers))
    return chosen


def inertia(points: Points, centers: Array, labels: Array, workers: int | None = None) -> float:
    """Return the weighted sum of squared distances, for checked points and `assign`'s labels."""
    targets = np.ascontiguousarray(centers, np.float64)
    return native.inertia(points, targets, labels, None, worker_count(workers))


def moments(points: Points, workers: int) -> tuple[Array, float]:
    """Return the points' mean, and their summed squared distances from it. Weights don't count."""
    plain = points._replace(weights=None)
    labels, sums = np.zeros(points.shape, np.int32), np.empty((1, points.features + 1))
    native.cluster_sums(plain, labels, sums, workers)
    mean = sums[:, :-1] / sums[:, -1:]
    return mean[0], inertia(plain, mean, labels, workers)


def _mean_variance(points: Points, workers: int) -> float:
    return moments(points, workers)[1] / (points.n * points.features)


def iterate(
    move: Callable[[Array], Array], centers: Array, max_iter: int, least_shift: float
) -> tuple[Array, int]:
    """Move the centres until they settle. Return them, and the number of moves."""
    shifts: set[float] = set()
    visited: set[bytes] = set()
    n_iter, shift = 0, np.inf
    while n_iter < max_iter and shift > least_shift:
        previous, centers = centers, move(centers)
        if not np.isfinite(centers).all():
            raise ValueError(NOT_FINITE)
        with np.errstate(over="ignore"):
            shift = float(np.square(centers - previous).sum())
        n_iter += 1
        # Among points that differ in their last bits, rounding can lead the centres round a circle.
        # Its shifts repeat, so other centres aren't worth keeping.
        if shift in shifts:
            if centers.tobytes() in visited:
                break
            visited.add(centers.tobytes())
        shifts.add(shift)
    return centers, n_iter


def means(sums: Array, centers: Array, bounds: Array | None = None) -> Array:
    """Return new centres from each cluster's sum of points and weight. An empty one's stays.

    Rounding can put the mean of equal points beside them. They then look far enough away to refill
    an empty cluster, which takes them all and leaves their own empty, for ever. So when a cluster
    has been empty, each mean is kept within the `bounds` of its points.
    """
    totals, masses = sums[:, :-1], sums[:, -1:]
    moved = np.divide(totals, masses, out=centers.copy(), where=masses > 0)
    return moved if bounds is None else np.where(masses > 0, moved.clip(*bounds), moved)


def cluster_bounds(points: Points, labels: Array, k: int, workers: int) -> Array:
    """Return the least and the greatest values in each cluster, as (2, k, d)."""
    bounds = np.empty((2, k, points.features))
    native.cluster_bounds(points, labels, bounds, workers)
    return bounds


def own_distances(points: Points, centers: Array, labels: Array, workers: int) -> Array:
    """Return each pixel's squared distance to its centre, flat; 0 if missing or weightless."""
    distances = np.empty(points.shape)
    native.inertia(points._replace(weights=None), centers, labels, distances, workers)
    if points.weights is not None:
        distances *= points.weights > 0
    return distances.reshape(-1)


def farthest(distances: Array, count: int) -> Array:
    """Return the indices of the greatest distances above 0, the first on a tie."""
    count = min(count, len(distances))
    # At least `count` distances reach this bound, and seldom many more.
    block = max(1, len(distances) // (_BLOCKS_PER_PICK * count))
    greatest = np.maximum.reduceat(distances, np.arange(0, len(distances), block))
    least = np.partition(greatest, -count)[-count]
    far = np.flatnonzero(distances >= least if least else distances)
    return far[np.argsort(-distances[far], kind="stable")[:count]]


def _lloyd(problem: Problem, start: Array, least_shift: float, workers: int) -> KMeansResult:
    points = problem.points
    labels = np.empty(points.shape, np.int32)
    sums = np.empty((problem.k, points.features + 1))

    def move(centers: Array) -> Array:
        native.assign(points, centers, labels, sums, workers)
        if not len(empty := np.flatnonzero(sums[:, -1] == 0)):
            return means(sums, centers)
        if len(far := farthest(own_distances(points, centers, labels, workers), len(empty))):
            labels.flat[far] = empty[: len(far)]
            # Taking a point out of a sum by subtraction could wipe out the rest.
            native.cluster_sums(points, labels, sums, workers)
        return means(sums, centers, cluster_bounds(points, labels, problem.k, workers))

    centers, n_iter = iterate(move, start, problem.max_iter, least_shift)
    native.assign(points._replace(weights=None), centers, labels, None, workers)
    return KMeansResult(centers, labels, inertia(points, centers, labels, workers), n_iter)
