"""Histograms, as sums over chunks."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, check_fits
from ..histograms import _api as kernels
from ..histograms._args import Axes, Bins, check_axis, is_count
from ..histograms._binning import to_density
from ._chunks import Lazy, as_lazy, lazy_mask, meta, specimen, threads
from ._range import data_range


def histogram(
    a: ArrayLike,
    bins: Bins = 10,
    range: tuple[float, float] | None = None,
    density: bool = False,
    weights: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    axis: Axes = None,
    workers: int | None = None,
) -> tuple[Lazy, Lazy]:
    """`imkern.histogram`, lazily. `bins` can't name a rule, and weights sum to within rounding.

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
    values, count = as_lazy(a, "a"), threads(workers)
    factors = None if weights is None else as_lazy(weights, "weights", "biufc")
    if factors is not None:
        if factors.shape != values.shape:
            raise ValueError(
                f"weights must have the values' shape {values.shape}, not {factors.shape}"
            )
        factors = factors.rechunk(values.chunks)
    used, reduced = lazy_mask(mask, values), _reduced_axes(axis, values.shape)
    bins = bins if is_count(bins) else np.asarray(bins)
    example, known = kernels.histogram(
        specimen(values)[..., None][..., :0],
        bins,
        range,
        weights=None if factors is None else specimen(factors)[..., None][..., :0],
    )
    kept = [chunks for d, chunks in enumerate(values.chunks) if d not in reduced]
    check_fits((*map(max, kept), len(example)), example.dtype, "use fewer bins or smaller chunks")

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
    if density:
        counts = da.map_blocks(
            _density, counts, edges, meta=meta(counts, np.result_type(counts, float))
        )
    return counts, edges


def hsv_histogram(
    rgb: ArrayLike, *, mask: ArrayLike | None = None, workers: int | None = None
) -> Lazy:
    """`imkern.hsv_histogram`, lazily.

    Examples
    --------
    >>> hsv_histogram(da.zeros((9, 9, 3), dtype="uint8", chunks=2))[0, 0, 0].compute()
    np.int64(81)
    """
    pixels = as_lazy(rgb, "rgb")
    if pixels.shape[-1:] != (3,):
        raise ValueError(f"rgb must have 3 channels on its last axis, not shape {pixels.shape}")
    kernels.hsv_histogram(np.zeros(3, pixels.dtype), workers=threads(workers))
    pixels, axes = pixels.rechunk({-1: 3}), pixels.ndim - 1
    used = lazy_mask(mask, pixels[..., 0])
    parts = da.map_blocks(
        partial(_count_colours, workers=threads(workers)),
        *(pixels, None if used is None else used[..., None]),
        chunks=(*[1] * axes, 256),
        meta=meta(pixels, np.int64),
    )
    return parts.sum(axis=tuple(np.arange(axes).tolist())).reshape(16, 4, 4)


def _reduced_axes(axis: Axes, shape: tuple[int, ...]) -> tuple[int, ...]:
    order, kept = check_axis(axis, shape)
    return tuple(range(len(shape)) if order is None else order[len(kept) :])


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
