"""Spots: compact things that differ from the ground round them in colour, brightness or grain.

A spot's score is its contrast, times how round and how enclosed it is, over what the ground's own
spots score. docs/accuracy/obstacles.md shows how little the results depend on each constant.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from ..._core.arrays import Array
from ...morphology._api import dilate
from ...morphology._footprints import disk
from . import _outlines as outlines
from ._candidates import NEAREST, Candidates, beyond_chance
from ._ground import SIGMAS, Scales, peaks, typical, usual
from ._tiles import SIZE, Tile

# The bands suit spots of 0.5, 0.7, 1 and 1.4 times the size. Those that are too small count less.
_BAND_WEIGHTS = (0.8, 0.9, 1, 1)
_NOMINAL_BAND = 2
_TO_GROUND = 2.6  # from a spot's middle to the ground beside it, in the band's sigmas

# Mixing the layers.
_TEXTURE_WEIGHT = 0.2  # brings the texture to about the spread of a colour
_TEXTURE_IN_BOXES = 0.2  # an object's own edge is texture too, and would draw its box in
_LEAST_VARIANCE_SHARE = 1 / 30  # or the blocks in a JPEG's colour would be magnified
_LEAST_DEVIATION = 0.0006  # what rounding to 8 bits leaves in a band

# Contrast, which is a band's strength over the level that is usual there.
_LEAST_LEVEL = 0.5  # in deviations of the tile's ground; for where that has no noise
_LOCAL_SHARE = (
    0.7  # the rest of the level is the whole tile's, which a crowd of objects can't raise
)
_COARSENESS_RANGE = (0.8, 4)  # from the smoothest field to a wood, against the tile's median
_GREATEST_CONTRAST = 12  # so that strength alone can't make up for a wrong shape
_LEAST_CONTRAST = 1.3  # only a spot of about twice this could pass
_TRIED = 0.25  # spots for each square diameter: so many that most of them are only ground

# The score.
_ROUNDNESS_POWER = 1.5  # roundness spans only 0.5 to 1, and tells more than contrast does
_GROUND_RANK = 0.6  # the spot this far down the list of those tried stands for the ground
_CALM_GROUND, _BUSY_GROUND = 0.52, 0.9  # what that scores on even stubble, and among weeds
_BAR = 2.6  # times the ground's score
_KIN_BONUS = 0.5  # the most that a spot gains by looking like the sure ones
_KIN_RANGE = 2.5  # how many times fainter it may be, and still gain in full


def find(tile: Tile, scales: Scales) -> Candidates:
    mixing = _whitening(scales.bands[_NOMINAL_BAND][:, tile.field])
    places, bands, contrasts = _strongest(tile, scales, mixing)
    if not len(places):
        return Candidates.joined([])

    # A spot's look is the direction in which it differs from the ground, among the mixed layers.
    in_each_band = np.array([band[:, *places.T] for band in scales.bands])
    differences = in_each_band[bands, :, np.arange(len(places))]
    mixed = differences @ mixing.T
    strengths = np.linalg.norm(mixed, axis=1)
    looks = mixed / strengths[:, None]

    samples = outlines.rays(scales.smooth, tile.field, places)
    beside = np.rint(_TO_GROUND * SIGMAS[bands]).astype(int)
    weights = looks @ mixing  # of the layers, to measure each spot along its own look
    clearances, heights = outlines.heights(np.einsum("nl,lnrd->nrd", weights, samples), beside)
    # A band rings round a strong object, where the picture itself has no spot.
    presence = np.minimum(clearances / strengths, 1)

    roundness = outlines.roundness(tile, places) ** _ROUNDNESS_POWER
    scores = contrasts * presence * roundness * outlines.enclosure(heights, beside)
    scores /= _BAR * _ground_score(scores, is_dark=differences[:, :-1].sum(axis=1) < 0)

    shades = outlines.shades(samples[:-1].mean(axis=0))
    weights[:, -1] *= _TEXTURE_IN_BOXES
    boxes = outlines.boxes(np.einsum("nl,lnrd->nrd", weights, samples), places)
    found = Candidates(places + 0.5, boxes, scores, shades)
    kinship = _kinship(found, looks, np.count_nonzero(tile.field) / SIZE**2)
    found = found._replace(scores=scores * (1 + _KIN_BONUS * kinship))
    return found.only(found.scores >= 1)


def _whitening(band: Array) -> Array:
    """Return a matrix that weighs each mixture of layers by how little the ground varies in it."""
    weights = np.append(np.ones(len(band) - 1), _TEXTURE_WEIGHT)
    sample = band[:, :: band.shape[1] // 10_000 + 1] * weights[:, None]
    matrix = np.eye(len(band))
    for _ in range(3):  # each time, the tenth that is most like objects is left out
        lengths = np.linalg.norm(matrix @ sample, axis=0)
        calm = sample[:, lengths <= np.quantile(lengths, 0.9)]
        variances, axes = np.linalg.eigh(calm @ calm.T / calm.shape[1])
        least = _LEAST_VARIANCE_SHARE * variances.max() + _LEAST_DEVIATION**2
        matrix = (axes / np.sqrt(variances + least)).T
    return (matrix * weights).astype(np.float32)


def _strongest(tile: Tile, scales: Scales, mixing: Array) -> tuple[Array, Array, Array]:
    """Return the places worth a closer look, with each one's best band and its contrast."""
    strengths = []
    for band in scales.bands:
        mixed = np.einsum("ml,lyx->myx", mixing, band)
        strengths.append(np.sqrt(np.einsum("myx,myx->yx", mixed, mixed)) * tile.field)
    # However calm the ground, what is faint beside something strong is only a part of it.
    glare = dilate(strengths[_NOMINAL_BAND], disk(SIZE), workers=1) / _GREATEST_CONTRAST

    # Woods and hedges are full of spots, and are told from open ground by their coarser grain.
    grain = ndimage.gaussian_filter(scales.grain, SIZE / 2, truncate=2.5)
    coarseness = np.clip(grain / typical(grain, tile.field), *_COARSENESS_RANGE)

    contrasts = []
    for strength, weight in zip(strengths, _BAND_WEIGHTS, strict=True):
        local = np.maximum(usual(strength, tile.field), _LEAST_LEVEL)
        level = local**_LOCAL_SHARE * typical(local, tile.field) ** (1 - _LOCAL_SHARE)
        contrasts.append(weight * strength / np.sqrt((level * coarseness) ** 2 + glare**2))
    best = np.max(contrasts, axis=0)

    places = peaks(best, 2, _LEAST_CONTRAST)
    count = round(_TRIED * np.count_nonzero(tile.field) / SIZE**2) + 10  # some in the least field
    places = places[np.argsort(-best[*places.T], kind="stable")[:count]]
    bands = np.argmax([contrast[*places.T] for contrast in contrasts], axis=0)
    return places, bands, best[*places.T]


def _ground_score(scores: Array, is_dark: Array) -> float:
    """Return what a spot scores by chance on this ground.

    If most of the spots score highly, the field may be full of objects, as an orchard is. But if
    dark ones and bright ones both do, the ground is only mottled.
    """

    def ranked(some: Array, share: float) -> float:
        rank = int(share * len(scores))
        return float(np.sort(some)[::-1][rank]) if rank < len(some) else 0

    of_all = np.clip(ranked(scores, _GROUND_RANK), _CALM_GROUND, _BUSY_GROUND)
    of_each = [ranked(scores[kind], _GROUND_RANK / 2) for kind in (is_dark, ~is_dark)]
    return max(float(of_all), min(of_each))


def _kinship(found: Candidates, looks: Array, area: float) -> Array:
    """Return how much each spot looks like the others that are sure, from 0 to 1.

    Objects in one field tend to be alike, so a faint spot with their look is probably another.
    """
    passed = np.flatnonzero(found.scores >= 1)
    sure = passed[beyond_chance(found.only(passed), area)]
    is_other = cdist(found.places, found.places[sure]) >= NEAREST
    cosines = np.einsum("nl,sl->ns", looks, looks[sure])
    # One that is far fainter than they are isn't like them, whatever its colour.
    cosines *= np.minimum(_KIN_RANGE * found.scores[:, None] / found.scores[sure], 1)
    # As if two more had nothing in common with it: one or two sure spots show little.
    return np.maximum((cosines * is_other).sum(axis=1) / (is_other.sum(axis=1) + 2), 0)
