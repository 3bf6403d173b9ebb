"""A noisy image as planes to transform, and the way back."""

import math
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array

MARGIN = 16  # mirrored round the image, since the transform is periodic


class Noisy(NamedTuple):
    planes: Array  # (channels, rows, columns), padded, mixed by `mixing` and divided by `unit`
    limit: float  # the threshold, in that unit
    mixing: Array
    unit: float
    shape: tuple[int, ...]

    def restore(self, planes: Array) -> Array:
        inside = planes[:, MARGIN : MARGIN + self.shape[0], MARGIN : MARGIN + self.shape[1]]
        return _mix(self.mixing.T * self.unit, inside).transpose(1, 2, 0).reshape(self.shape).copy()


def prepare(pixels: Array, sigma: float | None, threshold: float) -> Noisy:
    planes = np.atleast_3d(pixels).transpose(2, 0, 1).copy(order="K")
    largest = float(np.abs(planes).max())
    # Squares of coefficients then neither overflow nor vanish.
    unit = 2.0 ** min(math.frexp(largest)[1], np.finfo(planes.dtype).maxexp - 1)
    planes /= unit
    noise = _estimate_noise(planes) if sigma is None else sigma / unit

    # An orthogonal cosine transform gathers what the channels share, and leaves the noise white.
    count = len(planes)
    mixing = np.cos(np.outer(np.arange(count), np.arange(count) + 0.5) * np.pi / count)
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    margins = [
        (MARGIN, _fast_length(side + 2 * MARGIN) - side - MARGIN) for side in pixels.shape[:2]
    ]
    padded = np.pad(_mix(mixing, planes), [(0, 0), *margins], "symmetric")
    limit = min(noise * threshold, 1e9)
    return Noisy(padded, limit, mixing, unit, pixels.shape)


def _mix(matrix: Array, planes: Array) -> Array:
    return np.einsum("ij,jyx->iyx", matrix.astype(planes.dtype), planes)


def _fast_length(length: int) -> int:
    """The next product of 2, 3 and 5."""
    while 30**40 % length:
        length += 1
    return length


def _estimate_noise(planes: Array) -> float:
    """From the median second difference along both axes, which smooth shading doesn't reach."""
    detail = np.abs(np.diff(np.diff(planes, 2, axis=1), 2, axis=2))
    # Exact zeros are mostly clipped or filled areas, which have no noise.
    return float(np.median(detail[detail > 0])) / 6 / 0.6745 if detail.any() else 0.0
