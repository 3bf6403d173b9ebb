"""Which of a picture's pixels are points, found without a copy of the picture."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from ._args import Gaps, Points, check_picture

_BLOCK = 2**16  # pixels whose indices are listed at one time


def as_points(
    points: ArrayLike,
    weights: ArrayLike | None,
    mask: ArrayLike | None,
    channel_axis: int | None,
    workers: int,
) -> Points:
    return check_picture(points, weights, mask, channel_axis, partial(_find_used, workers=workers))


def _find_used(gaps: list[Gaps], workers: int) -> Array:
    gaps = [Gaps(_without_repeats(flags), missing_if) for flags, missing_if in gaps]
    first = gaps[0]
    if len(gaps) == 1 and first.flags.shape[-1] == 1 and not first.missing_if:
        return np.ascontiguousarray(first.flags[..., 0])
    used = np.ones(first.flags.shape[:-1], bool)
    for flags, missing_if in gaps:
        # Flags are read in the order in which they lie: pixel by pixel, or else band by band.
        interleaved = abs(flags.strides[-1]) < abs(flags.strides[-2])
        for part in [flags] if interleaved else np.moveaxis(flags, -1, 0)[..., None]:
            native.drop_pixels(part, missing_if, used, workers)
    return used


def _without_repeats(flags: Array) -> Array:
    """Keep one channel of flags that were broadcast over the channels."""
    return flags if flags.strides[-1] else flags[..., :1]


def pixels_of(points: Points, numbers: Array) -> Array:
    """Return the flat indices of some points, which are numbered as if none were missing."""
    if points.used is None:
        return numbers
    used, pixels, before = points.used.reshape(-1), np.empty_like(numbers), 0
    for start in range(0, len(used), _BLOCK):
        block = used[start : start + _BLOCK]
        after = before + int(np.count_nonzero(block))
        if (here := (before <= numbers) & (numbers < after)).any():
            pixels[here] = start + np.flatnonzero(block)[numbers[here] - before]
        before = after
    return pixels


def values_at(points: Points, pixels: Array) -> Array:
    """Return a row of features for each flat index."""
    return points.values[np.unravel_index(pixels, points.shape)]


class Blocks:
    """Boxes of at most so many pixels, which are consecutive in C order. There may be millions."""

    def __init__(self, shape: tuple[int, ...], most: int) -> None:
        # A box has one index of each outer axis, a slice of the next, and the whole of the others.
        axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= most)
        self._step = most // math.prod(shape[axis + 1 :])
        self._grid = (*shape[:axis], -(-shape[axis] // self._step))
        self.count = math.prod(self._grid)

    def __getitem__(self, number: int) -> tuple[int | slice, ...]:
        *outer, cut = map(int, np.unravel_index(number, self._grid))
        return (*outer, slice(cut * self._step, (cut + 1) * self._step))
