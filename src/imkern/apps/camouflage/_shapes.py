"""Shapes for patches, cut from a background by k-means and its edges."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from ...clustering._api import assign, kmeans
from ...morphology._api import opening
from ...morphology._connected import fill_holes
from ...morphology._footprints import disk
from ._lab import to_rgb
from ._surfaces import Surface

_REGIONS = 5
_LEAST_AREA = 150


class Segmentation(NamedTuple):
    """A background in a few flat colours."""

    image: Array  # uint8 RGB
    labels: Array  # -1 where it is left out
    edges: Array


def segment(surface: Surface, workers: int | None) -> Segmentation:
    lab, used = ndimage.gaussian_filter(surface.lab, (2, 2, 0)), surface.resampled[1]
    pixels = lab[used]
    some = pixels[:: max(1, len(pixels) // 20_000)]
    centres = kmeans(some, min(_REGIONS, len(some)), rng=0, workers=workers).centers
    labels = assign(lab.reshape(-1, 3), centres, workers=workers).reshape(used.shape)
    slope = np.hypot(*(ndimage.sobel(lab[..., 0], axis) for axis in (0, 1)))
    edges = used & (slope > max(np.quantile(slope[used], 0.9), 4))
    return Segmentation(to_rgb(centres)[labels], np.where(used, labels, -1), edges)


def cut_out(segmentation: Segmentation, workers: int) -> list[Array]:
    """Return the regions that edges and changes of colour enclose, but for slivers and cut ones."""
    _, labels, edges = segmentation
    inner = ndimage.binary_erosion(labels >= 0, iterations=2)
    shapes = []
    for label in range(labels.max() + 1):
        parts, _ = ndimage.label(opening((labels == label) & ~edges, disk(1.5), workers=workers))
        cut = set(np.unique(parts[~inner]).tolist())
        sizes = np.bincount(parts.ravel())
        for number, box in enumerate(ndimage.find_objects(parts), 1):
            if sizes[number] >= _LEAST_AREA and number not in cut:
                shape = fill_holes(np.pad(parts[box] == number, 2), workers=1)
                if max(shape.shape) ** 2 <= 20 * shape.sum():
                    shapes.append(shape)
    return shapes


def blots(rng: np.random.Generator, count: int) -> list[Array]:
    """Irregular shapes, for a ground that has too few of its own."""
    fields = ndimage.gaussian_filter(rng.normal(size=(count, 48, 64)), (0, 3, 4.5))
    y, x = np.ogrid[-1:1:48j, -1:1:64j]
    fields = 3.3 * fields + 0.55 - 1.6 * (y * y + x * x)
    parts = (ndimage.label(field > 0)[0] for field in fields)
    return [
        fill_holes(p == np.bincount(p.ravel())[1:].argmax() + 1, workers=1)
        for p in parts
        if p.any()
    ]
