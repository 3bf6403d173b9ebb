"""Denoising by curvelets."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from ._args import ANGLES, NEIGHBOURHOOD, check_denoise
from ._reference import Curvelet


def curvelet_denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    threshold: float = 1.2,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.curvelet_denoise`."""
    check_workers(workers)
    noisy = check_denoise(image, sigma, threshold)
    plan = Curvelet(noisy.planes.shape[1:], angles=ANGLES, dtype=noisy.planes.dtype)
    levels, reach = plan.noise_levels(), NEIGHBOURHOOD // 2
    shifts = list(product(range(-reach, reach + 1), repeat=2))
    results = []
    for plane in noisy.planes:
        c = plan.forward(plane)
        for scale in range(1, plan.scales):
            for wedge, level in zip(c[scale], levels[scale], strict=True):
                energy = np.mean([np.roll(np.abs(wedge) ** 2, s, (0, 1)) for s in shifts], axis=0)
                least = (noisy.limit * level) ** 2
                strong = energy > least
                wedge[strong] *= 1 - least / energy[strong]
                wedge[~strong] = 0
        results.append(plan.inverse(c))
    return noisy.restore(np.stack(results))
