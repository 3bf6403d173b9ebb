"""Morphological profiles: an image's openings and closings at a series of sizes."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from .._core.runtime import worker_count
from .._core.threads import parallel_for
from ._api import closing, opening
from ._args import check_distance
from ._args_profiles import check_directional_profile, check_profile, check_stack
from ._connected import restore
from ._footprints import disk, line


class Scale(NamedTuple):
    """One opening and one closing of a profile."""

    footprints: list[Array]  # a shape survives if any of these fits in it
    distance: int | None  # of the reconstruction: 0 for none, None for full


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    workers: int | None = None,
) -> Array:
    """Stack the closings and openings of an image by disks.

    Parameters
    ----------
    image : (rows, columns) or (rows, columns, bands) array_like
        Each band is filtered alone.
    radii : iterable of float
    reconstruction : {"partial", "full", "none"}
        "partial" reconstructs to a distance of ``ceil(2(√2 - 1) radius)``, which restores a
        square's corners. See `opening_by_reconstruction`.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ``(2 * len(radii) + 1, *image.shape)`` ndarray
        The closings from the largest down, the image, then the openings from the smallest up, in
        the image's dtype.

    References
    ----------
    M. Pesaresi and J. A. Benediktsson, "A new approach for the morphological segmentation of
    high-resolution satellite imagery", 2001.

    Examples
    --------
    >>> image = np.pad(np.full((3, 3), 9), 4)
    >>> ik.profile(image, [1, 2])[:, 4, 4]
    array([9, 9, 9, 9, 0])
    """
    threads = worker_count(workers)
    pixels, sizes = check_profile(image, radii, reconstruction)
    return stack(pixels, disk_scales(sizes, reconstruction, pixels.shape), threads)


def directional_profile(
    image: ArrayLike,
    lengths: Iterable[int],
    *,
    angles: int | Iterable[float] = 12,
    reconstruction: str = "none",
    workers: int | None = None,
) -> Array:
    """Stack closings and openings by lines, which sort shapes by their length and not their width.

    An opening is the greatest of the openings at all the angles, and a closing the least.

    Parameters
    ----------
    lengths : iterable of int
    angles : int or iterable of float
        A number of evenly spaced orientations, or the angles in radians.
    image, reconstruction, workers
        As for `profile`, with half the length as the radius.

    Returns
    -------
    ``(2 * len(lengths) + 1, *image.shape)`` ndarray
        In the order of `profile`.

    Examples
    --------
    >>> road = np.pad(9 * np.eye(7, dtype=int), 9)
    >>> ik.directional_profile(road, [9, 15])[:, 12, 12]
    array([9, 9, 9, 9, 0])
    """
    threads = worker_count(workers)
    pixels, sizes, turns = check_directional_profile(image, lengths, angles, reconstruction)
    if isinstance(turns, int):
        turns = [step * math.pi / turns for step in range(turns)]
    # A longer line does no more than one that crosses the image from every pixel.
    longest = 2 * _diagonal(pixels.shape) + 1
    scales = [
        Scale(
            [line(min(length, longest), angle) for angle in turns],
            _distance(length // 2, reconstruction, pixels.shape),
        )
        for length in sizes
    ]
    return stack(pixels, scales, threads)


def differential_profile(profile: ArrayLike, *, workers: int | None = None) -> Array:
    """Return the absolute differences between the consecutive images of a profile.

    The result has one image fewer. It keeps the dtype, except that signed integers become the
    unsigned ones of their width, which hold every difference.

    Examples
    --------
    >>> ik.differential_profile(np.uint8([[9], [9], [7], [8], [0]]))[:, 0]
    array([0, 2, 1, 8], dtype=uint8)
    """
    threads = worker_count(workers)
    images = check_stack(profile)
    if images.dtype == bool:
        return images[1:] != images[:-1]
    out = np.zeros_like(images[1:])

    def subtract(level: int) -> None:
        low, high = np.minimum(*images[level : level + 2]), np.maximum(*images[level : level + 2])
        with np.errstate(over="ignore"):
            # Equal infinities don't differ.
            np.subtract(high, low, out=out[level], where=out.dtype.kind != "f" or high != low)

    parallel_for(subtract, range(len(out)), threads if out.size > 2**20 else 1)
    return out.view(f"u{out.itemsize}") if out.dtype.kind == "i" else out


def disk_scales(radii: list[float], reconstruction: str, shape: tuple[int, ...]) -> list[Scale]:
    # A larger disk does no more than one that covers the image from every pixel.
    return [
        Scale([disk(min(radius, _diagonal(shape)))], _distance(radius, reconstruction, shape))
        for radius in radii
    ]


def _diagonal(shape: tuple[int, ...]) -> int:
    return math.ceil(math.hypot(*shape[:2]))


def _distance(radius: float, reconstruction: str, shape: tuple[int, ...]) -> int | None:
    """Partial reconstruction goes just far enough to restore the corners of a square."""
    distances = {"none": 0, "full": None, "partial": math.ceil(2 * (math.sqrt(2) - 1) * radius)}
    return check_distance(distances[reconstruction], shape[:2])


def stack(image: Array, scales: list[Scale], workers: int) -> Array:
    middle = len(scales)
    out = np.empty((2 * middle + 1, *image.shape), image.dtype)
    out[middle] = image
    bands = np.atleast_3d(image)
    planes = out.reshape(len(out), *bands.shape)
    for band in range(bands.shape[2]):
        plane = np.ascontiguousarray(bands[..., band])
        for step, (footprints, distance) in enumerate(scales, 1):
            opened = reduce(np.maximum, (opening(plane, f, workers=workers) for f in footprints))
            closed = reduce(np.minimum, (closing(plane, f, workers=workers) for f in footprints))
            planes[middle + step, ..., band] = restore(opened, plane, "dilation", distance, workers)
            planes[middle - step, ..., band] = restore(closed, plane, "erosion", distance, workers)
    return out
