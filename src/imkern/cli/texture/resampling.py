"""Resampling an image and its regions to another pixel size, in IBSI's way. By SciPy.

The new grid has the same centre as the old, and is just large enough to cover it. A region has the
new pixels at which its mask, interpolated linearly, is at least a half. Only the box round the
regions is resampled.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array, check_fits
from ..._io.grids import pixel_sizes
from ..._io.labels import Sheet
from ..._io.layers import PLANE, Layer
from ..._io.raster import Block, Window, both
from .table_options import INTERPOLATIONS

# A file may hold its pixel size as float32, which is good to about this many digits.
_SIZE_DIGITS = 6
# Results are rounded to these decimals before they are compared with a half, which is a common tie.
_DECIMALS = 8
# How many old pixels beyond a box bear on it, by order. A cubic spline's weights fall by 3.7 at
# each pixel, and so are below float64's rounding after 28.
_REACH = {0: 1, 1: 1, 3: 30}
_LONGEST_SIDE = 2**31


class Grid(NamedTuple):
    """New pixel i lies at `first + i * steps` among the old ones, along each axis."""

    shape: tuple[int, ...]
    first: Array
    steps: Array

    @classmethod
    def for_layer(cls, layer: Layer, sizes: Sequence[float]) -> "Grid":
        known, wanted = pixel_sizes(layer.raster.grid), dict(zip("xyz", sizes, strict=False))
        steps = np.ones(len(layer.shape))
        # The depth of a volume counts as z, whatever its file calls it.
        for place, axis in enumerate(layer.space):
            if size := wanted.get(axis if axis in PLANE else "z"):
                if not 0 < known.get(axis, 0) < math.inf:
                    raise ValueError(
                        f"{layer.raster.path}: doesn't give its pixels' size along {axis}, which "
                        "--resample needs; use a medical format or a georeferenced raster"
                    )
                steps[place] = size / float(f"{known[axis]:.{_SIZE_DIGITS}g}")
        old = np.array(layer.shape)
        if (steps < old / _LONGEST_SIDE).any():
            raise ValueError(f"{layer.raster.path}: give --resample a larger size")
        new = np.ceil(np.round(old / steps, _DECIMALS)).clip(min=1)
        return cls(tuple(map(int, new)), ((old - 1) - (new - 1) * steps) / 2, steps)

    def near(self, old: Window) -> Window:
        """Return the new pixels that are within a pixel of a box of old ones."""
        return tuple(
            slice(
                min(max(math.floor((part.start - 1 - first) / step), 0), side - 1),
                min(max(math.ceil((part.stop - first) / step) + 1, 1), side),
            )
            for part, side, first, step in zip(old, *self, strict=True)
        )

    def source(self, new: Window, reach: int) -> Window:
        """Return the old pixels within this reach of a box of new ones."""
        return tuple(
            slice(
                max(math.floor(first + part.start * step) - reach, 0),
                math.ceil(first + (part.stop - 1) * step) + reach + 1,
            )
            for part, first, step in zip(new, self.first, self.steps, strict=True)
        )

    def sample(self, values: Array, old: Window, new: Window, order: int = 1) -> Array:
        """Interpolate `values`, which are those of the box `old`, on the box `new`."""

        corner = self.first + self.steps * _starts(new) - _starts(old)
        return ndimage.affine_transform(
            values.astype(float),
            np.diag(self.steps),
            corner,
            _shape(new),
            order=order,
            mode="nearest",
        )

    def half_covered(self, mask: Array, old: Window, new: Window) -> Array:
        return self.sample(mask, old, new).round(_DECIMALS) >= 0.5


class Resampler:
    """Brings a layer's regions, mask and values to the new grid."""

    def __init__(
        self, layer: Layer, sheets: list[Sheet], sizes: Sequence[float], interpolation: str | None
    ) -> None:
        self._grid = Grid.for_layer(layer, sizes)
        self._order = INTERPOLATIONS[interpolation or "linear"]
        self._sheets = sheets
        labelled = np.logical_or.reduce([sheet.labels > 0 for sheet in sheets])
        (around,) = _boxes(labelled.view(np.uint8), 1)
        self._box = self._grid.near(around or (slice(0, 1),) * labelled.ndim)
        check_fits((4, *_shape(self._box)), float, "give --resample a larger size")

    def sheets(self) -> list[Sheet]:
        """Two regions may each cover just half of a new pixel, and then need separate sheets."""
        pictures: list[Array] = []
        numbers: list[list[int]] = []
        for sheet in self._sheets:
            # Boxes are listed for every label up to the greatest, so they are found by rank.
            ranks = np.zeros(sheet.labels.shape, np.int32)
            labelled = sheet.labels > 0
            ranks[labelled] = np.searchsorted(sheet.numbers, sheet.labels[labelled]) + 1
            for number, box in zip(sheet.numbers, _boxes(ranks, len(sheet.numbers)), strict=True):
                place, region = self._region(sheet.labels, number, box)
                free = (n for n, drawn in enumerate(pictures) if not drawn[place][region].any())
                if (chosen := next(free, len(pictures))) == len(pictures):
                    pictures.append(np.zeros(_shape(self._box), sheet.labels.dtype))
                    numbers.append([])
                pictures[chosen][place][region] = number
                numbers[chosen].append(number)
        return [Sheet(*pair) for pair in zip(pictures, map(np.sort, numbers), strict=True)]

    def mask(self, mask: Array) -> Array:
        old = self._grid.source(self._box, 1)
        return self._grid.half_covered(mask[old], old, self._box)

    def values(self, block: Block) -> Block:
        """Whole numbers stay whole. A new pixel is missing if it is next to a missing old one."""
        old = self._grid.source(self._box, _REACH[self._order])
        values, valid = block.values[old], None if block.valid is None else block.valid[old]
        if valid is not None:
            values = _with_gaps_filled(values, valid)
            gaps = self._grid.sample(~valid, old, self._box, min(self._order, 1))
            valid = both(gaps.round(_DECIMALS) == 0, None)
        sampled = self._grid.sample(values, old, self._box, self._order)
        return Block(np.rint(sampled.round(_DECIMALS)) if _is_whole(block) else sampled, valid)

    def _region(self, labels: Array, number: int, box: Window | None) -> tuple[Window, Array]:
        """Return a part of the resampled box, and the region's mask in it."""
        if box is None:
            return (slice(0, 0),) * labels.ndim, np.zeros((0,) * labels.ndim, bool)
        new = self._grid.near(box)
        old = self._grid.source(new, 1)
        place = tuple(
            slice(part.start - whole.start, part.stop - whole.start)
            for part, whole in zip(new, self._box, strict=True)
        )
        return place, self._grid.half_covered(labels[old] == number, old, new)


def _boxes(labels: Array, greatest: int) -> list[Window | None]:

    return ndimage.find_objects(labels, greatest)


def _with_gaps_filled(values: Array, valid: Array) -> Array:
    """A gap takes the nearest value, so that a spline doesn't ring round it."""

    if not valid.any():
        return np.zeros_like(values)
    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    return values[tuple(nearest)]


def _is_whole(block: Block) -> bool:
    """CT is in whole Hounsfield units, even where its file stores them as floats."""
    if block.values.dtype.kind != "f":
        return True
    is_whole = block.values == np.rint(block.values)
    return bool(is_whole.all(where=True if block.valid is None else block.valid))


def _starts(box: Window) -> Array:
    return np.array([part.start for part in box])


def _shape(box: Window) -> tuple[int, ...]:
    return tuple(part.stop - part.start for part in box)
