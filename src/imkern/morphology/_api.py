"""Flat grey-level morphology."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, masked_like
from .._core.runtime import worker_count
from ._args import TOP_HAT_OVERFLOWS, Image, check_image
from ._args_footprints import Footprint, check_footprint
from ._layout import along_best_axis

OPENING, CLOSING = ("erosion", "dilation"), ("dilation", "erosion")


def erode(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Return the least of ``image[p + b]`` over the footprint's offsets ``b``.

    Parameters
    ----------
    image : array_like
        Any number of axes. Pixels that are outside it or missing take no part; where that leaves
        none, the result is the dtype's highest value. A NaN that isn't missing is an error.
    footprint : array_like of bool
        With as many axes as one channel of the image, and its origin at ``shape // 2``. It may be
        one of scikit-image's decomposed footprints.
    mask : array_like of bool, optional
        True means use. A pixel that is False here, or masked in the image, is missing, and comes
        back unchanged.
    channel_axis : int, optional
        The axis of channels, or of a batch of images. Each is filtered on its own, and `mask` may
        be one for them all.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        Of the image's dtype, and a masked array if the image is.

    References
    ----------
    E. R. Urbach and M. H. F. Wilkinson, "Efficient 2-D grayscale morphological transformations with
    arbitrary flat structuring elements", 2008.

    Examples
    --------
    >>> ik.erode([5, 3, 8, 9, 7], [1, 1, 1])
    array([3, 3, 3, 7, 7])
    """
    return _filter(image, footprint, ("erosion",), mask, channel_axis, workers)


def dilate(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Return the greatest of ``image[p - b]`` over the footprint's offsets ``b``. See `erode`.

    Examples
    --------
    >>> ik.dilate([0, 0, 4, 0, 0], [0, 1, 1])
    array([0, 0, 4, 4, 0])
    """
    return _filter(image, footprint, ("dilation",), mask, channel_axis, workers)


def opening(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Remove the bright details that the footprint doesn't fit in: `erode`, then `dilate`.

    Examples
    --------
    >>> ik.opening([0, 7, 0, 5, 6, 5, 0], [1, 1, 1])
    array([0, 0, 0, 5, 5, 5, 0])
    """
    return _filter(image, footprint, OPENING, mask, channel_axis, workers)


def closing(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Fill the dark details that the footprint doesn't fit in: `dilate`, then `erode`.

    Examples
    --------
    >>> ik.closing([5, 0, 5, 1, 1, 1, 5], [1, 1, 1])
    array([5, 5, 5, 1, 1, 1, 5])
    """
    return _filter(image, footprint, CLOSING, mask, channel_axis, workers)


def white_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Keep the bright details that the footprint doesn't fit in: the image less its `opening`.

    The arguments are as for `erode`. It is an error if a difference is too large for the image's
    signed integers.

    Examples
    --------
    >>> ik.white_tophat([1, 8, 1, 5, 6, 5, 1], [1, 1, 1])
    array([0, 7, 0, 0, 1, 0, 0])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    opened = flat_filter(source, check_footprint(footprint, source), OPENING, threads)
    return masked_like(_difference(source.pixels, opened, source), image)


def black_tophat(
    image: ArrayLike,
    footprint: Footprint,
    *,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Keep the dark details, as positive values: the `closing` less the image. See `white_tophat`.

    Examples
    --------
    >>> ik.black_tophat([5, 0, 5, 1, 1, 1, 5], [1, 1, 1])
    array([0, 5, 0, 0, 0, 0, 0])
    """
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    closed = flat_filter(source, check_footprint(footprint, source), CLOSING, threads)
    return masked_like(_difference(closed, source.pixels, source), image)


def _filter(
    image: ArrayLike,
    footprint: Footprint,
    methods: tuple[str, ...],
    mask: ArrayLike | None,
    channel_axis: int | None,
    workers: int | None,
) -> Array:
    threads = worker_count(workers)
    source = check_image(image, mask, channel_axis)
    result = flat_filter(source, check_footprint(footprint, source), methods, threads)
    return masked_like(result, image)


def flat_filter(image: Image, footprint: Array, methods: tuple[str, ...], threads: int) -> Array:
    """Erode or dilate by each of the methods in turn. The arguments have been checked."""

    def kernel(source: Array, valid: Array | None, shape: Array, out: Array) -> None:
        for method in methods[:-1]:
            between = np.empty(out.shape, out.dtype)
            native.extreme_filter(source, valid, shape, between, method, threads)
            source = between
        native.extreme_filter(source, valid, shape, out, methods[-1], threads)

    return along_best_axis(kernel, image.pixels, [image.valid], footprint)


def _difference(high: Array, low: Array, image: Image) -> Array:
    """Return high - low, with the image's own values where it is missing."""
    if high.dtype == bool:
        out = high & ~low
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            out = high - low
    if out.dtype.kind == "f":
        out[np.isnan(out)] = 0  # equal infinities don't differ
    if out.dtype.kind == "i" and out.min(initial=0) < 0:
        raise ValueError(TOP_HAT_OVERFLOWS)
    if image.valid is not None:
        np.copyto(out, image.pixels, where=~image.valid)
    return out
