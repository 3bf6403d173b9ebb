"""Cutting a scene into strips and tiles."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..._core.arrays import Array

Window = tuple[slice, ...]  # rows and columns, each with a start and a stop


def strips(length: int, values_each: int, most_values: int = 2**20) -> list[slice]:
    """Cut an axis into runs of at most so many values, but of one row at the least."""
    step = max(1, most_values // max(1, values_each))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def tiles(shape: Sequence[int], side: int) -> list[Window]:
    return list(itertools.product(*(strips(length, 1, side) for length in shape)))


def whole(shape: Sequence[int]) -> Window:
    return tuple(slice(0, length) for length in shape)


def shape_of(window: Window) -> tuple[int, ...]:
    return tuple(part.stop - part.start for part in window)


def placed(inner: Window, outer: Window) -> Window:
    """Return where a window that is given from the corner of another lies in the scene."""
    return tuple(
        slice(around.start + part.start, around.start + part.stop)
        for part, around in zip(inner, outer, strict=True)
    )


def box_round(rows: Array, columns: Array) -> Window:
    return tuple(slice(int(along.min()), int(along.max()) + 1) for along in (rows, columns))


def boxes_of(marked: Array, side: int) -> Iterator[Window]:
    """Yield the box round the pixels that aren't 0, in each tile that has any."""
    for tile in tiles(marked.shape, side):
        rows, columns = (np.flatnonzero(marked[tile].any(axis)) for axis in (1, 0))
        if len(rows):
            yield placed(box_round(rows, columns), tile)
