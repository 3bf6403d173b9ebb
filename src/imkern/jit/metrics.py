"""Nearest centres under metrics other than the Euclidean."""

from collections.abc import Callable
from functools import lru_cache

import numba
import numpy as np

from .._checks.arrays import Array
from .._checks.clustering import METRIC_FAILED, NOT_FINITE, Metric, unit_vectors
from .._threads import parallel_for
from .compiling import blaming, cached, jitted

# Labels rows of points, and returns whether all their distances were usable.
Labeller = Callable[[Array, Array, Array], bool]
_TILE = 128


def assign_by_metric(
    points: Array, centers: Array, metric: Metric, labels: Array, workers: int
) -> None:
    if metric == "cosine":
        centers = unit_vectors(centers)
    custom = None if isinstance(metric, str) else _compile_labeller(metric)
    rows = max(1, min(2**17 // points.shape[1], 2 ** (18 if custom else 23) // centers.size))

    def label(start: int) -> None:
        block, out = points[start : start + rows], labels[start : start + rows]
        if not np.isfinite(block).all():
            raise ValueError(NOT_FINITE)
        if custom:
            # Copies, since the function could write to its arguments.
            if not custom(block.astype(np.float64, order="C"), centers.copy(), out):
                raise ValueError(METRIC_FAILED)
        elif not _label_builtin(
            block.astype(np.float64, order="C"), centers, metric == "cosine", out
        ):
            raise ValueError(NOT_FINITE)

    parallel_for(label, range(0, len(points), rows), workers)


@cached
def _label_builtin(points: Array, centers: Array, cosine: bool, labels: Array) -> bool:
    """The inner loops run across a tile of points, so they vectorise with sums in feature order."""
    features = points.shape[1]
    columns = np.zeros((features, _TILE))
    sums, least, nearest = np.empty(_TILE), np.empty(_TILE), np.zeros(_TILE, np.int64)
    for start in range(0, len(points), _TILE):
        count = min(_TILE, len(points) - start)
        for i in range(count):
            least[i] = np.inf
            for f in range(features):
                columns[f, i] = points[start + i, f]
        for c in range(len(centers)):
            for i in range(count):
                sums[i] = 0.0
            for f in range(features):
                column, center = columns[f], centers[c, f]
                if cosine:
                    for i in range(count):
                        sums[i] -= column[i] * center
                else:
                    for i in range(count):
                        sums[i] += abs(column[i] - center)
            for i in range(count):
                nearest[i] = c if sums[i] < least[i] else nearest[i]
                least[i] = min(least[i], sums[i])
        for i in range(count):
            if not np.isfinite(least[i]):
                return False
            labels[start + i] = nearest[i]
    return True


@lru_cache(maxsize=32)
def _compile_labeller(metric: Callable[[Array, Array], float]) -> Labeller:
    def label(points: Array, centers: Array, labels: Array) -> bool:
        for i in range(len(points)):
            least, labels[i] = np.inf, 0
            for c in range(len(centers)):
                value = float(distance(points[i], centers[c]))
                if np.isnan(value):
                    return False
                if value < least:
                    least, labels[i] = value, c
        return True

    with blaming("metric", "(point, center) -> float"):
        distance = jitted(metric)
        return numba.njit("b1(f8[:, ::1], f8[:, ::1], i4[::1])", nogil=True)(label)
