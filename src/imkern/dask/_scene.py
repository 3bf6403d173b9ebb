"""A lazy image for morphology, with its gaps and channels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, masked_like
from ..morphology._args import Image, check_image
from ._chunks import Lazy, as_lazy, is_masked, lazy_mask, map_halos, meta, specimen


class Scene(NamedTuple):
    """Pixels are missing where the mask is False, and where a chunk is masked."""

    pixels: Lazy
    mask: Lazy | None
    channel_axis: int | None

    @property
    def outline(self) -> Image:
        """An image of this shape that takes no memory, to check other arguments against."""
        zeros = np.broadcast_to(specimen(self.pixels), self.pixels.shape)
        return Image(zeros, None, self.channel_axis)

    def holding(self, pixels: Lazy) -> "Scene":
        return self._replace(pixels=pixels)

    def map(self, function: Callable[..., Array], *others: Lazy, dtype: Any = None) -> Lazy:
        """Call ``function(image, *others)`` on each chunk. The result is masked where it is."""
        dtype = self.pixels.dtype if dtype is None else dtype
        return da.map_blocks(
            partial(_on_chunk, function, self.channel_axis),
            self.pixels,
            self.mask,
            *others,
            meta=meta(self.pixels, dtype, masked=is_masked(self.pixels)),
        )

    def map_halos(
        self,
        function: Callable[[Image], Array],
        depths: Sequence[int],
        leading: tuple[int, ...] = (),
    ) -> Lazy:
        """The same with halos, for a function that may put axes of the shape `leading` in front."""
        block = partial(_on_chunk, function, self.channel_axis)
        arrays = [self.pixels, self.mask]
        return map_halos(block, arrays, depths, self.pixels.dtype, leading, is_masked(self.pixels))


def as_scene(
    image: ArrayLike, mask: ArrayLike | None, channel_axis: int | None, name: str = "image"
) -> Scene:
    pixels = as_lazy(image, name)
    axis = check_image(specimen(pixels), None, channel_axis, name).channel_axis
    return Scene(pixels, lazy_mask(mask, pixels, axis), axis)


def _on_chunk(
    function: Callable[..., Array],
    channel_axis: int | None,
    chunk: Array,
    mask: Array | None,
    *others: Array,
) -> Array:
    result = function(check_image(chunk, mask, channel_axis), *map(np.asarray, others))
    return masked_like(result, chunk)
