"""Filters by reconstruction, which remove shapes without moving the outlines of those that stay."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, masked_like
from .._core.runtime import worker_count
from ._api import CLOSING, OPENING, flat_filter
from ._args import Image, check_distance, check_image, refuse_nan
from ._args_footprints import Footprint, check_connectivity, check_footprint
from ._footprints import clipped_ball
from ._reconstruction import by_planes, spread


def opening_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Open the image, then restore the bright shapes that survived.

    Parameters
    ----------
    image, footprint, mask, channel_axis, workers
        As for `erode`.
    distance : int, optional
        Reconstruct only partially: take this many geodesic steps, and stay within a disk of this
        radius round the opening. Thin things that touch a surviving shape then still go.

    Returns
    -------
    ndarray
        Of the image's dtype.

    References
    ----------
    W. Liao and others, "Classification of hyperspectral data over urban areas based on extended
    morphological profile with partial reconstruction", 2012.

    Examples
    --------
    >>> image = [0, 7, 0, 5, 5, 5, 4, 4, 0]
    >>> ik.opening_by_reconstruction(image, [1, 1, 1])
    array([0, 0, 0, 5, 5, 5, 4, 4, 0])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    steps = check_distance(distance, source.sides)
    opened = flat_filter(source, check_footprint(footprint, source), OPENING, threads)
    return masked_like(restore(opened, source, "dilation", steps, threads), image)


def closing_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Close the image, then restore the dark shapes that survived. See `opening_by_reconstruction`.

    Examples
    --------
    >>> ik.closing_by_reconstruction([9, 2, 9, 4, 4, 4, 9], [1, 1, 1])
    array([9, 9, 9, 4, 4, 4, 9])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    steps = check_distance(distance, source.sides)
    closed = flat_filter(source, check_footprint(footprint, source), CLOSING, threads)
    return masked_like(restore(closed, source, "erosion", steps, threads), image)


def fill_holes(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Raise every basin to the level at which it spills over the image's border.

    Parameters
    ----------
    image : array_like
        For bool, this fills the background that the border can't reach.
    footprint : array_like of bool, optional
        How the background is connected; by default through faces alone, so that a ring of diagonal
        steps holds. The background enters wherever the footprint reaches in from outside the
        image, as in SciPy's `binary_fill_holes`.
    mask : array_like of bool, optional
        True means use. A missing pixel drains a basin as the border does, and comes back unchanged.
    channel_axis, workers
        As for `erode`.

    Examples
    --------
    >>> ik.fill_holes([1, 5, 2, 4, 0])
    array([1, 5, 4, 4, 0])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    if (neighbours := drainage(footprint, source)) is None:
        return masked_like(refuse_nan(source).pixels.copy(order="K"), image)

    def kernel(pixels: Array, valid: Array | None, shape: Array, out: Array) -> None:
        native.fill_holes(pixels, valid, shape, out, threads)

    return masked_like(by_planes(kernel, source.pixels, [source.valid], neighbours), image)


def drainage(footprint: Footprint | None, image: Image) -> Array | None:
    """Return the footprint of `fill_holes`, or None if all of the image is border."""
    if footprint is not None:
        return check_footprint(footprint, image)
    return (
        image.within_channels(face_neighbours(len(image.sides))) if min(image.sides) > 2 else None
    )


@cache
def face_neighbours(ndim: int) -> Array:
    faces = clipped_ball(1, (3,) * ndim)
    faces.flags.writeable = False
    return faces


def restore(seed: Array, image: Image, method: str, distance: int | None, threads: int) -> Array:
    """Reconstruct an opening by dilation or a closing by erosion, fully or to a distance."""
    if distance == 0:
        return seed
    if distance is not None:
        ball = image.within_channels(clipped_ball(distance, image.sides))
        reach = flat_filter(image.holding(seed), ball, (method,), threads)
        hold = np.minimum if method == "dilation" else np.maximum
        image = image.holding(hold(reach, image.pixels, out=reach))
    return spread(seed, image, check_connectivity(None, image), method, threads, distance)
