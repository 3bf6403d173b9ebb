"""Moments of the bands of grey in an image."""

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from ..texture._reference import read_volumes
from ._args import NAMES, check_moments


def isodensity_moments(
    images: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """The reference for `imkern.isodensity_moments`."""
    check_workers(workers)
    pixels = check_moments(images, levels, range, mask)
    (greys, used), levels = read_volumes(pixels)[0], pixels.levels
    found = np.empty((len(NAMES), len(greys), levels))
    for number, level in np.ndindex(len(greys), levels):
        y, x = np.nonzero((greys[number] == level) & used[number])
        row, column = (y.mean(), x.mean()) if len(y) else (np.nan, np.nan)
        down, across = y - row, x - column
        found[:, number, level] = len(y), row, column, down @ down, down @ across, across @ across
    return dict(zip(NAMES, found if pixels.image.ndim == 3 else found[:, 0], strict=True))
