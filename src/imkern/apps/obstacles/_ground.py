"""What a tile holds at each scale, and how much of that is usual for the ground there."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from ..._core.arrays import Array
from ...morphology._api import dilate, erode, opening
from ...morphology._footprints import disk, line
from ._tiles import FINE, SIZE, Tile, shrunk

# Gaussian blurs, half an octave apart. A band is the difference between two neighbours.
SIGMAS = 1.25 * np.sqrt(2) ** np.arange(5)

_CELL = SIZE // 2  # levels change slowly, so they are found for squares of this side
_PATCH = disk(4)  # in cells: wider than a few objects side by side
_STRIPS = [line(21, angle) for angle in np.arange(8) * np.pi / 8]  # longer than a few in a row
_NOTHING = 0.001  # a share of the field too small to take a mean over
_MOST_TEXTURE = 1  # or a sharp edge on smooth ground would outweigh the object within it
_LEAST_GRAIN = 0.004  # half a grey level, on ground of middle grey


class Scales(NamedTuple):
    """The layers are a tile's colours, and then its texture: the logarithm of its grain."""

    smooth: Array  # (layers, rows, columns), under the least blur
    bands: list[Array]  # each like `smooth`, the finest first
    grain: Array  # how much neighbouring pixels of the fine grey differ


def split(tile: Tile) -> Scales:
    grain = _grain(tile)
    texture = np.log(grain / typical(grain, tile.field)).clip(-_MOST_TEXTURE, _MOST_TEXTURE)
    layers = np.concatenate([tile.colours, [texture * tile.field]])
    blurs = _blurred(layers, tile.field)
    return Scales(blurs[0], [finer - coarser for finer, coarser in pairwise(blurs)], grain)


def _blurred(layers: Array, field: Array) -> Array:
    """Return the layers under each blur. Only the field takes part in a mean."""
    rows, columns = field.shape
    padded = [fft.next_fast_len(side + round(4 * SIGMAS[-1]), real=True) for side in field.shape]
    frequencies = np.add.outer(fft.fftfreq(padded[0]) ** 2, fft.rfftfreq(padded[1]) ** 2)
    # The exponent is limited because arithmetic on numbers near underflow is slow.
    exponents = (np.maximum(-2 * (np.pi * sigma) ** 2 * frequencies, -30) for sigma in SIGMAS)
    gaussians = [np.exp(exponent, dtype=np.float32) for exponent in exponents]

    def sums(layer: Array) -> Iterator[Array]:
        spectrum = fft.rfft2(layer.astype(np.float32, copy=False), padded)
        for gaussian in gaussians:
            yield fft.irfft2(spectrum * gaussian, padded, overwrite_x=True)[:rows, :columns]

    covers = [np.maximum(cover, _NOTHING) for cover in sums(field)]
    blurs = np.empty((len(SIGMAS), *layers.shape), np.float32)
    for number, layer in enumerate(layers):
        for blur, total, cover in zip(blurs, sums(layer), covers, strict=True):
            np.divide(total, cover, out=blur[number])
    return blurs


def _grain(tile: Tile) -> Array:
    grey = tile.fine_grey
    around = np.pad(grey, 1, "edge")
    neighbours = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    # At the field's edge, the difference would be that of the edge.
    inner = erode(tile.fine_field, disk(1), workers=1)
    sums = shrunk(np.abs(grey - neighbours / 4) * inner, FINE)
    return _mean_within(sums, shrunk(inner, FINE)) + _LEAST_GRAIN


def _mean_within(sums: Array, cover: Array) -> Array:
    """Return sums / cover, and where nothing is covered, the nearest value that there is."""
    means, missing = sums / np.maximum(cover, _NOTHING), cover < _NOTHING
    if not missing.any() or missing.all():
        return means
    nearest = ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True)
    return means[*nearest]


def usual(strength: Array, field: Array) -> Array:
    """Return the level that a strength keeps up over a wide patch, or along a long strip.

    An opening takes away what objects add, even several together. Unlike a wide mean, it keeps a
    hedge or a track at its full level, and doesn't spread that level over the field beside it.
    """
    cells = _mean_within(shrunk(strength * field, _CELL), shrunk(field, _CELL))
    cells = ndimage.gaussian_filter(cells, 1)
    level = opening(cells, _PATCH, workers=1)
    for strip in _STRIPS:
        np.maximum(level, opening(cells, strip, workers=1), out=level)
    rows, columns = field.shape
    box = 0, 0, columns / _CELL, rows / _CELL
    return np.asarray(
        Image.fromarray(level).resize((columns, rows), Image.Resampling.BILINEAR, box)
    )


def typical(layer: Array, field: Array, quantile: float = 0.5) -> float:
    """Return the median, or another quantile, of a sample of the field."""
    inside = layer[field]
    return float(np.quantile(inside[:: len(inside) // 40_000 + 1], quantile))


def peaks(heights: Array, radius: int, least: float) -> Array:
    """Return (n, 2) places that are at least so high, and the highest within a radius."""
    highest = dilate(heights, disk(radius), workers=1)
    return np.argwhere((heights == highest) & (heights >= least))
