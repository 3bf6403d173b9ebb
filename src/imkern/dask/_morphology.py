"""Flat morphology, with halos."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ..morphology import _api as kernels
from ..morphology._args import Image
from ..morphology._args_footprints import Footprint, check_footprint
from ._chunks import Lazy, threads
from ._scene import Scene, as_scene


def erode(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.erode`, lazily.

    Examples
    --------
    >>> erode(da.from_array(np.array([5, 3, 8, 9, 7]), 1), [1, 1, 1]).compute()
    array([3, 3, 3, 7, 7])
    """
    return filtered(kernels.erode, 1, as_scene(image, mask, channel_axis), footprint, workers)


def dilate(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.dilate`, lazily."""
    return filtered(kernels.dilate, 1, as_scene(image, mask, channel_axis), footprint, workers)


def opening(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.opening`, lazily."""
    return filtered(kernels.opening, 2, as_scene(image, mask, channel_axis), footprint, workers)


def closing(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.closing`, lazily."""
    return filtered(kernels.closing, 2, as_scene(image, mask, channel_axis), footprint, workers)


def white_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.white_tophat`, lazily."""
    return filtered(
        kernels.white_tophat, 2, as_scene(image, mask, channel_axis), footprint, workers
    )


def black_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.black_tophat`, lazily."""
    return filtered(
        kernels.black_tophat, 2, as_scene(image, mask, channel_axis), footprint, workers
    )


def filtered(
    kernel: Callable[..., Array],
    passes: int,
    scene: Scene,
    footprint: Footprint,
    workers: int | None,
    beyond: int = 0,
) -> Lazy:
    """Apply a public filter that looks through its footprint `passes` times, and `beyond` that."""
    shape = np.array(check_footprint(footprint, scene.outline))
    depths = [
        0 if axis == scene.channel_axis else passes * (side // 2) + beyond
        for axis, side in enumerate(shape.shape)
    ]
    return scene.map_halos(partial(_apply, kernel, shape, threads(workers)), depths)


def _apply(kernel: Callable[..., Array], footprint: Array, workers: int, image: Image) -> Array:
    pixels, valid, axis = image
    return kernel(pixels, footprint, mask=valid, channel_axis=axis, workers=workers)
