"""Grey-level co-occurrence matrices and their features."""

import numpy as np
from numpy.typing import ArrayLike

from . import _imkern_native as native
from ._checks.arrays import Array
from ._checks.texture import check_matrices_fit, check_pixels, check_quantize
from ._extrema import extrema
from ._levels import quantile_levels, read_texture, uniform_levels
from ._runtime import worker_count


def quantize(
    image: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Array:
    """Map values to the grey levels 0 to ``levels - 1``.

    Parameters
    ----------
    image : array_like
        Any shape and real dtype. A NaN that `mask` doesn't leave out is an error.
    levels : int
        At most 65536.
    range : (low, high), optional
        By default the least and greatest value in use.
    method : {"uniform", "quantile"}
        "uniform" gives ``clip(floor((x - low) * levels / (high - low)))``, exactly for integers and
        in float64 for floats. "quantile" gives ``floor(levels * share)``, where the share is that of
        the values within `range` that are below ``x``.
    mask : array_like of bool, optional
        True means use. Other pixels get level 0.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        uint8 up to 256 levels, and uint16 beyond.

    Examples
    --------
    >>> ik.quantize([0.0, 0.3, 0.5, 1.0], 4)
    array([0, 1, 2, 3], dtype=uint8)
    >>> ik.quantize([1, 2, 3, 1000], 2, method="quantile")
    array([0, 0, 1, 1], dtype=uint8)
    """
    threads = worker_count(workers)
    job = check_quantize(image, levels, range, method, mask, lambda *a: extrema(*a, threads))
    return uniform_levels(job, threads) if method == "uniform" else quantile_levels(job, threads)


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    workers: int | None = None,
) -> Array:
    """Count the pairs of grey levels at each offset.

    Parameters
    ----------
    image : array_like
        2-D or 3-D, holding grey levels in ``[0, levels)`` unless `range` is given.
    offsets : (n, image.ndim) array_like of int, optional
        Steps in (row, column) or (plane, row, column). By default (0, 1), (1, 1), (1, 0) and
        (1, -1); in 3-D those four within a plane, then (1, row, column) for both from -1 to 1.
    levels : int, optional
        256 for uint8 and 2 for bool; required for other dtypes.
    range : (low, high), optional
        Quantises the image on the way in, as `quantize` does.
    mask : array_like of bool, optional
        A pair counts if both its pixels are True.
    symmetric : bool
        Count each pair both ways round.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    (n, levels, levels) int64 ndarray
        ``[o, i, j]`` counts the pixels of level ``i`` that have level ``j`` at ``+offsets[o]``.

    References
    ----------
    R. M. Haralick, K. Shanmugam and I. Dinstein, "Textural features for image classification", 1973.

    Examples
    --------
    >>> ik.glcm([[0, 0, 1], [0, 1, 1]], [(0, 1)], levels=2)
    array([[[1, 2],
            [0, 1]]])
    """
    threads = worker_count(workers)
    pixels = check_pixels(image, offsets, levels, range, mask)
    out = np.zeros(check_matrices_fit(pixels), np.int64)
    native.glcm(read_texture(pixels, threads), bool(symmetric), out, threads)
    return out
