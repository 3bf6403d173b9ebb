"""Denoising by curvelets. The patent that docs/curvelets.md names applies."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from .._core.channels import ChannelAxis
from .._core.runtime import worker_count
from ._api import Curvelet
from ._args import check_denoise
from ._noisy import BEYOND_ANY_COEFFICIENT, prepare

ANGLES = 8
NEIGHBOURHOOD = 5
# Where a wedge holds noise alone, the lower quartile of its local energy is this share of the mean.
QUARTILE_OF_NOISE = 0.73


def curvelet_denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    noise: str = "white",
    threshold: float = 1.2,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """Remove noise, by a threshold on the curvelets that is scaled to each wedge's noise.

    A coefficient is multiplied by ``max(0, 1 - t² / e)``. Here ``e`` is the mean squared magnitude
    of the 5×5 coefficients round it, and ``t`` is `threshold` times the root mean square that the
    noise has in its wedge. The coarsest scale is kept.

    Parameters
    ----------
    image : array_like
        (rows, columns), or with channels on a third axis. No pixel may be NaN or masked.
    sigma : float, optional
        White noise's standard deviation, in the image's units. By default it is estimated.
    noise : {"white", "colored"}
        Coloured noise is stronger at some frequencies or directions than at others. Each wedge's
        level is then found from its own quieter parts, so a texture that fills the image is taken
        for noise and erased. `sigma` must be left out.
    threshold : float
        Higher is smoother.
    channel_axis : int, optional
        The axis of the channels, which are denoised together. By default it is the last of three,
        and an image whose first axis is far the shortest is refused.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        In the image's shape and units, and not clipped: float32 for float32, and otherwise
        float64.

    Examples
    --------
    >>> clean = 100 * ik.disk(40)
    >>> noisy = clean + np.random.default_rng(0).normal(0, 20, clean.shape)
    >>> bool(np.std(ik.curvelet_denoise(noisy) - clean) < 8)
    True
    """
    from scipy.ndimage import uniform_filter

    threads = worker_count(workers)
    channels, axis, sigma, threshold = check_denoise(image, sigma, noise, threshold, channel_axis)
    colored = noise == "colored"
    noisy = prepare(channels, 0 if colored else sigma, threshold)
    planes, shape = noisy.planes, noisy.planes.shape[1:]
    scales = _scales_along_the_longer_side(shape) if colored else None
    plan = Curvelet(shape, scales=scales, angles=ANGLES, dtype=planes.dtype, workers=threads)
    levels = plan.noise_levels()
    for plane in planes:
        coefficients = plan.forward(plane)
        for scale, own_levels in zip(coefficients[1:], levels[1:], strict=True):
            for wedge, level in zip(scale, own_levels.tolist(), strict=True):
                energy = uniform_filter(wedge.real**2 + wedge.imag**2, NEIGHBOURHOOD, mode="wrap")
                limit = _colored_limit(energy, threshold) if colored else noisy.limit * level
                wedge *= 1 - limit**2 / np.maximum(energy, max(limit**2, 1e-36))
        plane[...] = plan.inverse(coefficients)
    cleaned = noisy.restore(planes)
    return cleaned[0] if axis is None else np.ascontiguousarray(np.moveaxis(cleaned, 0, axis))


def _scales_along_the_longer_side(shape: tuple[int, ...]) -> int:
    """The default for the longer side, as far as the shorter allows.

    The coarsest scale is kept, and a narrow record's would otherwise hold much of the noise.
    """
    fewest, most = sorted((side - 1).bit_length() for side in shape)
    return min(fewest, most - 3)


def _colored_limit(energy: Array, threshold: float) -> float:
    # A running sum can leave an energy of 0 a little below it.
    quartile = max(float(np.quantile(energy, 0.25)), 0)
    return min(threshold * math.sqrt(quartile / QUARTILE_OF_NOISE), BEYOND_ANY_COEFFICIENT)
