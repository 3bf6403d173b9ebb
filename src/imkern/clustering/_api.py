"""Nearest centres and k-means."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import NOT_FINITE, Metric, Problem, Seed, check_assign, check_kmeans
from ._results import KMeansResult


def assign(
    points: ArrayLike,
    centers: ArrayLike,
    *,
    metric: Metric = "euclidean",
    workers: int | None = None,
) -> Array:
    """Label each point with its nearest centre, the first on a tie.

    Parameters
    ----------
    points : (n, d) array_like
        Read in place. NaN and infinity are errors.
    centers : (k, d) array_like
    metric : {"euclidean", "cosine", "manhattan"} or callable
        Distances are taken in float64. "cosine" is the spectral angle; a vector of zeros is at a
        right angle to every other. A function ``metric(point, center) -> float`` of two float64
        vectors is compiled with Numba, as are the last two metrics.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    (n,) int32 ndarray

    Examples
    --------
    >>> ik.assign([[0, 1], [9, 9], [1, 1]], [[0, 2], [8, 8]])
    array([0, 1, 0], dtype=int32)
    >>> ik.assign([[0, 1], [9, 9], [1, 1]], [[0, 2], [8, 8]], metric="cosine")
    array([0, 1, 1], dtype=int32)
    """
    threads = worker_count(workers)
    rows, targets = check_assign(points, centers, metric)
    labels = np.empty(len(rows), np.int32)
    if metric == "euclidean":
        native.assign(rows, None, targets, labels, None, threads)
    else:
        from ._metrics import assign_by_metric

        assign_by_metric(rows, targets, metric, labels, threads)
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
    workers: int | None = None,
) -> KMeansResult:
    """Cluster points by Lloyd's algorithm.

    Parameters
    ----------
    points : (n, d) array_like
        Read in place. NaN and infinity are errors.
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
    weights : (n,) array_like, optional
    rng : int or numpy.random.Generator, optional
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    KMeansResult
        With `centers`, `labels`, `inertia` and `n_iter`.

    References
    ----------
    D. Arthur and S. Vassilvitskii, "k-means++: the advantages of careful seeding", 2007.

    Examples
    --------
    >>> result = ik.kmeans([[0], [1], [10], [14]], 2, init=[[0], [10]])
    >>> result.centers.ravel(), result.labels, result.inertia
    (array([ 0.5, 12. ]), array([0, 0, 1, 1], dtype=int32), 8.5)
    """
    threads = worker_count(workers)
    problem = check_kmeans(points, k, init, n_init, max_iter, tol, weights, rng)

    starts = _starts(problem, threads)
    least_shift = problem.tol and problem.tol * _mean_variance(problem.points, threads)
    runs = (_lloyd(problem, start, least_shift, threads) for start in starts)
    return min(runs, key=lambda run: run.inertia)


def _starts(problem: Problem, workers: int) -> list[Array]:
    """Return the first centres of each run."""
    if not isinstance(problem.init, str):
        return [problem.init]
    points, weights, k = problem.points, problem.weights, problem.k
    rng = np.random.default_rng(problem.rng)

    def draw() -> Array:
        if problem.init == "k-means++":
            return greedy_seeds(points, weights, rng.random((k, 2 + int(math.log(k)))), workers)
        if weights is None:
            return rng.choice(len(points), k, replace=False)
        shares = weights / weights.sum(dtype=float)
        too_few = int(np.count_nonzero(shares)) < k
        return rng.choice(len(shares), k, replace=too_few, p=shares / shares.sum())

    return [points[draw()].astype(np.float64, order="C") for _ in range(problem.n_init)]


def greedy_seeds(
    points: Array, weights: Array | None, draws: Array, workers: int | None = None
) -> Array:
    """Turn uniform draws, (k, candidates), into the indices that k-means++ chooses."""
    chosen = np.empty(len(draws), np.int64)
    native.seed_centers(points, weights, draws, chosen, worker_count(workers))
    return chosen


def inertia(
    points: Array, weights: Array | None, centers: Array, labels: Array, workers: int | None = None
) -> float:
    """Return the weighted sum of squared distances, for checked points and `assign`'s labels."""
    targets = np.ascontiguousarray(centers, np.float64)
    return native.inertia(points, weights, targets, labels, None, worker_count(workers))


def _mean_variance(points: Array, workers: int) -> float:
    labels, sums = np.zeros(len(points), np.int32), np.empty((1, points.shape[1] + 1))
    native.cluster_sums(points, None, labels, sums, workers)
    return inertia(points, None, sums[:, :-1] / len(points), labels, workers) / points.size


def iterate(
    step: Callable[[Array], Array], centers: Array, max_iter: int, least_shift: float
) -> tuple[Array, int]:
    """Run Lloyd's algorithm. `step` returns each cluster's sum of points, and then its weight."""
    n_iter, shift = 0, np.inf
    while n_iter < max_iter and shift > least_shift:
        sums = step(centers)
        totals, masses = sums[:, :-1], sums[:, -1:]
        previous, centers = centers, np.divide(totals, masses, out=centers.copy(), where=masses > 0)
        if not np.isfinite(centers).all():
            raise ValueError(NOT_FINITE)
        with np.errstate(over="ignore"):
            shift = np.square(centers - previous).sum()
        n_iter += 1
    return centers, n_iter


def farthest(distances: Array, count: int) -> Array:
    """Return the indices of the greatest distances above 0, the first on a tie."""
    count = min(count, len(distances))
    least = np.partition(distances, -count)[-count] if distances.any() else np.inf
    far = np.flatnonzero(distances >= least if least else distances)
    return far[np.argsort(-distances[far], kind="stable")[:count]]


def _lloyd(problem: Problem, start: Array, least_shift: float, workers: int) -> KMeansResult:
    points, weights = problem.points, problem.weights
    labels = np.empty(len(points), np.int32)
    sums = np.empty((problem.k, points.shape[1] + 1))

    def step(centers: Array) -> Array:
        native.assign(points, weights, centers, labels, sums, workers)
        if len(empty := np.flatnonzero(sums[:, -1] == 0)):
            distances = np.empty(len(labels))
            native.inertia(points, None, centers, labels, distances, workers)
            far = farthest(distances if weights is None else distances * (weights > 0), len(empty))
            labels[far] = empty[: len(far)]
            # Taking a point out of a sum by subtraction could wipe out the rest.
            native.cluster_sums(points, weights, labels, sums, workers)
        return sums

    centers, n_iter = iterate(step, start, problem.max_iter, least_shift)
    native.assign(points, None, centers, labels, None, workers)
    return KMeansResult(centers, labels, inertia(points, weights, centers, labels, workers), n_iter)
