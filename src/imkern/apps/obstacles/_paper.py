"""Zhuk and others' chain: edge points, clusters of them, merging, and dropping the small ones."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from ..._core.arrays import Array, integer
from ...clustering._api import assign, kmeans
from .._progress import Progress
from ._choosing_k import Tracker
from ._results import Detection, Steps

_MOST_TO_CLUSTER = 20_000
_MAX_K = 100


def follow(
    grey: Array,
    mask: Array | None,
    gap: float,
    threshold: float,
    windows: Iterable[int],
    rng: np.random.Generator,
    progress: Progress,
    workers: int,
) -> list[Detection]:
    windows = [integer(window, "window", least=3) for window in windows]
    edges = np.abs(ndimage.laplace(grey)) > threshold
    if mask is not None:
        edges &= ndimage.binary_erosion(mask, border_value=1)
    if not len(points := np.argwhere(edges)):
        nothing = np.empty((0, 4), np.int64), np.empty(0)
        return [Detection(*nothing, Steps(window, 0, 0, 0, 0)) for window in windows]
    sample = rng.choice(points, min(len(points), _MOST_TO_CLUSTER), replace=False)
    tracker, found = Tracker(sample, rng, progress, workers), []
    for window in windows:
        choice = tracker.choose(window, _MAX_K)
        labels = assign(points, choice.centers, workers=workers)
        clusters = _gather(np.c_[points, points + 1], np.ones(len(points)), labels)
        boxes, counts = merge(*clusters, gap)
        kept = _large(counts)
        steps = Steps(window, len(points), choice.k, len(boxes), len(kept))
        found.append(Detection(boxes[kept], counts[kept], steps, choice))
    return found


def merge(boxes: Array, counts: Array, gap: float) -> tuple[Array, Array]:
    """Join the boxes that come within `gap` of each other, until none do."""
    while True:
        apart = (boxes[:, None, :2] - boxes[None, :, 2:]).max(axis=2)
        groups, labels = connected_components(np.maximum(apart, apart.T) <= gap)
        if groups == len(boxes):
            return boxes, counts
        boxes, counts = _gather(boxes, counts, labels)


def _gather(boxes: Array, counts: Array, labels: Array) -> tuple[Array, Array]:
    """Return the box round each label's boxes, and the sum of their counts."""
    totals = np.bincount(labels, counts)
    sides = np.full((4, len(totals)), np.iinfo(np.int64).max)
    for side, sign, values in zip(sides, (1, 1, -1, -1), boxes.T, strict=True):
        np.minimum.at(side, labels, sign * values)
        side *= sign
    return sides.T[totals > 0], totals[totals > 0]


def _large(counts: Array) -> Array:
    """Cluster the counts in two, and return the indices of the greater, greatest first."""
    order = np.argsort(-counts, kind="stable")
    if counts.min() == counts.max():
        return order
    labels = kmeans(counts[:, None], 2, init=[[counts.min()], [counts.max()]], tol=0).labels
    return order[labels[order] == 1]
