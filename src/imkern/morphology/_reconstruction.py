"""Morphological reconstruction."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, masked_like, without_half
from .._core.extrema import memory_order
from .._core.runtime import worker_count
from ._args import Image, check_seed_and_mask, check_spreading
from ._args_footprints import Footprint, check_connectivity

_WIDEST_VECTOR = 64  # bytes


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
    """Spread the values of `seed` as far as `mask` lets them go.

    Parameters
    ----------
    seed, mask : array_like
        One shape, with any number of axes. Wherever a pixel isn't missing, neither is NaN, and
        ``seed <= mask`` for dilation or ``seed >= mask`` for erosion.
    method : {"dilation", "erosion"}
        Whether high values spread under the mask, or low values over it.
    footprint : array_like of bool, optional
        With either method, a value moves from ``p`` to ``p + index - footprint.shape // 2`` for
        each True index. By default it moves to every neighbour, diagonals included.
    steps : int, optional
        Stop after this many synchronous geodesic steps, not at the fixed point.
    valid : array_like of bool, optional
        True means use. A pixel that is False here, or masked in `seed` or `mask`, is missing:
        nothing passes through it, and it keeps the seed's value.
    channel_axis : int, optional
        The axis of channels, or of a batch, along which nothing spreads. `footprint` leaves it out,
        and `valid` may.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        In the common dtype of `seed` and `mask`, and a masked array if either is.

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
    start, limit = check_seed_and_mask(seed, mask, valid, channel_axis)
    steps = check_spreading(method, steps)
    neighbours = check_connectivity(footprint, limit)
    result = spread(start.pixels, limit, neighbours, method, threads, steps, kept=start.pixels)
    return masked_like(result, seed, mask)


def spread(
    seed: Array,
    limit: Image,
    neighbours: Array,
    method: str,
    threads: int,
    steps: int | None = None,
    kept: Array | None = None,
) -> Array:
    """`reconstruct` of checked arguments. Missing pixels come from `kept`, or else the limit."""

    def kernel(high: Array, low: Array, *others: Any) -> None:
        valid, originals, footprint, out = others
        arrays = (low, high, valid, high if originals is None else originals, footprint, out)
        # No path is longer than the image has pixels.
        if steps is None or steps >= out.size:
            native.reconstruct(*arrays, method, threads)
        else:
            native.geodesic_steps(*arrays, method, steps, threads)

    kept = None if limit.valid is None else kept
    return by_planes(kernel, limit.pixels, [seed, limit.valid, kept], neighbours)


def by_planes(
    kernel: Callable[..., None], image: Array, others: list[Array | None], footprint: Array
) -> Array:
    """Call `kernel(image, *others, footprint, out)` with the axes in the order that suits a flood.

    The kernel takes the planes along a first axis one by one if nothing moves along it, and its
    vectors run along the last axis.
    """
    wide = without_half(image)
    out = np.empty_like(wide)
    if out.size:
        arrays = [None if a is None else without_half(a) for a in (wide, *others)]
        target = out
        if not _is_plain_picture(out, footprint):
            axes = _best_order(out, footprint)
            arrays = [None if a is None else a.transpose(axes) for a in arrays]
            footprint, target = footprint.transpose(axes), out.transpose(axes)
        kernel(*arrays, np.ascontiguousarray(footprint), target)
    return out.astype(image.dtype, copy=False)


def _is_plain_picture(array: Array, footprint: Array) -> bool:
    """Whether the axes are plainly in their best order, which spares a small call the search."""
    if array.ndim != 2 or 1 in footprint.shape or not array.flags.c_contiguous:
        return False
    height, width = array.shape
    return width >= height or width * array.itemsize > _WIDEST_VECTOR


def _best_order(array: Array, footprint: Array) -> list[int]:
    """That of memory, but with the channels first, and then the axes too short to fill vectors."""
    axes, lengths = memory_order(array), [side * array.itemsize for side in array.shape]
    axes.sort(key=lambda axis: min(lengths[axis], _WIDEST_VECTOR + 1))
    if 1 not in footprint.shape:
        return axes
    still = [axis for axis in axes if footprint.shape[axis] == 1 and array.shape[axis] > 1][:1]
    rest = [axis for axis in axes if axis not in still]
    # Vectors are better run across tiny planes than left mostly empty.
    return still + rest if rest and 2 * lengths[rest[-1]] >= _WIDEST_VECTOR else axes
