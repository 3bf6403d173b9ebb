"""Laying portraits of aircraft over a scene by their edges, and seeing which fits best."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..._core.arrays import Array
from .._progress import tracked
from ._adjusting import adjusted, strains
from ._edges import blurred, described, detail, edges, mirrored, symmetric, unit_rows, without_lines
from ._scenes import Scene, frame, reaches
from ._search import SIZE_PRIOR, search, template_spectra

SIDE = 128  # of a portrait
COARSE, MEDIUM, FINE = 32, 48, 64  # the sides of the views that are compared
_BATCH = 8  # fits that are worked on together
_LEAST_SYMMETRY = 0.2  # a portrait with less is mostly noise, and gets no more allowance for that
# A fit's merit is its likeness, and these multiples of two other measures.
_FOR_ALL_PARTS = 0.3  # so that a close fit of the fuselage alone doesn't win
_FOR_STRAIN = 0.8  # taken off, since another type fits better when it is stretched


class Portrait(NamedTuple):
    """One aircraft, centred, with its axis upright."""

    view: Array  # uint8 (SIDE, SIDE, 4)
    weight: Array  # uint8 (SIDE, SIDE): 255 on and near the aircraft, and 0 on the ground beyond


class Fit(NamedTuple):
    """Where a portrait lies in a scene."""

    portrait: int
    frame: Array
    likeness: float  # the correlation of their edges: 0 for none, and about 1 for the same picture
    parts: float  # how much is found of the fuselage and both wings: near 0 if one is missing


class Effort(NamedTuple):
    """How to choose among fits."""

    tries: int  # how many of the search's places are adjusted roughly
    finalists: int  # how many of those are adjusted finely
    whole: float  # how strongly a large, detailed region is preferred to a part, such as a tail


class Gallery:
    """Portraits, ready to be fitted.

    An aircraft is symmetric, while its shadow and the ground seldom are. So each portrait's edges
    are averaged with their mirror image, which keeps the one and fades the others.
    """

    def __init__(self, portraits: Sequence[Portrait]) -> None:
        scenes = [Scene(portrait.view) for portrait in portraits]
        whole = frame(SIDE / 2 * (1 + 1j), SIDE / 2)[None]
        seen, self._edges, self._weights = {}, {}, {}
        for side in (COARSE, MEDIUM, FINE):
            seen[side] = np.concatenate([edges(scene.views(whole, side)) for scene in scenes])
            self._edges[side] = symmetric(seen[side])
            self._weights[side] = np.stack([shrunk(p.weight, side) for p in portraits])
        weighted = self._edges[MEDIUM] * self._weights[MEDIUM]
        self._spectra = template_spectra(weighted)
        self._screens = unit_rows(without_lines(weighted))
        self._descriptions = _descriptions(seen[FINE], self._weights[FINE])

    def best_fit(self, scene: Scene, effort: Effort, workers: int = 1) -> Fit:
        scores, frames = search(scene, self._spectra, workers)
        # Only a size that is better than the next ones up and down is a place of its own.
        beside = np.pad(scores, [(1, 1), (0, 0)])
        peaks = scores * (scores >= np.maximum(beside[:-2], beside[2:]))
        sizes, chosen = np.unravel_index(_greatest(peaks, effort.tries), scores.shape)
        frames, merits = _in_batches(self._screened, scene, chosen, frames[sizes, chosen], workers)

        kept = _greatest(merits, effort.finalists)
        chosen = chosen[kept]
        frames, likeness, parts, details = _in_batches(
            self._judged, scene, chosen, frames[kept], workers
        )
        merits = likeness + _FOR_ALL_PARTS * parts - _FOR_STRAIN * np.hypot(*strains(frames).T)
        # Detail differs far less from place to place than size does, hence its cube.
        merits += effort.whole * np.log(reaches(frames) * details**3 + 1e-9)
        best = merits.argmax()
        return Fit(int(chosen[best]), frames[best], float(likeness[best]), float(parts[best]))

    def _screened(self, scene: Scene, chosen: Array, frames: Array) -> tuple[Array, ...]:
        """Return the frames, roughly adjusted, and a rough merit for each."""
        targets, weights = self._edges[COARSE][chosen], self._weights[COARSE][chosen]
        frames = adjusted(scene, frames, targets, weights, rounds=3)
        fields = edges(scene.views(frames, MEDIUM)) * self._weights[MEDIUM][chosen]
        likeness = np.vecdot(unit_rows(without_lines(fields)), self._screens[chosen])
        return frames, likeness * reaches(frames) ** SIZE_PRIOR

    def _judged(self, scene: Scene, chosen: Array, frames: Array) -> tuple[Array, ...]:
        """Return the frames, finely adjusted, with the measures that their merit is made of."""
        targets, weights = self._edges[FINE][chosen], self._weights[FINE][chosen]
        frames = adjusted(scene, frames, targets, weights, rounds=4)
        fields = edges(scene.views(frames, FINE))
        either_way = np.vecdot(described(fields, weights), self._descriptions[:, chosen])
        parts = _all_parts(fields, targets, weights)
        return frames, either_way.max(axis=0), parts, detail(fields, weights)


def shrunk(weight: Array, side: int) -> Array:
    """Return a portrait's weight at another size, from 0 to 1."""
    small = Image.fromarray(weight).resize((side, side), Image.Resampling.BILINEAR)
    return np.asarray(small, np.float32) / 255


def _descriptions(fields: Array, weights: Array) -> Array:
    """Describe each portrait and its mirror image, each blended half and half with their mean.

    A clean portrait correlates better than a noisy one with every picture, whatever its type.
    Spearman's correction for attenuation evens that out: it divides by the root of the mean's
    reliability, which follows from how well the two sides agree.
    """
    ways = np.stack([described(fields, weights), described(mirrored(fields), weights)])
    agreement = np.maximum(np.vecdot(*ways), _LEAST_SYMMETRY)
    reliability = 2 * agreement / (1 + agreement)
    return (ways + described(symmetric(fields), weights) / np.sqrt(reliability)[:, None]) / 2


def _all_parts(fields: Array, targets: Array, weights: Array) -> Array:
    """Return the geometric mean of how much is found of the fuselage and of either side's wings."""
    lengthwise = targets.real > 0.75 * np.abs(targets)  # within 20° of the axis
    left = np.arange(FINE) < FINE / 2
    parts = np.stack([lengthwise, ~lengthwise & left, ~lengthwise & ~left]) * weights
    fields, targets = blurred(fields, 1), blurred(targets, 1)
    found = np.sum(parts * (fields * targets.conj()).real, axis=(2, 3))
    expected = np.sum(parts * np.abs(targets) ** 2, axis=(2, 3))
    return np.cbrt(np.clip(found / (expected + 1e-3), 0.02, 2).prod(axis=0))


def _greatest(values: Array, count: int) -> Array:
    return np.argsort(-values, axis=None, kind="stable")[:count]


def _in_batches(
    step: Callable[[Scene, Array, Array], tuple[Array, ...]],
    scene: Scene,
    chosen: Array,
    frames: Array,
    workers: int,
) -> list[Array]:
    batches = [slice(first, first + _BATCH) for first in range(0, len(frames), _BATCH)]
    done = tracked(lambda part: step(scene, chosen[part], frames[part]), batches, "", None, workers)
    return [np.concatenate(field) for field in zip(*done, strict=True)]
