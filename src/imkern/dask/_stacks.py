"""Scenes as stacks of channels, and the chunks in which their pairs of pixels are counted.

Each chunk is read with a halo after it, and counts the pairs whose bounding boxes begin in it.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.arrays import Array, as_mask, split_masked, without_half
from .._core.halos import Box
from ..texture._args import Pixels
from ..texture._levels import Stack
from ..texture._textures import Texture
from ._chunks import Lazy, at_least, specimen, with_halos


def native_dtype(image: Lazy) -> np.dtype[Any]:
    """That of `stack_of` a chunk."""
    return stack_of(np.empty(0, image.dtype), None).image.dtype


def stack_of(block: Array, mask: Array | None) -> Stack:
    values, used = split_masked(block, "image")
    return Stack(without_half(values), as_mask(mask, values.shape, used))


def settings_of(pixels: Pixels) -> Pixels:
    """What a task needs, without the whole scene's graph."""
    return pixels._replace(image=specimen(pixels.image), mask=None)


def with_pair_halos(pixels: Pixels, *others: Lazy) -> tuple[Any, list[Lazy]]:
    """Return the chunks' own lengths, and the image, the mask and any others with their halos.

    All are (channels, planes, rows, columns), and the others may have one channel for all.
    """
    steps = np.abs(pixels.offsets)
    reach = [0, *steps[(steps < pixels.sides).all(axis=1)].max(axis=0, initial=0).tolist()]
    image = at_least(pixels.image, reach)
    after = [depth * (count > 1) for depth, count in zip(reach, image.numblocks, strict=True)]

    def extended(array: Lazy) -> Lazy:
        channels = image.chunks[0] if len(array) == len(image) else -1
        return with_halos(array.rechunk((channels, *image.chunks[1:])), [0] * len(after), after)

    arrays = (image, pixels.mask, *others)
    return image.chunks, [None if array is None else extended(array) for array in arrays]


def signed_parts(texture: Texture, own: Sequence[int]) -> Iterator[tuple[int, Box, Texture]]:
    """Yield the parts of a chunk whose pairs, added or taken away, come to the chunk's own.

    Those are all its pairs, less the ones that lie wholly in the halo along some axis.
    """
    sides = zip(own, texture.image.shape[1:], strict=True)
    for corner in itertools.product(*((0, n) if n < side else (0,) for n, side in sides)):
        box = (slice(None), *(slice(start, None) for start in corner))
        image = np.ascontiguousarray(texture.image[box])
        mask = None if texture.mask is None else np.ascontiguousarray(texture.mask[box])
        longest = np.array(image.shape[1:])
        offsets = np.clip(texture.offsets, -longest, longest)
        yield (-1) ** sum(map(bool, corner)), box, Texture(image, mask, offsets, texture.levels)
