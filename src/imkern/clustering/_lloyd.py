"""Lloyd's algorithm: label the points, move each centre to the mean of its own, and repeat."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import NOT_FINITE, Points, Problem
from ._many_features import PanelSweeper, panels_pay
from ._pixels import Blocks
from ._results import KMeansResult
from ._tree import Tree

_BLOCKS_PER_PICK = 16  # the farthest points seldom share a block, if there are this many for each
_PIECE = 2**14  # of the centres' values, which are compared at one time
_PARTS, _LEAST_PART = 16, 2**16  # of a picture that is searched for its farthest points


class Sweeper(Protocol):
    """Finds the nearest centres of one run's points. It may learn from one call for the next."""

    def sums(self, centers: Array) -> Array:
        """Return each cluster's weighted sum of points and then its weight, as (k, d + 1).

        The next call may reuse the array. The caller may change it only after asking for `labels`.
        """

    def labels(self, centers: Array) -> Array:
        """Return the labels, in the picture's shape. The caller may keep them, or change them."""


def choose_sweeper(problem: Problem, tree: Tree | None, workers: int) -> Sweeper:
    """Return the quickest sweeper for one run. They all give the same labels."""
    if tree is not None:
        return TreeSweeper(tree, workers)
    if panels_pay(problem.points, problem.k):
        return PanelSweeper(problem.points, problem.k, workers)
    return FullSweeper(problem.points, workers)


class FullSweeper:
    """Scores the points against the centres afresh each time, and reads them where they lie."""

    def __init__(self, points: Points, workers: int) -> None:
        self._points, self._workers = points, workers
        self._labels = np.empty(points.shape, np.int32)
        self._labelled_for: Array | None = None

    def sums(self, centers: Array) -> Array:
        sums = np.empty((len(centers), self._points.features + 1))
        native.assign(self._points, centers, self._labels, sums, self._workers)
        self._labelled_for = centers
        return sums

    def labels(self, centers: Array) -> Array:
        if centers is not self._labelled_for:
            plain = self._points._replace(weights=None)
            native.assign(plain, centers, self._labels, None, self._workers)
        self._labelled_for = None
        return self._labels


class TreeSweeper:
    """Takes the sums from a tree of boxes, which leaves most points unread and so unlabelled."""

    def __init__(self, tree: Tree, workers: int) -> None:
        self._tree, self._workers = tree, workers
        self.labels = FullSweeper(tree.points, workers).labels

    def sums(self, centers: Array) -> Array:
        sums = np.empty((len(centers), self._tree.points.features + 1))
        native.sum_by_boxes(self._tree, centers, sums, self._workers)
        return sums


def lloyd(
    problem: Problem, tree: Tree | None, start: Array, least_shift: float, workers: int
) -> KMeansResult:
    """Make one run, from the centres `start`."""
    points, sweeper = problem.points, choose_sweeper(problem, tree, workers)

    def move(centers: Array) -> Array:
        sums = sweeper.sums(centers)
        if (masses := sums[:, -1:]).all():
            return sums[:, :-1] / masses
        empty = np.flatnonzero(masses == 0)
        labels = sweeper.labels(centers)
        if len(far := _farthest_pixels(points, centers, labels, len(empty), workers)):
            labels.flat[far] = empty[: len(far)]
            # Taking a point out of a sum by subtraction could wipe out the rest.
            native.cluster_sums(points, labels, sums, workers)
        return means(sums, centers, cluster_bounds(points, labels, problem.k, workers))

    centers, n_iter = iterate(move, start, problem.max_iter, least_shift)
    labels = sweeper.labels(centers)
    return KMeansResult(centers, labels, inertia(points, centers, labels, workers), n_iter)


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


def mean_variance(points: Points, tree: Tree | None, workers: int) -> float:
    if tree is not None:
        return native.mean_variance(tree, workers)
    return moments(points, workers)[1] / (points.n * points.features)


def iterate(
    move: Callable[[Array], Array], start: Array, max_iter: int, least_shift: float
) -> tuple[Array, int]:
    """Move the centres until they settle. Return them, and the number of moves."""
    centers = start.astype(np.float64, order="C")  # only now, so that the copy is soon freed
    shifts: set[float] = set()
    visited: set[bytes] = set()
    n_iter, shift = 0, np.inf
    while n_iter < max_iter and shift > least_shift:
        moved = move(centers)
        if not np.isfinite(moved).all():
            raise ValueError(NOT_FINITE)
        shift, centers = _squared_shift(centers, moved), moved
        n_iter += 1
        # Among points that differ in their last bits, rounding can lead the centres round a circle.
        # Its shifts repeat, so other centres aren't worth keeping.
        if shift in shifts:
            if centers.tobytes() in visited:
                break
            visited.add(centers.tobytes())
        shifts.add(shift)
    return centers, n_iter


def _squared_shift(before: Array, after: Array) -> float:
    """Sum the squared differences, without making another array as large as the centres."""
    old, new = before.reshape(-1), after.reshape(-1)
    pieces = (slice(start, start + _PIECE) for start in range(0, len(old), _PIECE))
    with np.errstate(over="ignore"):
        return float(sum(np.square(new[piece] - old[piece]).sum() for piece in pieces))


def means(sums: Array, centers: Array, bounds: Array | None = None) -> Array:
    """Return new centres from each cluster's sum of points and weight. An empty one's stays.

    Rounding can put the mean of equal points beside them. They then look far enough away to refill
    an empty cluster, which takes them all and leaves their own empty, for ever. So when a cluster
    has been empty, each mean is kept within the `bounds` of its points.
    """
    totals, masses = sums[:, :-1], sums[:, -1:]
    moved = np.divide(totals, masses, out=centers.copy(), where=masses > 0)
    if bounds is not None:
        np.clip(moved, bounds[0], bounds[1], out=moved, where=masses > 0)
    return moved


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


def _farthest_pixels(
    points: Points, centers: Array, labels: Array, count: int, workers: int
) -> Array:
    """`farthest` of the `own_distances`, of which only a part is in memory at one time."""
    blocks = Blocks(points.shape, max(_LEAST_PART, labels.size // _PARTS))
    pixels, distances, start = np.empty(0, np.intp), np.empty(0), 0
    for number in range(blocks.count):
        block = blocks[number]
        weights, used = (None if a is None else a[block] for a in (points.weights, points.used))
        if used is None or used.any():
            part = Points(points.values[block], weights, used)
            own = own_distances(part, centers, labels[block], workers)
            far = farthest(own, count)
            pixels, distances = np.append(pixels, start + far), np.append(distances, own[far])
        start += labels[block].size
    return pixels[np.argsort(-distances, kind="stable")[:count]]
