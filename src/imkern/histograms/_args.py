"""Samples, weights and bins."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    as_array,
    as_mask,
    check_fits,
    integer,
    interval,
    split_masked,
    within,
    without_half,
)
from .._core.channels import check_channel_axis, for_each_channel, spatial_shape

Bins = int | str | ArrayLike
Axes = int | tuple[int, ...] | None
_MOST_BINS = 2**31 - 2**8


class Sample(NamedTuple):
    """Points with one coordinate in each column, and the bins that are asked for along each."""

    columns: list[Array]
    mask: Array | None
    weights: Array | None
    bins: list[int | str | Array]  # a count, a rule or the edges
    ranges: list[Any]
    kept: tuple[int, ...] = ()  # the shape of the axes that aren't reduced
    order: list[int] | None = None  # of the axes, that puts those first


def check_histogram(
    a: ArrayLike,
    bins: Bins,
    range: Any,
    weights: ArrayLike | None,
    mask: ArrayLike | None,
    axis: Axes,
    channel_axis: int | None,
) -> Sample:
    values, unmasked = split_masked(a, "a")
    channels = check_channel_axis(channel_axis, values.ndim)
    factors, weighted = _check_weights(weights, values.shape, channels)
    used = as_mask(mask, values.shape, unmasked, weighted, channel_axis=channels)
    order, kept = check_axis(axis, values.shape, channels)
    spec: int | str | Array
    if isinstance(bins, str):
        if factors is not None:
            raise TypeError(f"bins={bins!r} can't take weights; give a number of bins")
        spec = bins
    elif is_count(bins):
        spec = _check_count(bins, kept)
    else:
        spec, range = _check_edges(bins), None
        _check_total([len(spec) - 1], kept)
    return Sample([_as_numbers(values)], used, factors, [spec], [check_range(range)], kept, order)


def check_histogramdd(
    sample: ArrayLike, bins: Any, range: Any, weights: ArrayLike | None
) -> Sample:
    columns, masks = _check_sample(sample)
    dims, shape = len(columns), columns[0].shape
    factors, weighted = _check_weights(weights, shape, None)
    used = as_mask(None, shape, weighted, *masks)
    specs = _one_for_each([bins] * dims if is_count(bins) else bins, dims, "bins")
    ranges = _one_for_each([None] * dims if range is None else range, dims, "range")
    specs = [_check_count(spec, ()) if is_count(spec) else _check_edges(spec) for spec in specs]
    _check_total([spec if isinstance(spec, int) else len(spec) - 1 for spec in specs], ())
    ranges = [
        check_range(limits) if isinstance(spec, int) else None
        for spec, limits in zip(specs, ranges, strict=True)
    ]
    return Sample(list(map(_as_numbers, columns)), used, factors, specs, ranges)


def check_range(range: Any) -> Any:
    """Return None or a pair. The limits keep their types, which decide the dtype of the edges."""
    if range is None:
        return None
    limits = tuple(range) if isinstance(range, Iterator) else range
    interval(limits, "range")
    return limits


def numpys_edges(values: Array, bins: int | str, range: Any, kept: tuple[int, ...]) -> Array:
    """Call `numpy.histogram_bin_edges`, but refuse what would exhaust memory or overflow."""
    if isinstance(bins, str):
        _refuse_a_wild_rule(values.ravel(), bins, range, kept)
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            edges = np.histogram_bin_edges(values, bins, range)
    except ValueError as error:
        cure = "" if "estimator" in str(error) else " Give fewer bins or a wider range."
        raise ValueError(f"{error}{cure}") from None
    if isinstance(bins, str):
        _check_total([len(edges) - 1], kept)
    return check_spacing(edges)


def _as_numbers(values: Array) -> Array:
    return values.astype(np.uint8) if values.dtype == bool else values


def check_rgb(rgb: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Array | None]:
    pixels, used = split_masked(rgb, "rgb")
    if pixels.shape[-1:] != (3,):
        raise ValueError(f"rgb must have 3 channels on its last axis, not shape {pixels.shape}")
    if pixels.dtype != np.uint8:
        if isinstance(rgb, np.ndarray) or pixels.dtype.kind != "i" or (pixels >> 8).any():
            raise TypeError(
                f"rgb must be uint8, not {pixels.dtype}; scale it to 0..255 and convert"
            )
        pixels = pixels.astype(np.uint8)
    if used is not None:
        used = np.asarray(used[..., 0] & used[..., 1] & used[..., 2])
    return pixels, as_mask(mask, pixels.shape[:-1], used)


def _check_sample(sample: ArrayLike) -> tuple[list[Array], list[Array | None]]:
    """As in NumPy, an array has a point in each row, and a list has a coordinate in each item."""
    if isinstance(sample, list | tuple) and sample and np.ndim(sample[0]):
        parts = [split_masked(item, "sample") for item in sample]
    else:
        points, used = split_masked(sample, "sample")
        parts = [(points, used)]
        if points.ndim == 2:
            parts = [(c, None if used is None else used[:, d]) for d, c in enumerate(points.T[:33])]
    shapes = {column.shape for column, _ in parts}
    if not 1 <= len(parts) <= 32 or len(shapes) != 1 or len(shapes.pop()) != 1:
        raise ValueError(
            "sample must be an (n, d) array or a list of d arrays of length n, with d from 1 to 32"
        )
    return [column for column, _ in parts], [used for _, used in parts]


def _one_for_each(values: Any, dims: int, name: str) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != dims:
        raise ValueError(f"{name} must have one entry for each of the sample's {dims} coordinates")
    return list(values)


def _check_weights(
    weights: ArrayLike | None, shape: tuple[int, ...], channels: int | None
) -> tuple[Array | None, Array | None]:
    if weights is None:
        return None, None
    factors, used = split_masked(weights, "weights", "biufc")
    check_weights_shape(factors.shape, shape, channels)
    if factors.shape == shape:
        return without_half(factors), used

    def shared(array: Array) -> Array:
        return np.broadcast_to(for_each_channel(array, len(shape), channels), shape)

    return shared(without_half(factors)), None if used is None else shared(used)


def check_weights_shape(
    given: tuple[int, ...], shape: tuple[int, ...], channels: int | None
) -> None:
    one_channel = spatial_shape(shape, channels)
    if given not in (shape, one_channel):
        shared = "" if channels is None else f", or {one_channel} for every channel"
        raise ValueError(f"weights must have the values' shape {shape}{shared}, not {given}")


def check_axis(
    axis: Axes, shape: tuple[int, ...], channels: int | None
) -> tuple[list[int] | None, tuple[int, ...]]:
    """Return the order of the axes, and the shape of those that are kept.

    The channels come first, and the axes to reduce last.
    """
    if axis is None and channels is None:
        return None, ()
    others = [d for d in range(len(shape)) if d != channels]
    try:
        reduced = others if axis is None else normalize_axis_tuple(axis, len(shape), "axis")
    except TypeError:
        raise TypeError(f"axis must be an integer or a tuple of them, not {axis!r}") from None
    if channels in reduced:
        raise ValueError(
            f"axis={axis} would count the channels together; leave out that axis, or channel_axis"
        )
    kept = ([] if channels is None else [channels]) + [d for d in others if d not in reduced]
    return kept + sorted(reduced), tuple(shape[d] for d in kept)


def check_finite(ends: Array, name: str) -> Array:
    if not all(map(math.isfinite, ends.tolist())):
        raise ValueError(f"{name} holds NaN or infinity; give range=, which leaves them out")
    return ends


def is_count(bins: Any) -> bool:
    return not hasattr(bins, "__len__") or getattr(bins, "ndim", 1) == 0


def _check_count(bins: Any, kept: tuple[int, ...]) -> int:
    count = integer(bins, "bins", least=1)
    # Making the edges takes room for three more arrays of that length.
    check_fits((4, count), np.float64, "use fewer bins")
    _check_total([count], kept)
    return count


def _check_total(counts: list[int], kept: tuple[int, ...]) -> None:
    check_fits((*kept, *counts), np.int64, "use fewer bins")
    if math.prod(counts) > _MOST_BINS:
        raise ValueError(f"bins must number at most {_MOST_BINS:,} in all")


def _check_edges(bins: Any) -> Array:
    edges = as_array(bins, "bins", "iuf")
    if edges.ndim != 1 or len(edges) < 2 or not (edges[:-1] <= edges[1:]).all():
        raise ValueError("bins must be a number, or two or more edges in ascending order")
    return edges.copy()


def check_spacing(edges: Array) -> Array:
    if not math.isfinite(edges[0]) or not math.isfinite(edges[-1]):
        raise ValueError(f"the range is too wide for {edges.dtype}; give a narrower range=")
    return edges


def _refuse_a_wild_rule(values: Array, rule: str, range: Any, kept: tuple[int, ...]) -> None:
    """Estimate the number of bins without making their edges, where it could be vast."""
    values = values if range is None else within(values, *range)
    if not len(values):
        return
    low, high = values.min().item(), values.max().item()
    span, count = float(high - low if range is None else range[1] - range[0]), 1.0
    if rule == "fd":
        # The one rule whose count has no bound, even over the data's own range.
        quartiles = np.percentile(values, [25, 75]).tolist()
        if width := 2 * (quartiles[1] - quartiles[0]) / len(values) ** (1 / 3):
            count = span / (max(width, 1) if values.dtype.kind in "iu" else width)
    elif span > 1000 * (high - low) > 0:
        count = (len(np.histogram_bin_edges(values, rule)) - 2) * span / (high - low)
    _check_count(math.floor(min(count, 2.0**62)) + 1, kept)
