"""What k-means returns."""

from dataclasses import dataclass

from .._core.arrays import Array


@dataclass(frozen=True, eq=False)
class KMeansResult:
    """A clustering.

    Attributes
    ----------
    centers : (k, d) float64 ndarray
    labels : (n,) int32 ndarray
        Each point's nearest centre.
    inertia : float
        The weighted sum of the squared distances from the points to their centres.
    n_iter : int
        How many times the centres were moved.
    """

    centers: Array
    labels: Array
    inertia: float
    n_iter: int
