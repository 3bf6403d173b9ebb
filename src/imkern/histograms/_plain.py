"""A short path to the plainest histogram: of a whole ndarray, in even bins or a bin a value.

Checking every argument in turn takes several times as long as counting a small patch. This path
recognises the calls that are plainly right, and leaves all the others, and every error in them, to
the general one.
"""

from typing import Any

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._edges import quick_edges, values_as_bins

# Those that the kernels read as they are. NumPy compares 64-bit integers with a range exactly, but
# a range that `quick_edges` takes is too small for that to differ.
_DTYPES = frozenset(np.dtype(code) for code in "bBhHiIqQfd")
# So few bins surely fit in memory.
_MOST_BINS = 2**20


def plain_histogram(
    a: Any, bins: Any, limits: Any, mask: Any, workers: int | None
) -> tuple[Array, Array] | None:
    """Return the counts and the edges, or None if the call is not one of the plain ones."""
    if type(a) is not np.ndarray or (dtype := a.dtype) not in _DTYPES:
        return None
    flags = a.flags
    if not flags.aligned or not (mask is None or _is_plain_mask(mask, a)):
        return None
    values = a if flags.c_contiguous or _has_rows(a) else a.transpose(memory_order(a))
    threads = worker_count(workers, steps=2 * a.size)

    if type(bins) is int and 1 <= bins <= _MOST_BINS:
        if limits is None:
            extrema = np.empty(2, dtype)
            # From float32 extrema NumPy works in float32.
            if dtype.char == "f" or not native.extrema(values, mask, extrema, threads):
                return None
            limits = extrema.tolist()
        if (edges := quick_edges(dtype, bins, limits)) is None:
            return None
        ends = values_as_bins(dtype, edges, even=True)
    elif _could_be_edges(bins) and (ends := values_as_bins(dtype, bins)):
        edges = bins.copy()
    else:
        return None

    shape = (1, len(edges) - 1)
    if ends:
        counts = np.empty(shape, np.int64)
        native.count_values(values, mask, ends[0], ends[1], counts, threads)
    else:
        counts = np.zeros(shape, np.int64)
        native.histogram([values], [edges.astype(float, copy=False)], mask, None, counts, threads)
    return counts[0], edges


def _is_plain_mask(mask: Any, a: Array) -> bool:
    """The kernels take any byte but 0 for True, so OpenCV's masks of 0 and 255 need no copy."""
    is_bytes = type(mask) is np.ndarray and mask.dtype.char in "?Bb"
    return is_bytes and mask.shape == a.shape and _has_rows(mask) and _has_rows(a)


def _has_rows(array: Array) -> bool:
    """Whether it is read quickly in C order."""
    return array.flags.c_contiguous or array.strides[-1] == array.itemsize


def _could_be_edges(bins: Any) -> bool:
    is_row = type(bins) is np.ndarray and bins.ndim == 1 and len(bins) >= 2
    return is_row and bins.flags.c_contiguous and bins.flags.aligned
