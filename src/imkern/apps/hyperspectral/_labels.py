"""Images of class ids: checking them, and drawing pixels from them, a strip at a time."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, integer, split_masked
from ..._core.mapped import release_pages
from ...clustering._args import Seed, generator
from ._cube import sliceable
from ._windows import strips

MOST_OF_A_CLASS = 1000  # pixels to train on
_MOST_CLASSES = 255


class Labels:
    """A caller's image of class ids. Each strip is checked as it is read."""

    def __init__(self, labels: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> None:
        self._source, self._name = sliceable(labels, name), name
        self.shape = tuple(self._source.shape)
        if shape is not None and self.shape != shape:
            raise ValueError(f"{name} must have shape {shape}, not {self.shape}")
        if not self.shape:
            raise ValueError(f"{name} must be an array of class ids, not one number")
        self.dtype = self.read(slice(0, 1)).dtype

    def strips(self) -> list[slice]:
        return strips(self.shape[0], math.prod(self.shape[1:]))

    def read(self, rows: slice) -> Array:
        """Return integers, with 0 where they were masked or NaN."""
        ids, used = split_masked(self._source[rows], self._name, "iuf")
        ids = np.where((ids == ids) & (True if used is None else used), ids, ids.dtype.type(0))
        release_pages(self._source)
        whole = ids.dtype.kind != "f" or (ids == np.floor(ids)).all()
        if not whole or ids.min(initial=0) < 0 or ids.max(initial=0).item() >= 2**63:
            raise ValueError(
                f"{self._name} must be whole numbers: class ids above 0, and 0 for no class"
            )
        return ids.astype(np.int64) if ids.dtype.kind == "f" else ids

    def counts(self) -> Counter[int]:
        """Return the number of pixels of each class."""
        found: Counter[int] = Counter()
        for rows in self.strips():
            ids = self.read(rows)
            present, counts = np.unique(ids[ids > 0], return_counts=True)
            found.update(dict(zip(present.tolist(), counts.tolist(), strict=True)))
        return found


class Pixels(NamedTuple):
    """Some labelled pixels, in the order in which they lie in the scene."""

    places: Array  # flat indices
    ids: Array

    def only(self, kept: Array) -> "Pixels":
        return Pixels(self.places[kept], self.ids[kept])

    def painted(self, shape: tuple[int, ...]) -> Array:
        image = np.zeros(shape, self.ids.dtype)
        image.flat[self.places] = self.ids
        return image


def split(labels: ArrayLike, per_class: int, *, rng: Seed = None) -> tuple[Array, Array]:
    """Draw `per_class` pixels of each class to train on, but no more than half, rounded up.

    Returns the training labels and the test labels, which share no pixel. They do share fields
    and roofs, so a map measures better on these test labels than it would on new ground.

    Examples
    --------
    >>> train, test = split([[1, 1, 1, 1, 1, 1, 7, 7]], 2, rng=0)
    >>> sorted(train[train > 0].tolist()), sorted(test[test > 0].tolist())
    ([1, 1, 7], [1, 1, 1, 1, 7])
    """
    given, most = Labels(labels, "labels"), integer(per_class, "per_class", least=1)
    drawn = draw(given, most, generator(rng), at_most_half=True)
    test = given.read(slice(None))
    test.flat[drawn.places] = 0
    return drawn.painted(given.shape), test


def draw(labels: Labels, most: int, rng: np.random.Generator, at_most_half: bool = False) -> Pixels:
    """Draw up to `most` pixels of each class. Each pixel gets a random lot, and the lowest win."""
    drawn, lots = Pixels(np.empty(0, int), np.empty(0, labels.dtype)), np.empty(0)
    row_length = math.prod(labels.shape[1:])
    for rows in labels.strips():
        ids = labels.read(rows).ravel()
        places = np.flatnonzero(ids)
        drawn = Pixels(
            np.r_[drawn.places, rows.start * row_length + places], np.r_[drawn.ids, ids[places]]
        )
        lots = np.r_[lots, rng.random(len(places))]
        winners = _lowest(drawn.ids, lots, most)
        drawn, lots = drawn.only(winners), lots[winners]
    if not at_most_half:
        return drawn
    counts = labels.counts()
    sizes = np.array([counts[name] for name in drawn.ids.tolist()])
    return drawn.only(2 * _ranks(drawn.ids, lots) < sizes)


def check_classes(pixels: Pixels, has_data: Array | None = None) -> None:
    """Check that there are classes to tell apart, and that each has a pixel with data."""
    if not 2 <= (count := len(np.unique(pixels.ids))) <= _MOST_CLASSES:
        raise ValueError(f"labels must have from 2 to {_MOST_CLASSES} classes above 0, not {count}")
    if has_data is not None and len(lost := np.setdiff1d(pixels.ids, pixels.ids[has_data])):
        raise ValueError(f"labels has class {lost[0]} only where the cube has no data")


def ranks_in_class(classes: Array, rng: np.random.Generator) -> Array:
    """Number the members of each class from 0, at random."""
    return _ranks(classes, rng.random(len(classes)))


def _ranks(classes: Array, lots: Array) -> Array:
    order = np.lexsort([lots, classes])
    ranks = np.empty(len(classes), int)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return ranks


def _lowest(classes: Array, lots: Array, most: int) -> Array:
    """Return which have one of the `most` lowest lots of their class."""
    kept = np.ones(len(lots), bool)
    names, counts = np.unique(classes, return_counts=True)
    for name in names[counts > most]:
        members = np.flatnonzero(classes == name)
        kept[members[np.argpartition(lots[members], most)[most:]]] = False
    return kept
