"""The least and greatest value of an array, by the native kernel."""

import numpy as np

from .. import _imkern_native as native
from .arrays import Array, Extrema


def extrema_on(workers: int) -> Extrema:
    def extrema(values: Array, mask: Array | None) -> Array:
        is_shared = mask is not None and 0 in mask.strides
        if values.ndim > 1 and (is_shared or not values.flags.c_contiguous):
            axes = memory_order(values)
            if mask is not None and mask.strides[axes[-1]] == 0 and values.shape[axes[-1]] <= 4:
                # A few channels that share a mask are read one by one, which spares repeating it.
                axes.insert(0, axes.pop())
            values, mask = values.transpose(axes), None if mask is None else mask.transpose(axes)
        out = np.empty(2, values.dtype)
        return out if native.extrema(values, mask, out, workers) else out[:0]

    return extrema


def memory_order(array: Array) -> list[int]:
    """Return the axes from the longest stride to the shortest."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))
