"""Histograms, as sums over chunks."""

import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, check_fits
from .._core.channels import check_channel_axis
from ..histograms import _api as kernels
from ..histograms._args import Axes, Bins, check_axis, check_range, check_weights_shape, is_count
from ..histograms._binning import to_density
from ._chunks import Lazy, as_lazy, lazy_mask, meta, specimen, threads
from ._range import data_range
from ._unknown_sizes import as_lazy_of_any_size, has_unknown_sizes, paired


def histogram(
    a: ArrayLike,
    bins: Bins = 10,
    range: tuple[float, float] | None = None,
    density: bool = False,
    weights: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    axis: Axes = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> tuple[Lazy, Lazy]:
    """`imkern.histogram`, lazily. `bins` can't name a rule, and weights sum to within rounding.

    The chunks may have unknown sizes, as those of ``x[x > 0]`` do. A mask or weights must then be
    selected in the same way.

    Examples
    --------
    >>> counts, edges = histogram(da.arange(10, chunks=3), 3)
    >>> counts.compute(), edges.compute()
    (array([3, 3, 4]), array([0., 3., 6., 9.]))
    """
    if isinstance(bins, str):
        raise ValueError(
            f"bins={bins!r} needs all the data at once; give a number of bins or edges"
        )
    values, count = as_lazy_of_any_size(a, "a"), threads(workers)
    channels = check_channel_axis(channel_axis, values.ndim)
    factors, used = _weights_for(values, weights, channels), _mask_for(values, mask, channels)
    order, kept_shape = check_axis(axis, values.shape, channels)
    order = np.arange(values.ndim).tolist() if order is None else order
    kept, reduced = order[: len(kept_shape)], tuple(order[len(kept_shape) :])
    bins, range = (bins, check_range(range)) if is_count(bins) else (np.asarray(bins), None)
    example, known = kernels.histogram(
        specimen(values)[..., None][..., :0],
        bins,
        range,
        weights=None if factors is None else specimen(factors)[..., None][..., :0],
    )
    longest = [max(values.chunks[d]) for d in kept if not math.isnan(values.shape[d])]
    check_fits((*longest, len(example)), example.dtype, "use fewer bins or smaller chunks")

    ends, edges = None, da.from_array(known, chunks=-1)
    if is_count(bins) and range is None:
        ends, (values, used, factors) = data_range(values, used, factors, workers=count)
        edges = ends.map_blocks(_edges, bins, chunks=edges.chunks, new_axis=0, meta=known[:0])
    parts = da.map_blocks(
        partial(_count, bins=bins, range=range, axis=reduced, workers=count),
        *(values, used, factors, ends),
        chunks=(
            *((1,) * len(c) if d in reduced else c for d, c in enumerate(values.chunks)),
            example.shape,
        ),
        new_axis=values.ndim,
        meta=meta(values, example.dtype, 1),
    )
    counts = parts.sum(axis=reduced)
    # The channels go first.
    counts = counts.transpose([*map(sorted(kept).index, kept), len(kept)])
    if density:
        counts = da.map_blocks(
            _density, counts, edges, meta=meta(counts, np.result_type(counts, float))
        )
    return counts, edges


def hsv_histogram(
    rgb: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Lazy:
    """`imkern.hsv_histogram`, lazily. The chunks may have unknown sizes, as for `histogram`.

    Examples
    --------
    >>> hsv_histogram(da.zeros((9, 9, 3), dtype="uint8", chunks=2))[0, 0, 0].compute()
    np.int64(81)
    """
    pixels = as_lazy_of_any_size(rgb, "rgb")
    if pixels.shape[-1:] != (3,):
        raise ValueError(f"rgb must have 3 channels on its last axis, not shape {pixels.shape}")
    kernels.hsv_histogram(np.zeros(3, pixels.dtype), workers=threads(workers))
    pixels, axes = pixels.rechunk({-1: 3}), pixels.ndim - 1
    used = _mask_for(pixels[..., 0], mask)
    parts = da.map_blocks(
        partial(_count_colours, workers=threads(workers)),
        *(pixels, None if used is None else used[..., None]),
        chunks=(*[1] * axes, 256),
        meta=meta(pixels, np.int64),
    )
    return parts.sum(axis=tuple(np.arange(axes).tolist())).reshape(16, 4, 4)


def _mask_for(values: Lazy, mask: ArrayLike | None, channels: int | None = None) -> Lazy:
    if mask is not None and (has_unknown_sizes(values) or has_unknown_sizes(mask)):
        return paired(mask, values, "mask", "biuf", channels, broadcast=True)
    return lazy_mask(mask, values, channels)


def _weights_for(values: Lazy, weights: ArrayLike | None, channels: int | None) -> Lazy:
    if weights is None:
        return None
    if not (has_unknown_sizes(values) or has_unknown_sizes(weights)):
        factors = as_lazy(weights, "weights", "biufc")
        check_weights_shape(factors.shape, values.shape, channels)
        if factors.shape == values.shape:
            return factors.rechunk(values.chunks)
    return paired(weights, values, "weights", "biufc", channels, broadcast=False)


def _edges(ends: Array, bins: int) -> Array:
    return kernels.histogram(ends.item(), bins)[1]


def _count(
    block: Array,
    mask: Array | None,
    weights: Array | None,
    ends: Array | None,
    *,
    bins: Any,
    axis: tuple[int, ...],
    **options: Any,
) -> Array:
    bins = bins if ends is None else _edges(ends, bins)
    counts, _ = kernels.histogram(block, bins, weights=weights, mask=mask, axis=axis, **options)
    return np.expand_dims(counts, axis)


def _density(counts: Array, edges: Array) -> Array:
    return to_density(counts, [edges])


def _count_colours(block: Array, mask: Array | None, workers: int) -> Array:
    used = None if mask is None else mask[..., 0]
    counts = kernels.hsv_histogram(block, mask=used, workers=workers)
    return counts.reshape(*[1] * (block.ndim - 1), -1)
