"""The range of a whole scene's values, found lazily."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.graph_manipulation import bind

from .._core.arrays import Array, as_mask, split_masked, without_half
from .._core.extrema import extrema_on
from ._chunks import Lazy, meta


def data_range(array: Lazy, *masks: Lazy, workers: int) -> tuple[Lazy, list[Lazy]]:
    """Return the least and greatest value in use, and the arrays to read once those are known.

    The first has no axes, and its `item()` is an array of two values or of none. Were the same
    tasks to feed both passes, Dask would hold the whole scene in memory from one to the other.
    """
    parts = da.map_blocks(
        partial(_extrema, workers=workers),
        array,
        *masks,
        chunks=(1,) * array.ndim,
        meta=meta(array, object),
    )
    ends = da.reduction(parts, _identity, _join_extrema, dtype=object, meta=np.empty((), object))
    return ends, [None if a is None else bind(a, ends) for a in (array, *masks)]


def _extrema(
    block: Array, mask: Array | None = None, weights: Array | None = None, *, workers: int
) -> Array:
    values, used = split_masked(block, "a")
    weighted = None if weights is None else split_masked(weights, "weights", "biufc")[1]
    found = extrema_on(workers)(without_half(values), as_mask(mask, values.shape, used, weighted))
    return _boxed(found.astype(values.dtype), (1,) * values.ndim)


def _join_extrema(boxes: Array, axis: Any, keepdims: bool) -> Array:
    values = np.concatenate(list(boxes.flat))
    ends = np.array([values.min(), values.max()]) if len(values) else values
    return _boxed(ends, (1,) * boxes.ndim if keepdims else ())


def _identity(boxes: Array, axis: Any, keepdims: bool) -> Array:
    return boxes


def _boxed(value: Array, shape: tuple[int, ...]) -> Array:
    box = np.empty(1, object)
    box[0] = value
    return box.reshape(shape)
