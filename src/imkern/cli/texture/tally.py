"""Counts of a scene's values, in bounded memory, that don't depend on how it was cut up."""

from typing import NamedTuple

import numpy as np

import imkern as ik

from ..._core.arrays import Array

_MOST_BINS = 2**16


class Tally(NamedTuple):
    """Ascending bins, each with the least and greatest value in it and their count.

    A bin is one value, unless there are too many distinct ones. Then values share a bin if they
    agree as float64 in all but the last `dropped` bits, and as few bits as possible are dropped.
    """

    least: Array
    greatest: Array
    counts: Array
    dropped: int = 0

    @classmethod
    def of(cls, values: Array, exact: bool = False) -> "Tally":
        if values.dtype.kind in "biu" and values.itemsize <= 2:
            values = values.astype(np.uint8) if values.dtype == bool else values
            first, span = np.iinfo(values.dtype).min, 256**values.itemsize
            counts = ik.histogram(values, span, (first, first + span), workers=1)[0]
            distinct = np.flatnonzero(counts)
            distinct, counts = (distinct + first).astype(values.dtype), counts[distinct]
        else:
            distinct, counts = np.unique(values + 0, return_counts=True)  # adding 0 turns -0 to 0
        tally = cls(distinct, distinct, counts)
        return tally if exact else tally._shrunk()

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def plus(self, other: "Tally", exact: bool = False) -> "Tally":
        least, greatest, counts = (np.concatenate(p) for p in zip(self[:3], other[:3], strict=True))
        order = np.argsort(least, kind="stable")
        joined = Tally(least[order], greatest[order], counts[order])
        joined = joined._regrouped(max(self.dropped, other.dropped))
        return joined if exact else joined._shrunk()

    def part(self, bins: Array) -> "Tally":
        return Tally(self.least[bins], self.greatest[bins], self.counts[bins], self.dropped)

    def bins_at(self, ranks: Array | list[int]) -> Array:
        """Return the bins that hold the values of these ranks, from 0."""
        return np.searchsorted(np.cumsum(self.counts), ranks, side="right")

    def middle(self, outer_share: float) -> tuple[float, float]:
        """Return the ends of the values that are left once this share is cut from each side."""
        cut = int(outer_share * self.total)
        first, last = self.bins_at([cut, self.total - 1 - cut])
        return self.least[first].item(), self.greatest[last].item()

    def _shrunk(self) -> "Tally":
        if len(self.counts) <= _MOST_BINS:
            return self
        # Neighbouring bins stay apart as long as their highest differing bit is kept.
        bits = self._bits()
        differences = bits[1:] ^ bits[:-1]
        largest_lost = np.partition(differences, -_MOST_BINS)[-_MOST_BINS]
        return self._regrouped(max(int(largest_lost).bit_length(), 1))

    def _regrouped(self, dropped: int) -> "Tally":
        if not len(self.counts):
            return self
        keys = self._bits() >> np.uint64(dropped) if dropped else self.least
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        greatest = np.maximum.reduceat(self.greatest, starts)
        return Tally(self.least[starts], greatest, np.add.reduceat(self.counts, starts), dropped)

    def _bits(self) -> Array:
        return self.least.astype(np.float64).view(np.uint64)
