"""The granular spectrum, by a reconstruction for each step."""

from functools import partial

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, integer
from .._core.labels import check_labels_fit
from ..morphology._api import flat_filter
from ..morphology._args import check_image
from ..morphology._args_granularity import check_index, check_regions
from ..morphology._footprints import clipped_ball
from ..morphology._granularity import Signal, shares_removed
from ._chunks import Lazy, as_lazy, meta, stretched, threads
from ._connected import restored
from ._scene import Scene, as_scene


def granularity(
    image: ArrayLike,
    steps: int,
    *,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.granularity`, by `reconstruct`. The shares agree to rounding."""
    scene = as_scene(image, mask, channel_axis)
    steps, outline = integer(steps, "steps", least=1), scene.outline
    regions = None if labels is None else _lazy_labels(labels, scene)
    greatest = None if regions is None else 0 if index is not None else int(regions.max().compute())
    ids = check_index(index, greatest, steps + 1)
    faces = outline.within_channels(clipped_ball(1, outline.sides))

    sums = [_sums(scene, regions, ids)]
    for step in range(1, steps + 1):
        erode = partial(
            flat_filter, footprint=faces, methods=("erosion",) * step, threads=threads(workers)
        )
        eroded = scene.map_halos(erode, [step * (side // 2) for side in faces.shape])
        opened = restored(eroded, scene, "dilation", workers, faces)
        sums.append(_sums(scene.holding(opened), regions, ids))
    shares = (
        da.stack(sums, axis=-1)
        .rechunk({2: -1})
        .map_blocks(shares_removed, chunks=(*sums[0].chunks, (steps,)), meta=np.empty((0, 0, 0)))
    )
    shares = shares[:, 0] if labels is None else shares
    return shares[0] if scene.channel_axis is None else shares


def _lazy_labels(labels: ArrayLike, scene: Scene) -> Lazy:
    """Whole numbers, in the shape and chunks of the pixels."""
    regions = as_lazy(labels, "labels")
    check_labels_fit(regions.shape, scene.outline.pixels.shape, scene.outline.channel_axis)
    regions = regions.map_blocks(
        lambda chunk: check_regions(chunk, check_image(chunk)).astype(np.int64),
        meta=meta(regions, np.int64),
    )
    shared = regions.ndim < scene.pixels.ndim
    return stretched(
        da.expand_dims(regions, scene.channel_axis) if shared else regions, scene.pixels
    )


def _sums(scene: Scene, labels: Lazy | None, ids: Array | None) -> Lazy:
    """Return (channels, regions)."""
    pixels, mask, axis = scene
    count = 1 if ids is None else len(ids)

    def of_chunk(chunk: Array, used: Array | None, regions: Array | None) -> Array:
        image = check_image(chunk, used, axis)
        sums = Signal(image, regions, ids).sums(image.pixels)
        # The channels stay on their axis, and the regions follow the others.
        sides = [side if own == axis else 1 for own, side in enumerate(chunk.shape)]
        return sums.reshape(*sides, count)

    chunks = [c if own == axis else (1,) * len(c) for own, c in enumerate(pixels.chunks)]
    parts = da.map_blocks(
        of_chunk,
        pixels,
        mask,
        labels,
        chunks=(*chunks, (count,)),
        new_axis=pixels.ndim,
        meta=meta(pixels, float, 1),
    )
    total = parts.sum(axis=tuple(own for own in range(pixels.ndim) if own != axis))
    return total[None] if axis is None else total
