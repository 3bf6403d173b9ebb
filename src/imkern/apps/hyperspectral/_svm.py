"""The paper's RBF support vector machine, tuned by cross-validation and applied by matrices."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._components import squared_distances
from ._labels import ranks_in_class

_GAMMAS = (1.5, 0.15, 0.5, 5)  # over the mean squared distance
_COSTS = (500.0, 5.0, 50.0)
_FOLDS = 5
_MOST_TO_TUNE = 600


class Machine(NamedTuple):
    vectors: Array
    gamma: float
    weights: Array  # (vectors, pairs of classes)
    biases: Array
    classes: int

    def decide(self, points: Array) -> Array:
        """Return (points, classes, classes): above 0 where the row's class beats the column's."""
        kernel = np.exp(-self.gamma * squared_distances(points, self.vectors))
        margins = np.zeros((len(points), self.classes, self.classes), kernel.dtype)
        margins[:, *np.triu_indices(self.classes, 1)] = kernel @ self.weights + self.biases
        return margins - margins.swapaxes(1, 2)

    def predict(self, points: Array) -> Array:
        """Return the class that beats the most others."""
        return (self.decide(points) > 0).sum(axis=2).argmax(axis=1)


def train(points: Array, classes: Array, rng: np.random.Generator) -> Machine:
    """`classes` holds every number from 0 up, and at least two. A class may have one point."""
    from sklearn.svm import SVC

    gamma, cost = _tune(points, classes, rng)
    model = SVC(C=cost, gamma=gamma).fit(points, classes)
    count, owners = len(model.classes_), classes[model.support_]
    weights = np.column_stack(
        [
            model.dual_coef_[second - 1] * (owners == first)
            + model.dual_coef_[first] * (owners == second)
            for first, second in combinations(range(count), 2)
        ]
    )
    sign = np.float32(-1 if count == 2 else 1)  # scikit-learn turns two classes round
    weights, biases = (sign * part.astype(np.float32) for part in (weights, model.intercept_))
    return Machine(points[model.support_], gamma, weights, biases, count)


def _tune(points: Array, classes: Array, rng: np.random.Generator) -> tuple[float, float]:
    """Return gamma and the cost."""
    from sklearn.svm import SVC

    ranks = ranks_in_class(classes, rng)
    kept = ranks < max(10, _MOST_TO_TUNE // (classes.max() + 1))
    points, classes = points[kept].astype(float), classes[kept]
    # A class's only point is never held out.
    folds = np.where(np.bincount(classes)[classes] > 1, (ranks[kept] + classes) % _FOLDS, -1)
    squares = squared_distances(points, points)
    unit, right = float(squares.mean()) or 1.0, {}
    for gamma in _GAMMAS:
        kernel = np.exp(-gamma / unit * squares)
        for cost in _COSTS:
            right[gamma / unit, cost] = hits = np.zeros(len(classes), int)
            for fold in np.unique(folds[folds >= 0]):
                seen, held = folds != fold, folds == fold
                model = SVC(C=cost, kernel="precomputed").fit(kernel[seen][:, seen], classes[seen])
                hits[held] = model.predict(kernel[held][:, seen]) == classes[held]

    # With few points the best score is mostly luck, so a setting must beat the first clearly.
    def lead(setting: tuple[float, float]) -> float:
        gains = right[setting] - next(iter(right.values()))
        return gains.sum() - 1.5 * np.sqrt(np.abs(gains).sum())

    return max(right, key=lead)
