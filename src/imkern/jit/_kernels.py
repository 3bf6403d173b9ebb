"""The kernels that compiled code can call. Each has the result of imkern's of the same name.

They take NumPy arrays alone, and `workers` defaults to 1, since the caller may have threads.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable
from numba.np.numpy_support import as_dtype

from .._core.arrays import Array
from .._core.compiling import cached
from ..texture._args import DIRECTIONS
from ._entry_points import check, entry_point

_glcm, _reconstruct, _assign, _histogram, _hsv_histogram = map(
    entry_point, ["glcm", "reconstruct", "assign", "histogram", "hsv_histogram"]
)
_PLANAR, _SOLID = DIRECTIONS[2][:, 1:].copy(), DIRECTIONS[3]


@cached
def glcm(
    image: Array,
    offsets: Array | None = None,
    levels: int | None = None,
    mask: Array | None = None,
    symmetric: bool = False,
    workers: int = 1,
) -> Array:
    """Count pairs of grey levels in an image of integers. See `imkern.glcm`.

    Examples
    --------
    >>> glcm(np.uint8([[0, 0, 1], [0, 1, 1]]), levels=2)[0]
    array([[1, 2],
           [0, 1]])
    """
    count = _levels(image, levels)
    if not 1 <= count <= 65536:
        raise ValueError("levels must be from 1 to 65536")
    usual = _PLANAR if image.ndim == 2 else _SOLID
    counts = np.empty((len(usual) if offsets is None else len(offsets), count, count), np.int64)
    if offsets is None:
        check(_glcm((image, usual, counts, symmetric, mask, workers)))
    else:
        check(_glcm((image, offsets, counts, symmetric, mask, workers)))
    return counts


@cached
def reconstruct(
    seed: Array,
    mask: Array,
    method: str = "dilation",
    footprint: Array | None = None,
    workers: int = 1,
) -> Array:
    """Spread `seed` as far as `mask`, of the same dtype, lets it go. See `imkern.reconstruct`.

    Examples
    --------
    >>> reconstruct(np.array([0, 4, 0, 0, 0]), np.array([3, 5, 5, 2, 7]))
    array([3, 4, 4, 2, 2])
    """
    if method != "dilation" and method != "erosion":
        raise ValueError("method must be 'dilation' or 'erosion'")
    out = np.empty(mask.shape, mask.dtype)
    check(_reconstruct((seed, mask, out, method == "erosion", footprint, workers)))
    return out


@cached
def assign(points: Array, centers: Array, workers: int = 1) -> Array:
    """Label each point with its nearest centre. See `imkern.assign`.

    Examples
    --------
    >>> assign(np.array([[0, 1], [9, 9]]), np.array([[8, 8], [0, 2]]))
    array([1, 0], dtype=int32)
    """
    labels = np.empty(len(points), np.int32)
    check(_assign((points, centers, labels, workers)))
    return labels


@cached
def histogram(
    a: Array,
    bins: int | Array = 10,
    range: tuple[float, float] | None = None,
    weights: Array | None = None,
    mask: Array | None = None,
    workers: int = 1,
) -> tuple[Array, Array]:
    """Count values in a number of equal bins, or between edges. See `imkern.histogram`.

    Examples
    --------
    >>> histogram(np.array([0, 1, 2]), 2)
    (array([1, 2]), array([0., 1., 2.]))
    """
    edges = _edges(a, bins, range, mask)
    counts = _totals(max(len(edges) - 1, 0), weights)
    check(_histogram((a, edges, counts, weights, mask, workers)))
    return counts, edges


@cached
def hsv_histogram(rgb: Array, mask: Array | None = None, workers: int = 1) -> Array:
    """Count uint8 colours by hue, saturation and value. See `imkern.hsv_histogram`.

    Examples
    --------
    >>> np.argwhere(hsv_histogram(np.uint8([[0, 0, 255]])))
    array([[10,  3,  3]])
    """
    counts = np.empty((16, 4, 4), np.int64)
    check(_hsv_histogram((rgb, counts, mask, workers)))
    return counts


def _levels(image: Array, levels: int | None) -> int:
    raise TypeError("only compiled code can call this")


@overload(_levels, strict=False)
def _typed_levels(image: Any, levels: Any) -> Any:
    usual = 2 if isinstance(image.dtype, types.Boolean) else 256
    return lambda image, levels: usual if levels is None else levels


def _totals(bins: int, weights: Array | None) -> Array:
    raise TypeError("only compiled code can call this")


@overload(_totals, strict=False)
def _typed_totals(bins: Any, weights: Any) -> Any:
    dtype = np.float64 if isinstance(weights, types.Array) else np.int64
    return lambda bins, weights: np.empty(bins, dtype)


def _edges(a: Array, bins: Any, range: Any, mask: Array | None) -> Array:
    raise TypeError("only compiled code can call this")


@overload(_edges, strict=False)
def _typed_edges(a: Any, bins: Any, range: Any, mask: Any) -> Any:
    """As in NumPy, float32 data has float32 edges, found in float32 if the limits are its own."""
    if isinstance(bins, types.Array):
        return lambda a, bins, range, mask: bins.copy()
    real = as_dtype(a.dtype).type if isinstance(a.dtype, types.Float) else np.float64
    if isinstance(range, types.BaseTuple):
        return lambda a, bins, range, mask: _spaced(range[0], range[1], bins, np.float64, real)

    def over_the_data(a: Array, bins: int, range: None, mask: Array | None) -> Array:
        values = a.ravel()
        if mask is not None:
            if mask.shape != a.shape:
                raise ValueError("mask must have the shape of a")
            values = values[mask.ravel() != 0]
        if len(values) == 0:
            return _spaced(0, 1, bins, np.float64, real)
        return _spaced(values.min(), values.max(), bins, real, real)

    return over_the_data


@register_jitable
def _spaced(first: float, last: float, bins: int, working: Any, real: Any) -> Array:
    low, high = working(first), working(last)
    if bins < 1 or not (low <= high and np.isfinite(high - low)):
        raise ValueError("bins must be at least 1, and range, or else the data, finite and ordered")
    if low == high:
        low, high = low - working(0.5), high + working(0.5)
    edges = np.arange(bins + 1).astype(working) * ((high - low) / working(bins)) + low
    edges[-1] = high
    rounded = edges.astype(real)
    if not (rounded[:-1] < rounded[1:]).all():
        raise ValueError("the range is too narrow for so many bins")
    return rounded
