"""Finding a sample's bin edges, which are NumPy's to the bit, from its extrema alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, as_mask, without_half
from .._core.extrema import extrema_on
from ._args import Sample, check_finite, check_spacing, numpys_edges
from ._edges import quick_edges
from ._masks import laid_out_like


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


def bin_values(sample: Sample, workers: int) -> Binning:
    """As `numpy.histogram` does."""
    (values,), used, weights, (bins,), (limits,), kept, order = sample
    column = without_half(values)
    if weights is None:  # which are summed in C order, whatever that of memory
        used = laid_out_like(column, used, workers)
    if isinstance(bins, np.ndarray):
        edges = bins
    else:
        ends = np.empty(0, values.dtype)
        if limits is None:
            ends = check_finite(extrema_on(workers)(column, used), "a").astype(values.dtype)
        elif values.dtype.kind in "iu" and values.itemsize == 8 and _rounds(limits):
            # NumPy tests the range exactly, before it rounds the values to float64.
            used = as_mask(used, values.shape, (values >= limits[0]) & (values <= limits[1]))
        if isinstance(bins, str):
            edges = numpys_edges(values if used is None else values[used], bins, limits, kept)
        else:
            quick = quick_edges(values.dtype, bins, ends if limits is None else limits)
            edges = numpys_edges(ends, bins, limits, kept) if quick is None else quick
    binning = Binning([column], [edges], used, weights, kept)
    return binning if order is None else binning.transpose(order)


def bin_points(sample: Sample, workers: int) -> Binning:
    """As `numpy.histogramdd` does."""
    dtype, columns = np.result_type(*sample.columns), list(map(without_half, sample.columns))
    edges = []
    for column, bins, limits in zip(columns, sample.bins, sample.ranges, strict=True):
        if isinstance(bins, int):
            if limits is None:
                ends = check_finite(extrema_on(workers)(column, sample.mask), "sample")
                limits = ends.astype(dtype) if len(ends) else (0, 1)
            quick = quick_edges(np.dtype(np.float64), bins, limits)
            bins = _linspace(bins, *limits) if quick is None else quick
        edges.append(np.asarray(bins))
    return Binning(columns, edges, sample.mask, sample.weights, ())


def to_density(counts: Array, edges: Sequence[Array]) -> Array:
    """Scale the counts so that each histogram integrates to 1; NaN if it is empty."""
    total = counts.sum(axis=tuple(range(-len(edges), 0)), keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        for widths in np.ix_(*(np.diff(along).astype(float) for along in edges)):
            counts = counts / widths
        return counts / total


def _linspace(bins: int, low: float, high: float) -> Array:
    if low == high:
        low, high = low - 0.5, high + 0.5
    return check_spacing(np.linspace(low, high, bins + 1))


def _rounds(limits: Sequence[float]) -> bool:
    return max(-float(limits[0]), float(limits[1])) >= 2**53
