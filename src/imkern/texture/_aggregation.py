"""Features of textures and their regions, combined over slices and directions in IBSI's ways."""

from typing import NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from ._args import DIRECTIONS, Pixels
from ._args_features import Wanted
from ._textures import Texture


class Aggregation(NamedTuple):
    in_plane: bool = False  # the offsets stay within a slice
    by_slice: bool = False  # each slice has its own matrices
    merge: bool = False  # the offsets share a matrix
    average: bool = True  # the result is the mean over the matrices

    def with_default_offsets(self, pixels: Pixels) -> Pixels:
        return pixels._replace(offsets=DIRECTIONS[2]) if self.in_plane else pixels

    def groups(self, offsets: Array) -> int:
        """The number of matrices that a slice or a volume has."""
        return 1 if self.merge else len(offsets)

    def rows(self, wanted: Wanted) -> int:
        """By slice, sums of features are followed by the number of slices that were added."""
        return len(wanted.names) + self.by_slice

    def finish(self, values: Array) -> Array:
        """From (channels, rows, ..., groups) to the result, which still starts with channels."""
        if not self.average:
            return values
        sums = values if self.by_slice else as_sums(values, axis=1)
        totals = sums.sum(axis=-1)
        with np.errstate(invalid="ignore"):
            return totals[:, :-1] / totals[:, -1:]


AGGREGATIONS = {
    None: Aggregation(average=False),
    "averaged": Aggregation(),
    "merged": Aggregation(merge=True),
    "2d-averaged": Aggregation(in_plane=True, by_slice=True),
    "2d-slice-merged": Aggregation(in_plane=True, by_slice=True, merge=True),
    "2.5d-direction-merged": Aggregation(in_plane=True),
    "2.5d-merged": Aggregation(in_plane=True, merge=True),
    "3d-averaged": Aggregation(),
    "3d-merged": Aggregation(merge=True),
}


def as_sums(values: Array, axis: int) -> Array:
    """Follow the features along an axis with a 1, or make all zeros for a matrix without pairs."""
    present = ~np.isnan(values.take([0], axis))
    return np.concatenate([np.where(present, values, 0), present], axis)


def sum_of_slices(values: Array) -> Array:
    """From (channels, slices, features, groups) to sums, added in the order that regions' are."""
    sums = as_sums(values, axis=2)
    return sums.cumsum(axis=1)[:, -1] if sums.shape[1] else sums.sum(axis=1)


def describe(texture: Texture, wanted: Wanted, aggregation: Aggregation, workers: int) -> Array:
    """Return (channels, rows, groups), for `Aggregation.finish`."""
    if aggregation.by_slice:
        return sum_of_slices(describe_slices(texture, wanted, aggregation, workers))
    out = np.empty((len(texture.image), len(wanted.names), aggregation.groups(texture.offsets)))
    native.haralick(texture, wanted, out, workers)
    return out


def describe_slices(
    texture: Texture, wanted: Wanted, aggregation: Aggregation, workers: int
) -> Array:
    """Return (channels, slices, features, groups)."""
    each = aggregation._replace(by_slice=False)
    values = describe(texture.slices_as_channels(), wanted, each, workers)
    return values.reshape(*texture.image.shape[:2], *values.shape[1:])


def describe_regions(
    texture: Texture,
    labels: Array,
    ids: Array,
    wanted: Wanted,
    aggregation: Aggregation,
    workers: int,
) -> Array:
    """Return (channels, rows, ids, groups), for `Aggregation.finish`."""
    # The kernel reads uint64 labels as the int64 of the same bits.
    distinct, places = ids.astype(np.int64), None
    if not (distinct[:-1] < distinct[1:]).all():
        distinct, places = np.unique(distinct, return_inverse=True)
    groups = aggregation.groups(texture.offsets)
    out = np.empty((len(texture.image), aggregation.rows(wanted), len(distinct), groups))
    native.region_features(texture, labels, distinct, aggregation.by_slice, wanted, out, workers)
    return out if places is None else out.take(places, axis=2)


def describe_matrices(matrices: Array, wanted: Wanted, symmetric: bool, workers: int) -> Array:
    """Return (features, ...) for (..., levels, levels)."""
    stack = matrices.reshape(-1, *matrices.shape[-2:])
    out = np.empty((len(wanted.names), len(stack)))
    native.matrix_features(stack, bool(symmetric), wanted, out, workers)
    return out.reshape(len(wanted.names), *matrices.shape[:-2])
