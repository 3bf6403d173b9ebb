"""Images of class labels: checking them, splitting them, and comparing two."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, integer, split_masked
from ...clustering._args import Seed, generator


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
    true = check_labels(truth, "truth")
    pairs = np.stack([true, check_labels(predicted, "predicted", true.shape)], dtype=np.int64)
    if not true.any():
        raise ValueError("truth has no labelled pixel")
    classes, indices = np.unique(pairs[:, true > 0], return_inverse=True)
    confusion = np.zeros((len(classes),) * 2, np.int64)
    np.add.at(confusion, tuple(indices), 1)

    shares = confusion / confusion.sum()
    rows, overall = shares.sum(axis=1), float(np.trace(confusion) / confusion.sum())
    chance = float(rows @ shares.sum(axis=0))
    average = float(np.mean(shares.diagonal()[rows > 0] / rows[rows > 0]))
    kappa = (overall - chance) / (1 - chance) if len(classes) > 1 else math.nan
    return Accuracy(overall, average, kappa, classes, confusion)


def split(labels: ArrayLike, per_class: int, *, rng: Seed = None) -> tuple[Array, Array]:
    """Draw `per_class` pixels of each class to train on, but no more than half, rounded up.

    Returns the training labels and the test labels, which share no pixel.

    Examples
    --------
    >>> train, test = split([[1, 1, 1, 1, 1, 1, 7, 7]], 2, rng=0)
    >>> sorted(train[train > 0].tolist()), sorted(test[test > 0].tolist())
    ([1, 1, 7], [1, 1, 1, 1, 7])
    """
    ids, most = check_labels(labels, "labels"), integer(per_class, "per_class", least=1)
    _, classes, counts = np.unique(ids[ids > 0], return_inverse=True, return_counts=True)
    chosen = np.zeros(ids.shape, bool)
    ranks = ranks_in_class(classes, generator(rng))
    chosen[ids > 0] = (ranks < most) & (2 * ranks < counts[classes])
    return ids * chosen, ids * ~chosen


def ranks_in_class(classes: Array, rng: np.random.Generator) -> Array:
    """Number the members of each class from 0, at random."""
    order = np.lexsort([rng.random(len(classes)), classes])
    ranks = np.empty(len(classes), int)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return ranks


def check_labels(labels: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Array:
    """Return integers, with 0 where they were masked or NaN."""
    ids, used = split_masked(labels, name, "iuf")
    if shape is not None and ids.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {ids.shape}")
    ids = np.where((ids == ids) & (True if used is None else used), ids, ids.dtype.type(0))
    whole = ids.dtype.kind != "f" or (ids == np.floor(ids)).all()
    if not whole or ids.min(initial=0) < 0 or ids.max(initial=0).item() >= 2**63:
        raise ValueError(f"{name} must be whole numbers: class ids above 0, and 0 for no class")
    return ids.astype(np.int64) if ids.dtype.kind == "f" else ids
