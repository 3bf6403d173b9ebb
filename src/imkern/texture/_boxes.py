"""Confining the work to the box that a mask or labels occupy.

This comes before the arguments are checked, since checks read pixels too. Arrays that it doesn't
understand it leaves whole, for the checks to accept or refuse.
"""

import math
import mmap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.channels import spatial_shape
from .._core.extrema import memory_order
from .._core.halos import Box
from ._args_features import check_window

# A smaller image is quickly done whole.
_FEWEST_PIXELS = 2**15
# A box is copied to make it contiguous, which a larger share of the image wouldn't repay.
# Maps are copied too, and their kernel passes over masked tiles for itself.
_LARGEST_SHARE, _LARGEST_SHARE_OF_MAPS = 1 / 2, 1 / 8
# Fewer NaN are written more quickly than pages of them can be shared.
_FEWEST_SHARED_NANS = 2**22


class Crop(NamedTuple):
    box: Box  # within one channel
    channel_axis: int | None
    shape: tuple[int, ...]  # of the whole image

    def of(self, array: Any) -> Any:
        """Cut an image, or a mask or labels for it, or None. An axis of length 1 is kept."""
        if array is None:
            return None
        box = list(self.box)
        if self.channel_axis is not None and array.ndim > len(box):
            box.insert(self.channel_axis, slice(None))
        parts = zip(box, array.shape, strict=True)
        return array[tuple(part if side > 1 else slice(None) for part, side in parts)]

    def uncut(self, maps: dict[str, Array]) -> dict[str, Array]:
        """Put maps of the box into maps of the whole image, which are NaN elsewhere."""
        whole = _nans((len(maps), *self.shape))
        for target, found in zip(whole, maps.values(), strict=True):
            self.of(target)[...] = found
        return dict(zip(maps, whole, strict=True))


def find_crop(
    image: Any,
    axis: int | None,
    cover: Any,
    workers: int,
    others: Sequence[Any] = (),
    window: Any = None,
) -> Crop | None:
    """Return the box round the non-zero pixels of `cover`, if that is worth cutting out.

    Without a cover, a masked image is its own. `others` are to be cut too. A box for maps holds
    a whole `window` if the image does, since the precision of their sums follows its area.
    """
    if not isinstance(image, np.ndarray) or image.size < _FEWEST_PIXELS:
        return None
    if cover is None and np.ma.is_masked(image):
        cover = ~np.ma.getmaskarray(image)
    sides = spatial_shape(image.shape, axis)
    if cover is None or len(sides) not in (2, 3):
        return None
    if not all(_fits(array, image.shape, sides) for array in (cover, *others)):
        return None

    ends = _ends_of_nonzero(np.asarray(cover), workers)
    if axis is not None and cover.ndim == image.ndim:
        del ends[axis]
    radii = (0, 0, 0) if window is None else check_window(window, sides)
    box = tuple(map(_at_least, ends, [2 * radius + 1 for radius in radii[-len(sides) :]], sides))
    share = math.prod(part.stop - part.start for part in box) / math.prod(sides)
    largest = _LARGEST_SHARE if window is None else _LARGEST_SHARE_OF_MAPS
    return Crop(box, axis, image.shape) if share <= largest else None


def _nans(shape: tuple[int, ...]) -> Array:
    if (count := math.prod(shape)) >= _FEWEST_SHARED_NANS:
        pages = mmap.mmap(-1, count * np.dtype(np.float32).itemsize, access=mmap.ACCESS_COPY)
        if native.share_nans(out := np.frombuffer(pages, np.float32)):
            return out.reshape(shape)
    return np.full(shape, np.nan, np.float32)


def _fits(array: Any, shape: tuple[int, ...], sides: tuple[int, ...]) -> bool:
    if not isinstance(array, np.ndarray):
        return array is None
    is_real = array.dtype.kind in "biuf" and array.itemsize <= 8
    return is_real and array.shape in (shape, sides)


def _ends_of_nonzero(cover: Array, workers: int) -> list[tuple[int, int]]:
    """Return where the box begins and ends along each axis. The array is read as it is stored."""
    repeats = [stride == 0 for stride in cover.strides]
    stored = cover[tuple(slice(1 if repeated else None) for repeated in repeats)]
    order, found = memory_order(stored), np.empty((4, 2), np.int64)
    bits = stored.transpose(order).view(f"u{cover.itemsize}")
    native.bounding_box(bits[(None,) * (4 - cover.ndim)], found, workers)
    ends = dict(zip(order, map(tuple, found[-cover.ndim :].tolist()), strict=True))
    return [(0, side) if repeats[n] else ends[n] for n, side in enumerate(cover.shape)]


def _at_least(ends: tuple[int, int], least: int, side: int) -> slice:
    length = min(max(ends[1] - ends[0], least), side)
    start = min(ends[0], side - length)
    return slice(start, start + length)
