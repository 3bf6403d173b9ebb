"""Morphological profiles."""

from collections.abc import Iterable
from functools import partial

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from .._core.channels import ChannelAxis
from ..morphology import _profiles as kernels
from ..morphology._api import CLOSING, OPENING
from ..morphology._args_profiles import band_axis, check_lines, check_radii, check_stack_shape
from ..morphology._profiles import Scale
from ._chunks import Lazy, as_lazy, is_masked, lazy_mask, meta, threads
from ._connected import restored
from ._scene import Scene, as_scene


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Lazy:
    """`imkern.profile`. It is lazy, but for full reconstruction, which is as `reconstruct`.

    Examples
    --------
    >>> profile(da.pad(da.full((3, 3), 9), 4), [1, 2])[:, 4, 4].compute()
    array([9, 9, 9, 9, 0])
    """
    scene, sizes = _with_bands(image, mask, channel_axis), check_radii(radii, reconstruction)
    scales = kernels.disk_scales(sizes, reconstruction, scene.outline.sides)
    return _stack(scene, scales, reconstruction, workers)


def directional_profile(
    image: ArrayLike,
    lengths: Iterable[int],
    *,
    angles: int | Iterable[float] = 12,
    reconstruction: str = "none",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Lazy:
    """`imkern.directional_profile`, as lazy as `profile`."""
    scene = _with_bands(image, mask, channel_axis)
    sizes, turns = check_lines(lengths, angles, reconstruction, scene.outline.sides)
    scales = kernels.line_scales(sizes, turns, reconstruction, scene.outline.sides)
    return _stack(scene, scales, reconstruction, workers)


def differential_profile(
    profile: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Lazy:
    """`imkern.differential_profile`, lazily."""
    stack = as_lazy(profile, "profile")
    check_stack_shape(stack.shape)
    stack = stack.rechunk({0: -1})
    dtype = kernels.differential_profile(np.zeros((2, 1), stack.dtype)).dtype
    return da.map_blocks(
        partial(_differences, threads(workers)),
        stack,
        lazy_mask(mask, stack[0]),
        chunks=((len(stack) - 1,), *stack.chunks[1:]),
        meta=meta(stack, dtype, masked=is_masked(stack)),
    )


def _differences(workers: int, stack: Array, mask: Array | None) -> Array:
    return kernels.differential_profile(stack, mask=mask, workers=workers)


def _with_bands(image: ArrayLike, mask: ArrayLike | None, channel_axis: ChannelAxis) -> Scene:
    pixels = as_lazy(image, "image")
    return as_scene(pixels, mask, band_axis(pixels.shape, channel_axis))


def _stack(scene: Scene, scales: list[Scale], reconstruction: str, workers: int | None) -> Lazy:
    count = threads(workers)
    if reconstruction != "full":
        block = partial(kernels.stack, scales=scales, threads=count)
        return scene.map_halos(block, _depths(scene, scales), (2 * len(scales) + 1,))

    def layer(scale: Scale, methods: tuple[str, str]) -> Lazy:
        flat = scale._replace(distance=0)
        block = partial(kernels.layer, scale=flat, methods=methods, threads=count)
        return restored(scene.map_halos(block, _depths(scene, [flat])), scene, methods[-1], workers)

    closings = [layer(scale, CLOSING) for scale in reversed(scales)]
    return da.stack([*closings, scene.pixels, *(layer(scale, OPENING) for scale in scales)])


def _depths(scene: Scene, scales: list[Scale]) -> list[int]:
    """Two passes of a footprint, then one of the limit on the reconstruction, and its steps."""
    shape = scene.pixels.shape
    reaches = [
        2 * (max(footprint.shape) // 2) + 2 * (max(shape) if distance is None else distance)
        for footprints, distance in scales
        for footprint in footprints
    ]
    return [
        0 if axis == scene.channel_axis else max(reaches, default=0) for axis in range(len(shape))
    ]
