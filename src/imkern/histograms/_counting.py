"""Handing points and their edges to the kernel that suits them."""

import math

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.extrema import memory_order
from ._binning import Binning
from ._edges import values_as_bins


def count(job: Binning, workers: int) -> Array:
    """Return the counts, with the kept axes and then an axis for each column."""
    weights, first = job.weights, job.columns[0]
    if weights is not None and weights.dtype.kind == "c":
        parts = [count(job._replace(weights=w), workers) for w in (weights.real, weights.imag)]
        return np.stack(parts, axis=-1).view(np.complex128)[..., 0]
    if weights is None and not first.flags.c_contiguous:
        # Counts don't depend on the order, so read in that of memory.
        kept = len(job.kept)
        job = job.transpose([*range(kept), *(d for d in memory_order(first) if d >= kept)])
    bins = job.bins
    shape = (math.prod(job.kept), math.prod(bins))
    if weights is None and len(bins) == 1 and (ends := values_as_bins(first.dtype, job.edges[0])):
        out = np.empty(shape, np.int64)
        native.count_values(job.columns[0], job.mask, *ends, out, workers)
    else:
        columns, edges = zip(*map(_as_float64, job.columns, job.edges), strict=True)
        out = np.zeros(shape, np.int64 if weights is None else np.float64)
        native.histogram(columns, edges, job.mask, job.weights, out, workers)
    return out.reshape(job.kept + bins)


def _as_float64(values: Array, edges: Array) -> tuple[Array, Array]:
    """Return values and float64 edges that give the same bins when compared as float64."""
    if edges.dtype.kind == "f" or np.result_type(values, edges).kind == "f":
        return values, edges.astype(np.float64, copy=False)
    if max(-int(edges[0]), int(edges[-1])) < 2**53:
        return values, edges.astype(np.float64)
    # Integers too long for float64, such as times in nanoseconds, are replaced by their ranks.
    ranks = np.searchsorted(edges[:-1], values, side="right") + 2 * (values > edges[-1])
    return ranks, np.arange(1.0, len(edges) + 1)
