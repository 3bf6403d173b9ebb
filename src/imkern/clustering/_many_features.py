"""k-means for points with many features, in panels of 16 (see kernels/clustering/many).

Lloyd's sweeps round their sums in their own way. So whether they are used depends on the points
alone, and not on the machine, or on how the points lie in memory.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core import limits
from .._core.arrays import Array
from ._args import Points
from ._pixels import pixels_of, values_at

_PANEL = 16  # the centres that are scored together, and share a bound
_FEATURES = range(24, 2**16 + 1)  # fewer are quicker without panels, and more can't be coded
_LEAST_PRODUCTS = 2**24  # in one sweep; in less, preparing the centres takes most of the time
_POINTS_PER_CENTER = 4  # with fewer, so does measuring the gaps between them
_LEAST_TO_SKIP = 2048  # products for each point; with fewer, skipping can't repay its overheads
_PROBES = 32  # the points that are compared to see whether skipping is likely
_SCALES = 3  # of a point's code: its unit, and its length in two forms
_SEEDING_FEATURES = range(32, _FEATURES.stop)
_FEWEST_SEEDS, _FEWEST_TO_SEED = 8, 512  # centres and points; fewer don't repay coding the points
_SEEDING_BYTES = 32  # for each point besides its code, with some to spare


def panels_pay(points: Points, k: int) -> bool:
    """Whether `PanelSweeper` is quicker than scoring every centre in float32."""
    d = points.features
    if d not in _FEATURES or k < _PANEL or k * d < _LEAST_TO_SKIP:
        return False
    n = points.n
    if n * k * d < _LEAST_PRODUCTS or n < _POINTS_PER_CENTER * k or _spare_bytes(points, k) < 0:
        return False
    return _cost_without_skipping(n, k, d) <= k * d or _have_near_neighbours(points)


def _size(points: Points) -> int:
    return points.n * points.features * points.values.itemsize


def _spare_bytes(points: Points, k: int) -> int:
    """Return the size of the points, less that of the gaps from each centre to each panel."""
    return _size(points) - 4 * k * math.ceil(k / _PANEL)


def _affordable(size: int) -> int:
    """A file that is mapped to memory may be far larger than the memory."""
    return max(0, min(size, limits.memory() // 4))


def _cost_without_skipping(n: int, k: int, d: int) -> float:
    """Estimate a point's time in float32 products, from timings of white noise."""
    each_panel, each_point = 13.5 * (d + 9), 2 * d + 400
    with_gaps = 1 + k / (2 * n)
    return math.ceil(k / _PANEL) * each_panel * with_gaps + each_point


def _have_near_neighbours(points: Points) -> bool:
    """Whether a few of the points have neighbours far nearer than white noise would give them.

    In noise the least of a point's squared distances is under their median by about 2.2 / √d of it.
    """
    numbers = np.arange(_PROBES) * points.n // _PROBES
    probes = values_at(points, pixels_of(points, numbers)).astype(np.float64, order="C")
    share = 1 - 4 / math.sqrt(points.features)
    with np.errstate(all="ignore"):
        probes -= np.partition(probes, _PROBES // 2, axis=0)[_PROBES // 2]  # safe from outliers
        dots = np.einsum("if,jf->ij", probes, probes)
        squares = np.sort(dots.diagonal() + dots.diagonal()[:, None] - 2 * dots)
        nearest, middling = squares[:, 1], squares[:, _PROBES // 2]
        return bool(np.count_nonzero(nearest < share * middling) > _PROBES // 2)


class _Trails(NamedTuple):
    """What one sweep leaves for the next. See `Trails` in imkern/many_features.hpp."""

    order: Array
    places: Array
    bounds: Array
    origin: Array
    scales: Array | None = None
    previous: Array | None = None
    scaled: bool = False
    summed: bool = False


class PanelSweeper:
    """Keeps a bound on the distance from each point to each panel of neighbouring centres.

    These bounds and the gaps between the centres take no more memory than the points do. Any points
    that this leaves without bounds skip panels by the gaps alone. Any room to spare goes to the
    scales of the points' 16-bit codes.
    """

    def __init__(self, points: Points, k: int, workers: int) -> None:
        self._points, self._workers = points, workers
        count, panels = points.n, math.ceil(k / _PANEL)
        room = _affordable(_spare_bytes(points, k))
        bounded = _PANEL * math.ceil(min(count, room // (4 * panels)) / _PANEL)
        self._trails = _Trails(
            order=np.empty(k, np.int32),
            places=np.empty(count, np.int32),
            bounds=np.empty((bounded, panels), np.float32),
            origin=np.empty(points.features, np.float32),
        )
        fit = self._trails.bounds.nbytes + 4 * _SCALES * count <= room
        self._scales = np.empty((count, _SCALES), np.float32) if fit else None
        self._labels = np.empty(points.shape, np.int32)
        self._labelled_for: Array | None = None
        self._sums = np.empty((k, points.features + 1))
        # If nothing is ever rounded, the last sums need only the points that change clusters.
        self._exact = points.weights is None and native.sums_are_exact(points)

    def sums(self, centers: Array) -> Array:
        self._sweep(self._points, centers, self._sums)
        self._trails = self._trails._replace(summed=self._exact)
        self._labelled_for = centers
        return self._sums

    def labels(self, centers: Array) -> Array:
        self._trails = self._trails._replace(summed=False)
        if centers is not self._labelled_for:
            self._sweep(self._points._replace(weights=None), centers, None)
        self._labelled_for = None
        return self._labels

    def _sweep(self, points: Points, centers: Array, sums: Array | None) -> None:
        trails = self._trails
        native.assign_by_panels(points, centers, self._labels, sums, trails, self._workers)
        # Saving the scales fixes the origin, which is taken from the centres. The first of those
        # may be far from the points, so it is left to the second sweep.
        self._trails = trails._replace(
            previous=centers, scales=self._scales, scaled=trails.scales is not None
        )


def seeding_by_panels_pays(points: Points, k: int) -> bool:
    if points.features not in _SEEDING_FEATURES or points.weights is not None:
        return False
    return k >= _FEWEST_SEEDS and points.n >= _FEWEST_TO_SEED


def seed_by_panels(points: Points, draws: Array, chosen: Array, workers: int) -> None:
    """Choose what `native.seed_centers` would, within twice the points' memory."""
    spare = _affordable(2 * _size(points) - _SEEDING_BYTES * points.n)
    native.seed_by_panels(points, draws, chosen, spare, workers)
