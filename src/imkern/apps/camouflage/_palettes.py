"""The colours of a design, and their shares."""

import numpy as np
from scipy import optimize, special

from ..._core.arrays import Array
from ...clustering._api import kmeans
from ...histograms._api import hsv_histogram
from ._colours import Colours, similarity
from ._lab import to_lab, to_rgb
from ._surfaces import Surface

Palette = tuple[Array, Array]  # uint8 RGB, and shares that sum to 1


def dominant_bins(
    surfaces: list[Surface], weights: Array, count: int, rng: np.random.Generator
) -> Palette:
    """The paper's: the mean colours of the fullest HSV bins."""
    pixels, masses = _pooled([surface.sample for surface in surfaces], weights)
    distinct, which = np.unique(pixels, axis=0, return_inverse=True)
    bins = np.array([hsv_histogram(colour[None], workers=1).argmax() for colour in distinct])[which]
    totals = np.bincount(bins, masses)
    best = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals))]
    means = [np.average(pixels[bins == b], axis=0, weights=masses[bins == b]) for b in best]
    return np.rint(means).astype(np.uint8), totals[best] / totals[best].sum()


def fitted(
    surfaces: list[Surface], weights: Array, count: int, rng: np.random.Generator
) -> Palette:
    """k-means in CIELAB, then small moves of the colours and shares that raise the colour score."""
    samples = [to_lab(surface.sample) for surface in surfaces]
    middle = weights @ [sample.mean(axis=0) for sample in samples]
    # Photographs differ in exposure and white balance, which the ground itself doesn't.
    pixels, masses = _pooled([x + 0.7 * (middle - x.mean(axis=0)) for x in samples], weights)
    found = kmeans(
        pixels,
        min(count, len(np.unique(pixels.round(), axis=0))),
        weights=masses,
        n_init=3,
        rng=rng,
    )
    shares = np.bincount(found.labels, masses, len(found.centers))
    lab, logs = found.centers[shares > 0], np.log(shares[shares > 0])
    grounds = [_summary(sample, rng) for sample in samples]

    def moved(moves: Array) -> Colours:
        steps = moves.reshape(-1, 4)
        return Colours(lab + 10 * steps[:, :3], special.softmax(logs + steps[:, 3]))

    def cost(moves: Array) -> float:
        palette = moved(moves)
        matches = [similarity(palette, ground) for ground in grounds]
        return -weights @ np.sqrt(np.add(matches, 1e-6)) + 0.05 * (moves @ moves) / len(lab)

    best = moved(
        optimize.minimize(
            cost, np.zeros(4 * len(lab)), method="L-BFGS-B", options={"maxfun": 400}
        ).x
    )
    rgb, which = np.unique(to_rgb(best.lab), axis=0, return_inverse=True)
    return rgb, np.bincount(which, best.shares)


def _summary(lab: Array, rng: np.random.Generator) -> Colours:
    found = kmeans(lab, 64, max_iter=10, rng=rng)
    return Colours(found.centers, np.bincount(found.labels, minlength=64) / len(lab))


def _pooled(samples: list[Array], weights: Array) -> tuple[Array, Array]:
    lengths = [len(sample) for sample in samples]
    return np.concatenate(samples), np.repeat(weights / lengths, lengths)
