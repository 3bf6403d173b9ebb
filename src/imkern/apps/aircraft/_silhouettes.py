"""From a picture to an aircraft of standard size in the middle of a square."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from ..._core.arrays import Array
from ...morphology._connected import fill_holes
from .._pictures import Picture

SIDE = 192
AREA = 44**2  # leaves room for long, thin wings
MIDDLE = (SIDE - 1) / 2
_LEAST_PIXELS = 60
_EIGHT = np.ones((3, 3))


class Craft(NamedTuple):
    """(SIDE, SIDE) uint8 images, or stacks of them."""

    cover: Array  # how much of each pixel is aircraft
    grey: Array  # 0 where none is


def normalize(picture: Picture, cover: Array, body: Array) -> Craft | None:
    """Centre the aircraft on its centroid and scale it to AREA. None if there is no object."""
    if body.sum() < _LEAST_PIXELS:
        return None
    inside = ndimage.binary_erosion(body)
    cover = np.maximum(cover * ndimage.binary_dilation(body, _EIGHT), inside)
    rows, columns, area = cover.sum(axis=1), cover.sum(axis=0), cover.sum(dtype=float)
    centre = [sums @ (np.arange(len(sums)) + 0.5) / area for sums in (columns, rows)]
    reach = SIDE / 2 * np.sqrt(area / AREA)
    # A pixel on the outline is partly ground, so greys are taken from within.
    weights = cover * (0.01 + inside)
    cover, weights, greys = (
        _resample(layer, centre, reach) for layer in (cover, weights, weights * picture.grey())
    )
    grey = np.divide(greys, weights, out=np.zeros_like(greys), where=cover > 0.01)
    craft = Craft(*(layer.round().clip(0, 255).astype(np.uint8) for layer in (255 * cover, grey)))
    return craft if is_whole(craft) else None


def is_whole(craft: Craft) -> bool:
    """Whether enough of it lies in the square to be measured."""
    return bool(np.count_nonzero(craft.cover[1:-1, 1:-1] > 127) > AREA / 3)


def turned(layer: Array, angle: float) -> Array:
    """Turn a square image about its middle."""
    picture = Image.fromarray(layer.astype(np.float32))
    return np.asarray(picture.rotate(np.degrees(angle), Image.Resampling.BILINEAR))


def polar(layer: Array, rings: int = 32, angles: int = 180) -> Array:
    """Sample a blurred image on rings, weighted so that products are sums over area."""
    radii = (np.arange(rings)[:, None] + 0.5) * MIDDLE / rings
    places = radii * np.exp(2j * np.pi * np.arange(angles) / angles)
    blurred = ndimage.gaussian_filter(layer.astype(np.float32), 1.5)
    samples = ndimage.map_coordinates(
        blurred, [MIDDLE + places.imag, MIDDLE + places.real], order=1
    )
    return samples * np.sqrt(radii)


def mirror_axis(cover: Array) -> float:
    """Return the angle of the line through the middle about which it is most symmetric."""
    # A shape that is symmetric about θ, convolved with itself round each ring, peaks at 2θ.
    symmetry = fft.irfft(np.sum(fft.rfft(polar(cover)) ** 2, axis=0), 720)
    return np.pi * int(symmetry.argmax()) / 720


def _resample(layer: Array, centre: list[float], reach: float) -> Array:
    left, top = (int(np.floor(middle - reach)) for middle in centre)
    side = int(2 * reach) + 2
    square = Image.fromarray(layer.astype(np.float32)).crop((left, top, left + side, top + side))
    x, y = centre[0] - reach - left, centre[1] - reach - top
    box = (x, y, x + 2 * reach, y + 2 * reach)
    return np.asarray(square.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))


def main_body(found: Array, alone: bool) -> Array:
    """Drop specks and fill holes. Unless it is `alone`, keep the largest and what is near it."""
    labels, count = ndimage.label(found, _EIGHT)
    if not count:
        return found
    sizes = np.bincount(labels[found])
    found = found & (sizes > sizes.max() / 100)[labels]
    if alone:
        return fill_holes(found)
    gap = 2 * int(np.sqrt(sizes.max()) / 10) + 1
    groups, _ = ndimage.label(ndimage.maximum_filter(found, gap), _EIGHT)
    return fill_holes(found & (groups == np.bincount(groups[found]).argmax()))
