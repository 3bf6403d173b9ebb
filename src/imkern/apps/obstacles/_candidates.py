"""Possible objects, and choosing among those that claim the same place."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from ..._core.arrays import Array
from ._tiles import SIZE

# Two objects can't be nearer than this, even if the size given is 1.4 times too large.
NEAREST = 0.65 * SIZE

# On rough stubble, about one chance spot in this many square diameters scores 1 or more.
_AREA_PER_CHANCE = 400
_CHANCE_POWER = 8  # their number falls about as this power of the bar
_CHANCE_SHARE = 0.1  # how many of the objects after the first may be chance, on such ground
_HIGHEST_BAR = 1.6  # so that a plain object is reported however large the field


class Candidates(NamedTuple):
    places: Array  # (n, 2)
    boxes: Array  # (n, 4)
    scores: Array  # 1 is the least that may be reported
    shades: Array  # the brightness at the place, over that of the ground round it

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        none = np.empty((0, 2)), np.empty((0, 4)), np.empty(0), np.empty(0)
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def only(self, which: Array) -> Self:
        return type(self)(*(column[which] for column in self))

    def moved(self, offset: Array) -> Self:
        return self._replace(places=self.places + offset, boxes=self.boxes + np.tile(offset, 2))


def distinct(found: Candidates) -> Array:
    """Return the indices, best first, of those neither beside a better one nor in its box."""
    order = np.argsort(-found.scores, kind="stable")
    places, boxes = found.places[order], found.boxes[order]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    better, worse = KDTree(places).query_pairs(2 * SIZE, output_type="ndarray").T
    is_beside = np.linalg.norm(places[better] - places[worse], axis=1) < NEAREST
    is_within = (boxes[better, :2] < middles[worse]) & (middles[worse] < boxes[better, 2:])
    rivals = np.c_[better, worse][is_beside | is_within.all(axis=1)]
    kept = np.ones(len(order), bool)
    for winner, loser in sorted(rivals.tolist()):
        if kept[winner]:
            kept[loser] = False
    return order[kept]


def beyond_chance(found: Candidates, area: float) -> Array:
    """Return the indices of the distinct ones to believe, best first, in so many square diameters.

    A larger field has more chance spots. As in Benjamini and Hochberg's rule, the bar rises with
    the area searched and falls with the number that pass it.
    """
    order = distinct(found)
    tolerated = 1 + _CHANCE_SHARE * np.arange(len(order))
    bars = (area / _AREA_PER_CHANCE / tolerated) ** (1 / _CHANCE_POWER)
    passed = np.flatnonzero(found.scores[order] >= bars.clip(1, _HIGHEST_BAR))
    return order[: passed.max(initial=-1) + 1]


def are_near(some: Candidates, others: Candidates, reach: float) -> Array:
    """Tell which of `some` have one of the others within reach."""
    distances, _ = KDTree(others.places).query(some.places)
    return distances < reach
