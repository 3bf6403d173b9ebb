"""Sparse counts, which chunks can add together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array


class Tally(NamedTuple):
    keys: Array  # distinct and ascending
    counts: Array

    @classmethod
    def of_sorted(cls, keys: Array) -> "Tally":
        starts = run_starts(keys)
        return cls(keys[starts], np.diff(starts, append=len(keys)))

    @classmethod
    def total(cls, parts: Sequence[tuple[Array, Array]]) -> "Tally":
        """Add up keys and counts that are in any order. Counts that cancel are dropped."""
        keys, counts = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(keys, kind="stable")  # which merges the runs that are sorted already
        keys, counts = keys[order], counts[order]
        starts = run_starts(keys)
        totals = np.add.reduceat(counts, starts)
        return cls(keys[starts], totals).where(totals != 0)

    def where(self, chosen: Array) -> "Tally":
        return Tally(self.keys[chosen], self.counts[chosen])


def run_starts(values: Array) -> Array:
    """Return where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return np.flatnonzero(begins)
