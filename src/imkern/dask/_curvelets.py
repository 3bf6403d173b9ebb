"""Denoising, in one task."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._core.channels import ChannelAxis
from ..curvelets import _denoising as kernels
from ._chunks import Lazy, as_lazy, meta, threads


def curvelet_denoise(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    noise: str = "white",
    threshold: float = 1.2,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Lazy:
    """`imkern.curvelet_denoise`, lazily. The image must fit in one task's memory.

    Every curvelet is found from the whole image's spectrum, so no halo would be wide enough.
    """
    pixels = as_lazy(image, "image")
    denoise = partial(
        kernels.curvelet_denoise,
        sigma=sigma,
        noise=noise,
        threshold=threshold,
        channel_axis=channel_axis,
        workers=threads(workers),
    )
    dtype = np.float32 if pixels.dtype.char == "f" else np.float64
    return pixels.rechunk(-1).map_blocks(denoise, meta=meta(pixels, dtype)).rechunk(pixels.chunks)
