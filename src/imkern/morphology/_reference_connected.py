"""Filters by reconstruction, and profiles. Each dark filter is the bright one on the complement."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from ._args import check_image, limits, refuse_nan
from ._args_connected import (
    ball,
    check_distance,
    check_hole_footprint,
    complement,
    lowered,
    peak_seed,
)
from ._args_profiles import Scale, check_directional_profile, check_profile, check_stack
from ._reference import closing, dilate, opening, reconstruct


def opening_by_reconstruction(
    image: ArrayLike,
    footprint: ArrayLike,
    *,
    distance: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.opening_by_reconstruction`."""
    pixels = check_image(image)
    steps = check_distance(distance, pixels.shape)
    return _regrow(opening(pixels, footprint, workers=workers), pixels, steps)


def closing_by_reconstruction(
    image: ArrayLike,
    footprint: ArrayLike,
    *,
    distance: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.closing_by_reconstruction`."""
    pixels = check_image(image)
    steps = check_distance(distance, pixels.shape)
    closed = closing(pixels, footprint, workers=workers)
    return complement(_regrow(complement(closed), complement(pixels), steps))


def suppress_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.suppress_maxima`."""
    pixels = refuse_nan(check_image(image), "image")
    return reconstruct(lowered(pixels, h), pixels, footprint=footprint, workers=workers)


def suppress_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.suppress_minima`."""
    pixels = refuse_nan(check_image(image), "image")
    raised = complement(lowered(complement(pixels), h))
    return reconstruct(raised, pixels, method="erosion", footprint=footprint, workers=workers)


def h_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.h_maxima`: a peak is where nothing higher reaches image - h."""
    pixels = refuse_nan(check_image(image), "image")
    seed, tall = peak_seed(pixels, h)
    return tall & (reconstruct(seed, pixels, footprint=footprint, workers=workers) == seed)


def h_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.h_minima`."""
    return h_maxima(complement(check_image(image)), h, footprint=footprint, workers=workers)


def fill_holes(
    image: ArrayLike, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.fill_holes`."""
    pixels = refuse_nan(check_image(image), "image")
    neighbours = check_hole_footprint(footprint, pixels.shape)
    inside = np.zeros(pixels.shape, bool)
    inside[(slice(1, -1),) * pixels.ndim] = True
    seed = np.where(inside, pixels.dtype.type(limits(pixels.dtype)[1]), pixels)
    return reconstruct(seed, pixels, method="erosion", footprint=neighbours, workers=workers)


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.profile`."""
    check_workers(workers)
    return _stack(*check_profile(image, radii, reconstruction))


def directional_profile(
    image: ArrayLike,
    lengths: Iterable[int],
    *,
    angles: int | Iterable[float] = 12,
    reconstruction: str = "none",
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.directional_profile`."""
    check_workers(workers)
    return _stack(*check_directional_profile(image, lengths, angles, reconstruction))


def differential_profile(profile: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.differential_profile`."""
    check_workers(workers)
    stack = check_stack(profile)
    if stack.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(stack[1:] == stack[:-1], 0, np.abs(np.diff(stack, axis=0)))
    exact = np.abs(np.diff(stack.astype(object), axis=0))
    return exact.astype(bool if stack.dtype == bool else f"u{stack.itemsize}")


def _regrow(opened: Array, image: Array, distance: int | None) -> Array:
    if distance is not None:
        image = np.minimum(dilate(opened, ball(distance, image.shape)), image)
    return reconstruct(opened, image, steps=distance)


def _stack(image: Array, scales: list[Scale]) -> Array:
    if image.ndim == 3:
        out = np.empty((2 * len(scales) + 1, *image.shape), image.dtype)
        for band in range(image.shape[2]):
            out[..., band] = _stack(image[..., band], scales)
        return out
    openings, closings = [], []
    for footprints, distance in scales:
        opened = np.max([opening(image, footprint) for footprint in footprints], axis=0)
        closed = np.min([closing(image, footprint) for footprint in footprints], axis=0)
        openings.append(_regrow(opened, image, distance))
        closings.append(complement(_regrow(complement(closed), complement(image), distance)))
    return np.stack([*reversed(closings), image, *openings])
