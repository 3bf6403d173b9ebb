"""Turning a band's values into grey levels, with limits that are found from all of its chunks."""

import math
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

import imkern as ik

from ..._core.arrays import Array, within, without_half
from ..._core.runtime import worker_count
from ..._io.raster import Block
from ...texture._args import level_dtype
from ...texture._args_quantize import Grading
from ...texture._levels import Stack, count_passed, quantile_ranks
from .outliers import default_range
from .tally import Tally

# Calls a function on each chunk of the pixels being measured, and yields the results in any order.
Survey = Callable[[Callable[[Block], Any]], Iterable[Any]]


class Levels(NamedTuple):
    number: int
    low: float
    high: float
    edges: list[float] | None = None  # for quantile levels: the last value of each but the top one
    outliers: int = 0  # the pixels that the default range leaves out
    width: float | None = None  # for bins of a fixed width

    def in_bins_of(self, width: float, start: float, values: np.dtype[Any]) -> "Levels":
        """Divide the range anew, from `start` if that is finite."""
        low = start if math.isfinite(start) else self.low
        high = max(low, self.high)
        last = Grading(None, None, bin_width=width).check_last_bin(low, high, values)
        return self._replace(number=last + 1, low=low, high=high, width=width)

    def described(self) -> str:
        kind = "quantile levels" if self.edges else "levels"
        text = f"{self.number} {kind} from {self.low:g} to {self.high:g}"
        if not self.outliers:
            return text
        return f"{text}, with {self.outliers} far outlier{'s' * (self.outliers > 1)} clipped"

    def of(self, block: Block, workers: int | None) -> Array:
        values, valid = block
        if self.low == self.high:
            return np.zeros(values.shape, level_dtype(self.number))
        if self.edges is None:
            count, span = None if self.width else self.number, (self.low, self.high)
            return ik.quantize(
                values, count, bin_width=self.width, range=span, mask=valid, workers=workers
            )
        stack, limits = Stack.of(without_half(values), valid), np.array([self.edges], object)
        return count_passed(stack, limits, Grading(self.number, None), worker_count(workers))[0]


def find_levels(
    survey: Survey,
    count: int,
    limits: tuple[float, float] | None,
    quantile: bool,
    typical: Callable[[], tuple[float, float] | None] = lambda: None,
) -> Levels:
    """`typical` spans values that are no outliers. It is called only if there seem to be any."""
    if limits is not None and not quantile:
        return Levels(count, *limits)
    tally = reduce(Tally.plus, survey(partial(_tally, limits)))
    if not tally.total:
        return Levels(count, 0, 0)
    if quantile:
        edges = _values_at(quantile_ranks(count, tally.total), tally, survey, limits)
        low, high = limits or tally.middle(0)
        return Levels(count, low, high, edges)

    def cohesion(low: float, high: float) -> float:
        alike, pairs = np.sum(list(survey(partial(_neighbours, low, high))), axis=0)
        return alike / max(pairs, 1)

    low, high = default_range(tally, cohesion)
    if (low, high) != tally.middle(0) and (kept := typical()):
        low, high = default_range(tally, cohesion, kept)
    outliers = tally.part((tally.greatest < low) | (tally.least > high)).total
    return Levels(count, low, high, outliers=outliers)


def _measured(limits: tuple[float, float] | None, block: Block) -> Array:
    values = block.values.ravel() if block.valid is None else block.values[block.valid]
    return values if limits is None else within(values, *limits)


def _tally(limits: tuple[float, float] | None, block: Block) -> Tally:
    return Tally.of(_measured(limits, block))


def _values_at(
    ranks: Array, tally: Tally, survey: Survey, limits: tuple[float, float] | None
) -> list[float]:
    """Return the values of these ranks. Bins of several values are looked into by a second pass."""
    bins = tally.bins_at(ranks)
    if not tally.dropped:
        return tally.least[bins].tolist()
    wanted = np.zeros(len(tally.counts), bool)
    wanted[bins] = True
    parts = survey(partial(_tally_inside, tally.part(wanted), limits))
    inside = reduce(partial(Tally.plus, exact=True), parts)
    passed_over = np.cumsum(np.where(wanted, 0, tally.counts))[bins]
    return inside.least[inside.bins_at(ranks - passed_over)].tolist()


def _tally_inside(bins: Tally, limits: tuple[float, float] | None, block: Block) -> Tally:
    tally = Tally.of(_measured(limits, block), exact=True)
    nearest = np.searchsorted(bins.least, tally.least, side="right") - 1
    return tally.part((nearest >= 0) & (tally.least <= bins.greatest[nearest]))


def _neighbours(low: float, high: float, block: Block) -> tuple[int, int]:
    """Of the pixels from `low` to `high`, count the neighbours that are so too, and all of them."""
    chosen = (block.values >= low) & (block.values <= high)
    chosen = chosen if block.valid is None else chosen & block.valid
    alike = pairs = 0
    for turned in (chosen, chosen.swapaxes(-1, -2)):
        first, second = turned[..., :-1], turned[..., 1:]
        alike += 2 * int(np.count_nonzero(first & second))
        pairs += int(np.count_nonzero(first) + np.count_nonzero(second))
    return alike, pairs
