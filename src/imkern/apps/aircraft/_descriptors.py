"""The papers' features: moments of bands of grey, and eigencrafts."""

from collections.abc import Iterable

import numpy as np

from ..._core.arrays import Array
from ...moments._api import isodensity_moments
from ._silhouettes import AREA, SIDE, Craft, mirror_axis, turned

_SHRINK = 4
PIXELS = (SIDE // _SHRINK) ** 2


def band_moments(crafts: list[Craft], bands: int, hu: bool) -> Array:
    """Return two numbers for each band of grey: its area and μ20 + μ02, or Hu's first two."""
    cover, grey = (np.stack(layers) for layers in zip(*crafts, strict=True))
    found = isodensity_moments(grey, bands, range=(0, 256), mask=cover > 127)
    area, spread = found["area"], found["mu20"] + found["mu02"]
    if not hu:
        return np.c_[area / AREA, spread / AREA**2]
    scale = np.maximum(area, 1) ** 2
    stretch = (found["mu20"] - found["mu02"]) ** 2 + 4 * found["mu11"] ** 2
    # A few scattered pixels have huge invariants.
    return np.log1p(np.c_[spread / scale, stretch / scale**2])


def upright(craft: Craft) -> Array:
    """Return the silhouette with its mirror axis along the rows, small and flat: either end first.

    Principal axes would fail for an aircraft that is as wide as it is long.
    """
    level = turned(craft.cover, mirror_axis(craft.cover)) / 255
    small = level.reshape(SIDE // _SHRINK, _SHRINK, -1, _SHRINK).mean(axis=(1, 3))
    return np.stack([small.ravel(), small.ravel()[::-1]])


def eigencrafts(crafts: Iterable[Craft], most: int = 40) -> Array:
    """Return, as rows, the main ways in which the upright silhouettes vary."""
    silhouettes = np.concatenate([upright(craft) for craft in crafts])
    return np.linalg.svd(silhouettes - silhouettes.mean(axis=0), full_matrices=False)[2][:most]
