"""Cutting a picture into tiles, each resized so that an object has a standard width.

Every length in the default detector is in the pixels of such a tile.
"""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..._core.arrays import Array
from ...morphology._api import erode
from ...morphology._footprints import disk

SIZE = 8  # an object's diameter
FINE = 2  # edges and grain are judged in a copy with this many times the resolution

_LONGEST_SIDE = 80 * SIZE  # enough ground for its statistics, in about 100 MB of working arrays
_MARGIN = 4 * SIZE  # so that an object at a seam has ground on all sides
_SEAM = 2  # two tiles may place one object this far apart
_LEAST_COVER = 0.75  # how much of a resized pixel must lie in the field
_BRIGHTEST = 20  # times the ground, so that a wild pixel can't swamp the sums round it


class Window(NamedTuple):
    """The corners of a tile, and of the part of it that no other tile answers for."""

    start: Array
    stop: Array
    own_start: Array
    own_stop: Array

    def owns(self, places: Array) -> Array:
        """Tell which of the tile's places it answers for."""
        low, high = self.own_start - self.start - _SEAM, self.own_stop - self.start + _SEAM
        return ((places >= low) & (places < high)).all(axis=1)


class Tile(NamedTuple):
    """Values are about 1 on usual ground whatever the exposure, and 0 off the field."""

    colours: Array  # (1 or 3, rows, columns)
    field: Array
    inner_field: Array  # less its outermost pixels, whose gradient is that of the field's edge
    fine_grey: Array  # FINE times the rows and columns
    fine_field: Array


def windows(shape: Array) -> list[Window]:
    """Cover a resized picture of this shape with tiles of one size."""
    spans = []
    for side in shape:
        cuts = np.linspace(0, side, math.ceil(side / _LONGEST_SIDE) + 1).astype(int)
        spans.append(list(pairwise(cuts)))
    corners = (np.transpose(pair) for pair in product(*spans))
    return [
        Window(np.maximum(start - _MARGIN, 0), np.minimum(stop + _MARGIN, shape), start, stop)
        for start, stop in corners
    ]


def cut(values: Array, mask: Array | None, window: Window, step: Array) -> Tile | None:
    """Return a window's tile, or None if it is off the field. A tile's pixel spans `step`."""
    start, stop = window.start * step, np.minimum(window.stop * step, values.shape[:2])
    first, last = np.floor(start).astype(int), np.ceil(stop).astype(int)
    part = np.s_[first[0] : last[0], first[1] : last[1]]
    box = (*(start - first)[::-1], *(stop - first)[::-1])
    inside = None if mask is None or mask[part].all() else mask[part]

    layers, shape = np.moveaxis(values[part], 2, 0), FINE * (window.stop - window.start)
    if inside is None:
        light = np.stack([_resized(layer, shape, box) for layer in layers])
        fine_field = np.ones(shape, bool)
    else:
        cover = _resized(inside, shape, box)
        light = np.stack([_resized(np.where(inside, layer, 0), shape, box) for layer in layers])
        light /= np.maximum(cover, _LEAST_COVER)
        fine_field = cover > _LEAST_COVER

    field = shrunk(fine_field, FINE) == 1
    inner_field = erode(field, disk(1), workers=1)
    if not inner_field.any():
        return None
    black, usual = _exposure(light[:, ::FINE, ::FINE][:, field])
    light -= black
    light /= usual
    light.clip(0, _BRIGHTEST, out=light)
    colours = np.stack([shrunk(layer, FINE) for layer in light]) * field
    return Tile(colours, field, inner_field, light.mean(axis=0) * fine_field, fine_field)


def shrunk(layer: Array, factor: int) -> Array:
    """Return the float32 means of squares of this side."""
    return np.asarray(Image.fromarray(layer.astype(np.float32, copy=False)).reduce(factor))


def _resized(layer: Array, shape: Array, box: tuple[float, ...] | None = None) -> Array:
    """Return float32. `box` is the part to take: left, top, right and bottom."""
    image = Image.fromarray(np.ascontiguousarray(layer, np.float32))
    size = int(shape[1]), int(shape[0])
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, box))  # type: ignore[arg-type]


def _exposure(light: Array) -> tuple[float, float]:
    """Return black, and how far above it the ground usually is. A few wild pixels don't count."""
    darkest, median = np.quantile(light[:, :: light.shape[1] // 10_000 + 1], [0.001, 0.5])
    black = min(float(darkest), 0)
    return black, float(median) - black or float(light.mean()) - black or 1
