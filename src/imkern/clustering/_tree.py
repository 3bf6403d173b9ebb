"""A tree of boxes over points with few features, with which k-means skips most of them.

native/kernels/clustering/tree has the method. This module makes its arrays.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from ._args import Points

# These four are PointTree's, in native/include/imkern/clustering.hpp.
MOST_FEATURES = 16
_PADDING = 32
_POINTS_PER_LEAF = 32
_FAMILY = 8

_TAME = 1e100  # no distance between values within this can overflow


class Tree(NamedTuple):
    """The arrays of a PointTree, which native/include/imkern/clustering.hpp describes."""

    points: Points
    words: Array
    origins: Array | None
    starts: Array
    eldest: Array
    families: Array | None = None


def plant(points: Points, for_seeding: bool, workers: int) -> Tree | None:
    """Return a tree of the points, or None if any of them is not finite, or is enormous."""
    count = points.n
    words = np.empty((words_per_point(points), count + _PADDING), np.uint32)
    words[:, count:] = 0
    origins = np.empty(count, np.uint32) if for_seeding else None
    starts, eldest = np.empty((2, count // _POINTS_PER_LEAF + 2), np.int64)
    leaves, size = native.sort_points(Tree(points, words, origins, starts, eldest), workers)

    families = np.empty((size, 3 * points.features + 1, _FAMILY))
    tree = Tree(points, words, origins, starts[: leaves + 1], eldest[: size + 1], families)
    native.measure_boxes(tree, workers)
    # A NaN is in no box, but it reaches the top family's totals.
    return tree if is_tame(families[-1]) else None


def is_tame(values: Array) -> bool:
    return float(values.min()) >= -_TAME and float(values.max()) <= _TAME


def words_per_point(points: Points) -> int:
    """Return how many 32-bit words hold a point and its weight."""
    weight_bytes = 0 if points.weights is None else points.weights.itemsize
    return math.ceil(points.features * points.values.itemsize / 4) + math.ceil(weight_bytes / 4)
