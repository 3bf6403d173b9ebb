"""The centres from which k-means starts."""

import math

import numpy as np

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import Points, Problem
from ._many_features import seed_by_panels, seeding_by_panels_pays
from ._pixels import pixels_of, values_at
from ._tree import Tree
from ._tree_costs import tree_if_it_pays


def starts_and_tree(problem: Problem, workers: int) -> tuple[list[Array], Tree | None]:
    """Return the first centres of each run, and a tree for the runs to share, if one pays.

    The centres are not yet in float64, which may take eight times the memory.
    """
    points, k, runs = problem.points, problem.k, range(problem.n_init)
    if not isinstance(problem.init, str):
        return [problem.init], tree_if_it_pays(points, k, problem.init, problem.max_iter, workers)
    rng = np.random.default_rng(problem.rng)
    if problem.init == "random":
        starts = [values_at(points, pixels_of(points, _random_seeds(points, k, rng))) for _ in runs]
        return starts, tree_if_it_pays(points, k, starts[0], problem.max_iter, workers)
    tree = tree_if_it_pays(points, k, None, problem.max_iter, workers)
    all_draws = (rng.random((k, 2 + int(math.log(k)))) for _ in runs)
    starts = [values_at(points, _greedy_seeds(points, tree, draws, workers)) for draws in all_draws]
    return starts, tree and tree._replace(origins=None)  # which makes room for the labels


def _random_seeds(points: Points, k: int, rng: "np.random.Generator") -> Array:
    """Draw the numbers of k points, by weight."""
    if points.weights is None:
        return rng.choice(points.n, k, replace=False)
    too_few = int(np.count_nonzero(_chances(points))) < k
    drawn = np.empty(0, np.intp)
    # These are the draws of `rng.choice` with `p`, which would hold three float64 for each point.
    while len(drawn) < k:
        drawn = np.append(drawn, _draw_others(points, drawn, rng.random(k - len(drawn))))
        if not too_few:
            firsts = np.unique(drawn, return_index=True)[1]
            drawn = drawn[np.sort(firsts)]
    return drawn


def _draw_others(points: Points, taken: Array, fractions: Array) -> Array:
    """Return where the running weight of the points that aren't taken passes each fraction."""
    running = _chances(points)
    running[taken] = 0
    np.cumsum(running, out=running)
    running /= running[-1]
    return running.searchsorted(fractions, side="right")


def _chances(points: Points) -> Array:
    """Return a new float64 array of each point's share of the weight."""
    assert points.weights is not None
    weights = points.weights.flatten() if points.used is None else points.weights[points.used]
    total = weights.sum(dtype=float)
    shares = weights.astype(np.float64, copy=False)
    shares /= total
    shares /= shares.sum()
    return shares


def greedy_seeds(points: Points, draws: Array, workers: int | None = None) -> Array:
    """Turn uniform draws, (k, candidates), into the flat indices that k-means++ chooses."""
    threads = worker_count(workers)
    tree = tree_if_it_pays(points, len(draws), start=None, max_iter=0, workers=threads)
    return _greedy_seeds(points, tree, draws, threads)


def _greedy_seeds(points: Points, tree: Tree | None, draws: Array, workers: int) -> Array:
    chosen = np.empty(len(draws), np.int64)
    if tree is not None:
        native.seed_by_boxes(tree, draws, chosen, workers)
    elif seeding_by_panels_pays(points, len(draws)):
        seed_by_panels(points, draws, chosen, workers)
    else:
        native.seed_centers(points, draws, chosen, workers)
    return chosen
