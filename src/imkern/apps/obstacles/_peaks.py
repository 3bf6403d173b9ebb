"""From a map of scores to objects."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..._core.arrays import Array
from ...morphology._api import dilate, opening
from ...morphology._footprints import disk
from ...morphology._reconstruction import reconstruct

_LEAST_PEAK = 1.8
# In diameters: circles about a grid of centres near the middle of a box.
_GRID = np.linspace(-0.25, 0.25, 7)
_RADII = np.arange(2, 24) / 24
_CIRCLES = (_GRID[:, None] + 1j * _GRID).reshape(-1, 1, 1) + np.outer(
    _RADII, np.exp(2j * np.pi * np.arange(24) / 24)
)


def find_peaks(scores: Array, brightness: Array, size: int) -> tuple[Array, Array]:
    """Return the box and height of each high peak that a valley parts from all higher ones."""
    lowered = 0.7 * scores
    tops = (scores >= _LEAST_PEAK) & (scores == dilate(scores, disk(size)))
    tops &= reconstruct(lowered, scores) == lowered
    labels, _ = ndimage.label(tops, np.ones((3, 3)))
    places = np.argwhere(tops)[np.unique(labels[tops], return_index=True)[1]]
    boxes = np.empty((len(places), 4))
    for box, place in zip(boxes, places, strict=True):
        corner = np.maximum(place - 2 * size, 0)
        near = np.s_[corner[0] : place[0] + 2 * size + 1, corner[1] : place[1] + 2 * size + 1]
        # The upper part of the peak, which at the foot would merge with the ground's own level.
        parts, _ = ndimage.label(scores[near] >= 0.5 + 0.5 * scores[*place])
        blob = _less_shadow(parts == parts[*(place - corner)], brightness[near], size)
        inside = np.argwhere(blob) + corner + 0.5
        # The box of the ellipse that has the same moments.
        middle, reach = inside.mean(axis=0), 2 * np.sqrt(inside.var(axis=0) + 1 / 12)
        box[:] = *(middle - reach), *(middle + reach)
    # Peaks of one height, as on an object without noise, may share a blob.
    heights, middles = scores[*places.T].astype(float), (boxes[:, :2] + boxes[:, 2:]) / 2
    pairs = KDTree(middles).query_pairs(0.75 * size, output_type="ndarray")
    lesser = np.where(heights[pairs[:, 0]] < heights[pairs[:, 1]], *pairs.T)
    return np.delete(boxes, lesser, axis=0), np.delete(heights, lesser)


def _less_shadow(blob: Array, brightness: Array, size: int) -> Array:
    """Of a blob that is too long for one object, keep the lit end if the other is dark."""
    lit = opening(blob & (brightness > 0.85 * np.median(brightness)), disk(2))
    parts, count = ndimage.label(lit)
    if not count or np.ptp(np.argwhere(blob), axis=0).max() < 1.5 * size:
        return blob
    body = parts == np.bincount(parts[lit]).argmax()
    return body if body.sum() >= 0.4 * size**2 else blob


def beyond_chance(scores: Array, area: float) -> Array:
    """Return the indices of the scores to believe, greatest first. `area` is in square diameters.

    On bare ground, peaks become e times rarer with every 0.14 of score. As in Benjamini and
    Hochberg's rule, the bar rises with the area searched and falls with the number that pass it.
    """
    order = np.argsort(-scores, kind="stable")
    bars = 2.9 + 0.14 * np.log(area / 400 / np.arange(1, len(order) + 1))
    passed = np.flatnonzero(scores[order] >= bars.clip(2.5, 3.4))
    return order[: passed.max(initial=-1) + 1]


def roundness(grey: Array, boxes: Array, size: Array) -> Array:
    """How far the best circle at each box is an edge all the way round: about 1 for chance."""
    steps = [
        np.rint(part * side).astype(int)
        for part, side in zip((_CIRCLES.imag, _CIRCLES.real), size, strict=True)
    ]
    reach, found = [np.abs(step).max() for step in steps], []
    flat = (steps[0] + reach[0]) * (2 * reach[1] + 1) + steps[1] + reach[1]
    for middle in ((boxes[:, :2] + boxes[:, 2:]) / 2).astype(int):
        spans = (
            np.arange(m - r, m + r + 1).clip(0, n - 1)
            for m, r, n in zip(middle, reach, grey.shape, strict=True)
        )
        circles = ndimage.gaussian_filter(grey[np.ix_(*spans)], size / 24).take(flat)
        rises = circles[:, 2:] - circles[:, :-2]
        usual = np.sqrt(np.mean(rises**2, axis=(1, 2)))[:, None] + 1e-4
        found.append(np.max(np.abs(rises.mean(axis=2)) / usual * np.sqrt(2.4 * _RADII[1:-1])))
    return np.clip(found, 0.6, 2)
