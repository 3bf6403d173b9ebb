"""The colours of a design, and their shares."""

import numpy as np
from scipy import optimize, special

from ..._core.arrays import Array
from ...clustering._api import kmeans
from ...histograms._api import hsv_histogram
from ._blending import Surroundings
from ._colours import Colours, similarity
from ._lab import to_rgb
from ._surfaces import Surface

Palette = tuple[Array, Array]  # uint8 RGB, and shares that sum to 1
# The search for a palette moves each colour in steps of this many CIELAB units.
_STEP = 10
# A step of every colour must raise the scores by this share. It keeps the colours near real ones.
_RESTRAINT = 0.03
# Scores far below this are all as bad, so a ground that can't be matched doesn't overrule the rest.
_HOPELESS = 0.05
# Each ground's colours are reduced to this many, to compare their likeness quickly.
_SUMMARY = 64


def dominant_bins(surfaces: list[Surface], weights: Array, count: int) -> Palette:
    """The paper's: the mean colours of the fullest HSV bins."""
    pixels, masses = _pooled([surface.sample for surface in surfaces], weights)
    distinct, which = np.unique(pixels, axis=0, return_inverse=True)
    bins = np.array([hsv_histogram(colour[None], workers=1).argmax() for colour in distinct])[which]
    totals = np.bincount(bins, masses)
    best = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals))]
    means = [np.average(pixels[bins == b], axis=0, weights=masses[bins == b]) for b in best]
    return np.rint(means).astype(np.uint8), totals[best] / totals[best].sum()


def fitted(
    surfaces: list[Surface],
    weights: Array,
    count: int,
    forgive_exposure: bool,
    rng: np.random.Generator,
    workers: int,
) -> Palette:
    """k-means in CIELAB, then small moves of the colours and shares that raise the scores."""
    grounds = [Colours.of(surface.sample) for surface in surfaces]
    # The differences between the grounds' means are no contrast that any one of them has.
    middle = weights @ [ground.mean for ground in grounds]
    pooled = Colours(
        np.concatenate([ground.lab - ground.mean + middle for ground in grounds]),
        np.concatenate([w * ground.shares for w, ground in zip(weights, grounds, strict=True)]),
    )
    start = _clustered(pooled, count, rng, workers)
    best = _improved(start, grounds, weights, forgive_exposure, rng, workers)
    rgb, which = np.unique(to_rgb(best.lab), axis=0, return_inverse=True)
    return rgb, np.bincount(which, best.shares)


def _clustered(colours: Colours, count: int, rng: np.random.Generator, workers: int) -> Colours:
    count = min(count, len(np.unique(colours.lab.round(), axis=0)))
    found = kmeans(colours.lab, count, weights=colours.shares, n_init=3, rng=rng, workers=workers)
    shares = np.bincount(found.labels, colours.shares, count)
    return Colours(found.centers[shares > 0], shares[shares > 0])


def _improved(
    start: Colours,
    grounds: list[Colours],
    weights: Array,
    forgive_exposure: bool,
    rng: np.random.Generator,
    workers: int,
) -> Colours:
    """Raise the blend, which makes most of `overall`, together with the likeness of the colours.

    The blend alone would serve unlike grounds with a compromise whose hues none of them has.
    """
    surroundings = [Surroundings.of(ground) for ground in grounds]
    summaries = [_clustered(ground, _SUMMARY, rng, workers) for ground in grounds]

    def moved(moves: Array) -> Colours:
        steps = moves.reshape(-1, 4)  # for each colour: L, a, b and the logarithm of its share
        shares = special.softmax(np.log(start.shares) + steps[:, 3])
        return Colours(start.lab + _STEP * steps[:, :3], shares)

    def match(palette: Colours, around: Surroundings, summary: Colours) -> float:
        if forgive_exposure:
            palette = palette.exposed_for(around.mean[0])
        return around.blend(palette) * similarity(palette, summary)

    def cost(moves: Array) -> float:
        palette = moved(moves)
        matches = np.array(
            [match(palette, *pair) for pair in zip(surroundings, summaries, strict=True)]
        )
        # In a harmonic mean, the ground on which the palette stands out most counts most.
        mean = 1 / (weights @ (1 / (matches + _HOPELESS)))
        return -np.log(mean) + _RESTRAINT * (moves @ moves) / len(start.lab)

    no_moves = np.zeros(4 * len(start.lab))
    return moved(optimize.minimize(cost, no_moves, method="L-BFGS-B", options={"maxfun": 400}).x)


def _pooled(samples: list[Array], weights: Array) -> tuple[Array, Array]:
    lengths = [len(sample) for sample in samples]
    return np.concatenate(samples), np.repeat(weights / lengths, lengths)
