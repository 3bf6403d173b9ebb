"""Batches of images, and their bands of grey."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import check_fits, integer
from ..texture._args import Pixels, check_pixels

NAMES = ("area", "row", "column", "mu20", "mu11", "mu02")


def check_moments(images: ArrayLike, levels: int, range: Any, mask: ArrayLike | None) -> Pixels:
    pixels = check_pixels(images, None, integer(levels, "levels", 1, 256), range, mask)
    *batch, rows, columns = pixels.image.shape
    if rows * columns * max(rows, columns) ** 2 >= 2**63:
        raise ValueError("images are too large for exact sums; keep their sides under 55,000")
    check_fits((3 * len(NAMES), math.prod(batch), pixels.levels), np.int64, "use smaller batches")
    return pixels
