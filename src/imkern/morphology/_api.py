"""Flat grey-level morphology."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, masked_like, without_half
from .._core.runtime import worker_count
from ._args import Image, check_image
from ._args_footprints import Footprint, are_plain, check_footprint
from ._sheets import axis_of_sheets, by_sheets

OPENING, CLOSING = ("erosion", "dilation"), ("dilation", "erosion")
_PASSES = {
    "erosion": ("erosion",),
    "dilation": ("dilation",),
    "opening": OPENING,
    "closing": CLOSING,
}
AT_ONCE: dict[tuple[str, ...], tuple[str]] = {OPENING: ("opening",), CLOSING: ("closing",)}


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
    return _filter(image, footprint, "erosion", mask, channel_axis, workers)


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
    return _filter(image, footprint, "dilation", mask, channel_axis, workers)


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
    return _filter(image, footprint, "opening", mask, channel_axis, workers)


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
    return _filter(image, footprint, "closing", mask, channel_axis, workers)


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
    return _filter(image, footprint, "white_tophat", mask, channel_axis, workers)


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
    return _filter(image, footprint, "black_tophat", mask, channel_axis, workers)


def _filter(
    image: ArrayLike,
    footprint: Footprint,
    name: str,
    mask: ArrayLike | None,
    channel_axis: int | None,
    workers: int | None,
) -> Array:
    if mask is None and channel_axis is None and are_plain(image, footprint):
        # The full checks would take longer than filtering a small image does.
        return run_filter(image, None, footprint, name, workers)  # type: ignore[arg-type]
    source = check_image(image, mask, channel_axis)
    shape = check_footprint(footprint, source)
    return masked_like(run_filter(source.pixels, source.valid, shape, name, workers), image)


def flat_filter(image: Image, footprint: Array, methods: tuple[str, ...], threads: int) -> Array:
    """Erode or dilate by each of the methods in turn. The arguments have been checked."""
    pixels = image.pixels
    for name in AT_ONCE.get(methods, methods):
        pixels = run_filter(pixels, image.valid, footprint, name, threads)
    return pixels


def gentlest_filter(
    image: Image, footprints: list[Array], methods: tuple[str, str], threads: int
) -> Array:
    """Return the greatest of the openings by some footprints, or the least of the closings."""
    pixels, (name,) = without_half(image.pixels), AT_ONCE[methods]
    out = run_filter(pixels, image.valid, footprints[0], name, threads)
    for footprint in footprints[1:] if out.size else ():
        native.extreme_filter(pixels, image.valid, footprint, out, name, True, threads)
    return out.astype(image.pixels.dtype, copy=False)


def run_filter(
    pixels: Array, valid: Array | None, footprint: Array, name: str, workers: int | None
) -> Array:
    """Apply the filter of this name, such as "erosion". The arguments have been checked."""
    if pixels.dtype.char == "e":
        wide = run_filter(pixels.astype(np.float32), valid, footprint, name, workers)
        with np.errstate(over="ignore"):  # a top-hat may be too large for float16
            return wide.astype(np.float16)
    # At worst, each 16 bytes take a step for each pixel of the footprint, and 3 to read and write.
    threads = worker_count(workers, pixels.nbytes * (footprint.size + 3) // 16)
    # The origin alone changes nothing, but floats must still be searched for NaN.
    if footprint.size == 1 and footprint.item() and pixels.dtype.kind != "f" and name in _PASSES:
        return pixels.copy(order="K")
    may_split = pixels.ndim > 2 and pixels.size and valid is None and name in _PASSES
    if may_split and (axis := axis_of_sheets(pixels, footprint)) is not None:
        for method in _PASSES[name]:
            pixels = by_sheets(pixels, footprint, method, axis, threads)
        return pixels
    out = np.empty_like(pixels)
    if out.size:
        native.extreme_filter(pixels, valid, footprint, out, name, False, threads)
    return out
