"""A pattern or a background, with the part of it that counts."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage

from ..._core.arrays import Array, as_mask, real
from .._pictures import check_picture
from ._lab import to_lab

LONGEST = 1024  # by default, the pattern's pixels along a larger background
_LEAST_PIXELS = 64
_SAMPLE = 8192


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
        places = np.flatnonzero(self.used)
        if len(places) > _SAMPLE:
            steps = np.arange(_SAMPLE) + np.random.default_rng(0).random(_SAMPLE)
            places = places[(steps * len(places) / _SAMPLE).astype(int)]
        return self.rgb[np.unravel_index(places, self.used.shape)]

    @cached_property
    def resampled(self) -> tuple[Array, Array]:
        """The picture and its mask, in the pattern's pixels and cropped to the mask."""
        rgb, used = self.rgb, self.used
        if self.scale != 1:
            size = [math.ceil(side / self.scale) for side in used.shape[::-1]]
            rgb, used = (
                np.asarray(Image.fromarray(x).resize(size, Image.Resampling.BOX))
                for x in (rgb, used * np.uint8(255))
            )
            used = used == 255
        (box,) = ndimage.find_objects(used.view(np.uint8)) or [np.s_[:, :]]
        return rgb[box], used[box]

    @cached_property
    def lab(self) -> Array:
        """`resampled` in CIELAB. A pixel that is left out has the colour of the nearest in use."""
        rgb, used = self.resampled
        return to_lab(
            rgb if used.all() else rgb[*ndimage.distance_transform_edt(~used, None, False, True)]
        )
