"""Filters by reconstruction, and profiles. Each dark filter is the bright one on the complement."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array, dtype_limits
from ._args import (
    check_distance,
    check_footprint,
    check_height,
    check_image,
    check_peak_height,
    refuse_nan,
)
from ._args_profiles import check_directional_profile, check_profile, check_stack
from ._reference import closing, dilate, disk, line, opening, reconstruct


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
    return _complement(_regrow(_complement(closed), _complement(pixels), steps))


def suppress_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.suppress_maxima`."""
    pixels = refuse_nan(check_image(image), "image")
    seed = _lowered(pixels, check_height(h, pixels.dtype))
    return reconstruct(seed, pixels, footprint=footprint, workers=workers)


def suppress_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.suppress_minima`."""
    pixels = refuse_nan(check_image(image), "image")
    raised = _complement(_lowered(_complement(pixels), check_height(h, pixels.dtype)))
    return reconstruct(raised, pixels, method="erosion", footprint=footprint, workers=workers)


def h_maxima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.h_maxima`: a peak is where nothing higher reaches image - h."""
    pixels = refuse_nan(check_image(image), "image")
    h = check_peak_height(h)
    least = pixels.min(initial=dtype_limits(pixels.dtype)[1])
    if pixels.dtype.kind == "f":
        # An h too small to change a value still lowers it.
        with np.errstate(over="ignore"):
            seed = np.minimum(_lowered(pixels, h), np.nextafter(pixels, -np.inf))
        tall = (least <= seed) & (seed < pixels)
    else:
        seed = _lowered(pixels, math.ceil(h))
        tall = (pixels.astype(object) - int(least) >= h).astype(bool)
    return tall & (reconstruct(seed, pixels, footprint=footprint, workers=workers) == seed)


def h_minima(
    image: ArrayLike, h: float, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.h_minima`."""
    return h_maxima(_complement(check_image(image)), h, footprint=footprint, workers=workers)


def fill_holes(
    image: ArrayLike, *, footprint: ArrayLike | None = None, workers: int | None = None
) -> Array:
    """The reference for `imkern.fill_holes`: the image drains into a moat round it."""
    pixels = refuse_nan(check_image(image), "image")
    faces = _ball(1, (1,) * pixels.ndim)
    neighbours = faces if footprint is None else check_footprint(footprint, pixels.ndim)
    lowest, highest = np.array(dtype_limits(pixels.dtype), pixels.dtype)
    moat = [(side, side) for side in neighbours.shape]
    ground = np.pad(pixels, moat, constant_values=lowest)
    flood = np.pad(np.full_like(pixels, highest), moat, constant_values=lowest)
    drained = reconstruct(flood, ground, method="erosion", footprint=neighbours, workers=workers)
    return drained[tuple(slice(side, -side) for side in neighbours.shape)]


def profile(
    image: ArrayLike,
    radii: Iterable[float],
    *,
    reconstruction: str = "partial",
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.profile`."""
    check_workers(workers)
    pixels, sizes = check_profile(image, radii, reconstruction)
    covering = sum(pixels.shape[:2])  # no larger radius reaches another pixel
    return _stack(pixels, [([disk(min(r, covering))], r) for r in sizes], reconstruction)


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
    pixels, sizes, turns = check_directional_profile(image, lengths, angles, reconstruction)
    half_turn = np.linspace(0, np.pi, turns, endpoint=False) if isinstance(turns, int) else turns
    crossing = 2 * sum(pixels.shape[:2]) + 1
    scales = [([line(min(n, crossing), angle) for angle in half_turn], n // 2) for n in sizes]
    return _stack(pixels, scales, reconstruction)


def differential_profile(profile: ArrayLike, *, workers: int | None = None) -> Array:
    """The reference for `imkern.differential_profile`."""
    check_workers(workers)
    stack = check_stack(profile)
    if stack.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return np.where(stack[1:] == stack[:-1], 0, np.abs(np.diff(stack, axis=0)))
    exact = np.abs(np.diff(stack.astype(object), axis=0))
    return exact.astype(bool if stack.dtype == bool else f"u{stack.itemsize}")


def _complement(image: Array) -> Array:
    return np.negative(image) if image.dtype.kind == "f" else np.invert(image)


def _lowered(image: Array, h: float) -> Array:
    """image - h, in the image's dtype. Integers stop at their lowest value."""
    if image.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return image - image.dtype.type(min(h, float(np.finfo(image.dtype).max)))
    lowest = int(dtype_limits(image.dtype)[0])
    return np.maximum(image.astype(object) - int(h), lowest).astype(image.dtype)


def _ball(radius: int, shape: tuple[int, ...]) -> Array:
    """Less the offsets that are longer than the image."""
    reach = np.minimum(radius, shape)
    offsets = np.moveaxis(np.indices(2 * reach + 1), 0, -1) - reach
    return np.asarray(np.square(offsets).sum(axis=-1) <= radius**2)


def _regrow(opened: Array, image: Array, distance: int | None) -> Array:
    if distance is not None:
        image = np.minimum(dilate(opened, _ball(distance, image.shape)), image)
    return reconstruct(opened, image, steps=distance)


def _stack(image: Array, scales: Sequence[tuple[list[Array], float]], reconstruction: str) -> Array:
    """Each scale has its footprints and its radius."""
    if image.ndim == 3:
        out = np.empty((2 * len(scales) + 1, *image.shape), image.dtype)
        for band in range(image.shape[2]):
            out[..., band] = _stack(image[..., band], scales, reconstruction)
        return out
    openings, closings = [], []
    for footprints, radius in scales:
        # A square's corner lies √2 radii from the middle of the disk that fits in it.
        to_corner = math.ceil(2 * (math.sqrt(2) - 1) * radius)
        distance = {"none": 0, "partial": to_corner, "full": None}[reconstruction]
        opened = np.max([opening(image, footprint) for footprint in footprints], axis=0)
        closed = np.min([closing(image, footprint) for footprint in footprints], axis=0)
        openings.append(_regrow(opened, image, distance))
        closings.append(_complement(_regrow(_complement(closed), _complement(image), distance)))
    return np.stack([*reversed(closings), image, *openings])
