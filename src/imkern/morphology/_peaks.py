"""Finding and levelling peaks. Each function for pits is that for peaks, on the complement."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, masked_like
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._args import Image, check_height, check_image, check_peak_height, refuse_nan
from ._args_footprints import Footprint, check_connectivity
from ._plateaus import are_mutual, highest_plateaus
from ._reconstruction import spread
from ._seeds import complement, is_above, is_tall, least_values, lowered, peak_seed

# Lowers any value to the next that its dtype has.
LEAST_HEIGHT = math.ulp(0)
_SAMPLED_ROWS = 16  # one row in so many gives a first guess at the least value


def suppress_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The h-maxima transform: take `h` off the top of every peak, which levels the lower ones.

    This is the reconstruction of ``image - h`` under `image`. Integers stop at their lowest value.
    `footprint` is as for `reconstruct`, and the other keywords are as for `erode`.

    Examples
    --------
    >>> ik.suppress_maxima([0, 2, 1, 9, 1], 3)
    array([0, 1, 1, 6, 1])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_levelled(source, h, footprint, threads), image)


def suppress_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The h-minima transform: fill the bottom `h` of every basin. See `suppress_maxima`.

    Examples
    --------
    >>> ik.suppress_minima([9, 7, 8, 0, 8], 3)
    array([9, 8, 8, 3, 8])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    levelled = _levelled(inverted(source), h, footprint, threads)
    return masked_like(complement(levelled, out=levelled), image)


def h_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Mark the peaks from which every path to higher ground descends by `h` or more.

    A channel whose values span less than `h` has none, and a missing pixel is never one.
    `footprint` is as for `reconstruct`, and the other keywords are as for `erode`.

    Returns
    -------
    bool ndarray

    Examples
    --------
    >>> ik.h_maxima([0, 5, 1, 9, 7, 8], 3)
    array([False,  True, False,  True, False, False])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(source, h, footprint, threads), image)


def h_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Mark the pits from which every path to lower ground climbs by `h` or more. See `h_maxima`.

    Examples
    --------
    >>> ik.h_minima([9, 4, 8, 0, 2, 1], 3)
    array([False,  True, False,  True, False, False])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(inverted(source), h, footprint, threads), image)


def regional_maxima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Mark the plateaus that have no higher neighbour, as scikit-image's `local_maxima` does.

    A plateau is a connected set of equal pixels, and may be one pixel or touch the border. A flat
    channel has no maximum, and a missing pixel is never one.

    Parameters
    ----------
    image, mask, channel_axis, workers
        As for `erode`.
    footprint : array_like of bool, optional
        A pixel's neighbours; by default all, diagonals included.

    Returns
    -------
    bool ndarray

    Examples
    --------
    >>> ik.regional_maxima([1, 4, 4, 2, 2, 3])
    array([False,  True,  True, False, False,  True])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(source, LEAST_HEIGHT, footprint, threads), image)


def regional_minima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Mark the plateaus that have no lower neighbour. See `regional_maxima`.

    Examples
    --------
    >>> ik.regional_minima([1, 4, 4, 2, 2, 3])
    array([ True, False, False,  True,  True, False])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(inverted(source), LEAST_HEIGHT, footprint, threads), image)


def inverted(image: Image) -> Image:
    return image.holding(complement(image.pixels))


def _levelled(image: Image, h: float, footprint: Footprint | None, threads: int) -> Array:
    seed = lowered(image.pixels, check_height(h, image.pixels.dtype))
    return _risen(seed, image, check_connectivity(footprint, image), threads)


def _peaks(image: Image, h: float, footprint: Footprint | None, threads: int) -> Array:
    h, neighbours = check_peak_height(h), check_connectivity(footprint, image)
    is_least_step = h <= (LEAST_HEIGHT if image.pixels.dtype.kind == "f" else 1)
    if is_least_step and are_mutual(neighbours):
        peaks = highest_plateaus(image, neighbours, threads)
        return _only_tall(peaks, image, partial(is_above, image.pixels), threads)
    seed = peak_seed(image.pixels, h)
    # A missing pixel comes back as it was, so it is above its seed or too low to be a peak.
    peaks = _risen(seed, image, neighbours, threads) == seed
    return _only_tall(peaks, image, lambda least: is_tall(image.pixels, seed, least, h), threads)


def _only_tall(
    peaks: Array, image: Image, tall_over: Callable[[Array], Array], threads: int
) -> Array:
    """Keep the peaks that stand high enough over their channel's least value.

    Nearly always they all do even over the least value of a few rows, which is quicker to find.
    """
    pixels, valid, channel_axis = image
    rows = next(axis for axis in memory_order(pixels) if axis != channel_axis)
    few = (slice(None),) * rows + (slice(None, None, _SAMPLED_ROWS),)
    sample = Image(pixels[few], None if valid is None else valid[few], channel_axis)
    tall = tall_over(least_values(sample, threads))
    if np.greater(peaks, tall, out=tall).any():
        peaks &= tall_over(least_values(image, threads))
    return peaks


def _risen(seed: Array, image: Image, neighbours: Array, threads: int) -> Array:
    try:
        return spread(seed, image, neighbours, "dilation", threads)
    except ValueError as error:
        failure = error
    # The kernel finds NaN at no cost, but its message is in the words of `reconstruct`.
    refuse_nan(image)
    raise failure
