"""Morphological profiles."""

from collections.abc import Iterable

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ..morphology import _profiles as kernels
from ..morphology._args_profiles import check_bands, check_radii
from ._chunks import Lazy, map_halos, specimen, threads
from ._morphology import closing, lazy_image, opening
from ._reconstruction import reconstruct


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    workers: int | None = None,
) -> Lazy:
    """`imkern.profile`. It is lazy, but for full reconstruction, which is as `reconstruct`.

    Examples
    --------
    >>> profile(da.pad(da.full((3, 3), 9), 4), [1, 2])[:, 4, 4].compute()
    array([9, 9, 9, 9, 0])
    """
    pixels, sizes = lazy_image(image), check_radii(radii, reconstruction)
    check_bands(specimen(pixels))
    scales = kernels.disk_scales(sizes, reconstruction, pixels.shape)
    if reconstruction != "full":
        # Two passes of the disk, then one of the limit on the reconstruction, and its steps.
        reach = (
            len(disk) - 1 + 2 * (max(pixels.shape) if d is None else d) for (disk,), d in scales
        )
        depths = [depth := max(reach, default=0), depth, 0][: pixels.ndim]
        count = threads(workers)

        def block(image: Array) -> Array:
            return kernels.stack(check_bands(image), scales, count)

        return map_halos(block, [pixels], depths, pixels.dtype, (2 * len(sizes) + 1,))

    def in_plane(footprint: Array) -> Array:
        return footprint[..., None] if pixels.ndim == 3 else footprint

    layers, square = [pixels], in_plane(np.ones((3, 3), bool))
    for (disk,), _ in scales:
        closed, opened = (
            reconstruct(
                flat(pixels, in_plane(disk), workers=workers),
                pixels,
                method=method,
                footprint=square,
                workers=workers,
            )
            for flat, method in [(closing, "erosion"), (opening, "dilation")]
        )
        layers = [closed, *layers, opened]
    return da.stack(layers)
