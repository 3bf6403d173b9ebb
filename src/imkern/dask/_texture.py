"""Co-occurrence matrices as sums over chunks, and texture maps with halos."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask import delayed
from numpy.typing import ArrayLike

from .._core.arrays import Array, choice
from ..texture import _api as kernels
from ..texture._aggregation import AGGREGATIONS, mean_of_present
from ..texture._args import (
    Pixels,
    check_matrices_fit,
    check_offsets,
    check_pixels,
    check_quantize,
    check_span,
    level_dtype,
)
from ..texture._args_features import (
    MapFeatures,
    Names,
    Wanted,
    check_aggregate,
    check_map_features,
    check_wanted,
    check_window,
)
from ..texture._levels import Quantization, read_texture, uniform_levels
from ._chunks import (
    Lazy,
    as_lazy,
    at_least,
    lazy_mask,
    map_halos,
    meta,
    specimen,
    threads,
    with_halos,
)
from ._range import data_range

_MOST_IN_ONE_TASK = 2**24


def quantize(
    image: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.quantize`, lazily, over the whole scene's range. The method must be "uniform".

    Examples
    --------
    >>> quantize(da.arange(8, chunks=3), 4).compute()
    array([0, 0, 1, 1, 2, 2, 3, 3], dtype=uint8)
    """
    choice(method, "method", ("uniform",))
    values, count = as_lazy(image, "image"), threads(workers)
    _, _, levels, limits = check_quantize(specimen(values), levels, range, method, None)
    ends, used = None, lazy_mask(mask, values)
    if limits is None:
        ends, (values, used) = data_range(values, used, workers=count)
    block = partial(_quantize, levels, limits, count)
    return da.map_blocks(block, values, used, ends, meta=meta(values, level_dtype(levels)))


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    workers: int | None = None,
) -> Lazy:
    """`imkern.glcm`, lazily.

    Examples
    --------
    >>> glcm(da.from_array(np.uint8([[0, 0, 1], [0, 1, 1]]), 1), [(0, 1)], levels=2).compute()
    array([[[1, 2],
            [0, 1]]])
    """
    counts = _matrices(_check(image, offsets, levels, range, mask), 0, threads(workers))
    return counts + counts.swapaxes(1, 2) if symmetric else counts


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
    first_level: int = 0,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Lazy]:
    """`imkern.haralick` of a whole image or of its mask, lazily. It takes no `labels`.

    Examples
    --------
    >>> stripes = da.from_array(np.uint8([[0, 2, 0, 2], [0, 2, 0, 2]]), 1)
    >>> haralick(stripes, [(0, 1), (1, 0)])["contrast"].compute()
    array([4., 0.])
    """
    if labels is not None or index is not None:
        raise ValueError("labels and index need the image in memory; give mask=(labels == id)")
    wanted, count = check_wanted(features, first_level, base), threads(workers)
    pixels = _check(image, offsets, levels, range, mask)
    check_aggregate(aggregate, pixels, offsets is None)
    shape: tuple[int, ...]
    if aggregate is None:
        values, shape = _describe(pixels, wanted, False, count), (len(pixels.offsets),)
    else:
        aggregation = AGGREGATIONS[aggregate]
        pixels = aggregation.with_default_offsets(pixels) if offsets is None else pixels
        slabs = aggregation.slabs(len(pixels.image)) if pixels.image.ndim == 3 else [slice(None)]
        parts = [_describe(_part(pixels, slab), wanted, aggregation.merge, count) for slab in slabs]
        values, shape = delayed(mean_of_present)(delayed(np.stack)(parts), (0, -1)), ()
    table = da.from_delayed(values, (len(wanted.names), *shape), np.float64)
    return dict(zip(wanted.names, table, strict=True))


def texture_map(
    image: ArrayLike,
    window: int | Sequence[int],
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    features: MapFeatures = None,
    first_level: int = 0,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Lazy]:
    """`imkern.texture_map`, lazily. The maps share their tasks, so compute them together.

    Examples
    --------
    >>> texture_map(da.from_array(np.uint8([[0, 0, 0, 2, 0]]), 1), 3)["contrast"].compute()
    array([[0., 0., 2., 4., 4.]], dtype=float32)
    """
    pixels, count = _check(image, offsets, levels, range, mask), threads(workers)
    conventions = check_wanted(None, first_level, base)
    radii = check_window(window, pixels.image.shape)
    settings = _settings(pixels)
    functions = check_map_features(features, settings)

    def block(image: Array, mask: Array | None) -> Array:
        found = kernels.maps_of(settings.holding(image, mask), radii, functions, conventions, count)
        return np.stack(list(found.values()))

    depths = radii[-pixels.image.ndim :]
    maps = map_halos(block, [pixels.image, pixels.mask], depths, np.float32, (len(functions),))
    return dict(zip(functions, maps, strict=True))


def _check(image: ArrayLike, offsets: Any, levels: int | None, range: Any, mask: Any) -> Pixels:
    """Return the checked arguments, with Dask arrays for the image and the mask."""
    values = as_lazy(image, "image")
    if values.ndim not in (2, 3):
        raise ValueError(f"image must be 2-D or 3-D, not of shape {values.shape}")
    checked = check_pixels(specimen(values), None, levels, range, None)
    return checked._replace(
        image=values, mask=lazy_mask(mask, values), offsets=check_offsets(offsets, values.shape)
    )


def _settings(pixels: Pixels) -> Pixels:
    """What a task needs, without the whole scene's graph."""
    return pixels._replace(image=specimen(pixels.image), mask=None)


def _steps(pixels: Pixels) -> Array:
    return pixels.offsets[:, -pixels.image.ndim :]


def _part(pixels: Pixels, slab: slice) -> Pixels:
    return pixels._replace(
        image=pixels.image[slab], mask=None if pixels.mask is None else pixels.mask[slab]
    )


def _matrices(pixels: Pixels, first_level: int, workers: int) -> Lazy:
    """Each chunk counts the pairs whose bounding boxes begin in it."""
    shape, steps = check_matrices_fit(pixels), np.abs(_steps(pixels))
    reach = steps[(steps < pixels.image.shape).all(axis=1)].max(axis=0, initial=0).tolist()
    image = at_least(pixels.image, reach)
    after = [depth * (count > 1) for depth, count in zip(reach, image.numblocks, strict=True)]
    blocks = (
        None if a is None else with_halos(da.rechunk(a, image.chunks), [0] * len(after), after)
        for a in pixels[:2]
    )
    parts = da.map_blocks(
        partial(_count_pairs, _settings(pixels), image.chunks, first_level, workers),
        *blocks,
        chunks=(*[1] * image.ndim, *shape),
        new_axis=[image.ndim + n for n in (0, 1, 2)],
        meta=meta(image, np.int64, 3),
    )
    return parts.sum(axis=tuple(np.arange(image.ndim).tolist()))


def _count_pairs(
    settings: Pixels,
    chunks: Sequence[Sequence[int]],
    first_level: int,
    workers: int,
    block: Array,
    mask: Array | None,
    block_id: tuple[int, ...],
) -> Array:
    """Count all the pairs in the block, less those that lie wholly in its halo along some axis."""
    pixels = settings.holding(block, mask)
    grey, used, offsets, levels = read_texture(pixels, workers, first_level)
    own = [lengths[number] for lengths, number in zip(chunks, block_id, strict=False)]
    starts = [
        (0, n) if n < side else (0,) for n, side in zip([1, *own][-3:], grey.shape, strict=True)
    ]
    total = np.zeros(check_matrices_fit(pixels), np.int64)
    for corner in itertools.product(*starts):
        box = tuple(slice(start, None) for start in corner)
        inside = None if used is None else used[box]
        counts = kernels.glcm(grey[box], offsets, levels=levels, mask=inside, workers=workers)
        (np.subtract if np.count_nonzero(corner) % 2 else np.add)(total, counts, out=total)
    return total.reshape(*[1] * block.ndim, *total.shape)


def _describe(pixels: Pixels, wanted: Wanted, merge: bool, workers: int) -> Any:
    """Return a delayed (features, offsets or 1), by the way that the in-memory function takes."""
    size = math.prod(pixels.image.shape)
    if size > _MOST_IN_ONE_TASK or kernels.suits_matrices(size, len(pixels.offsets), pixels.levels):
        matrices = _matrices(pixels, wanted.first_level, workers)
        matrices = matrices.sum(0, keepdims=True) if merge else matrices
        return delayed(kernels.describe_matrices)(
            matrices, delayed(wanted, traverse=False), True, workers
        )
    whole = partial(_describe_whole, _settings(pixels), wanted, merge, workers)
    return delayed(whole)(pixels.image, pixels.mask)


def _describe_whole(
    settings: Pixels,
    wanted: Wanted,
    merge: bool,
    workers: int,
    image: Array,
    mask: Array | None,
) -> Array:
    texture = read_texture(settings.holding(image, mask), workers, wanted.first_level)
    return kernels.describe(texture, None, None, wanted, merge, workers)


def _quantize(
    levels: int,
    limits: tuple[float, float] | None,
    workers: int,
    block: Array,
    mask: Array | None,
    ends: Array,
) -> Array:
    values, used, _, _ = check_quantize(block, levels, None, "uniform", mask)
    low, high = limits or check_span(ends.item(), levels)
    return uniform_levels(Quantization(values, used, levels, low, high), workers)
