"""Pits and mounds under a low sun, which are dark on one side and bright on the other.

Such a thing is hardly darker or brighter than the ground as a whole, so it makes a poor spot. But
all those in a picture are shaded the same way. Once that way is known, faint ones can be found.
"""

import numpy as np
from scipy.spatial import KDTree

from ..._core.arrays import Array
from ...morphology._api import dilate
from ...morphology._footprints import disk
from ._candidates import Candidates
from ._ground import SIGMAS, Scales, peaks, typical, usual
from ._tiles import SIZE, Tile

_BANDS = 3  # the finest three suit craters of 0.7, 1 and 1.4 times the size
_NOMINAL_BAND = 1
_MEDIAN_TO_DEVIATION = 1.48  # of a normal variable, from the median of its magnitude
# For ground that has no noise.
_LEAST_SLOPE = 0.002  # a quarter of a grey level a pixel, on ground of middle grey
_LEAST_DEVIATION = 0.005  # of a band's slope over the picture's

# Across a crater, brightness falls at the near rim, rises inside, and falls again at the far rim.
_TO_RIM = 2.4  # in the band's sigmas
_RIM_SHARE = 0.7  # how steep each fall is, against the rise
_RIM_WEIGHT = 0.4  # less than its share, since old craters have lost their rims

# Voting on the direction of the shading.
_LEAST_VOTE = 3.0  # in deviations of the ground
_VOTERS_APART = SIZE + 1
_CLEAR_LEAD = 0.25  # over a rival, as a share of the voter's own strength; it earns a whole vote
_AGREEMENT = 9  # directions drawn at random reach it once in e to this power, or 8,000 times
_LEAST_MAJORITY = 0.003  # for each square diameter; with fewer craters, most finds would be chance

# Finding craters.
_BAR = 3.2  # in deviations of the ground
_TAIL = 0.998  # the quantile of a band's matches that stands for its best
_LEAST_SHARE = 0.5  # of the strongest match within a diameter, since a band rings beside an edge


def votes(tile: Tile, scales: Scales) -> tuple[Array, Array]:
    """Return the places of likely craters, and their vectors from dark to bright, up to 1 long."""
    found = []
    for sigma, slopes in zip(SIGMAS, _slopes(tile, scales), strict=False):
        slopes /= max(_deviation(part, tile) for part in slopes)
        rises = np.sqrt(slopes[0] ** 2 + slopes[1] ** 2)
        places = peaks(rises, 2, _LEAST_VOTE)
        rise = rises[*places.T]
        ways = (slopes[:, *places.T] / rise).T
        sureness = np.minimum(rise, _falls(slopes, places, ways, sigma) / _RIM_SHARE) - _LEAST_VOTE
        found.append([column[sureness > 0] for column in (places, ways, sureness)])
    places, ways, sureness = map(np.concatenate, zip(*found, strict=True))

    # A crater's rims would vote against it, and a plain spot's two edges against each other. So
    # only the surest within a diameter is heard, by as much as it leads those that oppose it.
    one, other = KDTree(places).query_pairs(_VOTERS_APART, output_type="ndarray").T
    winners = np.where(sureness[one] < sureness[other], other, one)
    losers = one + other - winners
    is_opposed = (ways[winners] * ways[losers]).sum(axis=1) < 0
    opposition = np.zeros(len(places))
    np.maximum.at(opposition, winners[is_opposed], sureness[losers[is_opposed]])
    leads = (sureness - opposition) / (sureness + _LEAST_VOTE)
    vectors = ways * np.minimum(leads / _CLEAR_LEAD, 1)[:, None]
    return np.delete(places, losers, axis=0), np.delete(vectors, losers, axis=0)


def shading(vectors: Array, area: float) -> Array | None:
    """Return the direction that the votes agree on, if they do. `area` is in square diameters."""
    total = vectors.sum(axis=0, dtype=float)
    majority = np.linalg.norm(total)
    is_beyond_chance = majority**2 > _AGREEMENT * np.square(vectors).sum()  # Rayleigh's test
    return total / majority if is_beyond_chance and majority > _LEAST_MAJORITY * area else None


def find(tile: Tile, scales: Scales, way: Array) -> Candidates:
    """Return the places that are shaded from dark to bright in the direction `way`."""
    matches = []
    for sigma, slopes in zip(SIGMAS, _slopes(tile, scales), strict=False):
        rises = float(way[0]) * slopes[0] + float(way[1]) * slopes[1]
        rises /= _deviation(rises, tile)
        step = np.rint(way * _TO_RIM * sigma).astype(int)
        falls = -np.maximum(_shifted(rises, step), _shifted(rises, -step))
        matches.append((rises + _RIM_WEIGHT * falls) / (1 + _RIM_WEIGHT * _RIM_SHARE) * tile.field)

    # A band counts as far as its best matches stand out. In one that is mostly noise, few do.
    tails = np.array([typical(match, tile.field, _TAIL) for match in matches], np.float32)
    scores = np.stack(matches) * (tails / max(tails.max(), 1) / _BAR)[:, None, None]
    best = scores.max(axis=0)
    places = peaks(best, SIZE // 2, 1)
    strongest = dilate(np.abs(scores).max(axis=0), disk(SIZE), workers=1)
    places = places[best[*places.T] > _LEAST_SHARE * strongest[*places.T]]
    scores = scores[:, *places.T]
    radii = SIZE / 2 * SIGMAS[scores.argmax(axis=0), None] / SIGMAS[_NOMINAL_BAND]
    middles = places + 0.5
    boxes = np.c_[middles - radii, middles + radii]
    return Candidates(middles, boxes, scores.max(axis=0), np.ones(len(places)))


def _slopes(tile: Tile, scales: Scales) -> list[Array]:
    """Return each band's gradient of brightness, over the slope that is usual there."""
    down, right = np.gradient(tile.colours.mean(axis=0))
    level = usual(np.sqrt(down**2 + right**2), tile.inner_field) + _LEAST_SLOPE
    weights = tile.inner_field / level
    greys = (band[:-1].mean(axis=0) for band in scales.bands[:_BANDS])
    return [np.stack(np.gradient(grey)) * weights for grey in greys]


def _deviation(slopes: Array, tile: Tile) -> float:
    return max(_MEDIAN_TO_DEVIATION * typical(np.abs(slopes), tile.field), _LEAST_DEVIATION)


def _falls(slopes: Array, places: Array, ways: Array, sigma: float) -> Array:
    """Return the gentler of the falls at the two rims of each place."""
    last = np.subtract(slopes.shape[1:], 1)
    steps = np.rint(ways * _TO_RIM * sigma).astype(int)
    rims = (np.clip(places + sign * steps, 0, last) for sign in (1, -1))
    return -np.maximum(*((slopes[:, *rim.T].T * ways).sum(axis=1) for rim in rims))


def _shifted(layer: Array, step: Array) -> Array:
    """Return the value that lies a step away from each pixel, or 0 past the edge."""
    top, left = SIZE + step
    return np.pad(layer, SIZE)[top : top + layer.shape[0], left : left + layer.shape[1]]
