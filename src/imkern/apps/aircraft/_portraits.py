"""From a training picture to a portrait: its aircraft, centred and upright."""

from functools import cache

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from ._adjusting import adjusted
from ._edges import edges, symmetric
from ._gallery import FINE, SIDE, Effort, Gallery, Portrait, shrunk
from ._scenes import Scene, frame, unstretched
from ._search import MARGIN
from ._silhouettes import MIDDLE, Craft, mirror_axis
from ._sketches import sketches

_NEAR = SIDE / 14  # edges count fully this far from a silhouette, and not at all twice as far
# A sketch fits a tail or a shadow about as well as it fits an aircraft, so size counts for much.
_EFFORT = Effort(tries=24, finalists=8, whole=0.25)
_STRAIGHTENINGS = 6
_DARKEST = 80  # a silhouette's greys start here, so that its whole outline shows against black


def located(scene: Scene, workers: int = 1) -> tuple[Portrait, float]:
    """Find the aircraft on any ground. Also return how like a sketch it is, up to about 1."""
    portraits, gallery = _sketched()
    fit = gallery.best_fit(scene, _EFFORT, workers)
    weight = portraits[fit.portrait].weight
    frames, weights = unstretched(fit.frame)[None], shrunk(weight, FINE)[None]
    for _ in range(_STRAIGHTENINGS):  # each brings the frame nearer to the axis of symmetry
        target = symmetric(edges(scene.views(frames, FINE)))
        frames = adjusted(scene, frames, target, weights, rounds=1)
    return Portrait(scene.views(frames, SIDE)[0], weight), float(
        np.sqrt(max(fit.likeness, 0) * fit.parts)
    )


def of_silhouette(craft: Craft) -> Portrait:
    """Turn a silhouette upright, on black."""
    rows, columns = np.nonzero(craft.cover > 127)
    points = columns + 0.5 + 1j * (rows + 0.5)
    angle = mirror_axis(craft.cover)
    # The centre of the smallest circle round it lies on the axis.
    along = np.arange(-MIDDLE / 2, MIDDLE / 2)
    centres = (MIDDLE + 0.5) * (1 + 1j) + along * np.exp(1j * angle)
    radii = np.abs(points[:, None] - centres).max(axis=0)
    frames = frame(centres[radii.argmin()], radii.min() * MARGIN, angle + np.pi / 2)[None]

    grey = craft.cover / 255 * (_DARKEST + craft.grey * (1 - _DARKEST / 255))
    (view,) = Scene(_opaque(grey.round().astype(np.uint8))).views(frames, SIDE)
    (cover,) = Scene(_opaque(craft.cover)).views(frames, SIDE)[..., 0]
    return Portrait(_opaque(view[..., 0]), _weight(np.maximum(cover, cover[:, ::-1])))


@cache
def _sketched() -> tuple[list[Portrait], Gallery]:
    portraits = [Portrait(_opaque(shape), _weight(shape)) for shape in sketches(SIDE)]
    return portraits, Gallery(portraits)


def _opaque(grey: Array) -> Array:
    return np.dstack([grey, grey, grey, np.full_like(grey, 255)])


def _weight(cover: Array) -> Array:
    distance = ndimage.distance_transform_edt(cover < 128)
    return (255 * np.clip(2 - distance / _NEAR, 0, 1)).astype(np.uint8)
