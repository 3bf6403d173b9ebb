"""Nearest centres, and k-means by sums over chunks."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from ..clustering import _api as kernels, _lloyd as lloyd
from ..clustering._args import (
    Metric,
    Points,
    Seed,
    check_assign,
    check_enough_left,
    check_settings,
    check_total_weight,
    check_weights_shape,
    feature_axis,
    total_weight,
)
from ..clustering._pixels import as_points, values_at
from ..clustering._results import KMeansResult, masked_labels
from ._chunks import Lazy, as_lazy, is_masked, lazy_mask, threads

_SEEDING_ROUNDS = 5


def assign(
    points: ArrayLike,
    centers: ArrayLike,
    *,
    metric: Metric = "euclidean",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.assign`, lazily. The centres are read at once.

    Examples
    --------
    >>> assign(da.from_array(np.array([[0, 1], [9, 9], [1, 1]]), 1), [[0, 2], [8, 8]]).compute()
    array([0, 1, 0], dtype=int32)
    """
    picture = _lazy_picture(points, None, mask, channel_axis)
    targets = check_assign(centers, picture.values.shape[-1], metric)
    return _lazy_labels(picture, targets, metric, threads(workers))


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
    """`imkern.kmeans`. It reads the points once an iteration, and the result's `labels` are lazy.

    "k-means++" is the scalable kind of Bahmani and others, which takes 7 more passes. It and
    "random" draw other centres than in memory, and for other chunks.

    Examples
    --------
    >>> result = kmeans(da.from_array(np.array([[0], [1], [10], [14]]), 3), 2, init=[[0], [10]])
    >>> result.centers.ravel(), result.labels.compute(), result.inertia
    (array([ 0.5, 12. ]), array([0, 0, 1, 1], dtype=int32), 8.5)
    """
    picture = _lazy_picture(points, weights, mask, channel_axis)
    *shape, features = picture.values.shape
    k, start, n_init, max_iter, tol, random = check_settings(
        (math.prod(shape), features), k, init, n_init, max_iter, tol, rng
    )
    scene = _Scene(picture, k, threads(workers))
    if weights is not None:
        scene.check_weights()
    least_shift = tol and tol * scene.mean_variance()

    def run(first: Array) -> KMeansResult:
        centers, n_iter = lloyd.iterate(scene.move, first, max_iter, least_shift)
        labels = _lazy_labels(picture, centers, "euclidean", threads(workers))
        return KMeansResult(centers, labels, sum(scene.map(_Chunk.inertia, centers)), n_iter)

    if not isinstance(start, str):
        return run(start)
    seed = scene.scalable_seeds if start == "k-means++" else scene.random_seeds
    return min((run(seed(k, random)) for _ in range(n_init)), key=lambda result: result.inertia)


class _Picture(NamedTuple):
    """Arrays that are chunked alike. Each has an uncut last axis: the features, or 1 entry."""

    values: Lazy
    weights: Lazy  # or None
    mask: Lazy  # or None
    masked: bool  # whether the caller gave a masked array, and so expects one


def _lazy_picture(
    points: ArrayLike, weights: ArrayLike | None, mask: ArrayLike | None, channel_axis: int | None
) -> _Picture:
    given = as_lazy(points, "points")
    axis = feature_axis(given.shape, channel_axis)
    whole_pixels = given.rechunk({axis: -1})
    values, factors = da.moveaxis(whole_pixels, axis, -1), None
    if (used := lazy_mask(mask, whole_pixels, axis)) is not None:
        used = da.moveaxis(used, axis, -1)
    if weights is not None:
        factors = as_lazy(weights, "weights")
        check_weights_shape(factors.shape, values.shape[:-1])
        factors = factors.rechunk(values.chunks[:-1])[..., None]
    masked = is_masked(given) or (factors is not None and is_masked(factors))
    return _Picture(values, factors, used, masked)


def _lazy_labels(picture: _Picture, centers: Array, metric: Metric, workers: int) -> Lazy:
    *arrays, masked = picture
    empty = np.empty((0,) * (picture.values.ndim - 1), np.int32)
    return da.map_blocks(
        partial(_label_block, centers, metric, masked, workers),
        *arrays,
        drop_axis=empty.ndim,
        meta=masked_labels(empty, None) if masked else empty,
    )


def _label_block(centers: Array, metric: Metric, masked: bool, workers: int, *blocks: Any) -> Array:
    points = _block_points(workers, *blocks)
    labels = kernels.nearest(points, centers, metric, workers)
    return masked_labels(labels, points.used) if masked or points.masked else labels


def _block_points(workers: int, values: Array, weights: Array | None, mask: Array | None) -> Points:
    return as_points(values, None if weights is None else weights[..., 0], mask, -1, workers)


class _Chunk(NamedTuple):
    """The work on one chunk, which has at least one point. Indices are flat."""

    points: Points
    corner: tuple[int, ...]
    scene_shape: tuple[int, ...]
    workers: int

    def weight(self) -> float:
        """The sum of the weights, or NaN if any is bad."""
        assert self.points.weights is not None
        return total_weight(self.points.weights, self.points.used)

    def moments(self) -> tuple[int, Array, float]:
        return self.points.n, *lloyd.moments(self.points, self.workers)

    def sums(self, centers: Array) -> Array:
        """Each cluster's sum and weight."""
        return self._labels_and_sums(centers)[1]

    def refill(self, centers: Array, indices: Array, clusters: Array) -> tuple[Array, Array]:
        """The sums and bounds, after moving the scene's points at `indices` to `clusters`."""
        labels, sums = self._labels_and_sums(centers)
        places = np.transpose(np.unravel_index(indices, self.scene_shape)) - self.corner
        if (own := ((places >= 0) & (places < labels.shape)).all(axis=1)).any():
            labels[tuple(places[own].T)] = clusters[own]
            native.cluster_sums(self.points, labels, sums, self.workers)
        return sums, lloyd.cluster_bounds(self.points, labels, len(centers), self.workers)

    def inertia(self, centers: Array) -> float:
        return lloyd.inertia(self.points, centers, self._labels(centers), self.workers)

    def farthest(self, centers: Array, count: int) -> tuple[Array, Array]:
        """The greatest distances, and their indices in the scene."""
        distances = self._distances(centers)
        far = lloyd.farthest(distances, count)
        places = np.transpose(np.unravel_index(far, self.points.shape)) + self.corner
        return distances[far], np.ravel_multi_index(tuple(places.T), self.scene_shape)

    def draw(self, centers: Array | None, count: int, seed: int) -> tuple[Array, Array]:
        """Points, with keys of which the least in the whole scene are a sample by weight × D²."""
        points = self.points
        masses: Any = 1.0 if points.weights is None else points.weights
        if points.used is not None:
            masses = np.where(points.used, masses, 0)
        if centers is not None:
            masses = masses * self._distances(centers).reshape(points.shape)
        first = int(np.ravel_multi_index(self.corner, self.scene_shape))
        waits = np.random.default_rng([seed, first]).exponential(size=points.shape)
        with np.errstate(divide="ignore", over="ignore"):
            keys = (waits / masses).reshape(-1)
        best = np.argpartition(keys, min(count, len(keys)) - 1)[:count]
        return keys[best], values_at(points, best)

    def _labels(self, centers: Array) -> Array:
        return kernels.nearest(self.points, centers, "euclidean", self.workers)

    def _labels_and_sums(self, centers: Array) -> tuple[Array, Array]:
        labels = np.empty(self.points.shape, np.int32)
        sums = np.empty((len(centers), self.points.features + 1))
        native.assign(self.points, centers, labels, sums, self.workers)
        return labels, sums

    def _distances(self, centers: Array) -> Array:
        return lloyd.own_distances(self.points, centers, self._labels(centers), self.workers)


def _on_chunk(
    method: Callable[..., Any],
    arguments: tuple[Any, ...],
    scene_shape: tuple[int, ...],
    workers: int,
    corner: tuple[int, ...],
    *blocks: Any,
) -> tuple[int, Any]:
    """Return a chunk's number of points, and the method's result if it has any."""
    points = _block_points(workers, *blocks)
    if not (count := points.n):
        return 0, None
    return count, method(_Chunk(points, corner, scene_shape, workers), *arguments)


class _Scene:
    """Passes over all the chunks. Their results are joined in one order, whatever the scheduler."""

    def __init__(self, picture: _Picture, k: int, workers: int) -> None:
        values = picture.values
        starts = [np.cumsum([0, *sides[:-1]]).tolist() for sides in values.chunks[:-1]]
        blocks = [
            [None] * values.npartitions if array is None else array.to_delayed().ravel()
            for array in (values, picture.weights, picture.mask)
        ]
        self._chunks = list(zip(itertools.product(*starts), *blocks, strict=True))
        self._shape, self._k, self._workers = values.shape[:-1], k, workers

    def map(self, method: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Return the results of the chunks that have points. Any pass may find too few in all."""
        work = partial(_on_chunk, method, arguments, self._shape, self._workers)
        task = dask.delayed(work, name=None)
        found = dask.compute(*(task(*chunk) for chunk in self._chunks))
        check_enough_left(sum(count for count, _ in found), self._k)
        return [result for count, result in found if count]

    def check_weights(self) -> None:
        check_total_weight(sum(self.map(_Chunk.weight)))

    def mean_variance(self) -> float:
        counts, means, within = map(np.array, zip(*self.map(_Chunk.moments), strict=True))
        between = counts[:, None] * (means - np.average(means, axis=0, weights=counts)) ** 2
        return float((within.sum() + between.sum()) / (counts.sum() * means.shape[1]))

    def move(self, centers: Array) -> Array:
        """One step of Lloyd's. An empty cluster takes the farthest point, the first on a tie."""
        sums = np.sum(self.map(_Chunk.sums, centers), axis=0)
        if not len(empty := np.flatnonzero(sums[:, -1] == 0)):
            return lloyd.means(sums, centers)
        distances, indices = map(
            np.concatenate, zip(*self.map(_Chunk.farthest, centers, len(empty)), strict=True)
        )
        far = indices[np.lexsort([indices, -distances])][: len(empty)]
        refilled = self.map(_Chunk.refill, centers, far, empty[: len(far)])
        parts, boxes = map(np.array, zip(*refilled, strict=True))
        bounds = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
        return lloyd.means(parts.sum(axis=0), centers, bounds)

    def random_seeds(self, k: int, rng: np.random.Generator) -> Array:
        drawn = self._draw(None, k, rng)
        return np.resize(drawn, (k, drawn.shape[1]))

    def scalable_seeds(self, k: int, rng: np.random.Generator) -> Array:
        """Draw about 10k far-flung points, weigh each by those nearest to it, and cluster them."""
        drawn = self._draw(None, 1, rng)
        for _ in range(_SEEDING_ROUNDS):
            drawn = np.concatenate([drawn, self._draw(drawn, 2 * k, rng)])
        masses = np.sum(self.map(_Chunk.sums, drawn), axis=0)[:, -1]
        if len(drawn) < k:
            return np.resize(drawn, (k, drawn.shape[1]))
        return kernels.kmeans(
            drawn, k, weights=masses, n_init=3, rng=rng, workers=self._workers
        ).centers

    def _draw(self, centers: Array | None, count: int, rng: np.random.Generator) -> Array:
        found = self.map(_Chunk.draw, centers, count, int(rng.integers(2**63)))
        keys, points = map(np.concatenate, zip(*found, strict=True))
        best = np.argsort(keys, kind="stable")[:count]
        return points[best[np.isfinite(keys[best])]].astype(np.float64)
