"""Points, centres and the settings of k-means."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, as_mask, check_fits, choice, integer, real, without_half
from .._core.channels import check_channel_axis

Metric = str | Callable[[Array, Array], float]
# In quotes, since importing numpy.random takes as long as importing all of imkern.
Seed: TypeAlias = "int | np.random.Generator | np.random.SeedSequence | None"

NOT_FINITE = (
    "points holds NaN or infinity, or values so large that distances overflow; "
    "leave those points out with mask=, or rescale them"
)
METRIC_FAILED = "metric returned NaN; it must give a number for every point and centre"


class Points(NamedTuple):
    """A picture of any shape, with its features on the last axis. A table is a 1-D picture."""

    values: Array
    weights: Array | None = None
    used: Array | None = None  # the pixels that are points, in C order; None if all are
    masked: bool = False  # whether the caller gave a masked array, and so expects one

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[:-1]

    @property
    def features(self) -> int:
        return self.values.shape[-1]

    @property
    def n(self) -> int:
        """The number of points."""
        return math.prod(self.shape) if self.used is None else int(np.count_nonzero(self.used))


class Gaps(NamedTuple):
    """A pixel is missing if any of its flags, which are on the last axis, equals `missing_if`."""

    flags: Array
    missing_if: bool


# Returns the pixels that are in none of the gaps, as a contiguous array.
FindUsed = Callable[[list[Gaps]], Array]


class Problem(NamedTuple):
    points: Points
    k: int
    init: str | Array  # an array is the caller's own, of any real dtype
    n_init: int
    max_iter: int
    tol: float
    rng: Seed


def check_picture(
    points: ArrayLike,
    weights: ArrayLike | None,
    mask: ArrayLike | None,
    channel_axis: int | None,
    find_used: FindUsed,
) -> Points:
    """Check the shapes and dtypes of the arrays that have an entry for each pixel."""
    values, hidden = _unmask(points, "points")
    axis = feature_axis(values.shape, channel_axis)
    picture = _move_last(values, axis)
    shape = picture.shape[:-1]
    check_fits(shape, np.int32, "pass fewer points")

    gaps = []
    if (wanted := as_mask(mask, values.shape, channel_axis=axis)) is not None:
        gaps.append(Gaps(_move_last(wanted, axis), missing_if=False))
    if hidden is not None and hidden is not np.ma.nomask:
        gaps.append(Gaps(_move_last(hidden, axis), missing_if=True))
    factors, hidden_factors = None, None
    if weights is not None:
        factors, hidden_factors = _unmask(weights, "weights")
        check_weights_shape(factors.shape, shape)
        if hidden_factors is not None and hidden_factors is not np.ma.nomask:
            gaps.append(Gaps(hidden_factors[..., None], missing_if=True))

    used = find_used(gaps) if gaps and picture.size else None
    masked = hidden is not None or hidden_factors is not None
    return Points(picture, factors, None if used is None or used.all() else used, masked)


def _move_last(array: Array, axis: int) -> Array:
    return array if axis == array.ndim - 1 else np.moveaxis(array, axis, -1)


def _unmask(value: ArrayLike, name: str) -> tuple[Array, Any]:
    """Return an array's values, and None or a masked array's own mask, which may be `nomask`."""
    if type(value) is not np.ndarray:
        if isinstance(value, list | tuple) and any(map(np.ma.isMaskedArray, value)):
            if len(shapes := set(map(np.shape, value))) > 1:
                raise ValueError(f"{name} must hold arrays of one shape, not {sorted(shapes)}")
            value = np.ma.stack(value)
        if np.ma.isMaskedArray(value):
            return without_half(as_array(np.ma.getdata(value), name)), np.ma.getmask(value)
    return without_half(as_array(value, name)), None


def feature_axis(shape: tuple[int, ...], channel_axis: int | None) -> int:
    axis = check_channel_axis(channel_axis, len(shape))
    if axis is None and len(shape) != 2:
        cure = (
            "pass channel_axis=-1 for a colour picture, or channel_axis=0 for bands first"
            if len(shape) > 2
            else "use reshape(-1, 1) for scalars"
        )
        raise ValueError(f"points must have shape (n, d), not {shape}; {cure}")
    axis = 1 if axis is None else axis
    if shape[axis] == 0:
        raise ValueError(f"points must have at least one feature, but its shape is {shape}")
    return axis


def check_assign(centers: ArrayLike, features: int, metric: Metric) -> Array:
    if not callable(metric):
        choice(metric, "metric", ("euclidean", "cosine", "manhattan"))
    return _check_centers(centers, "centers", features).astype(np.float64, order="C")


def check_kmeans(
    points: Points, k: int, init: str | ArrayLike, n_init: int, max_iter: int, tol: float, rng: Any
) -> Problem:
    shape = (math.prod(points.shape), points.features)
    problem = Problem(points, *check_settings(shape, k, init, n_init, max_iter, tol, rng))
    if points.used is not None:
        check_enough_left(points.n, problem.k)
    if points.weights is not None:
        check_total_weight(total_weight(points.weights, points.used))
    return problem


def check_enough_left(count: int, k: int) -> None:
    if count == 0:
        raise ValueError(
            "every point is missing, so there is nothing to cluster; mask must be True where "
            "points are to be used, and a point is missing if any of its channels is masked"
        )
    if count < k:
        raise ValueError(
            f"k must be at most the number of points that aren't missing, {count}, not {k}"
        )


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
    """For callers that take only a table, with nothing missing."""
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
    return rows


def check_weights_shape(given: tuple[int, ...], shape: tuple[int, ...]) -> None:
    if given != shape:
        raise ValueError(f"weights must have shape {shape}, not {given}")


def total_weight(weights: Array, used: Array | None = None) -> float:
    """Return the sum of the weights in use, or NaN if any of them is negative."""
    if used is not None:
        blocks: Any = np.nditer([weights, used], ["external_loop", "buffered"], buffersize=2**15)
        return sum(total_weight(block.compress(flags)) for block, flags in blocks)
    with np.errstate(over="ignore", invalid="ignore"):
        return float(weights.sum(dtype=float)) if weights.min(initial=0) >= 0 else math.nan


def check_total_weight(total: float) -> None:
    if not 0 < total < math.inf:
        raise ValueError("weights must be finite, none negative and not all zero")
