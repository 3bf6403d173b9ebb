"""Flat grey-level morphology."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _imkern_native as native
from ._checks.arrays import Array, without_half
from ._checks.morphology import check_reconstruct
from ._extrema import memory_order
from ._runtime import worker_count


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
        With either method, a value moves from ``p`` to ``p + index - footprint.shape // 2`` for each
        True index. By default it moves to every neighbour, diagonals included.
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


def _along_best_axis(kernel: Callable[..., None], images: list[Array], footprint: Array) -> Array:
    """Call `kernel(*images, footprint, out)` with the axis that vectorises best put last."""
    dtype = images[0].dtype
    images = [without_half(image) for image in images]
    out = np.empty_like(images[0])
    if out.size:
        axes = memory_order(out)
        longest = max(reversed(axes), key=out.shape.__getitem__)
        if out.shape[axes[-1]] * out.itemsize < 64:
            axes.append(axes.pop(axes.index(longest)))
        footprint = np.ascontiguousarray(footprint.transpose(axes))
        kernel(*(image.transpose(axes) for image in images), footprint, out.transpose(axes))
    return out.astype(dtype, copy=False)
