"""A pattern or a background, with the part of it that counts."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage

from ..._core.arrays import Array, as_mask, real
from .._pictures import check_picture
from ._lab import to_lab

Window = tuple[slice, slice]
LONGEST = 1024  # by default, the pattern's pixels along a larger background
_LEAST_PIXELS = 64
_SAMPLE = 8192
# Structure is measured on at most this many squares, of this many of the pattern's pixels a side.
_WINDOWS, _WINDOW = 16, 512


@dataclass(frozen=True, eq=False)
class Surface:
    rgb: Array
    used: Array
    scale: float  # its pixels to one of the pattern's

    @classmethod
    def checked(
        cls, image: ArrayLike, mask: ArrayLike | None, scale: float | None, name: str
    ) -> "Surface":
        picture = check_picture(image, name, least=8)
        shape = picture.values.shape[:2]
        used = as_mask(mask, shape, picture.present)
        scale = max(1, max(shape) / LONGEST) if scale is None else real(scale, "scale", least=0.1)
        surface = cls(picture.rgb(), np.ones(shape, bool) if used is None else used, scale)
        if (
            np.count_nonzero(surface.used) < _LEAST_PIXELS * scale**2
            or not surface.resampled[1].any()
        ):
            raise ValueError(f"{name} has too few pixels left, after its mask and any transparency")
        return surface

    @cached_property
    def sample(self) -> Array:
        """Pixels in use, spread evenly but in step with no period of the picture."""
        places = _spread(np.flatnonzero(self.used), _SAMPLE)
        return self.rgb[np.unravel_index(places, self.used.shape)]

    @property
    def is_large(self) -> bool:
        return self.used.size / self.scale**2 > _WINDOWS * _WINDOW**2

    @cached_property
    def resampled(self) -> tuple[Array, Array]:
        """The picture and its mask, in the pattern's pixels and cropped to the mask.

        If that would be large, it is instead some windows of the picture, laid side by side.
        """
        if self.is_large:
            rgb, used = _side_by_side([self._resized(window) for window in self._windows()])
        else:
            rgb, used = self._resized(np.s_[:, :])
        (box,) = ndimage.find_objects(used.view(np.uint8)) or [np.s_[:, :]]
        return rgb[box], used[box]

    @cached_property
    def lab(self) -> Array:
        """`resampled` in CIELAB. A pixel that is left out has the colour of the nearest in use."""
        rgb, used = self.resampled
        return to_lab(
            rgb if used.all() else rgb[*ndimage.distance_transform_edt(~used, None, False, True)]
        )

    def _resized(self, window: Window) -> tuple[Array, Array]:
        rgb, used = self.rgb[window], self.used[window]
        if self.scale == 1:
            return rgb, used
        size = [math.ceil(side / self.scale) for side in used.shape[::-1]]
        rgb, cover = (
            np.asarray(Image.fromarray(x).resize(size, Image.Resampling.BOX))
            for x in (rgb, used * np.uint8(255))
        )
        return rgb, cover == 255

    def _windows(self) -> list[Window]:
        """Cut the part in use into equal cells, and choose some from all over it."""
        (box,) = ndimage.find_objects(self.used.view(np.uint8))
        rows, columns = (_cut(span, _WINDOW * self.scale) for span in box)
        cells = list(product(rows, columns))
        pixels = np.array([np.count_nonzero(self.used[cell]) for cell in cells])
        well_filled = np.flatnonzero(pixels >= pixels.max() / 2)
        return [cells[number] for number in _spread(well_filled, _WINDOWS)]


def _spread(places: Array, count: int) -> Array:
    """At most `count` of the places: one at random from each of that many equal runs."""
    if len(places) <= count:
        return places
    steps = np.arange(count) + np.random.default_rng(0).random(count)
    return places[(steps * len(places) / count).astype(int)]


def _cut(span: slice, longest: float) -> list[slice]:
    """Equal pieces of a span, less a remainder at its end."""
    length = span.stop - span.start
    piece = length // math.ceil(length / longest)
    return [slice(at, at + piece) for at in range(span.start, span.stop - piece + 1, piece)]


def _side_by_side(windows: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """A square sheet of equal windows. A line of pixels not in use keeps each from the next."""
    across = math.ceil(math.sqrt(len(windows)))
    down = math.ceil(len(windows) / across)
    height, width = windows[0][1].shape
    used = np.zeros((down * (height + 1), across * (width + 1)), bool)
    rgb = np.zeros((*used.shape, 3), np.uint8)
    for number, window in enumerate(windows):
        top, left = number // across * (height + 1), number % across * (width + 1)
        place = np.s_[top : top + height, left : left + width]
        rgb[place], used[place] = window
    return rgb, used
