"""Nearest centres under metrics other than the Euclidean."""

from collections.abc import Callable
from functools import lru_cache

import numba
import numpy as np

from .._core.arrays import Array
from .._core.compiling import blaming, cached, jitted
from .._core.threads import parallel_for
from ._args import METRIC_FAILED, NOT_FINITE, Metric, Points
from ._pixels import Blocks

# Labels the points at some indices, and returns whether all their distances were usable.
Labeller = Callable[[Array, Array, Array, Array], bool]
_TILE = 48


def assign_by_metric(
    points: Points, centers: Array, metric: Metric, labels: Array, workers: int
) -> None:
    if metric == "cosine":
        centers = _unit_vectors(centers)
    custom = None if isinstance(metric, str) else _compile_labeller(metric)
    if not custom:
        centers = np.pad(centers, [(0, 0), (0, -centers.shape[1] % 4)])
    most = max(1, min(2**17 // points.features, 2 ** (18 if custom else 23) // centers.size))
    exact = np.float32 if points.values.dtype.char in "f?BbHh" and not custom else np.float64
    every = np.arange(min(most, labels.size), dtype=np.uintp)
    blocks = Blocks(points.shape, most)

    def label(number: int) -> None:
        block = blocks[number]
        out = labels[block].reshape(-1)
        chosen = every[: len(out)]
        if points.used is not None:
            chosen = np.flatnonzero(points.used[block]).view(np.uintp)
            out.fill(-1)
        # A function gets copies, since it could write to its arguments.
        with np.errstate(invalid="ignore"):
            rows = points.values[block].astype(exact, order="C", copy=bool(custom))
        rows = rows.reshape(len(out), -1)
        if custom:
            if not (
                np.isfinite(rows).all() or np.isfinite(rows.take(chosen.view(np.intp), 0)).all()
            ):
                raise ValueError(NOT_FINITE)
            if not custom(rows, chosen, centers.copy(), out):
                raise ValueError(METRIC_FAILED)
        elif not _label_builtin(rows, chosen, centers, metric == "cosine", out):
            raise ValueError(NOT_FINITE)

    parallel_for(label, range(blocks.count), workers)


@cached
def _label_builtin(
    points: Array, chosen: Array, centers: Array, cosine: bool, labels: Array
) -> bool:
    """The inner loops run across a tile of points, so they vectorise with sums in feature order.

    They take four features at a time, for which the centres are padded with zeros.
    """
    columns = np.zeros((centers.shape[1], _TILE))
    sums, least, nearest = np.empty(_TILE), np.empty(_TILE), np.zeros(_TILE, np.int64)
    for start in range(0, len(chosen), _TILE):
        tile = chosen[start : start + _TILE]
        count = len(tile)
        for i in range(count):
            least[i] = np.inf
            point = points[tile[i]]
            for f in range(len(point)):
                columns[f, i] = point[f]
        for c in range(len(centers)):
            for i in range(_TILE):
                sums[i] = 0.0
            for f in range(0, len(columns), 4):
                w, x, y, z = columns[f], columns[f + 1], columns[f + 2], columns[f + 3]
                p, q, r, s = centers[c, f], centers[c, f + 1], centers[c, f + 2], centers[c, f + 3]
                if cosine:
                    for i in range(_TILE):
                        sums[i] = sums[i] - w[i] * p - x[i] * q - y[i] * r - z[i] * s
                else:
                    for i in range(_TILE):
                        half = sums[i] + abs(w[i] - p) + abs(x[i] - q)
                        sums[i] = half + abs(y[i] - r) + abs(z[i] - s)
            for i in range(count):
                nearest[i] = c if sums[i] < least[i] else nearest[i]
                least[i] = min(least[i], sums[i])
        for i in range(count):
            if not np.isfinite(least[i]):
                return False
            labels[tile[i]] = nearest[i]
    return True


@lru_cache(maxsize=32)
def _compile_labeller(metric: Callable[[Array, Array], float]) -> Labeller:
    def label(points: Array, chosen: Array, centers: Array, labels: Array) -> bool:
        for i in chosen:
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
        return numba.njit("b1(f8[:, ::1], uintp[::1], f8[:, ::1], i4[::1])", nogil=True)(label)


def _unit_vectors(centers: Array) -> Array:
    """Scale each row to length 1, without overflow. A row of zeros stays."""
    largest = np.abs(centers).max(axis=1, keepdims=True)
    scaled = centers / np.where(largest > 0, largest, 1)
    return scaled / np.maximum(np.linalg.norm(scaled, axis=1, keepdims=True), 1)
