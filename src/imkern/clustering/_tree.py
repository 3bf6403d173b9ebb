"""A tree of boxes over points with few features, with which k-means skips most of them.

native/kernels/clustering/tree has the method. This module makes its arrays, and decides when it
pays. The tree adds floats in an order of its own, so that decision must not depend on the workers,
the instruction set, or how the points lie in memory.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _imkern_native as native
from .._core import limits
from .._core.arrays import Array
from ._args import Points
from ._pixels import pixels_of, values_at

# These four are PointTree's, in native/include/imkern/clustering.hpp.
_MOST_FEATURES = 16
_PADDING = 32
_POINTS_PER_LEAF = 32
_FAMILY = 8

_FEWEST_POINTS = 4096
_USUAL_LEAF = 90  # points
_USUAL_ITERATIONS = 20
_SEEDING_PASSES = (
    30  # seeding takes about a pass for each centre, but gains less from the later ones
)
_SAMPLE_STEP = 37  # a prime, so that a sample seldom falls in a few of a picture's columns
_LARGEST_SAMPLE = 2**16
_TAME = 1e100  # no distance between values within this can overflow


class Tree(NamedTuple):
    """The arrays of a PointTree, which native/include/imkern/clustering.hpp describes."""

    points: Points
    words: Array
    origins: Array | None
    starts: Array
    eldest: Array
    families: Array | None = None


def tree_if_it_pays(
    points: Points, k: int, max_iter: int, seeding: bool, workers: int
) -> Tree | None:
    """Return a tree of the points, if it would save more time than it takes to plant."""
    count, features = points.n, points.features
    if features > _MOST_FEATURES or count < _FEWEST_POINTS:
        return None
    # A file that is mapped to memory may be too large to copy.
    if 4 * (_columns(points) + 2) * count > limits.memory() / 4:
        return None
    passes = min(max_iter, 4 * k, _USUAL_ITERATIONS) + (min(k, _SEEDING_PASSES) if seeding else 0)
    allowed = _affordable_distances(points, k, passes)
    pays = allowed > 0 and (
        _distances_in_noise(count, features, k) < allowed
        or _distances_in_sample(points, k) < allowed
    )
    return plant(points, seeding, workers) if pays else None


def _affordable_distances(points: Points, k: int, passes: int) -> float:
    """Return the most distances for each point that a pass may take, if a tree is to pay."""
    features = points.features
    # Rough nanoseconds for each point. Narrow vectors slow the tree most, so it must win clearly.
    full_pass = (features + 3) * (0.25 + 0.01 * k) + (2.5 if features > 4 else 0)
    planting = 1.5 * (3 + 2.5 * _columns(points))
    one_distance = 0.2 + 0.1 * features
    tree_pass = min(0.7 * full_pass, full_pass - planting / passes)
    return min(tree_pass / one_distance, k / 2)


def _distances_in_noise(count: int, features: int, k: int) -> float:
    """Estimate the distances for each point in a pass over noise, which is a tree's worst case."""
    leaves_across_a_cluster = (count / _USUAL_LEAF / k) ** (1 / features)
    return float((1 + 2 / leaves_across_a_cluster) ** features - 1)


def _distances_in_sample(points: Points, k: int) -> float:
    """Estimate them from a pass over some of the points, which may lie along a few directions."""
    numbers = np.arange(0, points.n, max(_SAMPLE_STEP, points.n // _LARGEST_SAMPLE))
    if len(numbers) < max(k, 4 * _USUAL_LEAF):
        return math.inf
    sample = values_at(points, pixels_of(points, numbers))
    if (tree := plant(Points(sample), for_seeding=False, workers=1)) is None:
        return math.inf
    centers = sample[np.arange(k) * len(sample) // k].astype(np.float64, order="C")
    taken = native.sum_by_boxes(tree, centers, np.empty((k, points.features + 1)), 1)
    # The sample's leaves are wider. Those of the whole keep about the square of their share.
    return k * (taken / (k * len(sample))) ** 2


def plant(points: Points, for_seeding: bool, workers: int) -> Tree | None:
    """Return a tree of the points, or None if any of them is not finite, or is enormous."""
    count = points.n
    words = np.empty((_columns(points), count + _PADDING), np.uint32)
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
    return bool(np.abs(values).max() <= _TAME)


def _columns(points: Points) -> int:
    """Return how many 32-bit words hold a point and its weight."""
    weight_bytes = 0 if points.weights is None else points.weights.itemsize
    return math.ceil(points.features * points.values.itemsize / 4) + math.ceil(weight_bytes / 4)
