"""How well a pattern's colours blend into a ground.

People find a thing quickly when its colours are outliers among those round it. So the unit of
distance here is the ground's own standard deviation: a difference that is glaring on smooth sand is
lost in leaf litter. The distance is how far the pattern's colours must move to become the ground's
(the sliced Wasserstein distance), so a plain cloth of the ground's mean colour is no perfect match.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._colours import UNNOTICED, Colours

# The distance, in the ground's standard deviations, that scores a half.
_HALF_DISTANCE = 2
# Along each direction the colours are sorted, and cut into this many equal shares.
_SHARES = 32
# From a cube's centre through its faces, edges and corners, one of each opposite pair.
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])
_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)


class Surroundings(NamedTuple):
    """A ground's colours, ready to be compared with many patterns."""

    mean: Array
    rulers: Array  # (directions, 3): each turns CIELAB into standard deviations along a direction
    quantiles: Array  # (directions, shares)

    @classmethod
    def of(cls, ground: Colours) -> "Surroundings":
        variances, axes = np.linalg.eigh(ground.covariance)
        deviations = np.sqrt(variances + UNNOTICED**2)
        rulers = _DIRECTIONS @ (axes / deviations) @ axes.T
        return cls(ground.mean, rulers, _quantiles(ground, rulers))

    def distance(self, pattern: Colours) -> float:
        """Where the colours differ only by a shift, this is the shift's Mahalanobis length."""
        cast = pattern.cast_from(self.mean)
        moves = _quantiles(pattern, self.rulers) - self.quantiles - (self.rulers @ cast)[:, None]
        # On average, a direction sees a third of a move's squared length.
        return float(np.sqrt(3 * np.mean(moves**2)))

    def blend(self, pattern: Colours) -> float:
        """From 0 to 1."""
        return 1 / (1 + (self.distance(pattern) / _HALF_DISTANCE) ** 2)


def _quantiles(colours: Colours, rulers: Array) -> Array:
    """For each ruler, the mean reading of each equal share of the colours, from least to most."""
    cuts = np.linspace(0, 1, _SHARES + 1)
    means = []
    for readings in rulers @ colours.lab.T:
        order = np.argsort(readings)
        shares = colours.shares[order]
        covered, totals = np.zeros((2, len(order) + 1))
        covered[1:], totals[1:] = np.cumsum(shares), np.cumsum(shares * readings[order])
        means.append(np.diff(np.interp(cuts, covered, totals)) * _SHARES)
    return np.array(means)
