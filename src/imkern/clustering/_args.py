"""Points, centres and the settings of k-means."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, choice, integer, real, without_half

Metric = str | Callable[[Array, Array], float]
# In quotes, since importing numpy.random takes as long as importing all of imkern.
Seed: TypeAlias = "int | np.random.Generator | np.random.SeedSequence | None"

NOT_FINITE = (
    "points holds NaN or infinity, or values so large that distances overflow; "
    "drop or rescale those points"
)
METRIC_FAILED = "metric returned NaN; it must give a number for every point and centre"


class Problem(NamedTuple):
    points: Array
    weights: Array | None
    k: int
    init: str | Array
    n_init: int
    max_iter: int
    tol: float
    rng: Seed


def check_assign(points: ArrayLike, centers: ArrayLike, metric: Metric) -> tuple[Array, Array]:
    rows = check_points(points)
    if not callable(metric):
        choice(metric, "metric", ("euclidean", "cosine", "manhattan"))
    return rows, _check_centers(centers, "centers", rows.shape[1])


def check_kmeans(
    points: ArrayLike,
    k: int,
    init: str | ArrayLike,
    n_init: int,
    max_iter: int,
    tol: float,
    weights: ArrayLike | None,
    rng: Any,
) -> Problem:
    rows = check_points(points)
    settings = check_settings(rows.shape, k, init, n_init, max_iter, tol, rng)
    return Problem(rows, None if weights is None else check_weights(weights, len(rows)), *settings)


def check_settings(
    shape: tuple[int, ...], k: int, init: Any, n_init: int, max_iter: int, tol: float, rng: Any
) -> tuple[int, str | Array, int, int, float, Any]:
    k = integer(k, "k", 1, 2**31 - 1)
    if k > shape[0]:
        raise ValueError(f"k must be at most the number of points, {shape[0]}, not {k}")
    check_fits((k, shape[1] + 1), np.float64, "use a smaller k")
    start: str | Array
    if isinstance(init, str):
        start, rng = choice(init, "init", ("k-means++", "random")), generator(rng)
    elif len(start := _check_centers(init, "init", shape[1])) != k:
        raise ValueError(f"init must have k = {k} rows, not {len(start)}")
    n_init, max_iter = integer(n_init, "n_init", least=1), integer(max_iter, "max_iter", least=1)
    return k, start, n_init, max_iter, real(tol, "tol", least=0), rng


def generator(rng: Any) -> "np.random.Generator":
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise TypeError(
            f"rng must be a non-negative integer, a numpy.random.Generator or None, not {rng!r}"
        ) from None


def check_points(points: ArrayLike) -> Array:
    rows = as_array(points, "points")
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(
            f"points must have shape (n, d) with d > 0, not {rows.shape}; "
            "use reshape(-1, channels) for an image and reshape(-1, 1) for scalars"
        )
    check_fits((len(rows),), np.int32, "pass fewer points")
    return without_half(rows)


def _check_centers(centers: ArrayLike, name: str, features: int) -> Array:
    rows = as_array(centers, name)
    if rows.ndim != 2 or rows.shape[1] != features or not 0 < len(rows) < 2**31:
        raise ValueError(f"{name} must have shape (k, {features}) with k > 0, not {rows.shape}")
    if not np.isfinite(rows).all():
        raise ValueError(f"{name} holds NaN or infinity; drop those rows")
    return rows.astype(np.float64, order="C")


def check_weights(weights: ArrayLike, count: int) -> Array:
    factors = without_half(as_array(weights, "weights"))
    if factors.shape != (count,):
        raise ValueError(f"weights must have shape ({count},), not {factors.shape}")
    with np.errstate(over="ignore", invalid="ignore"):
        if not (factors.min() >= 0 and 0 < factors.sum(dtype=float) < math.inf):
            raise ValueError("weights must be finite, none negative and not all zero")
    return factors
