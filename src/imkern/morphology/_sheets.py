"""Filtering a volume by a large footprint one sheet of it at a time, to bound the working memory.

The native filter keeps all that a footprint spans. For a large ball that is dozens of planes, with
a table for each few of its rows. A sheet spans only some rows of one plane.
"""

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order

# A footprint whose box holds up to so many bytes of the image keeps about 2 MB when taken whole,
# which is faster. That is a ball of radius 15 for uint8, and of radius 30 for bool.
_LARGEST_WHOLE = 31**3


def axis_of_sheets(pixels: Array, footprint: Array) -> int | None:
    """Return the axis across which to cut a footprint, or None if it is better left whole."""
    bytes_each = 1 / 8 if pixels.dtype == bool else pixels.itemsize
    if footprint.size * bytes_each <= _LARGEST_WHOLE:
        return None
    reaching = [axis for axis in memory_order(pixels) if footprint.shape[axis] > 1]
    # A box needs few tables, and taken whole its cost hardly depends on its size.
    return None if len(reaching) < 3 or footprint.all() else reaching[0]


def by_sheets(pixels: Array, footprint: Array, method: str, axis: int, threads: int) -> Array:
    """Erode or dilate. Each sheet filters the planes that it sees, and merges the result."""
    out = np.empty_like(pixels)
    planes, results, sheets = (np.moveaxis(array, axis, 0) for array in (pixels, out, footprint))
    origin, depth = len(sheets) // 2, len(planes)

    def apply(number: int, seen: slice, own: slice) -> None:
        sheet, merges = np.ascontiguousarray(sheets[number][None]), number != origin
        native.extreme_filter(planes[seen], None, sheet, results[own], method, merges, threads)

    apply(origin, slice(None), slice(None))
    for number, sheet in enumerate(sheets):
        step = number - origin if method == "erosion" else origin - number
        if 0 < abs(step) < depth and sheet.any():
            ahead, behind = slice(abs(step), None), slice(depth - abs(step))
            apply(number, *((ahead, behind) if step > 0 else (behind, ahead)))
    return out
