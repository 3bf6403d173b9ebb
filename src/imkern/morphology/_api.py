"""Flat grey-level morphology."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, without_half
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._args import check_footprint, check_image, check_reconstruct


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: ArrayLike | None = None,
    steps: int | None = None,
    workers: int | None = None,
) -> Array:
    """Spread the values of `seed` as far as `mask` lets them go.

    Parameters
    ----------
    seed, mask : array_like
        One shape, with any number of axes, and no NaN. For dilation ``seed <= mask`` everywhere,
        and for erosion ``seed >= mask``.
    method : {"dilation", "erosion"}
        Whether high values spread under the mask, or low values over it.
    footprint : array_like of bool, optional
        With either method, a value moves from ``p`` to ``p + index - footprint.shape // 2`` for
        each True index. By default it moves to every neighbour, diagonals included.
    steps : int, optional
        Stop after this many synchronous geodesic steps, not at the fixed point.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        In the common dtype of `seed` and `mask`.

    References
    ----------
    L. Vincent, "Morphological grayscale reconstruction in image analysis", 1993.

    Examples
    --------
    >>> ik.reconstruct([0, 4, 0, 0, 0], [3, 5, 5, 2, 7])
    array([3, 4, 4, 2, 2])
    >>> ik.reconstruct([0, 4, 0, 0, 0], [3, 5, 5, 2, 7], steps=1)
    array([3, 4, 4, 0, 0])
    """
    threads = worker_count(workers)
    low, high, neighbours, steps = check_reconstruct(seed, mask, method, footprint, steps)

    def kernel(high: Array, low: Array, neighbours: Array, out: Array) -> None:
        # No path is longer than the image has pixels.
        if steps is None or steps >= out.size:
            native.reconstruct(low, high, neighbours, method, out, threads)
        else:
            native.geodesic_steps(low, high, neighbours, method, steps, out, threads)

    return _along_best_axis(kernel, [high, low], neighbours)


def erode(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """Return the least of ``image[p + b]`` over the footprint's offsets ``b``.

    Parameters
    ----------
    image : array_like
        Any number of axes, and no NaN. Pixels outside it take no part; where that leaves none, the
        result is the dtype's highest value.
    footprint : array_like of bool
        With as many axes as the image, and its origin at ``shape // 2``.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        Of the image's dtype.

    References
    ----------
    E. R. Urbach and M. H. F. Wilkinson, "Efficient 2-D grayscale morphological transformations with
    arbitrary flat structuring elements", 2008.

    Examples
    --------
    >>> ik.erode([5, 3, 8, 9, 7], [1, 1, 1])
    array([3, 3, 3, 7, 7])
    """
    return _filter(image, footprint, ["erosion"], workers)


def dilate(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """Return the greatest of ``image[p - b]`` over the footprint's offsets ``b``. See `erode`.

    Examples
    --------
    >>> ik.dilate([0, 0, 4, 0, 0], [0, 1, 1])
    array([0, 0, 4, 4, 0])
    """
    return _filter(image, footprint, ["dilation"], workers)


def opening(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """Remove the bright details that the footprint doesn't fit in: `erode`, then `dilate`.

    Examples
    --------
    >>> ik.opening([0, 7, 0, 5, 6, 5, 0], [1, 1, 1])
    array([0, 0, 0, 5, 5, 5, 0])
    """
    return _filter(image, footprint, ["erosion", "dilation"], workers)


def closing(image: ArrayLike, footprint: ArrayLike, *, workers: int | None = None) -> Array:
    """Fill the dark details that the footprint doesn't fit in: `dilate`, then `erode`.

    Examples
    --------
    >>> ik.closing([5, 0, 5, 1, 1, 1, 5], [1, 1, 1])
    array([5, 5, 5, 1, 1, 1, 5])
    """
    return _filter(image, footprint, ["dilation", "erosion"], workers)


def _filter(
    image: ArrayLike, footprint: ArrayLike, methods: list[str], workers: int | None
) -> Array:
    threads = worker_count(workers)
    pixels = check_image(image)

    def kernel(source: Array, shape: Array, out: Array) -> None:
        for method in methods[:-1]:
            between = np.empty(out.shape, out.dtype)
            native.extreme_filter(source, shape, method, between, threads)
            source = between
        native.extreme_filter(source, shape, methods[-1], out, threads)

    return _along_best_axis(kernel, [pixels], check_footprint(footprint, pixels.ndim))


def _along_best_axis(kernel: Callable[..., None], images: list[Array], footprint: Array) -> Array:
    """Call `kernel(*images, footprint, out)` with the axis that vectorises best put last."""
    dtype = images[0].dtype
    images = [without_half(image) for image in images]
    out = np.empty_like(images[0])
    if out.size:
        # Keep the order of memory, except that axes too short to fill vectors go first.
        axes = sorted(memory_order(out), key=lambda axis: min(out.shape[axis] * out.itemsize, 65))
        footprint = np.ascontiguousarray(footprint.transpose(axes))
        kernel(*(image.transpose(axes) for image in images), footprint, out.transpose(axes))
    return out.astype(dtype, copy=False)
