"""Which patches to paint: shapes from the backgrounds, at sizes that match the ground's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from . import _shapes as shapes, _structure as structure
from ._lab import to_lab
from ._painting import paint
from ._palettes import Palette
from ._shapes import Segmentation

Size = tuple[int, int]
_LEAST_SHAPES = 24
_AREAS = 24.0 * 4 ** np.arange(6)  # of the irregular patches that each of the radii removes
_TRIAL = 256
_ROUNDS = 4


class Stock(NamedTuple):
    """Each background's shapes, and how often to draw from it."""

    shapes: list[list[Array]]
    weights: Array

    @classmethod
    def of(
        cls,
        segmentations: list[Segmentation],
        weights: Array,
        rng: np.random.Generator,
        workers: int,
    ) -> "Stock":
        found = (shapes.cut_out(segmentation, workers) for segmentation in segmentations)
        return cls(
            [own + shapes.blots(rng, max(0, _LEAST_SHAPES - len(own))) for own in found], weights
        )

    def draw(self, areas: Array, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
        """For each area the nearest in size of a few shapes, so that large patches have detail."""
        for area, source in zip(
            areas, rng.choice(len(self.shapes), len(areas), p=self.weights), strict=True
        ):
            own = self.shapes[source]
            some = [own[number] for number in rng.integers(len(own), size=5)]
            yield some[np.argmin([abs(np.log(shape.size / 3 / area)) for shape in some])], area

    def own_areas(self, size: Size, rng: np.random.Generator) -> Array:
        """The paper's: the shapes' own sizes, largest first, to cover the tile three times."""
        pool = np.minimum([np.count_nonzero(s) for own in self.shapes for s in own], _largest(size))
        return -np.sort(-rng.choice(pool, int(3 * size[0] * size[1] / pool.mean()) + 1))

    def matched_areas(
        self, wanted: Array, palette: Palette, size: Size, rng: np.random.Generator, workers: int
    ) -> Array:
        """Areas, largest first, that give a granulometry. Small trial tiles correct the amounts."""
        lightness, trial = to_lab(palette[0])[:, 0], (_TRIAL, _TRIAL)
        amounts, tried = _limited(_by_area(wanted)), []
        for _ in range(_ROUNDS):
            labels = paint(trial, palette[1], self.draw(_areas(amounts, trial, rng), rng), rng)
            found = structure.granulometry(lightness[labels], np.ones(trial, bool), workers)
            tried.append((structure.patch_similarity(found, wanted), amounts))
            amounts = _limited(amounts * (_by_area(wanted) / _by_area(found)).clip(0.4, 2.5))
        return _areas(max(tried, key=lambda pair: pair[0])[1], size, rng)


def _by_area(granulometry: Array) -> Array:
    """Detail finer than the smallest patches counts towards those."""
    return np.r_[granulometry[:2].sum(), granulometry[2:]] + 0.02


def _limited(amounts: Array) -> Array:
    """Flecks may cover so much and no more, or from afar the tile would be one colour."""
    shares = amounts / amounts.sum()
    flecks = np.minimum(shares[:2], 0.2)
    return np.r_[flecks, shares[2:] * (1 - flecks.sum()) / shares[2:].sum()]


def _areas(amounts: Array, size: Size, rng: np.random.Generator) -> Array:
    """Enough of each area that it shows in these proportions, with the smaller ones on top."""
    uncovered = 1 - 0.97 * np.cumsum(np.r_[0, amounts]) / amounts.sum()
    middles = np.minimum(_AREAS, _largest(size))
    counts = -np.diff(np.log(uncovered)) * size[0] * size[1] / middles
    areas = np.repeat(middles, np.ceil(counts).astype(int))
    return -np.sort(-areas * 2 ** rng.uniform(-1, 1, len(areas)))


def _largest(size: Size) -> float:
    return min(size) ** 2 / 12
