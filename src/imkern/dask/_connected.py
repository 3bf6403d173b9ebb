"""Filters by reconstruction. Each makes its seed lazily, and hands it to `reconstruct`."""

from functools import partial

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, dtype_limits
from ..morphology import _api as flat, _connected as kernels
from ..morphology._args import Image, check_distance, refuse_nan
from ..morphology._args_footprints import Footprint
from ._chunks import Lazy, meta, stretched, threads
from ._morphology import filtered
from ._reconstruction import reconstruct
from ._scene import Scene, as_scene


def opening_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.opening_by_reconstruction`: lazy with a `distance`, else by `reconstruct`."""
    scene = as_scene(image, mask, channel_axis)
    if (steps := check_distance(distance, scene.outline.sides)) is None:
        return restored(
            filtered(flat.opening, 2, scene, footprint, workers), scene, "dilation", workers
        )
    kernel = partial(kernels.opening_by_reconstruction, distance=steps)
    return filtered(kernel, 2, scene, footprint, workers, beyond=2 * steps)


def closing_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.closing_by_reconstruction`: lazy with a `distance`, else by `reconstruct`."""
    scene = as_scene(image, mask, channel_axis)
    if (steps := check_distance(distance, scene.outline.sides)) is None:
        return restored(
            filtered(flat.closing, 2, scene, footprint, workers), scene, "erosion", workers
        )
    kernel = partial(kernels.closing_by_reconstruction, distance=steps)
    return filtered(kernel, 2, scene, footprint, workers, beyond=2 * steps)


def fill_holes(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.fill_holes`, by `reconstruct`.

    Examples
    --------
    >>> fill_holes(da.from_array(np.array([1, 5, 2, 4, 0]), 2)).compute()
    array([1, 5, 4, 4, 0])
    """
    scene = as_scene(image, mask, channel_axis)
    threads(workers)
    if (neighbours := kernels.drainage(footprint, scene.outline)) is None:
        return scene.map(lambda chunk: refuse_nan(chunk).pixels.copy())
    # The gaps are outlets, so here they must not be masked.
    ground = _unmasked(scene.map(_with_drains))
    flood = _unmasked(scene.map(_flooded, _inner(scene.pixels, neighbours)))
    drained = reconstruct(flood, ground, method="erosion", footprint=neighbours, workers=workers)
    return scene.map(keeping_gaps, drained)


def restored(
    seed: Lazy, scene: Scene, method: str, workers: int | None, footprint: Footprint | None = None
) -> Lazy:
    """Reconstruct a seed within the scene. Missing pixels keep the seed's values."""
    pixels, mask, axis = scene
    return reconstruct(
        seed,
        pixels,
        method=method,
        footprint=footprint,
        valid=mask,
        channel_axis=axis,
        workers=workers,
    )


def keeping_gaps(image: Image, values: Array) -> Array:
    return values if image.valid is None else np.where(image.valid, values, image.pixels)


def _inner(pixels: Lazy, footprint: Array) -> Lazy:
    """Where no move of the footprint arrives from outside the scene."""
    moves = np.argwhere(footprint) - np.array(footprint.shape) // 2
    forward, backward = moves.max(axis=0, initial=0), -moves.min(axis=0, initial=0)
    inner = True
    for axis, places in enumerate(np.ix_(*map(np.arange, pixels.shape))):
        along = (forward[axis] <= places) & (places < pixels.shape[axis] - backward[axis])
        inner = inner & stretched(da.from_array(along), pixels)
    return inner


def _limits(image: Image) -> Array:
    return np.array(dtype_limits(image.pixels.dtype), image.pixels.dtype)


def _with_drains(image: Image) -> Array:
    pixels, valid, _ = refuse_nan(image)
    return pixels if valid is None else np.where(valid, pixels, _limits(image)[0])


def _flooded(image: Image, inner: Array) -> Array:
    under_water = inner if image.valid is None else inner & image.valid
    return np.where(under_water, _limits(image)[1], _with_drains(image))


def _unmasked(array: Lazy) -> Lazy:
    return array.map_blocks(np.asarray, meta=meta(array, array.dtype))
