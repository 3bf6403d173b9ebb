"""Flat grey-level morphology."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, overlap
from .._core.arrays import Array, dtype_limits
from ._args import (
    check_disk,
    check_footprint,
    check_image,
    check_line,
    check_reconstruct,
    refuse_nan,
)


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
    out = np.full_like(pixels, dtype_limits(pixels.dtype)[1])
    for here, there in (overlap(pixels.shape, offset) for offset in offsets):
        np.minimum(out[here], pixels[there], out=out[here])
    return out


def dilate(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.dilate`."""
    pixels, offsets = _check_filter(image, footprint, workers)
    out = np.full_like(pixels, dtype_limits(pixels.dtype)[0])
    for here, there in (overlap(pixels.shape, offset) for offset in offsets):
        np.maximum(out[there], pixels[here], out=out[there])
    return out


def opening(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.opening`."""
    return dilate(erode(image, footprint, workers=workers), footprint)


def closing(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.closing`."""
    return erode(dilate(image, footprint, workers=workers), footprint)


def disk(radius: float) -> Array:
    """The reference for `imkern.disk`."""
    radius = check_disk(radius)
    y, x = np.ogrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
    return y**2 + x**2 <= radius * radius


def line(length: int, angle: float) -> Array:
    """The reference for `imkern.line`: the pixel nearest to the line in each column, or row."""
    length, angle = check_line(length, angle)

    def nearest(value: float) -> int:
        """Halves go away from zero, even where a sine's last bit falls short of one."""
        return int(math.copysign(math.floor(abs(value) + 0.5 + 1e-9), value))

    direction = (math.sin(angle), math.cos(angle))
    major = max(reversed(direction), key=abs)
    first, last = -nearest(length // 2 * abs(major)), nearest((length - 1) // 2 * abs(major))
    steps = [[nearest(n * part / major) for part in direction] for n in range(first, last + 1)]
    # The smallest array that holds them with its origin at shape // 2.
    shape = [
        max(2 * s + 1 if s >= 0 else -2 * s for s in along) for along in zip(*steps, strict=True)
    ]
    footprint = np.zeros(shape, bool)
    for row, column in steps:
        footprint[row + shape[0] // 2, column + shape[1] // 2] = True
    return footprint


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
