"""What a detector returns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._choosing_k import Choice


class Steps(NamedTuple):
    """How many things the paper's chain has after each step."""

    window: int
    points: int
    clusters: int
    merged: int
    kept: int


@dataclass(frozen=True, eq=False)
class Detection:
    """The obstacles, the surest first.

    Attributes
    ----------
    boxes : (n, 4) int64 ndarray
        Top, left, bottom and right, the last two exclusive.
    scores : (n,) float64 ndarray
        How far each stands out from the ground, where 1 is the least that is reported; for the
        paper's method, its number of edge points.
    steps, choice : Steps and Choice, or None
        For the paper's method. There is no choice if there are no points.
    """

    boxes: Array
    scores: Array
    steps: Steps | None = None
    choice: Choice | None = None

    @property
    def centers(self) -> Array:
        """(n, 2): the rows and columns of the boxes' middles."""
        return np.add(self.boxes[:, :2], self.boxes[:, 2:]) / 2
