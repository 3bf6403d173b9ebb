"""Nearest centres, and k-means by sums over chunks."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import dask
import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, as_array, without_half
from ..clustering import _api as kernels
from ..clustering._args import Metric, Seed, check_assign, check_points, check_settings
from ..clustering._results import KMeansResult
from ._chunks import Lazy, as_lazy, threads

_SEEDING_ROUNDS = 5


def assign(
    points: ArrayLike,
    centers: ArrayLike,
    *,
    metric: Metric = "euclidean",
    workers: int | None = None,
) -> Lazy:
    """`imkern.assign`, lazily. The centres are read at once.

    Examples
    --------
    >>> assign(da.from_array(np.array([[0, 1], [9, 9], [1, 1]]), 1), [[0, 2], [8, 8]]).compute()
    array([0, 1, 0], dtype=int32)
    """
    rows = _lazy_points(points)
    _, targets = check_assign(np.empty((0, rows.shape[1])), centers, metric)
    block = partial(kernels.assign, centers=targets, metric=metric, workers=threads(workers))
    return rows.map_blocks(block, drop_axis=1, meta=np.empty(0, np.int32))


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
    """`imkern.kmeans`. It reads the points once an iteration, and the result's `labels` are lazy.

    "k-means++" is the scalable kind of Bahmani and others, which takes 7 more passes. It and
    "random" draw other centres than in memory, and for other chunks.

    Examples
    --------
    >>> result = kmeans(da.from_array(np.array([[0], [1], [10], [14]]), 3), 2, init=[[0], [10]])
    >>> result.centers.ravel(), result.labels.compute(), result.inertia
    (array([ 0.5, 12. ]), array([0, 0, 1, 1], dtype=int32), 8.5)
    """
    rows = _lazy_points(points)
    k, start, n_init, max_iter, tol, random = check_settings(
        rows.shape, k, init, n_init, max_iter, tol, rng
    )
    scene = _Scene(rows, weights, threads(workers))
    least_shift = tol and tol * scene.mean_variance()

    def run(first: Array) -> KMeansResult:
        centers, n_iter = kernels.iterate(scene.sums, first, max_iter, least_shift)
        labels = assign(rows, centers, workers=workers)
        return KMeansResult(centers, labels, sum(scene.map(_Chunk.inertia, centers)), n_iter)

    if not isinstance(start, str):
        return run(start)
    seed = scene.scalable_seeds if start == "k-means++" else scene.random_seeds
    return min((run(seed(k, random)) for _ in range(n_init)), key=lambda result: result.inertia)


def _lazy_points(points: ArrayLike) -> Lazy:
    rows = as_lazy(points, "points")
    if rows.ndim != 2 or not rows.shape[1]:
        check_points(np.broadcast_to(0, rows.shape))
    return rows.rechunk({1: -1})


class _Chunk(NamedTuple):
    """The work on one chunk of points, the first of which has the index `start`."""

    points: Array
    weights: Array | None
    start: int
    workers: int

    def weight(self) -> float:
        """The sum of the weights, or NaN if any is bad."""
        assert self.weights is not None
        with np.errstate(over="ignore", invalid="ignore"):
            return self.weights.sum(dtype=float) if self.weights.min() >= 0 else np.nan

    def moments(self) -> tuple[Array, float]:
        """The unweighted sums and count, and the squared distances from the chunk's own mean."""
        plain = self._replace(weights=None)
        sums = plain.sums(np.zeros((1, self.points.shape[1])), {})
        return sums[0], plain.inertia(sums[:, :-1] / len(self.points))

    def sums(self, centers: Array, moved: dict[int, int]) -> Array:
        """Each cluster's sum and weight, after moving the points of some indices to others."""
        labels, sums = np.empty(len(self.points), np.int32), np.empty(np.add(centers.shape, (0, 1)))
        native.assign(self.points, self.weights, centers, labels, sums, self.workers)
        if own := {
            i - self.start: to for i, to in moved.items() if 0 <= i - self.start < len(labels)
        }:
            labels[list(own)] = list(own.values())
            native.cluster_sums(self.points, self.weights, labels, sums, self.workers)
        return sums

    def inertia(self, centers: Array) -> float:
        labels = kernels.assign(self.points, centers, workers=self.workers)
        return kernels.inertia(self.points, self.weights, centers, labels, self.workers)

    def farthest(self, centers: Array, count: int) -> tuple[Array, Array]:
        distances = self._distances(centers) * (1 if self.weights is None else self.weights > 0)
        far = kernels.farthest(distances, count)
        return distances[far], self.start + far

    def draw(self, centers: Array | None, count: int, seed: int) -> tuple[Array, Array]:
        """Points, with keys of which the least in the whole scene are a sample by weight × D²."""
        masses = 1.0 if centers is None else self._distances(centers)
        masses = masses * (1.0 if self.weights is None else self.weights)
        with np.errstate(divide="ignore", over="ignore"):
            keys = (
                np.random.default_rng([seed, self.start]).exponential(size=len(self.points))
                / masses
            )
        best = np.argpartition(keys, min(count, len(keys)) - 1)[:count]
        return keys[best], self.points[best]

    def _distances(self, centers: Array) -> Array:
        labels, found = (
            kernels.assign(self.points, centers, workers=self.workers),
            np.empty(len(self.points)),
        )
        native.inertia(self.points, None, centers, labels, found, self.workers)
        return found


def _on_chunk(
    method: Callable[..., Any],
    arguments: tuple[Any, ...],
    workers: int,
    points: Array,
    weights: Array | None,
    start: int,
) -> Any:
    factors = None if weights is None else without_half(as_array(weights, "weights"))
    return method(_Chunk(check_points(points), factors, start, workers), *arguments)


class _Scene:
    """Passes over all the chunks. Their results are joined in one order, whatever the scheduler."""

    def __init__(self, rows: Lazy, weights: ArrayLike | None, workers: int) -> None:
        blocks, factors = rows.to_delayed().ravel(), [None] * rows.numblocks[0]
        if weights is not None:
            if (lazy := as_lazy(weights, "weights")).shape != rows.shape[:1]:
                raise ValueError(f"weights must have shape {rows.shape[:1]}, not {lazy.shape}")
            factors = lazy.rechunk(rows.chunks[:1]).to_delayed()
        starts = np.cumsum([0, *rows.chunks[0][:-1]]).tolist()
        self._chunks, self._workers = list(zip(blocks, factors, starts, strict=True)), workers
        if weights is not None and not 0 < sum(self.map(_Chunk.weight)) < np.inf:
            raise ValueError("weights must be finite, none negative and not all zero")

    def map(self, method: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
        task = dask.delayed(partial(_on_chunk, method, arguments, self._workers), name=None)
        return dask.compute(*(task(*chunk) for chunk in self._chunks))

    def mean_variance(self) -> float:
        sums, within = map(np.array, zip(*self.map(_Chunk.moments), strict=True))
        totals, counts = sums[:, :-1], sums[:, -1:]
        between = counts * (totals / counts - totals.sum(axis=0) / counts.sum()) ** 2
        return float((within.sum() + between.sum()) / (counts.sum() * totals.shape[1]))

    def sums(self, centers: Array) -> Array:
        """One step of Lloyd's. An empty cluster takes the farthest point, the first on a tie."""
        sums = np.sum(self.map(_Chunk.sums, centers, {}), axis=0)
        if not len(empty := np.flatnonzero(sums[:, -1] == 0)):
            return sums
        distances, indices = map(
            np.concatenate, zip(*self.map(_Chunk.farthest, centers, len(empty)), strict=True)
        )
        far = indices[np.lexsort([indices, -distances])]
        return np.sum(
            self.map(_Chunk.sums, centers, dict(zip(far.tolist(), empty.tolist(), strict=False))),
            axis=0,
        )

    def random_seeds(self, k: int, rng: np.random.Generator) -> Array:
        drawn = self._draw(None, k, rng)
        return np.resize(drawn, (k, drawn.shape[1]))

    def scalable_seeds(self, k: int, rng: np.random.Generator) -> Array:
        """Draw about 10k far-flung points, weigh each by those nearest to it, and cluster them."""
        drawn = self._draw(None, 1, rng)
        for _ in range(_SEEDING_ROUNDS):
            drawn = np.concatenate([drawn, self._draw(drawn, 2 * k, rng)])
        masses = np.sum(self.map(_Chunk.sums, drawn, {}), axis=0)[:, -1]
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
