"""Filters by reconstruction. Each dark filter is the bright one on the complement."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array, dtype_limits, masked_like
from .._core.channels import by_channel
from ._args import Image, check_distance, check_height, check_image, check_peak_height, refuse_nan
from ._args_footprints import Footprint, check_connectivity, check_footprint
from ._args_granularity import check_granularity
from ._reference import closed, dilated, eroded, filled, keeping_gaps, opened, spread
from ._reference_footprints import short_ball


def opening_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.opening_by_reconstruction`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    steps = check_distance(distance, source.sides)
    seed = opened(source, check_footprint(footprint, source))
    return masked_like(regrown(seed, source, steps).pixels, image)


def closing_by_reconstruction(
    image: ArrayLike,
    footprint: Footprint,
    *,
    distance: int | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.closing_by_reconstruction`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    steps = check_distance(distance, source.sides)
    seed = closed(source, check_footprint(footprint, source))
    return masked_like(
        complement(regrown(complement(seed), complement(source), steps)).pixels, image
    )


def suppress_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.suppress_maxima`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_levelled(source, h, footprint).pixels, image)


def suppress_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.suppress_minima`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(complement(_levelled(complement(source), h, footprint)).pixels, image)


def h_maxima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.h_maxima`."""
    check_workers(workers)
    return masked_like(_peaks(check_image(image, mask, channel_axis), h, footprint), image)


def h_minima(
    image: ArrayLike,
    h: float,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.h_minima`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(complement(source), h, footprint), image)


def regional_maxima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.regional_maxima`: the peaks of any height at all."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(source, math.ulp(0), footprint), image)


def regional_minima(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.regional_minima`."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    return masked_like(_peaks(complement(source), math.ulp(0), footprint), image)


def fill_holes(
    image: ArrayLike,
    *,
    footprint: Footprint | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.fill_holes`: the image drains into its gaps and a moat."""
    check_workers(workers)
    source = check_image(image, mask, channel_axis)
    faces = short_ball(1, (1,) * len(source.sides))
    neighbours = check_footprint(faces if footprint is None else footprint, source)
    lowest, highest = np.array(dtype_limits(source.pixels.dtype), source.pixels.dtype)
    moat = [(side, side) for side in neighbours.shape]
    ground = np.pad(filled(refuse_nan(source), lowest), moat, constant_values=lowest)
    water = filled(source.holding(np.full_like(source.pixels, highest)), lowest)
    flood = Image(np.pad(water, moat, constant_values=lowest), None, None)
    drained = spread(flood, ground, neighbours, "erosion").pixels
    inside = drained[tuple(slice(side, -side) for side in neighbours.shape)]
    return masked_like(keeping_gaps(source, inside).pixels, image)


def granularity(
    image: ArrayLike,
    steps: int,
    *,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.granularity`."""
    check_workers(workers)
    source, steps, regions, ids = check_granularity(image, steps, labels, index, mask, channel_axis)
    axis, faces = source.channel_axis, source.within_channels(short_ball(1, source.sides))
    masks = [True] if ids is None else [regions == label for label in ids]

    def signal(layer: Image) -> Array:
        """(channels, regions)"""
        values = filled(layer, 0).astype(float)
        inside = [by_channel(np.where(region, values, 0), axis) for region in masks]
        sums = [[channel.sum() for channel in channels] for channels in inside]
        return np.reshape(sums, (len(masks), len(by_channel(values, axis)))).T

    with np.errstate(over="ignore", invalid="ignore"):
        seed, left = source, [signal(source)]
        for _ in range(steps):
            seed = eroded(seed, faces)
            left.append(signal(spread(seed, source.pixels, faces)))
        removed = np.stack([before - after for before, after in itertools.pairwise(left)], -1)
        shares = removed / np.where(left[0] > 0, left[0], np.nan)[..., None]
    return shares[0 if axis is None else slice(None), 0 if ids is None else slice(None)]


def complement(image: Image) -> Image:
    negate = np.negative if image.pixels.dtype.kind == "f" else np.invert
    return image.holding(negate(image.pixels))


def regrown(seed: Image, image: Image, distance: int | None) -> Image:
    limit = image.pixels
    if distance is not None:
        reach = dilated(seed, image.within_channels(short_ball(distance, image.sides)))
        limit = np.minimum(reach.pixels, limit)
    return spread(seed, limit, check_connectivity(None, image), steps=distance)


def _levelled(image: Image, h: float, footprint: Footprint | None) -> Image:
    seed = _lowered(refuse_nan(image).pixels, check_height(h, image.pixels.dtype))
    return spread(keeping_gaps(image, seed), image.pixels, check_connectivity(footprint, image))


def _peaks(image: Image, h: float, footprint: Footprint | None) -> Array:
    """A peak is h above its channel's least value, and nothing higher reaches its value less h."""
    pixels, highest = refuse_nan(image).pixels, dtype_limits(image.pixels.dtype)[1]
    h = check_peak_height(h)
    within = tuple(axis for axis in range(pixels.ndim) if axis != image.channel_axis)
    least = filled(image, highest).min(within, initial=highest, keepdims=True)
    if pixels.dtype.kind == "f":
        # An h too small to change a value still lowers it.
        with np.errstate(over="ignore"):
            seed = np.minimum(_lowered(pixels, h), np.nextafter(pixels, -np.inf))
        tall = (least <= seed) & (seed < pixels)
    else:
        seed = _lowered(pixels, math.ceil(h))
        tall = (pixels.astype(object) - least.astype(object) >= h).astype(bool)
    risen = spread(image.holding(seed), pixels, check_connectivity(footprint, image)).pixels
    return filled(image.holding(tall & (risen == seed)), False)


def _lowered(image: Array, h: float) -> Array:
    """image - h, in the image's dtype. Integers stop at their lowest value."""
    if image.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return image - image.dtype.type(min(h, float(np.finfo(image.dtype).max)))
    lowest = int(dtype_limits(image.dtype)[0])
    return np.maximum(image.astype(object) - int(h), lowest).astype(image.dtype)
