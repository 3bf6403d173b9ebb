"""Finding and levelling peaks, by `reconstruct`. Those for pits work on the complement."""

from functools import partial

import dask.array as da
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ..morphology._args import Image, check_height, check_image, check_peak_height, refuse_nan
from ..morphology._args_footprints import Footprint
from ..morphology._peaks import LEAST_HEIGHT
from ..morphology._seeds import complement, is_tall, least_values, lowered, peak_seed
from ._chunks import Lazy, meta, stretched, threads
from ._connected import keeping_gaps, restored
from ._scene import Scene, as_scene


def suppress_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.suppress_maxima`, by `reconstruct`."""
    return _levelled(as_scene(image, mask, channel_axis), h, footprint, workers)


def suppress_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.suppress_minima`, by `reconstruct`."""
    scene = as_scene(image, mask, channel_axis)
    return _inverted(scene.holding(_levelled(_inverted(scene), h, footprint, workers))).pixels


def h_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.h_maxima`, by `reconstruct`.

    Examples
    --------
    >>> h_maxima(da.from_array(np.array([0, 5, 1, 9, 7, 8]), 2), 3).compute()
    array([False,  True, False,  True, False, False])
    """
    return _peaks(as_scene(image, mask, channel_axis), h, footprint, workers)


def h_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.h_minima`, by `reconstruct`."""
    return _peaks(_inverted(as_scene(image, mask, channel_axis)), h, footprint, workers)


def regional_maxima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.regional_maxima`, by `reconstruct`."""
    return _peaks(as_scene(image, mask, channel_axis), LEAST_HEIGHT, footprint, workers)


def regional_minima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.regional_minima`, by `reconstruct`."""
    return _peaks(_inverted(as_scene(image, mask, channel_axis)), LEAST_HEIGHT, footprint, workers)


def _inverted(scene: Scene) -> Scene:
    return scene.holding(scene.map(lambda image: complement(image.pixels)))


def _levelled(scene: Scene, h: float, footprint: Footprint | None, workers: int | None) -> Lazy:
    h = check_height(h, scene.pixels.dtype)
    seed = scene.map(lambda image: keeping_gaps(image, lowered(refuse_nan(image).pixels, h)))
    return restored(seed, scene, "dilation", workers, footprint)


def _peaks(scene: Scene, h: float, footprint: Footprint | None, workers: int | None) -> Lazy:
    h = check_peak_height(h)
    seed = scene.map(lambda image: peak_seed(refuse_nan(image).pixels, h))
    risen = restored(seed, scene, "dilation", workers, footprint)
    least = stretched(da.from_array(_least_values(scene, threads(workers))), scene.pixels)
    return scene.map(partial(_mark_peaks, h=h), seed, risen, least, dtype=bool)


def _mark_peaks(image: Image, seed: Array, risen: Array, least: Array, h: float) -> Array:
    """A peak stands h above the least value, and nothing higher has risen over its seed."""
    peaks = (risen == seed) & is_tall(image.pixels, seed, least, h)
    return peaks if image.valid is None else peaks & image.valid


def _least_values(scene: Scene, workers: int) -> Array:
    """Found at once: were it lazy, Dask would hold the whole scene until it was known."""
    pixels, mask, channel_axis = scene
    within = tuple(axis for axis in range(pixels.ndim) if axis != channel_axis)
    chunks = [(1,) * len(c) if axis in within else c for axis, c in enumerate(pixels.chunks)]
    parts = da.map_blocks(
        lambda chunk, used: least_values(check_image(chunk, used, channel_axis), workers),
        pixels,
        mask,
        chunks=chunks,
        meta=meta(pixels, pixels.dtype),
    )
    return parts.compute().min(axis=within, keepdims=True)
