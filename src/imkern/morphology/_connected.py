"""Filters by reconstruction, which remove shapes without moving the outlines of those that stay."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ._api import closing, dilate, erode, opening, reconstruct
from ._args import (
    check_distance,
    check_footprint,
    check_height,
    check_image,
    check_peak_height,
    refuse_nan,
)
from ._footprints import clipped_ball
from ._seeds import border_seed, complement, lowered, peak_seed


def opening_by_reconstruction(
    image: ArrayLike,
    footprint: ArrayLike,
    *,
    distance: int | None = None,
    workers: int | None = None,
) -> Array:
    """Open the image, then restore the bright shapes that survived.

    Parameters
    ----------
    image, footprint, workers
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
    pixels = check_image(image)
    steps = check_distance(distance, pixels.shape)
    return restore(opening(pixels, footprint, workers=workers), pixels, "dilation", steps, workers)


def closing_by_reconstruction(
    image: ArrayLike,
    footprint: ArrayLike,
    *,
    distance: int | None = None,
    workers: int | None = None,
) -> Array:
    """Close the image, then restore the dark shapes that survived. See `opening_by_reconstruction`.

    Examples
    --------
    >>> ik.closing_by_reconstruction([9, 2, 9, 4, 4, 4, 9], [1, 1, 1])
    array([9, 9, 9, 4, 4, 4, 9])
    """
    pixels = check_image(image)
    steps = check_distance(distance, pixels.shape)
    return restore(closing(pixels, footprint, workers=workers), pixels, "erosion", steps, workers)


def suppress_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The h-maxima transform: take `h` off the top of every peak, which levels the lower ones.

    This is the reconstruction of ``image - h`` under `image`. Integers stop at their lowest value.
    `footprint` and `workers` are as for `reconstruct`.

    Examples
    --------
    >>> ik.suppress_maxima([0, 2, 1, 9, 1], 3)
    array([0, 1, 1, 6, 1])
    """
    pixels = refuse_nan(check_image(image), "image")
    seed = lowered(pixels, check_height(h, pixels.dtype))
    return reconstruct(seed, pixels, footprint=footprint, workers=workers)


def suppress_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The h-minima transform: fill the bottom `h` of every basin. See `suppress_maxima`.

    Examples
    --------
    >>> ik.suppress_minima([9, 7, 8, 0, 8], 3)
    array([9, 8, 8, 3, 8])
    """
    flipped = complement(check_image(image))
    return complement(suppress_maxima(flipped, h, footprint=footprint, workers=workers))


def h_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """Mark the peaks from which every path to higher ground descends by `h` or more.

    An image whose values span less than `h` has none. `footprint` and `workers` are as for
    `reconstruct`.

    Returns
    -------
    bool ndarray

    Examples
    --------
    >>> ik.h_maxima([0, 5, 1, 9, 7, 8], 3)
    array([False,  True, False,  True, False, False])
    """
    pixels = refuse_nan(check_image(image), "image")
    seed, tall = peak_seed(pixels, check_peak_height(h))
    return tall & (reconstruct(seed, pixels, footprint=footprint, workers=workers) == seed)


def h_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """Mark the pits from which every path to lower ground climbs by `h` or more. See `h_maxima`.

    Examples
    --------
    >>> ik.h_minima([9, 4, 8, 0, 2, 1], 3)
    array([False,  True, False,  True, False, False])
    """
    return h_maxima(complement(check_image(image)), h, footprint=footprint, workers=workers)


def fill_holes(
    image: ArrayLike, *, footprint: ArrayLike | None = None, workers: int | None = None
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
    workers : int, optional

    Examples
    --------
    >>> ik.fill_holes([1, 5, 2, 4, 0])
    array([1, 5, 4, 4, 0])
    """
    pixels = refuse_nan(check_image(image), "image")
    given = None if footprint is None else check_footprint(footprint, pixels.ndim)
    neighbours = clipped_ball(1, pixels.shape) if given is None else given
    seed = border_seed(pixels, given)
    return reconstruct(seed, pixels, method="erosion", footprint=neighbours, workers=workers)


def restore(
    seed: Array, image: Array, method: str, distance: int | None, workers: int | None
) -> Array:
    """Reconstruct an opening by dilation or a closing by erosion, fully or to a distance."""
    if distance == 0:
        return seed
    if distance is not None:
        spread, hold = (dilate, np.minimum) if method == "dilation" else (erode, np.maximum)
        reach = spread(seed, clipped_ball(distance, image.shape), workers=workers)
        image = hold(reach, image, out=reach)
    return reconstruct(seed, image, method=method, steps=distance, workers=workers)
