"""Morphological reconstruction."""

from typing import Any

from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, masked_like
from .._core.runtime import worker_count
from ._args import Image, check_seed_and_mask, check_spreading
from ._args_footprints import Footprint, check_connectivity
from ._layout import along_best_axis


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
    return along_best_axis(kernel, limit.pixels, [seed, limit.valid, kept], neighbours)
