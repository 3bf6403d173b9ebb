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
    noise: str = "white",
    threshold: float = 1.2,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.curvelet_denoise`."""
    check_workers(workers)
    from scipy import fft

    planes, axis, sigma, threshold = check_denoise(image, sigma, noise, threshold, channel_axis)
    pixels = np.moveaxis(planes, 0, -1)
    # In this unit squares neither overflow nor vanish, and dividing by it is exact.
    unit = 2.0 ** (np.frexp(float(np.abs(pixels).max()))[1].item() - 1)
    channels = pixels.astype(float) / unit
    white = None
    if noise == "white":
        white = _noise_in(channels) if sigma is None else sigma / unit

    # The transform is periodic, so the image is mirrored: by 16, and on to a 5-smooth size.
    rows, columns = pixels.shape[:2]
    sides = [next(n for n in count(side + 32) if pow(30, 64, n) == 0) for side in (rows, columns)]
    margins = [(16, sides[0] - rows - 16), (16, sides[1] - columns - 16), (0, 0)]
    mixed = np.pad(fft.dct(channels, norm="ortho"), margins, "symmetric")
    shorter, longer = np.ceil(np.log2(sorted(sides))).astype(int).tolist()
    scales = shorter - 3 if noise == "white" else min(shorter, longer - 3)
    plan = Curvelet(mixed.shape[:2], scales=scales, angles=8)
    shrunk = np.dstack([_shrink(plan, p, white, threshold) for p in mixed.transpose(2, 0, 1)])
    result = fft.idct(shrunk[16 : 16 + rows, 16 : 16 + columns], norm="ortho")
    with np.errstate(over="ignore"):
        result = check_result((result * unit).astype(pixels.dtype), "image")
    return result[..., 0] if axis is None else np.moveaxis(result, -1, axis)


def _noise_in(channels: Array) -> float:
    """The fine detail of the quietest blocks, less what their coarse detail accounts for."""
    from scipy import fft

    rows, columns = channels.shape[:2]
    side = min(8, rows, columns)
    steps = count(1 if channels.size <= 2**12 else 3, 2)
    step = next(odd for odd in steps if channels.size <= 2**15 * odd**2)
    corners = list(product(range(0, rows - side + 1, step), range(0, columns - side + 1, step)))
    found, noiseless = [], []
    for plane in channels.transpose(2, 0, 1):
        own = np.array([plane[y : y + side, x : x + side] for y, x in corners])
        squares = np.array([own[:, 1:, 1:], own[:, :-1, 1:], own[:, 1:, :-1], own[:, :-1, :-1]])
        clipped, filled = np.isin(own, [plane.min(), plane.max()]), np.ptp(squares, axis=0) == 0
        found += list(own)
        noiseless += list(clipped.sum(axis=(1, 2)) + filled.sum(axis=(1, 2)))
    blocks = np.array(found)[np.array(noiseless) <= max(sorted(noiseless)[:256])]

    power = fft.dctn(blocks, axes=(1, 2), norm="ortho") ** 2
    frequency = np.indices((side, side)).sum(axis=0) / side
    coarse = power[:, (frequency > 0) & (frequency < 1.25)].mean(axis=1)
    fine = power[:, frequency >= 1.25].mean(axis=1)
    quiet = np.argsort(coarse, kind="stable")[: max(64, len(blocks) // 200)]
    x, y = coarse[quiet].mean(), fine[quiet].mean()
    if len(quiet) < len(blocks) and y < x < coarse.mean():
        # Where the line through (x, y) and the mean of all the blocks has fine = coarse.
        slope = np.clip((fine.mean() - y) / (coarse.mean() - x), 0, 0.5)
        y = (y - slope * x) / (1 - slope)
    return float(np.sqrt(max(y, 0)))


def _shrink(plan: Curvelet, plane: Array, white: float | None, threshold: float) -> Array:
    """`white` is the standard deviation of white noise, or None for coloured noise."""
    c, levels = plan.forward(plane), plan.noise_levels()
    shifts = list(product(range(-2, 3), repeat=2))
    for scale in range(1, plan.scales):
        for wedge, level in zip(c[scale], levels[scale].tolist(), strict=True):
            energy = np.mean([np.roll(np.abs(wedge) ** 2, s, (0, 1)) for s in shifts], axis=0)
            noise = np.sqrt(np.quantile(energy, 0.25) / 0.73) if white is None else white * level
            limit = threshold and threshold * float(noise)
            strong = np.sqrt(energy) > limit
            wedge[strong] *= 1 - (limit / np.sqrt(energy[strong])) ** 2
            wedge[~strong] = 0
    return plan.inverse(c)
