"""Checked pixels in the form that the co-occurrence kernels read."""

import math
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._core.extrema import extrema_on
from ._args import LEVELS_HELD, Pixels, check_grey_levels, level_dtype
from ._args_quantize import Grading
from ._levels import Stack, levels_in_range


class Texture(NamedTuple):
    """Contiguous (channels, planes, rows, columns). A mask that they share has one channel."""

    image: Array
    mask: Array | None
    offsets: Array
    levels: int

    def channel(self, number: int) -> "Texture":
        """One of them, without the first axis."""
        mask = None if self.mask is None else self.mask[number % len(self.mask)]
        return self._replace(image=self.image[number], mask=mask)

    def slices_as_channels(self) -> "Texture":
        image, mask = (
            None if a is None else a.reshape(len(a) * a.shape[1], 1, *a.shape[2:]) for a in self[:2]
        )
        assert image is not None
        return self._replace(image=image, mask=mask)


def read_texture(pixels: Pixels, workers: int, first_level: int = 0) -> Texture:
    """Read the pixels as grey levels from 0. Those that are so already aren't copied."""
    image, mask, offsets, levels, limits, _ = pixels
    if limits is None:
        if first_level or levels < LEVELS_HELD.get(image.dtype.char, math.inf):
            check_grey_levels(pixels, first_level, extrema_on(workers))
        if first_level or image.dtype != level_dtype(levels):
            limits = (first_level, first_level + levels)
    elif limits == (0, levels) and image.dtype == np.uint8 and levels == 256:
        limits = None
    if limits is not None:
        image = levels_in_range(Stack.of(image, mask), Grading(levels, limits), workers)[0]
    if mask is not None:
        mask = np.ascontiguousarray(with_four_axes(mask, pixels))
    return Texture(
        np.ascontiguousarray(with_four_axes(image, pixels, False)), mask, offsets, levels
    )


def with_four_axes(array: Array, pixels: Pixels, shareable: bool = True) -> Array:
    """Lay out an array that is like the pixels' image as a texture's is."""
    if pixels.channel_axis is None:
        return array[None, None] if array.ndim == 2 else array[None]
    array = array[:1] if shareable and array.strides[0] == 0 else array
    return array[:, None] if array.ndim == 3 else array
