"""Telling an aircraft from a plain ground, and knowing when that can't be done."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from .._pictures import Picture
from ._silhouettes import Craft, main_body, normalize

_PLAIN = 0.04  # the most that a plain ground varies, as a share of the object's contrast
_SHADE = 0.7  # a shadow has at most this share of the ground's grey, and of the aircraft's
_EVEN = 0.03  # and it varies by this share of the ground's
_ONE_SIDED = 0.33  # see _shaded_side
_BOX_LIKE = 0.85  # of the smallest box round it: a photograph fills more, and even an airship less


class Silhouette(NamedTuple):
    craft: Craft | None  # None if no object stands out
    doubt: str | None  # why it may hold ground or shadow, worded to follow the picture's name


def silhouette(picture: Picture) -> Silhouette:
    """Take the picture's opaque part, or else what differs from the ground at its border."""
    if picture.opacity is not None:
        body = main_body(picture.opacity > 0.5, alone=True)
        doubt = (
            None if is_cut_out(picture) else "has transparency, but is not cut round an aircraft"
        )
        return Silhouette(normalize(picture, picture.opacity, body), doubt)

    change, cover = _against_ground(picture)
    body = main_body(cover > 0.5, alone=False)
    craft = normalize(picture, cover, body)
    if _unevenness(change, body) > _PLAIN:
        return Silhouette(craft, "has a cluttered ground")
    if craft and _shaded_side(craft, float(np.median(picture.grey()[~body]))) > _ONE_SIDED:
        return Silhouette(craft, "has a shadow beside the aircraft")
    return Silhouette(craft, None)


def is_cut_out(picture: Picture) -> bool:
    """Whether the opaque part is an object, not a photograph with gaps or with empty corners."""
    if picture.opacity is None:
        return False
    opaque = picture.opacity > 0.5
    rows = np.flatnonzero(opaque.any(axis=1))
    if not len(rows):
        return True
    first, last = (
        opaque[rows].argmax(axis=1),
        opaque.shape[1] - 1 - opaque[rows, ::-1].argmax(axis=1),
    )
    ends = np.r_[first + 1j * rows, last + 1j * rows]
    turned = ends[:, None] * np.exp(1j * np.radians(np.arange(0, 90, 2)))
    boxes = (np.ptp(turned.real, axis=0) + 1) * (np.ptp(turned.imag, axis=0) + 1)
    return bool(np.count_nonzero(opaque) < _BOX_LIKE * boxes.min())


def _against_ground(picture: Picture) -> tuple[Array, Array]:
    """Fit a ground that is one colour, or shaded evenly, to the picture's border.

    Return each pixel's difference from it, and how surely the pixel is not ground.
    """
    channels = picture.scaled()
    rows, columns = channels.shape[:2]
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype=np.float32) for n in (rows, columns)), indexing="ij"
    )
    terms = np.dstack([np.ones_like(y), y, x])
    rim = np.ones((rows, columns), bool)
    rim[2:-2, 2:-2] = False
    seen, places = channels[rim], terms[rim]
    errors = np.abs(seen - np.median(seen, axis=0)).max(axis=1)
    for _ in range(3):  # wing tips may touch the border, and half of any noise may be clipped
        ground = errors <= 2 * np.quantile(errors, 0.85) + 0.5
        plane = np.linalg.lstsq(places[ground], seen[ground])[0]
        errors = np.abs(seen - places @ plane).max(axis=1)

    change = smoothed = channels - terms @ plane
    if np.quantile(errors, 0.85) > 2:
        smoothed = ndimage.gaussian_filter(change, (0.8, 0.8, 0))
    distance = np.sqrt(np.mean(smoothed**2, axis=2))
    noise = 5 * np.median(distance[rim]) * (1 if channels.shape[2] == 1 else 0.55) + 2
    # An outline lies where the contrast is part of the way up to that just inside it.
    limit = np.maximum(noise, 0.35 * ndimage.maximum_filter(distance, 3))
    return change, np.clip(distance / limit - 0.5, 0, 1)


def _unevenness(change: Array, body: Array, side: int = 5) -> float:
    """Return how much the ground varies, beyond its noise, as a share of the body's contrast."""
    ground = ~ndimage.maximum_filter(body, side + 2)
    if not ground.any():
        return np.inf
    # Averaging over a square divides white noise by its side, and leaves markings and stains.
    means = ndimage.uniform_filter(change, (side, side, 1))
    variation = np.quantile(np.abs(means[ground]), 0.95)
    noise = np.quantile(np.abs(change - means)[ground], 0.95) / side
    contrast = np.quantile(np.abs(change[body]), 0.9) if body.any() else 255
    return float((variation - 1.5 * noise) / max(contrast, 1))


def _shaded_side(craft: Craft, ground: float) -> float:
    """Return how far the outline is in shade where it faces one way, and lit where the other.

    It is 1 if exactly the half that faces away from some sun is dark, and near 0 for dark paint.
    """
    body = craft.cover > 127
    outline = body & ~ndimage.binary_erosion(body)
    lit = min(ground, np.quantile(craft.grey[body], 0.75))
    greys = craft.grey[outline]
    dark = greys < _SHADE * lit
    if not dark.any():
        return 0
    # A shadow on a plain ground is one grey, unlike the aircraft's own shaded side.
    dark &= np.abs(greys - np.median(greys[dark])) < _EVEN * ground
    dy, dx = np.gradient(ndimage.gaussian_filter(craft.cover.astype(np.float32), 1))
    facing = np.exp(1j * np.arctan2(dy, dx)[outline])
    return float(np.pi * np.abs(np.mean(facing * (dark - dark.mean()))))
