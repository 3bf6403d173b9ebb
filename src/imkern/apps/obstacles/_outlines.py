"""The shape of a spot: how round its edge is, and where it ends."""

from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, sparse

from ..._core.arrays import Array
from ...morphology._api import erode
from ...morphology._footprints import disk
from ._tiles import FINE, SIZE, Tile

# The circles that are tried as a spot's edge, in fine pixels.
_RADII = np.arange(3, 13)
_OFF_CENTRE = 3
_REACH = int(_RADII[-1]) + _OFF_CENTRE
_EDGE_BLUR = 0.5  # against the noise in single pixels
_BATCH = 64  # spots at a time, whose surroundings then stay in the cache

# The rays along which a spot is followed outwards, with a sample at every pixel.
_RAYS = np.exp(2j * np.pi * np.arange(16) / 16)
_DISTANCES = np.arange(SIZE * 3 // 2 + 1)
_ENCLOSURE_POWER = 0.3  # gentle, since neighbours and crop rows also keep a spot from falling
_FLAT = 0.001  # in deviations of the ground: a drop too small to divide by
_FURTHER = 3  # a second look past the ground beside a spot, for where that is a little uneven

# In shares of a spot's height.
_EDGE = 0.4  # what is left at a disk's edge after the least blur
_VALLEY, _RISE = 0.9, 0.02  # a dip this low, and then this much of a rise, parts two objects


def roundness(tile: Tile, places: Array) -> Array:
    """Return how far the best circle at each place is an edge all the way round.

    That is the mean slope across the circle, over the root mean square of the slope on it: 1 for a
    clean disk. A circle smaller than an object more easily does well by chance, and counts less.
    """
    slopes = np.gradient(ndimage.gaussian_filter(tile.fine_grey, _EDGE_BLUR))
    inner = erode(tile.fine_field, disk(2), workers=1)
    side = 2 * _REACH + 1
    views = [sliding_window_view(np.pad(s * inner, _REACH), (side, side)) for s in slopes]
    along, downward, rightward, worth = _circles()
    found = np.empty(len(places))
    for first in range(0, len(places), _BATCH):
        some = FINE * places[first : first + _BATCH] + FINE // 2
        down, right = (view[*some.T].reshape(len(some), -1).T.copy() for view in views)
        outward = downward @ down + rightward @ right
        strength = np.sqrt(along @ (down**2 + right**2) + 1e-8)
        found[first : first + _BATCH] = (np.abs(outward) / strength * worth[:, None]).max(axis=0)
    return found


@cache
def _circles() -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array, Array]:
    """Return each circle's weights for a mean along it, those times the two parts of its outward
    normal, and its worth."""
    rows, columns = np.indices((2 * _REACH + 1,) * 2).reshape(2, -1) - _REACH
    centres = np.argwhere(disk(_OFF_CENTRE)) - _OFF_CENTRE
    weights, worth = [], []
    for (row, column), radius in product(centres, _RADII):
        down, right = rows - row, columns - column
        distance = np.maximum(np.hypot(down, right), 1)
        along = np.maximum(1 - np.abs(distance - radius), 0)
        weights.append([along, along * down / distance, along * right / distance] / along.sum())
        worth.append(np.sqrt(min(2 * radius / (FINE * SIZE), 1)))
    along, downward, rightward = map(sparse.csr_array, np.stack(weights, 1, dtype=np.float32))
    return along, downward, rightward, np.array(worth, np.float32)


def rays(layers: Array, field: Array, places: Array) -> Array:
    """Return (layers, places, rays, distances) samples, which are NaN off the field."""
    steps = np.outer(_RAYS, _DISTANCES)
    offsets = np.rint([steps.real, steps.imag]).astype(int) + _DISTANCES[-1]
    margins = [(0, 0), *[(_DISTANCES[-1],) * 2] * 2]
    padded = np.pad(np.where(field, layers, np.nan), margins, constant_values=np.nan)
    width = padded.shape[2]
    flat = (places @ [width, 1])[:, None, None] + offsets[0] * width + offsets[1]
    return padded.reshape(len(layers), -1).take(flat, axis=1)


def heights(profiles: Array, beside: Array) -> tuple[Array, Array]:
    """Return how far each spot rises above three quarters of the ground at the distance `beside`,
    and its rays, rescaled to 1 at the middle and 0 on that ground."""
    drops = profiles[..., :1] - profiles
    to_ground = drops[np.arange(len(drops)), :, beside]
    depths = np.fmax(_quantile(to_ground, 0.5), _FLAT)
    return np.fmax(_quantile(to_ground, 0.25), 0), 1 - drops / depths[:, None, None]


def enclosure(heights: Array, beside: Array) -> Array:
    """Return 1 for a spot that falls to the ground on every side, and 0 for part of a line."""
    each, lowest = np.arange(len(heights)), np.minimum.accumulate(heights, axis=2)
    near = lowest[each, :, beside]
    further = lowest[each, :, np.minimum(beside + _FURTHER, _DISTANCES[-1])]
    # A ray off the field is taken to be like the one opposite.
    ahead, behind = np.split(near, 2, axis=1)
    both_ways = np.fmax.reduce((np.fmax(ahead, behind) + np.fmin(ahead, behind)) / 2, axis=1)
    one_way = np.fmax.reduce(further, axis=1)
    falls = 1 - np.nan_to_num([both_ways, one_way]).clip(0, 1)
    return falls.prod(axis=0) ** _ENCLOSURE_POWER


def shades(brightness: Array) -> Array:
    """Return the brightness where each spot's rays start, over that where they end."""
    middles, grounds = brightness[:, 0, 0], _quantile(brightness[..., -1], 0.5)
    return np.divide(middles, grounds, out=np.ones(len(middles)), where=grounds > 0)


def _quantile(rows: Array, share: float) -> Array:
    """Return the value at a quantile of each row, leaving out NaN."""
    ranks = (np.isfinite(rows).sum(axis=-1, keepdims=True) * share).astype(int)
    return np.take_along_axis(np.sort(rows), ranks, axis=-1)[..., 0]


def boxes(profiles: Array, places: Array) -> Array:
    """Return the boxes of spots, from their rays."""
    drops = profiles[..., :1] - profiles
    depths = np.fmax.reduce(_quantile(drops.swapaxes(1, 2), 0.5), axis=1, initial=_FLAT)
    heights = 1 - drops / depths[:, None, None]

    # A spot ends where it falls to its edge's height, or starts to rise to a neighbour.
    lowest = np.fmin.accumulate(heights, axis=2)
    is_rising = (lowest < _VALLEY) & (heights > lowest + _RISE)
    has_ended = (heights < _EDGE) | is_rising | np.isnan(heights)
    has_ended[..., 0], has_ended[..., -1] = False, True
    end = has_ended.argmax(axis=2)[..., None]
    last, beyond = (np.take_along_axis(heights, at, 2)[..., 0] for at in (end - 1, end))
    fraction = np.where(beyond < _EDGE, (last - _EDGE) / np.fmax(last - beyond, 1e-6), 0)
    radii = np.maximum(end[..., 0] - 1 + fraction, 1)

    # The box is that of the ellipse with the same moments as the fan of rays.
    directions = np.c_[_RAYS.real, _RAYS.imag]
    area = (radii**2 / 2).sum(axis=1, keepdims=True)
    middle = np.einsum("nr,rd->nd", radii**3 / 3, directions) / area
    variance = np.einsum("nr,rd->nd", radii**4 / 4, directions**2) / area - middle**2
    centres, reach = places + 0.5 + middle, 2 * np.sqrt(variance)
    return np.c_[centres - reach, centres + reach]
