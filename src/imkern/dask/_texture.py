"""Co-occurrence matrices as sums over chunks, and texture maps with halos.

Here every image is (channels, planes, rows, columns), with axes of length 1 for those it lacks.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, split_whole
from .._core.channels import ChannelAxis
from .._core.extrema import extrema_on
from ..texture._aggregation import (
    AGGREGATIONS,
    Aggregation,
    describe,
    describe_matrices,
    describe_slices,
    sum_of_slices,
)
from ..texture._api import maps_of, within_regions
from ..texture._args import (
    Pixels,
    check_channels,
    check_matrices_fit,
    check_offsets,
    check_pixels,
    check_sides,
)
from ..texture._args_features import (
    MapFeatures,
    Names,
    Wanted,
    check_aggregate,
    check_ids,
    check_index,
    check_labels_shape,
    check_map_features,
    check_raw,
    check_wanted,
    check_window,
    may_be_raw,
)
from ..texture._textures import read_texture
from ._chunks import Lazy, as_lazy, lazy_mask, map_halos, meta, specimen, stretched, threads
from ._range import data_range
from ._regions import region_features
from ._stacks import settings_of, signed_parts, with_pair_halos

# The most pixels that are gathered into one task from several chunks, and cells that it counts.
_MOST_PIXELS, _MOST_CELLS = 2**20, 2**24


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Lazy:
    """`imkern.glcm`, lazily.

    Examples
    --------
    >>> glcm(da.from_array(np.uint8([[0, 0, 1], [0, 1, 1]]), 1), [(0, 1)], levels=2).compute()
    array([[[1, 2],
            [0, 1]]])
    """
    values = as_lazy(image, "image")
    axis = check_channels(values, channel_axis, offsets=offsets, mask=mask)
    pixels = _check(values, offsets, levels, range, mask, axis)
    check_matrices_fit(pixels._replace(image=specimen(values)))
    counts = _matrices(_with_four_axes(pixels), 0, False, threads(workers))[:, 0]
    counts = counts + counts.swapaxes(2, 3) if symmetric else counts
    return counts[0] if axis is None else counts


def haralick(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
    features: Names = None,
    aggregate: str | None = None,
    first_level: int | None = None,
    base: float | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> dict[str, Lazy]:
    """`imkern.haralick`, lazily. The features share their tasks, so compute them together.

    With lazy `labels` and no `index`, the number of regions is unknown until they are computed.

    Examples
    --------
    >>> stripes = da.from_array(np.uint8([[0, 2, 0, 2], [0, 2, 0, 2]]), 1)
    >>> haralick(stripes, [(0, 1), (1, 0)])["contrast"].compute()
    array([4., 0.])
    """
    wanted, count = check_wanted(features, first_level, base), threads(workers)
    ids, values = check_index(index, labels), as_lazy(image, "image")
    axis = check_channels(
        values, channel_axis, offsets=offsets, mask=mask, labels=labels, aggregate=aggregate
    )
    pixels = _check(values, offsets, levels, range, mask, axis)
    check_aggregate(aggregate, pixels, offsets is None)
    aggregation = AGGREGATIONS[aggregate]
    if offsets is None:
        pixels = aggregation.with_default_offsets(pixels)
    regions = None if labels is None else _check_labels(labels, pixels)
    pixels = _with_four_axes(pixels)
    if may_be_raw(pixels, levels, wanted):
        pixels = _check_raw(pixels, count, regions, ids)

    if regions is None:
        table = _describe(pixels, wanted, aggregation, count)
    else:
        rows = _number_of_regions(labels, ids, pixels, wanted, count)
        table = region_features(pixels, regions, ids, rows, wanted, aggregation, count)
    channels = 0 if axis is None else slice(None)
    return {name: table[channels, row] for row, name in enumerate(wanted.names)}


def texture_map(
    image: ArrayLike,
    window: int | Sequence[int],
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    features: MapFeatures = None,
    first_level: int | None = None,
    base: float | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> dict[str, Lazy]:
    """`imkern.texture_map`, lazily. The maps share their tasks, so compute them together.

    Examples
    --------
    >>> texture_map(da.from_array(np.uint8([[0, 0, 0, 2, 0]]), 1), 3)["contrast"].compute()
    array([[0., 0., 2., 4., 4.]], dtype=float32)
    """
    values, count = as_lazy(image, "image"), threads(workers)
    axis = check_channels(values, channel_axis, offsets=offsets, window=window, mask=mask)
    pixels = _check(values, offsets, levels, range, mask, axis)
    radii = check_window(window, pixels.sides)
    request = check_map_features(features, first_level, base, settings_of(pixels))
    if may_be_raw(pixels, levels, request.wanted):
        pixels = _check_raw(pixels, count)
    settings = settings_of(pixels)

    def block(image: Array, mask: Array | None) -> Array:
        return np.stack(
            list(maps_of(settings.holding(image, mask), radii, request, count).values())
        )

    depths = [0] * len(pixels.channels) + list(radii[-len(pixels.sides) :])
    leading = (len(request.functions),)
    maps = map_halos(block, [pixels.image, pixels.mask], depths, np.float32, leading)
    return dict(zip(request.functions, da.moveaxis(maps, 1, 1 + (axis or 0)), strict=True))


def _check(
    values: Lazy, offsets: Any, levels: int | None, range: Any, mask: Any, axis: int | None
) -> Pixels:
    """Return the checked arguments, with Dask arrays for the image and the mask."""
    sides = check_sides(values.shape, axis)
    checked = check_pixels(specimen(values), None, levels, range, None, axis)
    used = lazy_mask(mask, values, axis)
    values, used = (None if a is None else da.moveaxis(a, axis or 0, 0) for a in (values, used))
    return checked._replace(image=values, mask=used, offsets=check_offsets(offsets, sides))


def _new_axes(pixels: Pixels) -> tuple[Any, ...]:
    """The index that gives an array that is like the image its four axes."""
    return (slice(None) if pixels.channels else None, slice(None) if pixels.sides[2:] else None)


def _with_four_axes(pixels: Pixels) -> Pixels:
    axes = _new_axes(pixels)
    mask = None if pixels.mask is None else pixels.mask[axes]
    return pixels._replace(image=pixels.image[axes], mask=mask, channel_axis=0)


def _number_of_regions(
    labels: Any, ids: Array | None, pixels: Pixels, wanted: Wanted, workers: int
) -> float:
    """NaN if only computing the labels would tell."""
    greatest = 0
    if ids is None:
        if hasattr(labels, "__dask_graph__"):
            return math.nan
        greatest = max([0, *extrema_on(workers)(*split_whole(labels, "labels")).tolist()])
    return len(check_ids(ids, greatest, pixels, wanted))


def _check_labels(labels: ArrayLike, pixels: Pixels) -> Lazy:
    """Return them with four axes."""
    regions = as_lazy(labels, "labels")
    check_labels_shape(regions.shape, pixels)
    if pixels.channels:
        is_shared = regions.ndim < pixels.image.ndim
        regions = regions[None] if is_shared else da.moveaxis(regions, pixels.channel_axis, 0)
    return regions[_new_axes(pixels)]


def _check_raw(
    pixels: Pixels, workers: int, labels: Lazy = None, ids: Array | None = None
) -> Pixels:
    """`check_raw` of the whole scene, as its chunks are read."""
    image: Lazy = pixels.image
    settings, used = settings_of(pixels), pixels.mask

    def in_regions(image: Array, mask: Array | None, labels: Array) -> Array | None:
        return within_regions(
            settings.holding(image, mask), *split_whole(labels, "labels"), ids
        ).mask

    def checked(block: Array, ends: Array) -> Array:
        check_raw(settings, lambda *_: ends.item())
        return block

    if labels is not None:
        labels = stretched(labels, image)
        used = da.map_blocks(in_regions, image, used, labels, meta=meta(image, bool))
    ends, (image, _) = data_range(image, used, workers=workers)
    image = da.map_blocks(checked, image, ends, meta=image._meta)
    return pixels._replace(image=image, range=(0, pixels.levels))


def _matrices(pixels: Pixels, first_level: int, by_slice: bool, workers: int) -> Lazy:
    """Return (channels, slices or 1, offsets, levels, levels)."""
    shape = (len(pixels.offsets), pixels.levels, pixels.levels)
    pixels = _in_batches(pixels, _MOST_CELLS // math.prod(shape), by_slice)
    chunks, blocks = with_pair_halos(pixels)
    parts = da.map_blocks(
        partial(_count_pairs, settings_of(pixels), chunks, first_level, by_slice, workers),
        *blocks,
        chunks=(chunks[0], chunks[1] if by_slice else 1, 1, 1, *shape),
        new_axis=[4, 5, 6],
        meta=meta(pixels.image, np.int64, 3),
    )
    return parts.sum(axis=(2, 3)) if by_slice else parts.sum(axis=(1, 2, 3))[:, None]


def _in_batches(pixels: Pixels, most: int, by_slice: bool) -> Pixels:
    """Cut chunks that have more than so many channels, or slices if those are taken apart."""
    image: Lazy = pixels.image
    for axis in (0, 1) if by_slice else (0,):
        if image.chunksize[axis] > max(1, most):
            image = image.rechunk({axis: max(1, most)})
        most //= max(1, image.chunksize[axis])
    mask = None if pixels.mask is None else da.rechunk(pixels.mask, image.chunks)
    return pixels._replace(image=image, mask=mask)


def _count_pairs(
    settings: Pixels,
    chunks: Sequence[Sequence[int]],
    first_level: int,
    by_slice: bool,
    workers: int,
    block: Array,
    mask: Array | None,
    block_id: tuple[int, ...],
) -> Array:
    texture = read_texture(settings.holding(block, mask), workers, first_level)
    own = [lengths[number] for lengths, number in zip(chunks[1:], block_id[1:], strict=False)]
    shape = (len(texture.offsets), texture.levels, texture.levels)
    total = np.zeros((len(block), own[0] if by_slice else 1, 1, 1, *shape), np.int64)
    for sign, _, part in signed_parts(texture, own):
        counts = np.zeros((math.prod(total.shape[:2]), *shape), np.int64)
        native.glcm(part.slices_as_channels() if by_slice else part, False, counts, workers)
        (np.add if sign > 0 else np.subtract)(total, counts.reshape(total.shape), out=total)
    return total


def _describe(pixels: Pixels, wanted: Wanted, aggregation: Aggregation, workers: int) -> Lazy:
    """Return (channels, features) and any axis of offsets."""
    image: Lazy = pixels.image
    by_slice, groups = aggregation.by_slice, aggregation.groups(pixels.offsets)
    counted = (2, 3) if by_slice else (1, 2, 3)  # the axes that one matrix spans
    size = math.prod(image.shape[axis] for axis in counted)
    rows = (len(wanted.names), groups)

    if size <= _MOST_PIXELS or all(image.numblocks[axis] == 1 for axis in counted):
        if any(image.numblocks[axis] > 1 for axis in counted):
            image = _in_batches(pixels, _MOST_PIXELS // size, by_slice).image
            image = image.rechunk(dict.fromkeys(counted, -1))
        mask = None if pixels.mask is None else da.rechunk(pixels.mask, image.chunks)
        chunks = (image.chunks[0], image.chunks[1] if by_slice else 1, *rows)
        block = partial(_describe_block, settings_of(pixels), wanted, aggregation, workers)
        values = da.map_blocks(block, image, mask, chunks=chunks, meta=meta(image, float))
    elif len(pixels.offsets) * pixels.levels**2 <= _MOST_CELLS:
        matrices = _matrices(pixels, wanted.first_level, by_slice, workers)
        values = da.map_blocks(
            partial(_describe_matrices, wanted, aggregation.merge, workers),
            matrices,
            chunks=(*matrices.chunks[:2], *rows),
            drop_axis=4,
            meta=meta(image, float),
        )
    else:
        everywhere = da.ones((1, *pixels.sides), np.uint8, chunks=(1, *image.chunks[1:]))
        table = region_features(pixels, everywhere, np.array([1]), 1, wanted, aggregation, workers)
        return table[:, :, 0]

    columns = () if aggregation.average else (groups,)
    return da.map_blocks(
        partial(_finish, aggregation),
        values.rechunk({1: -1}),
        chunks=(values.chunks[0], rows[0], *columns),
        drop_axis=[1, 3] if aggregation.average else [1],
        meta=np.empty((0,) * (2 + len(columns))),
    )


def _describe_block(
    settings: Pixels,
    wanted: Wanted,
    aggregation: Aggregation,
    workers: int,
    image: Array,
    mask: Array | None,
) -> Array:
    """Return (channels, slices or 1, features, groups), as the next does."""
    texture = read_texture(settings.holding(image, mask), workers, wanted.first_level)
    if aggregation.by_slice:
        return describe_slices(texture, wanted, aggregation, workers)
    return describe(texture, wanted, aggregation, workers)[:, None]


def _describe_matrices(wanted: Wanted, merge: bool, workers: int, matrices: Array) -> Array:
    matrices = matrices.sum(axis=2, keepdims=True) if merge else matrices
    return np.ascontiguousarray(
        np.moveaxis(describe_matrices(matrices, wanted, True, workers), 0, 2)
    )


def _finish(aggregation: Aggregation, values: Array) -> Array:
    return aggregation.finish(sum_of_slices(values) if aggregation.by_slice else values[:, 0])
