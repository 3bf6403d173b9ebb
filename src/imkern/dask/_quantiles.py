"""The exact quantiles of each channel of a scene, in memory that doesn't grow with the scene.

Values become unsigned keys in the same order, and each wanted key is found from its leading bits
down. A pass over the scene counts the keys that start as one of the wanted ones does, by their next
few bits; the counts then tell what those bits are. Up to 256 levels take one pass for 8 or 16 bits,
two for 32, and four for 64.
"""

from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .._core.arrays import Array, dtype_limits, within
from ..texture._args_quantize import Grading
from ..texture._levels import quantile_ranks
from ._chunks import Lazy, meta
from ._range import read_after
from ._stacks import native_dtype, stack_of
from ._tallies import Tally

# A pass keeps at most 2 to this power counts for a channel.
_COUNTED_BITS = 22


class Search(NamedTuple):
    """What is known of one channel's wanted keys."""

    prefixes: Array  # their leading bits
    ranks: Array  # the rank of each among the keys that share its prefix


class Pass(NamedTuple):
    unknown: int  # the number of trailing bits that aren't known before it
    left: int  # and after it


def quantile_limits(image: Lazy, mask: Lazy, grading: Grading) -> Lazy:
    """Return (channels, 1, ..., 1) objects: arrays of the last value in each level but the top."""
    assert grading.levels is not None
    dtype, boxes = native_dtype(image), meta(image, object)
    others = tuple(range(1, image.ndim))
    searches = None
    for step in _passes(8 * dtype.itemsize, grading.levels):
        arrays = (image, mask) if searches is None else read_after(searches, image, mask)
        parts = da.map_blocks(
            partial(_tally_block, step, grading.range),
            *arrays,
            searches,
            chunks=(image.chunks[0], *[1] * len(others)),
            meta=boxes,
        )
        totals = da.reduction(parts, _join, _join, others, keepdims=True, dtype=object, meta=boxes)
        narrow = partial(_for_each_channel, partial(_narrowed, step, grading.levels))
        searches = da.map_blocks(narrow, totals, searches, meta=boxes)
    finish = partial(_for_each_channel, partial(_limits, dtype, grading.levels))
    return da.map_blocks(finish, searches, meta=boxes)


def _passes(bits: int, levels: int) -> list[Pass]:
    """After the first, the counts are shared among the levels."""
    passes = [Pass(bits, max(0, bits - _COUNTED_BITS))]
    while unknown := passes[-1].left:
        passes.append(Pass(unknown, max(0, unknown - _COUNTED_BITS + (levels - 1).bit_length())))
    return passes


def _boxed(items: list[Any], ndim: int) -> Array:
    return np.fromiter(items, object, len(items)).reshape(-1, *[1] * (ndim - 1))


def _for_each_channel(function: Any, *boxes: Array | None) -> Array:
    given = [box for box in boxes if box is not None]
    return _boxed(list(map(function, *(box.flat for box in given))), given[0].ndim)


def _tally_block(
    step: Pass,
    limits: tuple[float, float] | None,
    block: Array,
    mask: Array | None,
    searches: Array | None,
) -> Array:
    image, used = stack_of(block, mask)
    tallies = []
    for number, channel in enumerate(image):
        values = channel.ravel() if used is None else channel[used[number]]
        keys = _keys(values if limits is None else within(values, *limits))
        keys.sort(kind="stable" if keys.itemsize == 1 else None)
        if searches is not None:
            keys = _starting_with(keys, searches.flat[number].prefixes, step.unknown)
        tallies.append(Tally.of_sorted(keys >> step.left))
    return _boxed(tallies, block.ndim)


def _starting_with(keys: Array, prefixes: Array, unknown: int) -> Array:
    """The keys are sorted, so those of each prefix are a run."""
    firsts = np.unique(prefixes) << unknown
    starts = np.searchsorted(keys, firsts)
    stops = np.searchsorted(keys, firsts | (2**unknown - 1), "right")
    return np.concatenate([keys[:0], *(keys[run] for run in map(slice, starts, stops))])


def _join(boxes: Array, axis: Any, keepdims: bool) -> Array:
    return _boxed([Tally.total(list(channel.flat)) for channel in boxes], boxes.ndim)


def _narrowed(step: Pass, levels: int, tally: Tally, search: Search | None = None) -> Search:
    before = np.r_[0, np.cumsum(tally.counts)]  # the keys below each one that was counted
    if search is None:
        ranks = quantile_ranks(levels, before[-1]) if before[-1] else before[:0]
    else:
        firsts = search.prefixes << (step.unknown - step.left)
        ranks = before[np.searchsorted(tally.keys, firsts)] + search.ranks
    places = np.searchsorted(before, ranks, "right") - 1
    return Search(tally.keys[places], ranks - before[places])


def _limits(dtype: np.dtype[Any], levels: int, search: Search) -> Array:
    """A channel that has no values gets limits that nothing passes."""
    keys = search.prefixes
    if not len(keys):
        return np.full(levels - 1, dtype_limits(dtype)[1], dtype)
    sign = _sign_bit(dtype)
    return (np.where(keys & sign, keys ^ sign, ~keys) if dtype.kind == "f" else keys ^ sign).view(
        dtype
    )


def _keys(values: Array) -> Array:
    """Return new unsigned integers that are in the values' order."""
    if values.dtype == bool:
        return values.astype(np.uint8)
    bits, sign = values.view(f"u{values.itemsize}"), _sign_bit(values.dtype)
    return np.where(bits & sign, ~bits, bits | sign) if values.dtype.kind == "f" else bits ^ sign


def _sign_bit(dtype: np.dtype[Any]) -> int:
    return 1 << (8 * dtype.itemsize - 1) if dtype.kind in "if" else 0
