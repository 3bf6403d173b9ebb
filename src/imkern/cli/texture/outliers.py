"""The default range: from the least value to the greatest, less any far outliers.

The *bulk* is the middle 90% of the values, and a value is *far* if it lies more than six times the
bulk's width beyond it. Ordinary photographs and scenes have none. Hot pixels, fill values and
radar's bright points are far, and would squeeze everything else into one level.

Sparse objects, such as a few cells on a dark ground, are far too, and are the picture's subject.
They differ from outliers in lying together and in having many values. Each group of far values is
judged on its own.
"""

from collections.abc import Callable

import numpy as np

from ..._core.arrays import Array
from .tally import Tally

_OUTER_SHARE = 0.05
_WIDTHS = 6
# Objects cover at least this share of the pixels, and this many.
_LEAST_SHARE, LEAST_PIXELS = 0.001, 25
# The share of far pixels' neighbours that are far too. It is about 0 for hot pixels, 0.5 for lines,
# 0.65 for radar's bright points, and over 0.8 for patches five pixels wide.
_SOLID, _JOINED = 0.8, 0.4
# Lines and specks are objects only at these distances, as multiples of that at which values become
# far. Nearer lies the median of a tail that thins out, and beyond a sensor's hot column.
_LINES = (2.5, 16)

# Takes (low, high), and returns the share of the neighbours of such pixels that are such too.
Cohesion = Callable[[float, float], float]


def default_range(
    tally: Tally, cohesion: Cohesion, typical: tuple[float, float] | None = None
) -> tuple[float, float]:
    """`typical` spans values that count as bulk, however few pixels have them."""
    low, high = tally.middle(_OUTER_SHARE)
    if typical is not None:
        low, high = min(low, typical[0]), max(high, typical[1])
    reach = _WIDTHS * (high - low)
    lowest, highest = tally.least.astype(float), tally.greatest.astype(float)
    distances = np.maximum(low - highest, lowest - high)

    def are_objects(far: Tally, distance: float) -> bool:
        if reach == 0:  # on a flat ground, whatever else there is is the subject
            return True
        varied = far.total - far.counts.max()
        if varied < max(_LEAST_SHARE * tally.total, LEAST_PIXELS):
            return False
        together = cohesion(*far.middle(0))
        stands_out = _LINES[0] < distance / reach < _LINES[1]
        return together > _SOLID or (together > _JOINED and stands_out)

    ends = [low, high]
    for side in (highest < low, lowest > high):
        bins = np.flatnonzero(side & (distances > reach))
        if not len(bins):
            continue
        for group in _groups(bins, distances) if reach else [bins]:
            far = tally.part(group)
            if are_objects(far, distances[group[far.bins_at([far.total // 2])[0]]]):
                ends += far.middle(_OUTER_SHARE)
    low, high = min(ends), max(ends)
    reach = _WIDTHS * (high - low)
    return tally.part((highest >= low - reach) & (lowest <= high + reach)).middle(0)


def _groups(bins: Array, distances: Array) -> list[Array]:
    """Split far values wherever their distance doubles from one to the next."""
    steps = np.abs(np.diff(np.log2(distances[bins])))
    return np.split(bins, np.flatnonzero(steps > 1) + 1)
