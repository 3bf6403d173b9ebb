"""A noisy image as planes to transform, and the way back."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, real

MARGIN = 16  # mirrored round the image, since the transform is periodic
ANGLES = 8
NEIGHBOURHOOD = 5


class Noisy(NamedTuple):
    planes: Array  # (channels, rows, columns), padded, mixed by `mixing` and divided by `unit`
    limit: float  # the threshold, in that unit
    mixing: Array
    unit: float
    shape: tuple[int, ...]

    def restore(self, planes: Array) -> Array:
        inside = planes[:, MARGIN : MARGIN + self.shape[0], MARGIN : MARGIN + self.shape[1]]
        return _mix(self.mixing.T * self.unit, inside).transpose(1, 2, 0).reshape(self.shape).copy()


def check_denoise(image: ArrayLike, sigma: float | None, threshold: float) -> Noisy:
    pixels = as_array(image, "image")
    if pixels.ndim not in (2, 3) or pixels.size == 0:
        raise ValueError(
            f"image must be (rows, columns) or (rows, columns, channels), not {pixels.shape}"
        )
    planes = np.atleast_3d(pixels).transpose(2, 0, 1).astype("f4" if pixels.dtype == "f4" else "f8")
    if not math.isfinite(largest := float(np.abs(planes).max())):
        raise ValueError("image holds NaN or infinity; replace those values")
    # Squares of coefficients then neither overflow nor vanish.
    unit = 2.0 ** min(math.frexp(largest)[1], np.finfo(planes.dtype).maxexp - 1)
    planes /= unit
    noise = _estimate_noise(planes) if sigma is None else real(sigma, "sigma", least=0) / unit

    # An orthogonal cosine transform gathers what the channels share, and leaves the noise white.
    count = len(planes)
    mixing = np.cos(np.outer(np.arange(count), np.arange(count) + 0.5) * np.pi / count)
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    margins = [
        (MARGIN, _fast_length(side + 2 * MARGIN) - side - MARGIN) for side in pixels.shape[:2]
    ]
    padded = np.pad(_mix(mixing, planes), [(0, 0), *margins], "symmetric")
    limit = min(noise * real(threshold, "threshold", least=0), 1e9)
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
    if min(planes.shape[1:]) < 3:
        raise ValueError("sigma must be given for an image with a side under 3 pixels")
    detail = np.abs(np.diff(np.diff(planes, 2, axis=1), 2, axis=2))
    # Exact zeros are mostly clipped or filled areas, which have no noise.
    return float(np.median(detail[detail > 0])) / 6 / 0.6745 if detail.any() else 0.0
