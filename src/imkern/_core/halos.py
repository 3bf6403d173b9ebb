"""Cutting an array into chunks, each read with a halo of its neighbours' pixels round it."""

import itertools
from collections.abc import Iterable, Sequence

Box = tuple[slice, ...]


def joined(lengths: Iterable[int], least: int) -> tuple[int, ...]:
    """Join neighbouring chunks along an axis until each is at least this long, or there is one."""
    least, result = max(least, 1), [0]
    for length in lengths:
        if result[-1] >= least:
            result.append(0)
        result[-1] += length
    if len(result) > 1 and result[-1] < least:
        result[-2:] = [sum(result[-2:])]
    return tuple(result)


def spans(lengths: Iterable[int]) -> list[slice]:
    """Return where each chunk lies along its axis."""
    edges = itertools.accumulate(lengths, initial=0)
    return list(itertools.starmap(slice, itertools.pairwise(edges)))


def with_halo(box: Box, reach: Sequence[int], shape: Sequence[int]) -> tuple[Box, Box]:
    """Return the box grown by `reach` within the array, and where the first lies in the second.

    >>> with_halo((slice(2, 6),), [3], [100])
    ((slice(0, 9, None),), (slice(2, 6, None),))
    """
    grown, own = [], []
    for part, depth, side in zip(box, reach, shape, strict=True):
        start = max(part.start - depth, 0)
        grown.append(slice(start, min(part.stop + depth, side)))
        own.append(slice(part.start - start, part.stop - start))
    return tuple(grown), tuple(own)
