"""Denoising by curvelets."""

from itertools import count, product

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from .._core.channels import ChannelAxis
from ._args import check_denoise, check_result
from ._reference import Curvelet


def curvelet_denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    threshold: float = 1.2,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.curvelet_denoise`."""
    check_workers(workers)
    from scipy import fft

    planes, axis, sigma, threshold = check_denoise(image, sigma, threshold, channel_axis)
    pixels = np.moveaxis(planes, 0, -1)
    # In this unit squares neither overflow nor vanish, and dividing by it is exact.
    unit = 2.0 ** (np.frexp(float(np.abs(pixels).max()))[1].item() - 1)
    channels = pixels.astype(float) / unit
    limit = threshold and threshold * (_noise_in(channels) if sigma is None else sigma / unit)

    # The transform is periodic, so the image is mirrored: by 16, and on to a 5-smooth size.
    rows, columns = pixels.shape[:2]
    sides = [next(n for n in count(side + 32) if pow(30, 64, n) == 0) for side in (rows, columns)]
    margins = [(16, sides[0] - rows - 16), (16, sides[1] - columns - 16), (0, 0)]
    mixed = np.pad(fft.dct(channels, norm="ortho"), margins, "symmetric")
    plan = Curvelet(mixed.shape[:2], angles=8)
    shrunk = np.dstack([_shrink(plan, plane, limit) for plane in mixed.transpose(2, 0, 1)])
    result = fft.idct(shrunk[16 : 16 + rows, 16 : 16 + columns], norm="ortho")
    with np.errstate(over="ignore"):
        result = check_result((result * unit).astype(pixels.dtype), "image")
    return result[..., 0] if axis is None else np.moveaxis(result, -1, axis)


def _noise_in(channels: Array) -> float:
    """The median response to the kernel [1, -2, 1]², whose norm is 6, where that isn't 0."""
    down = channels[:-2] - 2 * channels[1:-1] + channels[2:]
    detail = np.abs(down[:, :-2] - 2 * down[:, 1:-1] + down[:, 2:])
    return float(np.median(detail[detail > 0])) / (6 * 0.6745) if detail.any() else 0.0


def _shrink(plan: Curvelet, plane: Array, limit: float) -> Array:
    c, levels = plan.forward(plane), plan.noise_levels()
    shifts = list(product(range(-2, 3), repeat=2))
    for scale in range(1, plan.scales):
        for wedge, level in zip(c[scale], levels[scale], strict=True):
            energy = np.mean([np.roll(np.abs(wedge) ** 2, s, (0, 1)) for s in shifts], axis=0)
            strong = np.sqrt(energy) > limit * level
            wedge[strong] *= 1 - (limit * level / np.sqrt(energy[strong])) ** 2
            wedge[~strong] = 0
    return plan.inverse(c)
