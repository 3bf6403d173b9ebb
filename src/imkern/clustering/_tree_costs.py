"""Whether a tree of boxes would save more time than it takes to plant.

That depends on how many passes over the points there will be, and on how many centres each point
must still be compared with. Where the sizes alone leave a doubt, small samples are tried.

The tree adds floats in an order of its own. So nothing here may depend on the workers, on the
instruction set, or on how the points lie in memory.
"""

import math

import numpy as np

from .. import _imkern_native as native
from .._core import limits
from .._core.arrays import Array
from ._args import Points
from ._lloyd import means
from ._pixels import pixels_of, values_at
from ._tree import MOST_FEATURES, Tree, is_tame, plant, words_per_point

_FEWEST_POINTS = 4096
_USUAL_LEAF = 90  # points
_SURE_ITERATIONS, _FEW_ITERATIONS, _USUAL_ITERATIONS = 2, 4, 20
_SEEDING_PASSES = 30  # seeding takes about a pass for each centre, but the later ones gain less
_SAMPLE_STEP = 37  # a prime, so that a sample seldom falls in a few of a picture's columns
_LARGEST_SAMPLE = 2**16
_SAMPLE_PER_CLUSTER = 256


def tree_if_it_pays(
    points: Points, k: int, start: Array | None, max_iter: int, workers: int
) -> Tree | None:
    """Return a tree of the points, or None if this run would be as quick without.

    `start` is the first centres, or None if k-means++ is to choose them.
    """
    if points.features > MOST_FEATURES or (count := points.n) < _FEWEST_POINTS:
        return None
    # Points that are mapped from a file may be too many to copy. Sorting takes two words more.
    if 4 * (words_per_point(points) + 2) * count > limits.memory() / 4:
        return None
    if start is not None and not is_tame(start := start.astype(np.float64, order="C")):
        return None
    seeding = start is None
    surely, usually = (
        _affordable_comparisons(points, k, min(max_iter, n) + seeding * min(k, _SEEDING_PASSES))
        for n in (_SURE_ITERATIONS, _USUAL_ITERATIONS)
    )
    if usually <= 0:
        return None
    if (needed := _comparisons_in_noise(count, points.features, k)) >= usually:
        needed = _comparisons_by_trial(points, k, usually)
    pays = needed < surely or (needed < usually and not _settles_at_once(points, k, start))
    return plant(points, seeding, workers) if pays else None


def _affordable_comparisons(points: Points, k: int, passes: int) -> float:
    """Return with how many centres a pass may compare the average point, if a tree is to pay."""
    features = points.features
    # Rough nanoseconds for each point. Narrow vectors slow the tree most, so it must win clearly.
    full_pass = (features + 3) * (0.25 + 0.01 * k) + (2.5 if features > 4 else 0)
    planting = 1.5 * (3 + 2.5 * words_per_point(points))
    comparison = 0.35 + 0.05 * features
    tree_pass = min(0.7 * full_pass, full_pass - planting / passes)
    return min(tree_pass / comparison, k / 2)


def _comparisons_in_noise(count: int, features: int, k: int) -> float:
    """Estimate the comparisons for each point of white noise, which is a tree's worst case."""
    leaves_across_a_cluster = (count / _USUAL_LEAF / k) ** (1 / features)
    return float((1 + 2 / leaves_across_a_cluster) ** features - 1)


def _comparisons_by_trial(points: Points, k: int, too_many: float) -> float:
    """Estimate them from a sample, since the points may spread in only a few directions."""
    step = max(_SAMPLE_STEP, points.n // _LARGEST_SAMPLE)
    if points.n // step < max(k, 4 * _USUAL_LEAF):
        return math.inf
    sample = _every(step, points)
    centers = sample[np.arange(k) * len(sample) // k].astype(np.float64, order="C")
    found = _comparisons(sample, centers)
    # A sample's leaves are wider than the whole's, which keep about the square of their share.
    if (hoped := found**2 / k) >= too_many:
        return hoped
    # But narrower leaves don't help in separate clouds of noise. A sparser sample shows if they do.
    thinning = 8
    gain = found / max(_comparisons(sample[::thinning], centers), found, 1 / len(sample))
    return max(hoped, found * float(gain ** math.log(step, thinning)))


def _comparisons(rows: Array, centers: Array) -> float:
    if (tree := plant(Points(rows), for_seeding=False, workers=1)) is None:
        return math.inf
    sums = np.empty((len(centers), rows.shape[1] + 1))
    return native.sum_by_boxes(tree, centers, sums, 1) / len(rows)


def _settles_at_once(points: Points, k: int, start: Array | None) -> bool:
    """Return whether a sample needs only a few iterations, as clusters that lie well apart do."""
    rows = _every(max(points.n // (_SAMPLE_PER_CLUSTER * k), _SAMPLE_STEP), points)
    if not is_tame(rows):
        return True  # a tree would be of no use
    sample, centers = Points(rows), _trial_seeds(rows, k) if start is None else start
    labels, sums = np.empty(len(rows), np.int32), np.empty((k, points.features + 1))
    for _ in range(_FEW_ITERATIONS):
        native.assign(sample, centers, labels, sums, 1)
        previous, centers = centers, means(sums, centers)
        if np.array_equal(centers, previous):
            return True
    return False


def _trial_seeds(rows: Array, k: int) -> Array:
    """k-means++ with fixed draws, so as not to use up the caller's random numbers."""
    draws, chosen = np.tile([0.2, 0.5, 0.8], (k, 1)), np.empty(k, np.int64)
    native.seed_centers(Points(rows), draws, chosen, 1)
    return rows[chosen].astype(np.float64, order="C")


def _every(step: int, points: Points) -> Array:
    return values_at(points, pixels_of(points, np.arange(0, points.n, step)))
