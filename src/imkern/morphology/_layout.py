"""Arranging an image's axes for the native kernels."""

from collections.abc import Callable

import numpy as np

from .._core.arrays import Array, without_half
from .._core.extrema import memory_order

_WIDEST_VECTOR = 64  # bytes


def along_best_axis(
    kernel: Callable[..., None], image: Array, others: list[Array | None], footprint: Array
) -> Array:
    """Call `kernel(image, *others, footprint, out)` with the axis that vectorises best put last."""
    wide = without_half(image)
    out = np.empty_like(wide)
    if out.size:
        # Keep the order of memory, except that axes too short to fill vectors go first.
        def room(axis: int) -> int:
            return min(out.shape[axis] * out.itemsize, _WIDEST_VECTOR + 1)

        axes = sorted(memory_order(out), key=room)
        arranged = [None if a is None else without_half(a).transpose(axes) for a in (wide, *others)]
        kernel(*arranged, np.ascontiguousarray(footprint.transpose(axes)), out.transpose(axes))
    return out.astype(image.dtype, copy=False)
