"""Regional maxima by two dilations and a binary flood, for neighbours that are mutual.

A pixel with no higher neighbour is a *top*. Tops that touch are equal, so a set of them is a whole
plateau, and a maximum, unless one has an equal neighbour that is no top. That one *leaks*, and
the flood takes away every top that is joined to it.
"""

import math

import numpy as np

from .._core.arrays import Array, dtype_limits, without_half
from .._core.extrema import memory_order
from .._core.halos import Box, with_halo
from .._core.threads import parallel_for
from ._api import flat_filter
from ._args import Image
from ._reconstruction import spread

_BAND_BYTES = 2**19  # for the passes over a band to find it in the cache
_LEAST_BAND = 8  # times its halo


def are_mutual(neighbours: Array) -> bool:
    """Whether each pixel is a neighbour of its own neighbours."""
    is_centred = all(side % 2 for side in neighbours.shape)
    return is_centred and np.array_equal(neighbours, np.flip(neighbours))


def highest_plateaus(image: Image, neighbours: Array, threads: int) -> Array:
    """Mark the plateaus with no higher neighbour, but for any at the dtype's lowest value."""
    pixels = without_half(image.pixels)
    around = neighbours.copy()
    around[tuple(side // 2 for side in around.shape)] = True
    tops, leaks = np.empty_like(pixels, bool), np.empty_like(pixels, bool)
    reach = [2 * (side // 2) for side in around.shape]
    bands = cut_into_bands(pixels, reach)

    def mark(band: Box) -> None:
        grown, own = with_halo(band, reach, pixels.shape)
        part = Image(pixels[grown], None if image.valid is None else image.valid[grown], None)
        is_top, meets_equal = _compare(part, around, threads if len(bands) < threads else 1)
        tops[band] = is_top[own]
        np.logical_and(is_top[own], meets_equal[own], out=leaks[band])

    parallel_for(mark, bands, threads if len(bands) >= threads else 1)
    # A missing pixel comes back as it is in `tops`, so it is left unmarked too.
    tops ^= spread(leaks, image.holding(tops), neighbours, "dilation", threads)
    return tops


def cut_into_bands(pixels: Array, reach: list[int]) -> list[Box]:
    """Cut the axis that is outermost in memory, for bands that will have halos of this reach."""
    axis = next((axis for axis in memory_order(pixels) if pixels.shape[axis] > 1), 0)
    side, whole = pixels.shape[axis], [slice(0, side) for side in pixels.shape]
    length = max(
        math.ceil(side * _BAND_BYTES / max(pixels.nbytes, 1)), _LEAST_BAND * reach[axis], 1
    )
    cuts = [slice(start, min(start + length, side)) for start in range(0, side, length)]
    return [(*whole[:axis], cut, *whole[axis + 1 :]) for cut in cuts]


def _compare(image: Image, around: Array, threads: int) -> tuple[Array, Array]:
    """Return the tops, and where a pixel is the highest of those round it that aren't tops."""
    pixels = image.pixels
    is_top = flat_filter(image, around, ("dilation",), threads) == pixels
    others = flat_filter(image.holding(_lowest_at(is_top, pixels)), around, ("dilation",), threads)
    return is_top, others == pixels


def _lowest_at(where: Array, pixels: Array) -> Array:
    """As np.where with the dtype's lowest value, which is slow if the choices are scattered."""
    bits = pixels.view(f"i{pixels.itemsize}")
    lowest = np.array(dtype_limits(pixels.dtype)[0], pixels.dtype).view(bits.dtype)
    all_ones_elsewhere = where.view(np.int8) - np.int8(1)
    if lowest == 0:
        return (bits & all_ones_elsewhere).view(pixels.dtype)
    chosen = bits ^ lowest
    chosen &= all_ones_elsewhere
    chosen ^= lowest
    return chosen.view(pixels.dtype)
