"""Flat grey-level morphology.

The functions on an `Image` are the definitions. Each keeps the missing pixels as they are.
"""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, overlap
from .._core.arrays import Array, dtype_limits, masked_like
from ._args import (
    TOP_HAT_OVERFLOWS,
    Image,
    check_image,
    check_seed_and_mask,
    check_spreading,
    refuse_nan,
)
from ._args_footprints import Footprint, check_connectivity, check_footprint


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: Footprint | None = None,
    steps: int | None = None,
    valid: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.reconstruct`."""
    check_workers(workers)
    start, limit = check_seed_and_mask(seed, mask, valid, channel_axis)
    steps = check_spreading(method, steps)
    neighbours = check_connectivity(footprint, limit)
    refuse_nan(start, "seed", "valid")
    refuse_nan(limit, "mask", "valid")
    return masked_like(spread(start, limit.pixels, neighbours, method, steps).pixels, seed, mask)


def erode(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.erode`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(eroded(source, check_footprint(footprint, source)).pixels, image)


def dilate(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.dilate`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(dilated(source, check_footprint(footprint, source)).pixels, image)


def opening(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.opening`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(opened(source, check_footprint(footprint, source)).pixels, image)


def closing(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.closing`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(closed(source, check_footprint(footprint, source)).pixels, image)


def white_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.white_tophat`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    background = opened(source, check_footprint(footprint, source))
    return masked_like(keeping_gaps(source, _difference(source, background)).pixels, image)


def black_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.black_tophat`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    background = closed(source, check_footprint(footprint, source))
    return masked_like(keeping_gaps(source, _difference(background, source)).pixels, image)


def spread(
    seed: Image, mask: Array, neighbours: Array, method: str = "dilation", steps: int | None = None
) -> Image:
    """Take geodesic steps until nothing changes."""
    grow, hold = (np.maximum, np.minimum) if method == "dilation" else (np.minimum, np.maximum)
    nothing = dtype_limits(mask.dtype)[method == "erosion"]
    current, limit = filled(seed, nothing), filled(seed.holding(mask), nothing)
    if (hold(current, limit) != current).any():
        raise ValueError(
            "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
            "clip it with np.minimum or np.maximum"
        )

    moves = [overlap(current.shape, offset) for offset in _offsets(neighbours)]
    for _ in itertools.count() if steps is None else range(steps):
        following = current.copy()
        for here, there in moves:
            grow(following[there], current[here], out=following[there])
        hold(following, limit, out=following)
        if np.array_equal(following, current):
            break
        current = following
    return keeping_gaps(seed, current)


def eroded(image: Image, footprint: Array) -> Image:
    highest = dtype_limits(image.pixels.dtype)[1]
    pixels = filled(refuse_nan(image), highest)
    out = np.full_like(pixels, highest)
    for here, there in (overlap(pixels.shape, offset) for offset in _offsets(footprint)):
        np.minimum(out[here], pixels[there], out=out[here])
    return keeping_gaps(image, out)


def dilated(image: Image, footprint: Array) -> Image:
    lowest = dtype_limits(image.pixels.dtype)[0]
    pixels = filled(refuse_nan(image), lowest)
    out = np.full_like(pixels, lowest)
    for here, there in (overlap(pixels.shape, offset) for offset in _offsets(footprint)):
        np.maximum(out[there], pixels[here], out=out[there])
    return keeping_gaps(image, out)


def opened(image: Image, footprint: Array) -> Image:
    return dilated(eroded(image, footprint), footprint)


def closed(image: Image, footprint: Array) -> Image:
    return eroded(dilated(image, footprint), footprint)


def filled(image: Image, value: float) -> Array:
    """A copy of the pixels, with this value in the gaps."""
    pixels = image.pixels.copy()
    if image.valid is not None:
        pixels[~image.valid] = value
    return pixels


def keeping_gaps(image: Image, values: Array) -> Image:
    """The image with new values, except in its gaps."""
    return image.holding(
        values if image.valid is None else np.where(image.valid, values, image.pixels)
    )


def _difference(high: Image, low: Image) -> Array:
    above, below = filled(high, 0), filled(low, 0)
    if above.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(above == below, 0, above - below)
    exact = above.astype(object) - below.astype(object)
    if exact.max(initial=0) > dtype_limits(above.dtype)[1]:
        raise ValueError(TOP_HAT_OVERFLOWS)
    return exact.astype(above.dtype)


def _offsets(footprint: Array) -> Array:
    return np.argwhere(footprint) - np.array(footprint.shape) // 2
