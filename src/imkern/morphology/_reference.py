"""Flat grey-level morphology."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, overlap
from .._core.arrays import Array
from ._args import check_footprint, check_image, check_reconstruct, limits, refuse_nan


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: ArrayLike | None = None,
    steps: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.reconstruct`: geodesic steps until nothing changes."""
    check_workers(workers)
    start, limit, neighbours, steps = check_reconstruct(seed, mask, method, footprint, steps)
    spread, hold = (np.maximum, np.minimum) if method == "dilation" else (np.minimum, np.maximum)
    refuse_nan(start, "seed")
    refuse_nan(limit, "mask")
    if (hold(start, limit) != start).any():
        raise ValueError(
            "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
            "clip it with np.minimum or np.maximum"
        )

    moves = [overlap(start.shape, offset) for offset in _offsets(neighbours)]
    current = start.copy()
    for _ in itertools.count() if steps is None else range(steps):
        following = current.copy()
        for here, there in moves:
            spread(following[there], current[here], out=following[there])
        hold(following, limit, out=following)
        if np.array_equal(following, current):
            break
        current = following
    return current


def erode(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.erode`."""
    pixels, offsets = _check_filter(image, footprint, workers)
    out = np.full_like(pixels, limits(pixels.dtype)[1])
    for here, there in (overlap(pixels.shape, offset) for offset in offsets):
        np.minimum(out[here], pixels[there], out=out[here])
    return out


def dilate(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.dilate`."""
    pixels, offsets = _check_filter(image, footprint, workers)
    out = np.full_like(pixels, limits(pixels.dtype)[0])
    for here, there in (overlap(pixels.shape, offset) for offset in offsets):
        np.maximum(out[there], pixels[here], out=out[there])
    return out


def opening(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.opening`."""
    return dilate(erode(image, footprint, workers=workers), footprint)


def closing(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.closing`."""
    return erode(dilate(image, footprint, workers=workers), footprint)


def _check_filter(
    image: ArrayLike, footprint: ArrayLike, workers: int | None
) -> tuple[Array, Array]:
    check_workers(workers)
    pixels = check_image(image)
    offsets = _offsets(check_footprint(footprint, pixels.ndim))
    refuse_nan(pixels, "image")
    return pixels, offsets


def _offsets(footprint: Array) -> Array:
    return np.argwhere(footprint) - np.array(footprint.shape) // 2
