"""What k-means returns."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array


@dataclass(frozen=True, eq=False)
class KMeansResult:
    """A clustering.

    Attributes
    ----------
    centers : (k, d) float64 ndarray
    labels : int32 ndarray
        Each point's nearest centre, or -1 if it is missing. The shape is (n,), or the picture's.
    inertia : float
        The weighted sum of the squared distances from the points to their centres.
    n_iter : int
        How many times the centres were moved.
    """

    centers: Array
    labels: Array
    inertia: float
    n_iter: int


def masked_labels(labels: Array, used: Array | None) -> Array:
    """Return labels as a masked array, in which those of missing points are masked."""
    missing = np.zeros(labels.shape, bool) if used is None else ~used
    return np.ma.array(labels, mask=missing, fill_value=-1)
