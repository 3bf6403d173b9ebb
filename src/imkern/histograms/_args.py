"""Samples, weights and bin edges. The edges are NumPy's to the bit."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    Extrema,
    as_array,
    as_mask,
    check_fits,
    integer,
    interval,
    split_masked,
    within,
    without_half,
)

Bins = int | str | ArrayLike
Axes = int | tuple[int, ...] | None
_MOST_BINS = 2**31 - 2**8


class Binning(NamedTuple):
    """Points with one coordinate in each column. The first axes, `kept`, are not reduced."""

    columns: list[Array]
    edges: list[Array]
    mask: Array | None
    weights: Array | None
    kept: tuple[int, ...]

    @property
    def bins(self) -> tuple[int, ...]:
        return tuple(len(edges) - 1 for edges in self.edges)

    def transpose(self, axes: Sequence[int]) -> "Binning":
        return self._replace(
            columns=[column.transpose(axes) for column in self.columns],
            mask=None if self.mask is None else self.mask.transpose(axes),
            weights=None if self.weights is None else self.weights.transpose(axes),
        )

    def density(self, counts: Array) -> Array:
        """Scale the counts so that each histogram integrates to 1; NaN if it is empty."""
        dims = len(self.edges)
        total = counts.sum(axis=tuple(range(-dims, 0)), keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            for d, edges in enumerate(self.edges):
                counts = counts / np.diff(edges).astype(float).reshape(-1, *[1] * (dims - 1 - d))
            return counts / total


def check_histogram(
    a: ArrayLike,
    bins: Bins,
    range: Any,
    weights: ArrayLike | None,
    mask: ArrayLike | None,
    axis: Axes,
    extrema: Extrema,
) -> Binning:
    values, unmasked = split_masked(a, "a")
    factors, weighted = _check_weights(weights, values.shape)
    used = as_mask(mask, values.shape, unmasked, weighted)
    axes, kept = check_axis(axis, values.shape)
    dtype = np.dtype(np.uint8) if values.dtype == bool else values.dtype
    column = without_half(values)

    if isinstance(bins, str) or is_count(bins):
        if range is None:
            ends = _finite_extrema(column, used, "a", extrema).astype(dtype)
        else:
            low, high = interval(range, "range")
            ends = np.empty(0, dtype)
            if dtype.kind in "iu" and dtype.itemsize == 8 and max(-low, high) >= 2**53:
                # NumPy tests the range exactly, before it rounds the values to float64.
                used = as_mask(used, values.shape, (values >= range[0]) & (values <= range[1]))
        if isinstance(bins, str):
            if factors is not None:
                raise TypeError(f"bins={bins!r} can't take weights; give a number of bins")
            bins = _estimate_bins(values if used is None else values[used], dtype, bins, range)
        count = _check_count(bins, kept)
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                edges = np.histogram_bin_edges(ends, count, range)
        except ValueError as error:
            raise ValueError(f"{error} Give fewer bins or a wider range.") from None
        _check_spacing(edges)
    else:
        edges = _check_edges(bins)
        _check_total([len(edges) - 1], kept)
    binning = Binning([column], [edges], used, factors, kept)
    return binning if axes is None else binning.transpose(axes)


def check_histogramdd(
    sample: ArrayLike, bins: Any, range: Any, weights: ArrayLike | None, extrema: Extrema
) -> Binning:
    columns, masks = _check_sample(sample)
    dims, shape = len(columns), columns[0].shape
    factors, weighted = _check_weights(weights, shape)
    used = as_mask(None, shape, weighted, *masks)
    specs = _one_for_each([bins] * dims if is_count(bins) else bins, dims, "bins")
    ranges = _one_for_each([None] * dims if range is None else range, dims, "range")
    specs = [_check_count(spec, ()) if is_count(spec) else _check_edges(spec) for spec in specs]
    _check_total([spec if isinstance(spec, int) else len(spec) - 1 for spec in specs], ())

    dtype = np.result_type(np.uint8 if columns[0].dtype == bool else columns[0], *columns)
    columns = [without_half(column) for column in columns]
    edges = []
    for column, spec, limits in zip(columns, specs, ranges, strict=True):
        if isinstance(spec, int):
            if limits is None:
                ends = _finite_extrema(column, used, "sample", extrema).astype(dtype)
                low, high = ends if len(ends) else (0, 1)
            else:
                interval(limits, "range")
                low, high = limits
            if low == high:
                low, high = low - 0.5, high + 0.5
            spec = _check_spacing(np.linspace(low, high, spec + 1))
        edges.append(spec)
    return Binning(columns, edges, used, factors, ())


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
    return pixels, as_mask(
        mask, pixels.shape[:-1], None if used is None else np.asarray(used.all(axis=-1))
    )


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
    weights: ArrayLike | None, shape: tuple[int, ...]
) -> tuple[Array | None, Array | None]:
    if weights is None:
        return None, None
    factors, used = split_masked(weights, "weights", "biufc")
    if factors.shape != shape:
        raise ValueError(f"weights must have the values' shape {shape}, not {factors.shape}")
    return without_half(factors), used


def check_axis(axis: Axes, shape: tuple[int, ...]) -> tuple[list[int] | None, tuple[int, ...]]:
    """Return the order that puts the axes to reduce last, and the shape of the others."""
    if axis is None:
        return None, ()
    try:
        reduced = normalize_axis_tuple(axis, len(shape), "axis")
    except TypeError:
        raise TypeError(f"axis must be an integer or a tuple of them, not {axis!r}") from None
    kept = [d for d in range(len(shape)) if d not in reduced]
    return kept + sorted(reduced), tuple(shape[d] for d in kept)


def _finite_extrema(values: Array, mask: Array | None, name: str, extrema: Extrema) -> Array:
    ends = extrema(values, mask)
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


def _check_spacing(edges: Array) -> Array:
    if not math.isfinite(edges[0]) or not math.isfinite(edges[-1]):
        raise ValueError(f"the range is too wide for {edges.dtype}; give a narrower range=")
    return edges


def _estimate_bins(values: Array, dtype: np.dtype[Any], rule: str, range: Any) -> int:
    """Return the number of bins that NumPy's rule gives, without making too many edges."""
    values = values.astype(dtype, copy=False).ravel()
    if range is not None:
        values = within(values, *range)
    if len(values):
        low, high = values.min().item(), values.max().item()
        span = float(high - low if range is None else range[1] - range[0])
        if rule == "fd":
            # The one rule whose count has no bound, even over the data's own range.
            width = 2.0 * np.subtract(*np.percentile(values, [75, 25])) * len(values) ** (-1 / 3)
            width = max(width, 1) if width and dtype.kind in "iu" else width
            first, last = (values.min(), values.max()) if range is None else range
            span = np.subtract(last, first) if dtype.kind == "f" else span
            return math.ceil(min(span / width, 2.0**62)) if width else 1
        if span > 1000 * (high - low) > 0:
            own = len(np.histogram_bin_edges(values, rule))
            _check_count(math.ceil(min((own - 2) * span / (high - low), 2.0**62)) + 1, ())
    return len(np.histogram_bin_edges(values, rule, range)) - 1
