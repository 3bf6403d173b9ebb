"""Morphological profiles."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array, masked_like
from .._core.channels import ChannelAxis
from ._args import Image
from ._args_profiles import (
    check_bands,
    check_lines,
    check_profile_fits,
    check_radii,
    check_stack,
    masked_like_stack,
)
from ._reference import closed, opened
from ._reference_connected import complement, regrown
from ._reference_footprints import ball, disk, line


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.profile`."""
    check_workers(workers)
    source, sizes = check_bands(image, mask, channel_axis), check_radii(radii, reconstruction)
    shape = disk if len(source.sides) == 2 else ball
    covering = sum(source.sides)  # no larger radius reaches another pixel
    scales = [([shape(min(radius, covering))], radius) for radius in sizes]
    return masked_like(_stack(source, scales, reconstruction), image)


def directional_profile(
    image: ArrayLike,
    lengths: Iterable[int],
    *,
    angles: int | Iterable[float] = 12,
    reconstruction: str = "none",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.directional_profile`."""
    check_workers(workers)
    source = check_bands(image, mask, channel_axis)
    sizes, turns = check_lines(lengths, angles, reconstruction, source.sides)
    half_turn = np.linspace(0, np.pi, turns, endpoint=False) if isinstance(turns, int) else turns
    crossing = 2 * sum(source.sides) + 1
    scales = [([line(min(n, crossing), angle) for angle in half_turn], n // 2) for n in sizes]
    return masked_like(_stack(source, scales, reconstruction), image)


def differential_profile(
    profile: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.differential_profile`."""
    check_workers(workers)
    stack, valid = check_stack(profile, mask)
    if stack.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            steps = np.where(stack[1:] == stack[:-1], 0, np.abs(np.diff(stack, axis=0)))
    else:
        exact = np.abs(np.diff(stack.astype(object), axis=0))
        steps = exact.astype(bool if stack.dtype == bool else f"u{stack.itemsize}")
    if valid is not None:
        steps[:, ~valid] = 0
    return masked_like_stack(steps, profile)


def _stack(image: Image, scales: Sequence[tuple[list[Array], float]], reconstruction: str) -> Array:
    """Each scale has its footprints and its radius."""
    check_profile_fits(image.pixels, list(scales))
    openings, closings = [], []
    for footprints, radius in scales:
        # A square's corner lies √2 radii from the middle of the disk that fits in it.
        to_corner = math.ceil(2 * (math.sqrt(2) - 1) * radius)
        distance = {"none": 0, "partial": to_corner, "full": None}[reconstruction]
        shapes = [image.within_channels(footprint) for footprint in footprints]
        bright = image.holding(np.max([opened(image, shape).pixels for shape in shapes], axis=0))
        dark = image.holding(np.min([closed(image, shape).pixels for shape in shapes], axis=0))
        openings.append(regrown(bright, image, distance))
        closings.append(complement(regrown(complement(dark), complement(image), distance)))
    return np.stack([layer.pixels for layer in (*reversed(closings), image, *openings)])
