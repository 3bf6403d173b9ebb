"""Combining the matrices of a volume's slices and directions, in IBSI's ways."""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from ._args import DIRECTIONS, Pixels


class Aggregation(NamedTuple):
    in_plane: bool  # the offsets stay within a slice
    by_slice: bool  # each slice has its own matrices
    merge: bool  # the offsets share a matrix

    def with_default_offsets(self, pixels: Pixels) -> Pixels:
        return pixels._replace(offsets=DIRECTIONS[2]) if self.in_plane else pixels

    def slabs(self, planes: int) -> list[slice]:
        if self.by_slice and planes:
            return [slice(z, z + 1) for z in range(planes)]
        return [slice(None)]


AGGREGATIONS = {
    "averaged": Aggregation(in_plane=False, by_slice=False, merge=False),
    "merged": Aggregation(in_plane=False, by_slice=False, merge=True),
    "2d-averaged": Aggregation(in_plane=True, by_slice=True, merge=False),
    "2d-slice-merged": Aggregation(in_plane=True, by_slice=True, merge=True),
    "2.5d-direction-merged": Aggregation(in_plane=True, by_slice=False, merge=False),
    "2.5d-merged": Aggregation(in_plane=True, by_slice=False, merge=True),
    "3d-averaged": Aggregation(in_plane=False, by_slice=False, merge=False),
    "3d-merged": Aggregation(in_plane=False, by_slice=False, merge=True),
}


def mean_of_present(values: Array, axis: int | tuple[int, ...]) -> Array:
    """The mean that skips NaN, and is NaN if all are."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0).sum(axis) / present.sum(axis)
