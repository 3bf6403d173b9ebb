"""Dask arrays as arguments, and running a kernel on each chunk with a halo round it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_mask, split_masked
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
        values, used = split_masked(value, name, kinds)
        array = da.from_array(values if used is None else np.ma.array(values, mask=~used))
    if np.isnan(array.shape).any():
        raise ValueError(f"{name} has chunks of unknown size; call its compute_chunk_sizes()")
    split_masked(np.empty(0, array.dtype), name, kinds)
    return at_least(array, [1] * array.ndim)


def lazy_mask(mask: ArrayLike | None, like: Lazy) -> Lazy:
    """Return None, or a mask with the shape and chunks of `like`."""
    if mask is None:
        return None
    used = as_lazy(mask, "mask", "biu")
    if used.ndim != like.ndim or any(
        n not in (1, m) for n, m in zip(used.shape, like.shape, strict=True)
    ):
        raise ValueError(f"mask must have shape {like.shape}, not {used.shape}")
    plain = used.map_blocks(lambda block: as_mask(block, block.shape), meta=meta(used, bool))
    return da.broadcast_to(plain, like.shape).rechunk(like.chunks)


def meta(like: Lazy, dtype: Any, more_axes: int = 0) -> Array:
    return np.empty((0,) * (like.ndim + more_axes), np.dtype(dtype).newbyteorder("="))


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
) -> Lazy:
    """Call ``function(*blocks)`` on chunks with halos, and keep the part that is the chunk's own.

    Arrays after the first may be None. The function may put axes of the shape `leading` in front.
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
        meta=meta(first, dtype, len(leading)),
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
    return np.ascontiguousarray(result[(slice(None),) * (result.ndim - len(own)) + own])
