"""Moments of the bands of grey in an image."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from .._core.runtime import worker_count
from ..texture._textures import read_texture
from ._args import NAMES, check_moments


def isodensity_moments(
    images: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find the area, centroid and second moments of the pixels at each grey level.

    Parameters
    ----------
    images : (rows, columns) or (n, rows, columns) array_like
        Grey levels in ``[0, levels)``, unless `range` is given.
    levels : int
        At most 256.
    range : (low, high), optional
        Cuts this range into `levels` equal bands, as `quantize` does.
    mask : array_like of bool, optional
        True means use.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    dict of (levels,) or (n, levels) float64 ndarray
        "area"; the centroid's "row" and "column", NaN for an empty band; and the sums "mu20" of
        ``(row - centroid)²``, "mu02" of the same for columns, and "mu11" of their product.

    Examples
    --------
    >>> found = ik.isodensity_moments([[0, 1, 1], [0, 1, 1]], 2)
    >>> found["area"], found["column"], found["mu20"] + found["mu02"]
    (array([2., 4.]), array([0. , 1.5]), array([0.5, 2. ]))
    """
    from ._sums import raw_moments

    threads = worker_count(workers)
    pixels = check_moments(images, levels, range, mask)
    sums = raw_moments(read_texture(pixels, threads).channel(0), threads)
    area, y, x, yy, xy, xx = np.moveaxis(sums if pixels.image.ndim == 3 else sums[0], -1, 0)

    # Moving the origin by whole pixels is exact, and leaves little for floats to cancel.
    count = np.maximum(area, 1)
    (row, y_rest), (column, x_rest) = np.divmod(y, count), np.divmod(x, count)
    down, across = y_rest / count, x_rest / count
    values = (
        area.astype(np.float64),
        np.where(area > 0, row + down, np.nan),
        np.where(area > 0, column + across, np.nan),
        (yy - row * y - row * y_rest) - y_rest * down,
        (xy - row * x - column * y_rest) - y_rest * across,
        (xx - column * x - column * x_rest) - x_rest * across,
    )
    return dict(zip(NAMES, values, strict=True))
