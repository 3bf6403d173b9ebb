"""Dask arrays whose chunks have unknown sizes, as ``x[x > 0]`` has, for sums that don't need them.

Such arrays can't be rechunked or compared in shape. So a mask or weights must already be in the
same chunks, and each chunk is checked when it is read.
"""

import math
from functools import partial

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, split_masked
from ._chunks import Lazy, as_lazy, meta


def has_unknown_sizes(value: ArrayLike) -> bool:
    return hasattr(value, "__dask_graph__") and any(map(math.isnan, da.asarray(value).shape))


def as_lazy_of_any_size(value: ArrayLike, name: str, kinds: str = "biuf") -> Lazy:
    if not has_unknown_sizes(value):
        return as_lazy(value, name, kinds)
    array = da.asarray(value)
    split_masked(np.empty(0, array.dtype), name, kinds)
    return array


def paired(
    value: ArrayLike, like: Lazy, name: str, kinds: str, channels: int | None, broadcast: bool
) -> Lazy:
    """Return an array whose every chunk has the shape of that chunk of `like`.

    It may lack the axis of the `channels`. With `broadcast`, any axis may have length 1.
    """
    array = as_lazy_of_any_size(value, name, kinds)
    if hasattr(value, "__dask_graph__"):
        array = da.asarray(value)  # with its empty chunks, which may pair with those of `like`
    wrong_shape = f"{name} must have shape {like.shape}, not {array.shape}"
    shared = channels if array.ndim == like.ndim - 1 else None
    if shared is not None:
        array = array[(slice(None),) * shared + (None,)]
    if array.ndim != like.ndim:
        raise ValueError(wrong_shape)

    repeated = []
    for axis, (side, wanted) in enumerate(zip(array.shape, like.shape, strict=True)):
        if side == 1 and (broadcast or axis == shared):
            array = array.rechunk({axis: -1})
            repeated.append(axis)
        elif side == wanted:
            array = array.rechunk({axis: like.chunks[axis]})
        elif not (math.isnan(side) or math.isnan(wanted)):
            raise ValueError(wrong_shape)
        elif array.numblocks[axis] != like.numblocks[axis]:
            raise ValueError(_unpaired(name))
    fit = partial(_fitted, name=name, repeated=repeated)
    return da.map_blocks(fit, like, array, chunks=like.chunks, meta=meta(like, array.dtype))


def _fitted(like: Array, block: Array, *, name: str, repeated: list[int]) -> Array:
    for axis in repeated:
        block = block.repeat(like.shape[axis], axis)  # unlike a broadcast, this keeps a mask
    if block.shape != like.shape:
        raise ValueError(_unpaired(name))
    return block


def _unpaired(name: str) -> str:
    return (
        f"{name} must be in the same chunks as the values, since their sizes are unknown; select "
        "both with one condition, or call compute_chunk_sizes() on each"
    )
