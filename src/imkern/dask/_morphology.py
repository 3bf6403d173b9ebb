"""Flat morphology, with halos."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ..morphology import _api as kernels
from ..morphology._args import check_footprint, check_image
from ._chunks import Lazy, as_lazy, map_halos, specimen, threads


def erode(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Lazy:
    """`imkern.erode`, lazily.

    Examples
    --------
    >>> erode(da.from_array(np.array([5, 3, 8, 9, 7]), 1), [1, 1, 1]).compute()
    array([3, 3, 3, 7, 7])
    """
    return _filter(kernels.erode, 1, image, footprint, workers)


def dilate(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Lazy:
    """`imkern.dilate`, lazily."""
    return _filter(kernels.dilate, 1, image, footprint, workers)


def opening(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Lazy:
    """`imkern.opening`, lazily."""
    return _filter(kernels.opening, 2, image, footprint, workers)


def closing(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Lazy:
    """`imkern.closing`, lazily."""
    return _filter(kernels.closing, 2, image, footprint, workers)


def lazy_image(image: ArrayLike, name: str = "image") -> Lazy:
    pixels = as_lazy(image, name)
    check_image(specimen(pixels), name)
    return pixels


def _filter(
    kernel: Callable[..., Array],
    passes: int,
    image: ArrayLike,
    footprint: ArrayLike,
    workers: int | None,
) -> Lazy:
    pixels = lazy_image(image)
    shape = np.array(check_footprint(footprint, pixels.ndim))
    depths = [passes * (side // 2) for side in shape.shape]
    block = partial(kernel, footprint=shape, workers=threads(workers))
    return map_halos(block, [pixels], depths, pixels.dtype)
