"""Dask arrays as arguments, and running a kernel on each chunk with a halo round it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_mask, mask_shape, masked_like, split_masked
from .._core.halos import joined, spans, with_halo
from .._core.runtime import worker_count

Lazy = Any  # a Dask array


def threads(workers: int | None) -> int:
    return 1 if workers is None else worker_count(workers)


def as_lazy(value: ArrayLike, name: str, kinds: str = "biuf") -> Lazy:
    """Return a Dask array of known shape, with no empty chunk unless it is empty."""
    if hasattr(value, "__dask_graph__"):
        array = da.asarray(value)
    else:
        array = da.from_array(masked_like(split_masked(value, name, kinds)[0], value))
    if np.isnan(array.shape).any():
        raise ValueError(f"{name} has chunks of unknown size; call its compute_chunk_sizes()")
    split_masked(np.empty(0, array.dtype), name, kinds)
    return at_least(array, [1] * array.ndim)


def lazy_mask(
    mask: ArrayLike | None, like: Lazy, channel_axis: int | None = None, name: str = "mask"
) -> Lazy:
    """Return None, or a mask with the shape and chunks of `like`."""
    if mask is None:
        return None
    used = as_lazy(mask, name)
    sides = mask_shape(used.shape, like.shape, channel_axis, name)
    plain = used.map_blocks(lambda b: as_mask(b, b.shape, name=name), meta=meta(used, bool))
    return stretched(plain if used.shape == sides else da.expand_dims(plain, channel_axis), like)


def stretched(array: Lazy, like: Lazy) -> Lazy:
    """Broadcast an array along its axes of length 1, to the shape and chunks of `like`."""
    own = [
        c if n == m else (1,) for c, n, m in zip(like.chunks, array.shape, like.shape, strict=True)
    ]
    return da.broadcast_to(array.rechunk(tuple(own)), like.shape, like.chunks)


def is_masked(*arrays: Lazy) -> bool:
    """Whether any is known to have masked arrays for chunks."""
    return any(isinstance(array._meta, np.ma.MaskedArray) for array in arrays)


def meta(like: Lazy, dtype: Any, more_axes: int = 0, masked: bool = False) -> Array:
    empty = np.empty((0,) * (like.ndim + more_axes), np.dtype(dtype).newbyteorder("="))
    return np.ma.array(empty) if masked else empty


def specimen(array: Lazy, value: int = 0) -> Array:
    """One pixel, on which an in-memory function checks its other arguments at once."""
    return np.full((1,) * array.ndim, value, array.dtype)


def at_least(array: Lazy, sides: Sequence[int]) -> Lazy:
    """Join neighbouring chunks until each is as long as `sides`, or is the whole axis."""
    return (
        array.rechunk(tuple(map(joined, array.chunks, sides))) if array.size else array.rechunk(-1)
    )


def map_halos(
    function: Callable[..., Array],
    arrays: Sequence[Lazy],
    depths: Sequence[int],
    dtype: Any,
    leading: tuple[int, ...] = (),
    masked: bool = False,
) -> Lazy:
    """Call ``function(*blocks)`` on chunks with halos, and keep the part that is the chunk's own.

    Arrays after the first may be None. The function may put axes of the shape `leading` in front.
    `masked` says that it returns masked arrays.
    """
    # A block at the scene's edge is then as long as a whole window, which texture_map needs.
    first = at_least(arrays[0], [depth + 1 for depth in depths])
    depths = [depth * (count > 1) for depth, count in zip(depths, first.numblocks, strict=True)]
    blocks = [
        None if a is None else with_halos(a.rechunk(first.chunks), depths, depths) for a in arrays
    ]
    result = da.map_blocks(
        partial(_trimmed, function, first.chunks, depths),
        *blocks,
        chunks=(*((side,) for side in leading), *first.chunks),
        new_axis=list(range(len(leading))),
        meta=meta(first, dtype, len(leading), masked),
    )
    return result.rechunk((*leading, *arrays[0].chunks))


def with_halos(array: Lazy, before: Sequence[int], after: Sequence[int]) -> Lazy:
    """Extend each chunk into its neighbours, which must be at least that long."""
    depths = dict(enumerate(zip(before, after, strict=True)))
    return da.overlap.overlap_internal(array, depths) if any(before) or any(after) else array


def _trimmed(
    function: Callable[..., Array],
    chunks: Sequence[Sequence[int]],
    depths: Sequence[int],
    *blocks: Array,
    block_id: tuple[int, ...],
) -> Array:
    place = tuple(
        spans(lengths)[n] for lengths, n in zip(chunks, block_id[-len(chunks) :], strict=True)
    )
    _, own = with_halo(place, depths, list(map(sum, chunks)))
    result = function(*blocks)
    # A copy, since a view would keep the halo in memory.
    return result[(slice(None),) * (result.ndim - len(own)) + own].copy()
