"""scikit-learn's `KMeans`, which must be installed."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import scipy.sparse
import sklearn.cluster
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core.arrays import Array
from ..clustering._api import assign, kmeans
from ..clustering._args import Points, check_total_weight, check_weights_shape, total_weight
from ..clustering._lloyd import inertia
from ..clustering._results import KMeansResult
from ..clustering._seeding import greedy_seeds

__all__ = ["KMeans"]

# What scikit-learn computes in, and the integers that the kernels read where they lie.
_DTYPES = [np.float64, np.float32, np.uint8, np.int8, np.uint16, np.int16, np.int32, np.int64]
_SPARSE_BLOCK = 2**22
# Programs filter warnings by their words, so these are scikit-learn's.
_ONE_RUN = "Explicit initial center position passed: performing only one init"
_TOO_FEW = (
    "Number of distinct clusters ({}) found smaller than n_clusters ({}). "
    "Possibly due to duplicate points in X."
)


class KMeans(sklearn.cluster.KMeans):  # type: ignore[misc]
    """`sklearn.cluster.KMeans` on imkern's kernels, with its parameters and attributes.

    It takes the same numbers from `random_state`, and so starts from the same centres. `algorithm`
    and `copy_x` have no effect on dense input. Sparse input is fitted by scikit-learn's own code.

    Examples
    --------
    >>> model = KMeans(2, random_state=0).fit([[0], [1], [10], [14]])
    >>> model.cluster_centers_.ravel(), model.inertia_
    (array([12. ,  0.5]), 8.5)
    """

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`, and return the estimator."""
        if scipy.sparse.issparse(X):
            return super().fit(X, y, sample_weight)
        self._validate_params()
        points = self._points(X, reset=True)
        if len(points) < self.n_clusters:
            raise ValueError(f"n_samples={len(points)} should be >= n_clusters={self.n_clusters}.")
        weights = _weights(sample_weight, len(points))
        dtype = np.float32 if points.dtype == np.float32 else np.float64

        random, best = check_random_state(self.random_state), None
        self._n_init = self._runs()
        for _ in range(self._n_init):
            start = self._start(points, weights, random, dtype)
            run = kmeans(
                points,
                self.n_clusters,
                init=start,
                max_iter=self.max_iter,
                tol=self.tol,
                weights=weights,
            )
            if self.verbose:
                print(f"Stopped after {run.n_iter} iterations, inertia {run.inertia}.")
            if best is None or run.inertia < best.inertia:
                best = run
        assert best is not None
        self._keep(best, points, weights, dtype)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Label each row of `X` with its nearest centre."""
        check_is_fitted(self)
        points = self._points(X, reset=False)
        return np.concatenate(
            _by_block(points, lambda rows, _: assign(rows, self.cluster_centers_))
        )

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return minus the inertia of `X` about the fitted centres."""
        check_is_fitted(self)
        points, centers = self._points(X, reset=False), self.cluster_centers_
        weights = _weights(sample_weight, points.shape[0])

        def measure(rows: Array, where: slice) -> float:
            factors = None if weights is None else weights[where]
            return inertia(Points(rows, factors), centers, assign(rows, centers))

        return -sum(_by_block(points, measure))

    def _points(self, X: ArrayLike, reset: bool) -> Any:
        if np.ma.is_masked(X):
            raise ValueError("X has masked values; drop those rows, or use imkern.kmeans")
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=_DTYPES)

    def _runs(self) -> int:
        given = not (isinstance(self.init, str) or callable(self.init))
        if self.n_init == "auto":
            return 1 if given or self.init == "k-means++" else 10
        if given and self.n_init != 1:
            message = f"{_ONE_RUN} in KMeans instead of n_init={self.n_init}."
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return 1 if given else self.n_init

    def _start(self, points: Array, weights: Array | None, random: Any, dtype: type) -> Array:
        k = self.n_clusters
        if callable(self.init):
            start = self.init(points.astype(dtype), k, random_state=random)
            return check_array(start, dtype=dtype, input_name="init")
        if not isinstance(self.init, str):
            return check_array(self.init, dtype=dtype, input_name="init")
        if self.init == "random":
            shares = np.ones(len(points)) if weights is None else weights.astype(float)
            return points[random.choice(len(points), k, False, shares / shares.sum())]
        draws = np.zeros((k, 2 + int(math.log(k))))
        draws[0, 0] = random.uniform()
        draws[1:] = random.uniform(size=draws[1:].shape)
        return points[greedy_seeds(Points(points, weights), draws)]

    def _keep(self, run: KMeansResult, points: Array, weights: Array | None, dtype: type) -> None:
        self.cluster_centers_: Array = run.centers.astype(dtype)
        self.labels_, self.inertia_, self.n_iter_ = run.labels, run.inertia, run.n_iter
        self._n_features_out = self.n_clusters
        if dtype is np.float32:
            # Labels follow the centres as they are returned.
            self.labels_ = assign(points, self.cluster_centers_)
            self.inertia_ = inertia(Points(points, weights), self.cluster_centers_, self.labels_)
        if (found := np.count_nonzero(np.bincount(self.labels_))) < self.n_clusters:
            warnings.warn(_TOO_FEW.format(found, self.n_clusters), ConvergenceWarning, stacklevel=3)


def _weights(sample_weight: ArrayLike | None, count: int) -> Array | None:
    if sample_weight is None:
        return None
    factors = np.asarray(sample_weight, float)
    factors = np.full(count, factors) if factors.ndim == 0 else factors
    check_weights_shape(factors.shape, (count,))
    check_total_weight(total_weight(factors))
    return factors


def _by_block(points: Any, function: Callable[[Array, slice], Any]) -> list[Any]:
    """Call ``function(rows, where)`` on dense points, or on sparse ones a block at a time."""
    if not scipy.sparse.issparse(points):
        return [function(points, slice(None))]
    step = max(1, _SPARSE_BLOCK // points.shape[1])
    blocks = (slice(start, start + step) for start in range(0, points.shape[0], step))
    return [function(points[where].toarray(), where) for where in blocks]
