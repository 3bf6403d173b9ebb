"""The least and greatest value of an array, by the native kernel."""

import numpy as np

from .. import _imkern_native as native
from .arrays import Array, Extrema


def extrema_on(workers: int) -> Extrema:
    def extrema(values: Array, mask: Array | None) -> Array:
        if values.ndim > 1 and not values.flags.c_contiguous:
            axes = memory_order(values)
            values, mask = values.transpose(axes), None if mask is None else mask.transpose(axes)
        out = np.empty(2, values.dtype)
        return out if native.extrema(values, mask, out, workers) else out[:0]

    return extrema


def memory_order(array: Array) -> list[int]:
    """Return the axes from the longest stride to the shortest."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))
