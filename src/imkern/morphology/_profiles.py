"""Morphological profiles: an image's openings and closings at a series of sizes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, masked_like
from .._core.channels import ChannelAxis, by_channel
from .._core.runtime import worker_count
from .._core.threads import parallel_for
from ._api import CLOSING, OPENING, gentlest_filter
from ._args import Image, check_distance
from ._args_profiles import (
    check_bands,
    check_lines,
    check_profile_fits,
    check_radii,
    check_stack,
    masked_like_stack,
)
from ._connected import restore
from ._footprints import ball, disk, line

# Channels are filtered together up to about this size, which bounds the working memory.
_BYTES_AT_ONCE = 2**23


class Scale(NamedTuple):
    """One opening and one closing of a profile."""

    footprints: list[Array]  # a shape survives if any of these fits in it
    distance: int | None  # of the reconstruction: 0 for none, None for full


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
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
    mask : array_like of bool, optional
        As for `erode`.
    channel_axis : int or None, optional
        The axis of the bands. By default it is the last of three, and an image whose first axis is
        far the shortest is refused. With None, three axes are a volume, which is filtered by balls.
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
    source, sizes = check_bands(image, mask, channel_axis), check_radii(radii, reconstruction)
    scales = disk_scales(sizes, reconstruction, source.sides)
    return masked_like(stack(source, scales, threads), image)


def directional_profile(
    image: ArrayLike,
    lengths: Iterable[int],
    *,
    angles: int | Iterable[float] = 12,
    reconstruction: str = "none",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """Stack closings and openings by lines, which sort shapes by their length and not their width.

    An opening is the greatest of the openings at all the angles, and a closing the least.

    Parameters
    ----------
    lengths : iterable of int
    angles : int or iterable of float
        A number of evenly spaced orientations, or the angles in radians.
    image, reconstruction, mask, channel_axis, workers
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
    source = check_bands(image, mask, channel_axis)
    sizes, turns = check_lines(lengths, angles, reconstruction, source.sides)
    scales = line_scales(sizes, turns, reconstruction, source.sides)
    return masked_like(stack(source, scales, threads), image)


def differential_profile(
    profile: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """Return the absolute differences between the consecutive images of a profile.

    The result has one image fewer. It keeps the dtype, except that signed integers become the
    unsigned ones of their width, which hold every difference. The differences are 0 where `mask`
    is False, and are masked where the profile is.

    Examples
    --------
    >>> ik.differential_profile(np.uint8([[9], [9], [7], [8], [0]]))[:, 0]
    array([0, 2, 1, 8], dtype=uint8)
    """
    threads = worker_count(workers)
    images, valid = check_stack(profile, mask)
    out = np.zeros_like(images[1:])

    def subtract(level: int) -> None:
        low, high = np.minimum(*images[level : level + 2]), np.maximum(*images[level : level + 2])
        # Equal infinities don't differ.
        differs = out.dtype.kind != "f" or high != low
        difference = np.not_equal if out.dtype == bool else np.subtract
        with np.errstate(over="ignore"):
            difference(
                high, low, out=out[level], where=differs if valid is None else differs & valid
            )

    parallel_for(subtract, range(len(out)), threads if out.size > 2**20 else 1)
    return masked_like_stack(
        out.view(f"u{out.itemsize}") if out.dtype.kind == "i" else out, profile
    )


def disk_scales(radii: list[float], reconstruction: str, sides: tuple[int, ...]) -> list[Scale]:
    round_footprint = disk if len(sides) == 2 else ball
    # A larger disk does no more than one that covers the image from every pixel.
    return [
        Scale(
            [round_footprint(min(radius, _diagonal(sides)))],
            _distance(radius, reconstruction, sides),
        )
        for radius in radii
    ]


def line_scales(
    lengths: list[int], angles: int | list[float], reconstruction: str, sides: tuple[int, ...]
) -> list[Scale]:
    if isinstance(angles, int):
        angles = [step * math.pi / angles for step in range(angles)]
    # A longer line does no more than one that crosses the image from every pixel.
    longest = 2 * _diagonal(sides) + 1
    return [
        Scale(
            [line(min(length, longest), angle) for angle in angles],
            _distance(length // 2, reconstruction, sides),
        )
        for length in lengths
    ]


def _diagonal(sides: tuple[int, ...]) -> int:
    return math.ceil(math.hypot(*sides))


def _distance(radius: float, reconstruction: str, sides: tuple[int, ...]) -> int | None:
    """Partial reconstruction goes just far enough to restore the corners of a square."""
    distances = {"none": 0, "full": None, "partial": math.ceil(2 * (math.sqrt(2) - 1) * radius)}
    return check_distance(distances[reconstruction], sides)


def stack(image: Image, scales: list[Scale], threads: int) -> Array:
    """Return the profile of a checked image."""
    pixels, valid, axis = image
    check_profile_fits(pixels, scales)
    middle = len(scales)
    out = np.empty((2 * middle + 1, *pixels.shape), pixels.dtype)
    out[middle] = pixels
    channels = by_channel(pixels, axis)
    at_once = max(1, _BYTES_AT_ONCE // max(1, math.prod(image.sides) * pixels.itemsize))
    for first in range(0, len(channels), at_once):
        group = slice(first, first + at_once)
        used = None if valid is None else by_channel(valid, axis)[group]
        part = Image(np.ascontiguousarray(channels[group]), used, 0)
        for step, scale in enumerate(scales, 1):
            by_channel(out[middle + step], axis)[group] = layer(part, scale, OPENING, threads)
            by_channel(out[middle - step], axis)[group] = layer(part, scale, CLOSING, threads)
    return out


def layer(image: Image, scale: Scale, methods: tuple[str, str], threads: int) -> Array:
    """Return the opening or the closing at one scale."""
    footprints = [image.within_channels(footprint) for footprint in scale.footprints]
    seed = gentlest_filter(image, footprints, methods, threads)
    return restore(seed, image, methods[-1], scale.distance, threads)
