"""A picture from which square views are taken at any place, size and heading.

A *frame* is a 3×3 matrix. It takes (x, y, 1) in a view, where x and y run from -1 to 1, to
(column, row, 1) in the picture. A *view* is uint8 (side, side, 4): RGB, then 255 where the picture
has a pixel and 0 where it has none.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..._core.arrays import Array
from .._pictures import Picture

_LONGEST = 512  # no view needs more pixels than this across the picture
_OUTLIERS = 0.001  # the share of values, at each end, that don't count towards the contrast
_BORDER = 3  # the colours go on this far beyond the picture, so that its border is no edge
_FOUR_CHANNELS = "CMYK"  # Pillow resamples this mode's channels each on its own, unlike RGBA's


def frame(centre: complex, reach: float, heading: float = 0) -> Array:
    """Return the frame that reaches this far either way from column + i row."""
    cos, sin = reach * np.cos(heading), reach * np.sin(heading)
    return np.array([[cos, -sin, centre.real], [sin, cos, centre.imag], [0, 0, 1]])


def reaches(frames: Array) -> Array:
    """Return how far each frame reaches from its centre, in pixels."""
    return np.sqrt(np.abs(np.linalg.det(frames)))


def unstretched(stretched: Array) -> Array:
    """Return the nearest frame that only moves, turns and scales."""
    (a, b, column), (c, d, row) = stretched[:2]
    turn = complex(a + d, c - b) / 2
    return frame(complex(column, row), abs(turn), float(np.angle(turn)))


class Scene:
    """A picture at several sizes, each √2 smaller than the last, so that no view is aliased."""

    def __init__(self, pixels: Array) -> None:
        """`pixels` are laid out as a view's are, but needn't be square."""
        self.rows, self.columns = pixels.shape[:2]
        self.longer = max(self.rows, self.columns)
        self.middle = complex(self.columns, self.rows) / 2
        self.is_blank = not (pixels[..., 3].any() and np.ptp(pixels[..., :3], axis=(0, 1)).any())
        self._whole = _image(pixels)
        self._levels: dict[int, Image.Image] = {}

    @classmethod
    def of(cls, picture: Picture) -> "Scene":
        """Shrink a large picture, and give any picture the full range of contrast."""
        factor = -(-max(picture.values.shape[:2]) // _LONGEST)
        colours = np.dstack([_reduced(x, factor) for x in np.moveaxis(picture.values, 2, 0)])
        present = np.ones(colours.shape[:2], bool)
        if picture.opacity is not None:
            present = _reduced(picture.opacity >= 0.5, factor) > 0.99
        if present.any() and not present.all():
            nearest = ndimage.distance_transform_edt(~present, None, False, True)
            colours = colours[tuple(nearest)]
        low, high = np.quantile(colours, [_OUTLIERS, 1 - _OUTLIERS])
        pixels = np.empty((*present.shape, 4), np.uint8)
        pixels[..., :3] = ((colours.clip(low, high) - low) / (high - low or 1) * 255).round()
        pixels[..., 3] = 255 * present
        return cls(pixels)

    def views(self, frames: Array, side: int) -> Array:
        """Return a stack of views, one for each frame."""
        from_pixels = frame(-1 - 1j, 2 / side)
        steps = reaches(frames) * 2 / side
        levels = np.maximum(2 * np.log2(steps) + 0.3, 0).astype(int)
        views = []
        for matrix, level in zip(frames @ from_pixels, levels.tolist(), strict=True):
            image = self._level(level)
            zoom = (np.array(image.size) - 2 * _BORDER) / self._whole.size
            affine = matrix[:2] * zoom[:, None] + [0, 0, _BORDER]
            view = image.transform(
                (side, side), Image.Transform.AFFINE, affine.ravel(), Image.Resampling.BILINEAR
            )
            views.append(view.tobytes())
        return np.frombuffer(b"".join(views), np.uint8).reshape(-1, side, side, 4)

    def _level(self, level: int) -> Image.Image:
        if level not in self._levels:
            columns, rows = (max(1, round(side / 2 ** (level / 2))) for side in self._whole.size)
            small = np.asarray(self._whole.resize((columns, rows), Image.Resampling.BICUBIC))
            padded = np.pad(small, [(_BORDER, _BORDER), (_BORDER, _BORDER), (0, 0)], "edge")
            padded[..., 3] = np.pad(small[..., 3], _BORDER)
            self._levels[level] = _image(padded)
        return self._levels[level]


def _image(pixels: Array) -> Image.Image:
    return Image.frombytes(_FOUR_CHANNELS, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())


def _reduced(layer: Array, factor: int) -> Array:
    return np.asarray(Image.fromarray(layer.astype(np.float32)).reduce(factor))
