"""Making and recognising everyday edges, in a small part of the time that NumPy would take."""

import math
from typing import Any

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array

# The dtypes for which the kernels can count every value, with their least and greatest.
_SHORT_INTEGERS = {np.dtype(t): (np.iinfo(t).min, np.iinfo(t).max) for t in "BbHh"}
_EDGE_DTYPES = (np.dtype(np.float64), np.dtype(np.int64))
# Far more than the rounding error of an edge among such values.
_ROUNDING = 1e-9

# With limits of these types NumPy works in float64. Its own scalars also make the edges float64.
_PYTHON_LIMITS = frozenset([int, float])
_FLOAT64_LIMITS = _PYTHON_LIMITS | {np.dtype(t).type for t in "bBhHiIlLqQd"}
# Within this, integers are exact as float64.
_LARGEST_LIMIT = 2.0**53
# Edges are surely distinct, even as float32, if a bin is wider than this, and than this share of
# the limits' size.
_LEAST_WIDTH, _LEAST_SHARE_FLOAT32, _LEAST_SHARE_FLOAT64 = 1e-30, 1e-6, 1e-14


def quick_edges(dtype: np.dtype[Any], bins: int, limits: Any) -> Array | None:
    """Return NumPy's even edges for values of this dtype, to the bit.

    Returns None if anything is unusual or wrong, which is left for NumPy to deal with.
    """
    if type(limits) not in (tuple, list, np.ndarray):
        return None
    try:
        low, high = limits
    except (TypeError, ValueError):
        return None
    is_float32 = dtype.char == "f"
    types = _PYTHON_LIMITS if is_float32 else _FLOAT64_LIMITS
    if type(low) not in types or type(high) not in types or dtype.char == "e":
        return None
    if not -_LARGEST_LIMIT < low < high < _LARGEST_LIMIT:
        return None
    low, high = float(low), float(high)
    share = _LEAST_SHARE_FLOAT32 if is_float32 else _LEAST_SHARE_FLOAT64
    if (high - low) / bins < _LEAST_WIDTH + share * (abs(low) + abs(high)):
        return None
    edges = np.empty(bins + 1)
    native.even_edges(low, high, edges)
    return edges.astype(np.float32) if is_float32 else edges


def values_as_bins(
    dtype: np.dtype[Any], edges: Array, even: bool = False
) -> tuple[int, int] | None:
    """Return the first and last value counted, if each bin holds one value of a short integer.

    The last bin may hold more, as it does with ``range=(0, 4096)``. The edges, two or more in a
    row, need not have been checked: they are in ascending order if this returns values. If they
    are `even`, from `quick_edges`, only those at the ends are read.
    """
    if (extremes := _SHORT_INTEGERS.get(dtype)) is None or edges.dtype not in _EDGE_DTYPES:
        return None
    least, greatest = extremes
    low, high = edges.item(0), edges.item(-1)
    if not least - 1 < low <= greatest:
        return None
    first = math.ceil(low)
    bins = len(edges) - 1
    in_last_bin = first + bins - 1
    if not (in_last_bin <= greatest and in_last_bin <= high):
        return None
    if even:
        # With bins no wider than 1, no edge is above its value, and the last is the farthest below.
        fits = high - low <= bins and in_last_bin - edges.item(-2) < 1 - _ROUNDING
    else:
        fits = native.starts_at_each_value(edges, first)
    return (first, greatest if high >= greatest else math.floor(high)) if fits else None
