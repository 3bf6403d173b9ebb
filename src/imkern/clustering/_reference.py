"""Nearest centres and k-means."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from ._args import (
    METRIC_FAILED,
    NOT_FINITE,
    Gaps,
    Metric,
    Points,
    Problem,
    Seed,
    check_assign,
    check_kmeans,
    check_picture,
)
from ._results import KMeansResult, masked_labels


def assign(
    points: ArrayLike,
    centers: ArrayLike,
    *,
    metric: Metric = "euclidean",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.assign`."""
    check_workers(workers)
    picture = check_picture(points, None, mask, channel_axis, _find_used)
    targets = check_assign(centers, picture.features, metric)
    if metric == "cosine":
        for center in filter(np.any, targets):
            center /= np.abs(center).max()  # so that its square can't overflow
            center /= np.sqrt(np.square(center).sum())
    return _spread(_nearest(_as_columns(picture), targets, metric)[0], picture)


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
    """The reference for `imkern.kmeans`."""
    check_workers(workers)
    picture = check_picture(points, weights, mask, channel_axis, _find_used)
    problem = check_kmeans(picture, k, init, n_init, max_iter, tol, rng)
    columns = _as_columns(picture)
    factors = np.ones(picture.shape) if picture.weights is None else picture.weights
    mass = factors[_used(picture)].astype(float)
    with np.errstate(over="ignore", invalid="ignore"):
        least_shift = problem.tol and problem.tol * float(_finite(columns.var(axis=1)).mean())
        starts = list(_starts(problem, columns, mass))
        runs = [_lloyd(columns, mass, start, problem.max_iter, least_shift) for start in starts]
    best = min(runs, key=lambda run: run.inertia)
    return replace(best, labels=_spread(best.labels, picture))


def _find_used(gaps: list[Gaps]) -> Array:
    missing = [(flags if missing_if else ~flags).any(axis=-1) for flags, missing_if in gaps]
    return ~np.any(missing, axis=0)


def _used(picture: Points) -> Array:
    return np.ones(picture.shape, bool) if picture.used is None else picture.used


def _spread(labels: Array, picture: Points) -> Array:
    """Put the points' labels in their places in the picture."""
    result = np.full(picture.shape, -1, np.int32)
    result[_used(picture)] = labels
    return masked_labels(result, picture.used) if picture.masked else result


def _starts(problem: Problem, columns: Array, weights: Array) -> Iterator[Array]:
    if not isinstance(problem.init, str):
        yield problem.init.astype(np.float64)
        return
    k, rng = problem.k, np.random.default_rng(problem.rng)
    for _ in range(problem.n_init):
        if problem.init == "k-means++":
            candidates = 2 + int(np.floor(np.log(k)))
            chosen = _seed_greedily(columns, weights, rng.random((k, candidates)))
        else:
            chances = None if problem.points.weights is None else weights / weights.sum()
            chosen = rng.choice(len(weights), k, bool(np.count_nonzero(weights) < k), chances)
        yield columns.T[chosen]


def _lloyd(
    columns: Array, weights: Array, centers: Array, max_iter: int, least_shift: float
) -> KMeansResult:
    k, n_iter, shift = len(centers), 0, np.inf
    visited: list[Array] = []
    while n_iter < max_iter and shift > least_shift:
        if any(np.array_equal(centers, earlier) for earlier in visited):
            break  # rounding has led them round a circle
        visited.append(centers)
        labels, distances = _nearest(columns, centers)
        # An empty cluster takes the farthest point, if there is one that is not on its centre.
        distances[weights == 0] = 0
        empties = np.flatnonzero(np.bincount(labels, weights, k) == 0)
        for empty in empties:
            if distances[farthest := distances.argmax()] > 0:
                labels[farthest], distances[farthest] = empty, 0

        masses = np.bincount(labels, weights, k)[:, None]
        totals = np.stack([np.bincount(labels, weights * column, k) for column in columns], axis=1)
        previous, centers = centers, np.where(masses > 0, totals / masses, centers)
        if len(empties):
            # If rounding put a mean beside equal points, they would refill a cluster for ever.
            for label in np.flatnonzero(masses):
                members = columns[:, (labels == label) & (weights > 0)]
                centers[label] = centers[label].clip(members.min(axis=1), members.max(axis=1))
        shift = np.square(_finite(centers) - previous).sum()
        n_iter += 1
    labels, distances = _nearest(columns, centers)
    return KMeansResult(centers, labels, float(_finite((weights * distances).sum())), n_iter)


def _seed_greedily(columns: Array, weights: Array, draws: Array) -> Array:
    def draw(masses: Array, fraction: float) -> int:
        running = np.cumsum(masses)
        total = _finite(running[-1])
        return int(np.searchsorted(running, fraction * total, side="right")) if total else 0

    chosen = [draw(weights, draws[0, 0])]
    nearest = _distances(columns, columns[:, chosen[0]])
    for fractions in draws[1:]:
        rivals = [draw(weights * nearest, fraction) for fraction in fractions]
        left = [np.minimum(nearest, _distances(columns, columns[:, rival])) for rival in rivals]
        best = np.argmin([(weights * distances).sum() for distances in left])
        chosen.append(rivals[best])
        nearest = left[best]
    return np.array(chosen)


def _nearest(columns: Array, centers: Array, metric: Metric = "euclidean") -> tuple[Array, Array]:
    labels, least = np.zeros(columns.shape[1], np.int32), np.full(columns.shape[1], np.inf)
    for label, center in enumerate(centers):
        distances = _distances(columns, center, metric)
        labels[distances < least] = label
        least = np.minimum(least, distances)
    if callable(metric) and np.isnan(least).any():
        raise ValueError(METRIC_FAILED)
    return labels, least if callable(metric) else _finite(least)


def _distances(columns: Array, center: Array, metric: Metric = "euclidean") -> Array:
    """Something that rises with the distance, summed in float64 and in feature order."""
    if callable(metric):
        return np.array([metric(point, center) for point in columns.T.copy()], float)
    total = np.zeros(columns.shape[1])
    with np.errstate(over="ignore"):
        for column, coordinate in zip(columns, center, strict=True):
            if metric == "euclidean":
                total += (column - coordinate) ** 2
            elif metric == "manhattan":
                total += np.abs(column - coordinate)
            else:
                total -= column * coordinate
    return total


def _as_columns(picture: Points) -> Array:
    return _finite(picture.values[_used(picture)].T.astype(np.float64, order="C"))


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(NOT_FINITE)
    return values
