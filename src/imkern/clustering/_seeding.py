"""The centres from which k-means starts."""

import math

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import Points, Problem
from ._many_features import seed_by_panels, seeding_by_panels_pays
from ._pixels import pixels_of, values_at
from ._tree import Tree, tree_if_it_pays


def draw_starts(problem: Problem, tree: Tree | None, workers: int) -> list[Array]:
    """Return the first centres of each run."""
    if not isinstance(problem.init, str):
        return [problem.init]
    points, k = problem.points, problem.k
    rng = np.random.default_rng(problem.rng)

    def draw() -> Array:
        if problem.init == "k-means++":
            return _greedy_seeds(points, tree, rng.random((k, 2 + int(math.log(k)))), workers)
        return pixels_of(points, _random_seeds(points, k, rng))

    return [values_at(points, draw()).astype(np.float64, order="C") for _ in range(problem.n_init)]


def _random_seeds(points: Points, k: int, rng: "np.random.Generator") -> Array:
    """Draw the numbers of k points, by weight."""
    if points.weights is None:
        return rng.choice(points.n, k, replace=False)
    weights = points.weights.reshape(-1) if points.used is None else points.weights[points.used]
    shares = weights / weights.sum(dtype=float)
    too_few = int(np.count_nonzero(shares)) < k
    return rng.choice(len(shares), k, replace=too_few, p=shares / shares.sum())


def greedy_seeds(points: Points, draws: Array, workers: int | None = None) -> Array:
    """Turn uniform draws, (k, candidates), into the flat indices that k-means++ chooses."""
    threads = worker_count(workers)
    tree = tree_if_it_pays(points, len(draws), max_iter=0, seeding=True, workers=threads)
    return _greedy_seeds(points, tree, draws, threads)


def _greedy_seeds(points: Points, tree: Tree | None, draws: Array, workers: int) -> Array:
    chosen = np.empty(len(draws), np.int64)
    if seeding_by_panels_pays(points, len(draws)):
        seed_by_panels(points, draws, chosen, workers)
    elif tree is None:
        native.seed_centers(points, draws, chosen, workers)
    else:
        native.seed_by_boxes(tree, draws, chosen, workers)
    return chosen
