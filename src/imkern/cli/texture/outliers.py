"""The default range: from the least value to the greatest, less any far outliers.

The *bulk* is the middle 90% of the values, and a value is *far* if it lies more than six times the
bulk's width beyond it. Ordinary photographs and scenes have none. Hot pixels, fill values and
radar's bright points are far, and would squeeze everything else into one level.

Sparse objects, such as a few cells on a dark ground, are far too, and are the picture's subject.
They differ from outliers in lying together and in having more than one value.
"""

from collections.abc import Callable

from .tally import Tally

_OUTER_SHARE = 0.05
_WIDTHS = 6
# Objects cover at least this share of the pixels, and this many.
_LEAST_SHARE, LEAST_PIXELS = 0.001, 25
# The share of far pixels' neighbours that are far too. It is about 0 for hot pixels, 0.5 for lines,
# 0.65 for radar's bright points, and over 0.8 for patches five pixels wide.
_SOLID, _JOINED = 0.8, 0.4
# The median of a tail that thins out is within about twice the distance at which values become far.
_STANDING_OUT = 2.5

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
    below = tally.part(tally.greatest.astype(float) < low - reach)
    above = tally.part(tally.least.astype(float) > high + reach)

    def are_objects(far: Tally, edge: float) -> bool:
        if not far.total or reach == 0:  # on a flat ground, whatever else there is is the subject
            return far.total > 0
        first, last = far.middle(_OUTER_SHARE)
        if first == last or far.total < max(_LEAST_SHARE * tally.total, LEAST_PIXELS):
            return False
        together = cohesion(*far.middle(0))
        stands_out = abs(far.middle(0.5)[0] - edge) > _STANDING_OUT * reach
        return together > _SOLID or (together > _JOINED and stands_out)

    low = below.middle(_OUTER_SHARE)[0] if are_objects(below, low) else low
    high = above.middle(_OUTER_SHARE)[1] if are_objects(above, high) else high
    reach = _WIDTHS * (high - low)
    near = (tally.greatest.astype(float) >= low - reach) & (
        tally.least.astype(float) <= high + reach
    )
    return tally.part(near).middle(0)
