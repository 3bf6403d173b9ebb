"""Choosing the number of clusters by tracking the drop in inertia."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, integer
from ..._core.runtime import worker_count
from ...clustering._api import kmeans
from ...clustering._args import Seed, check_points, generator
from .._progress import Progress


class Choice(NamedTuple):
    """A number of clusters, and the evidence for it.

    Attributes
    ----------
    k : int
    centers : (k, d) ndarray
    inertias : ndarray
        For 1, 2... clusters, as far as the search went.
    stopped : bool
        False if the search ran into `max_k`, which is then `k`.
    """

    k: int
    centers: Array
    inertias: Array
    stopped: bool


def choose_k(
    points: ArrayLike,
    *,
    window: int = 10,
    max_k: int = 100,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Choice:
    """Choose k for k-means by Zhuk and others' rule.

    Cluster with k = 1, 2... Once k exceeds `window`, stop when more than half of the last `window`
    inertias, relative to the first, are above their mean, and take the k at the window's left edge.
    That is where the curve stops bending upward, which tends to be well past the number of groups.
    An inertia of 0 also ends the search.

    Parameters
    ----------
    points : (n, d) array_like
    window : int
    max_k : int
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The result doesn't depend on it.

    Examples
    --------
    >>> choose_k([[0], [0], [5], [5], [9]], rng=0).k
    3
    """
    tracker = Tracker(check_points(points), rng, progress, worker_count(workers))
    return tracker.choose(window, max_k)


class Tracker:
    """Keeps its clusterings, so that several windows can share them."""

    def __init__(self, points: Array, rng: Seed, progress: Progress, workers: int) -> None:
        self._points, self._rng, self._progress = points, generator(rng), progress
        self._workers = workers
        self._runs: list[tuple[Array, float]] = []

    def choose(self, window: int, max_k: int) -> Choice:
        window, max_k = integer(window, "window", least=3), integer(max_k, "max_k", least=1)
        for k in range(1, max_k + 1):
            if k > len(self._runs):
                run = kmeans(self._points, k, rng=self._rng, workers=self._workers)
                self._runs.append((run.centers, run.inertia))
                if self._progress:
                    self._progress("Choosing k", k, max_k)
            inertias = np.array([inertia for _, inertia in self._runs[:k]])
            if inertias[-1] <= 1e-20 * inertias[0] or k == len(self._points):
                return Choice(k, self._runs[k - 1][0], inertias, True)
            if k > window and has_levelled(inertias[-window:] / inertias[0]):
                return Choice(k - window + 1, self._runs[k - window][0], inertias, True)
        return Choice(max_k, self._runs[max_k - 1][0], inertias, False)


def has_levelled(relative: Array) -> bool:
    return bool(2 * np.count_nonzero(relative > relative.mean()) > len(relative))
