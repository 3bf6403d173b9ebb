"""Putting a mask in the same order of memory as its values."""

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order

# Along a shorter axis than this, transposing gains nothing.
_SHORTEST_SIDE = 16


def laid_out_like(values: Array, mask: Array | None, workers: int) -> Array | None:
    """Return the mask, or a copy in the values' order if it lies across their grain.

    That is so of a Fortran volume with a C mask, where the mask would take far the longer to read.
    """
    if mask is None or (mask.flags.c_contiguous and values.flags.c_contiguous):
        return mask
    order = memory_order(values)
    source = mask.transpose(order)
    if 0 in source.strides or 1 not in source.strides[:-1] or source.size == 0:
        return mask
    grain = source.strides.index(1)
    if min(source.shape[grain], source.shape[-1]) < _SHORTEST_SIDE:
        return mask
    copy = np.empty(source.shape, bool)
    native.reorder_mask(source, grain, copy, workers)
    return copy.transpose(np.argsort(order))
