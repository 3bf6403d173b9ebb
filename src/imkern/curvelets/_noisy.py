"""A noisy image as planes to transform, and the way back."""

import math
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from ._args import check_result
from ._white_noise import cosines, estimate_sigma

MARGIN = 16  # mirrored round the image, since the transform is periodic
BEYOND_ANY_COEFFICIENT = 1e9  # in the planes' unit; its square still fits float32
_STRIP_VALUES = 2**16  # mixed at one time, so that they stay in the cache for every channel


class Noisy(NamedTuple):
    planes: Array  # (channels, rows, columns), padded, mixed by `mixing` and divided by `unit`
    limit: float  # the threshold, in that unit
    mixing: Array
    unit: float
    shape: tuple[int, ...]  # of one channel

    def restore(self, planes: Array) -> Array:
        inside = planes[:, MARGIN : MARGIN + self.shape[0], MARGIN : MARGIN + self.shape[1]]
        channels = _mix(self.mixing.T, inside)
        with np.errstate(over="ignore"):
            channels *= self.unit
        return check_result(channels, "image")


def prepare(channels: Array, sigma: float | None, threshold: float) -> Noisy:
    planes = channels.copy(order="C")
    largest = float(np.abs(planes).max())
    # Squares of coefficients then neither overflow nor vanish.
    unit = 2.0 ** min(math.frexp(largest)[1], np.finfo(planes.dtype).maxexp - 1)
    planes /= unit
    noise = estimate_sigma(planes) if sigma is None else sigma / unit

    # An orthogonal cosine transform gathers what the channels share, and leaves the noise white.
    mixing = cosines(len(planes))
    margins = [
        (MARGIN, _fast_length(side + 2 * MARGIN) - side - MARGIN) for side in channels.shape[1:]
    ]
    padded = np.pad(_mix(mixing, planes), [(0, 0), *margins], "symmetric")
    limit = threshold and min(noise * threshold, BEYOND_ANY_COEFFICIENT)
    return Noisy(padded, limit, mixing, unit, channels.shape[1:])


def _mix(matrix: Array, planes: Array) -> Array:
    factors, mixed = matrix.astype(planes.dtype, order="C"), np.empty(planes.shape, planes.dtype)
    step = max(1, _STRIP_VALUES // planes[:, 0].size)
    for start in range(0, planes.shape[1], step):
        strip = np.s_[:, start : start + step]
        mixed[strip] = np.einsum("ij,jyx->iyx", factors, np.ascontiguousarray(planes[strip]))
    return mixed


def _fast_length(length: int) -> int:
    """The next product of 2, 3 and 5."""
    while 30**40 % length:
        length += 1
    return length
