"""How a map agrees with the truth."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ._labels import Labels

Pairs = Counter[tuple[int, int]]  # the pixels of each true class that were called each class


class Accuracy(NamedTuple):
    """How a map agrees with the truth.

    Attributes
    ----------
    overall, average : float
        The share of pixels that are right, and the mean of that over the true classes.
    kappa : float
        Cohen's; NaN if both hold one and the same class.
    classes : ndarray
        The ids in either, ascending.
    confusion : ndarray
        ``[i, j]`` counts the pixels of ``classes[i]`` that were called ``classes[j]``.
    """

    overall: float
    average: float
    kappa: float
    classes: Array
    confusion: Array


def assess(truth: ArrayLike, predicted: ArrayLike) -> Accuracy:
    """Compare a map with the truth, wherever the truth is not 0.

    Examples
    --------
    >>> assess([[1, 1, 1, 7, 0]], [[1, 1, 7, 7, 7]])[:3]
    (0.75, 0.8333333333333333, 0.5)
    """
    true = Labels(truth, "truth")
    called = Labels(predicted, "predicted", true.shape)
    pairs: Pairs = Counter()
    for rows in true.strips():
        pairs += count_pairs(true.read(rows), called.read(rows))
    if not pairs:
        raise ValueError("truth has no labelled pixel")
    return accuracy_of(pairs)


def accuracy_of(pairs: Pairs) -> Accuracy:
    classes = np.unique(list(pairs))
    confusion = np.zeros((len(classes),) * 2, np.int64)
    confusion[*np.searchsorted(classes, list(pairs)).T] = list(pairs.values())

    shares = confusion / confusion.sum()
    rows, overall = shares.sum(axis=1), float(np.trace(confusion) / confusion.sum())
    chance = float(rows @ shares.sum(axis=0))
    average = float(np.mean(shares.diagonal()[rows > 0] / rows[rows > 0]))
    kappa = (overall - chance) / (1 - chance) if len(classes) > 1 else math.nan
    return Accuracy(overall, average, kappa, classes, confusion)


def count_pairs(true: Array, called: Array) -> Pairs:
    true, called = true[true > 0], called[true > 0]
    true_ids, called_ids = np.unique(true), np.unique(called)
    cells = np.searchsorted(true_ids, true) * len(called_ids) + np.searchsorted(called_ids, called)
    cells, counts = np.unique(cells, return_counts=True)
    rows, columns = np.divmod(cells, len(called_ids))
    pairs = zip(true_ids[rows].tolist(), called_ids[columns].tolist(), strict=True)
    return Counter(dict(zip(pairs, counts.tolist(), strict=True)))
