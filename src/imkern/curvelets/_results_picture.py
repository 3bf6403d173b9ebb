"""Blocks of coefficients, laid out as their wedges lie in the spectrum."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array

_GAP = 2  # pixels between blocks


class _Placed(NamedTuple):
    """A block, and its top left corner as seen from the middle of the picture."""

    top: int
    left: int
    block: Array


def lay_out(scales: Sequence[Sequence[Array]], sides: int) -> Array:
    """Draw magnitudes in rings. Each scale's wedges are shared evenly between 2 or 4 sides."""
    (coarsest,) = _magnitudes(scales[0])
    placed = [_Placed(-(len(coarsest) // 2), -(coarsest.shape[1] // 2), coarsest)]
    for scale in scales[1:]:
        blocks = _magnitudes(scale)
        count = max(1, len(blocks) // sides)
        by_side = [blocks[start : start + count] for start in range(0, len(blocks), count)]
        placed += _ring(by_side, _bounds(placed))

    top, left, bottom, right = _bounds(placed)
    picture = np.full((bottom - top, right - left), np.nan, coarsest.dtype)
    for y, x, block in placed:
        picture[y - top :, x - left :][: block.shape[0], : block.shape[1]] = block
    return picture


def _magnitudes(scale: Sequence[Array]) -> list[Array]:
    """As fractions of the scale's largest."""
    blocks = [np.abs(block) for block in scale]
    largest = max(block.max() for block in blocks)
    return [block / (largest or 1) for block in blocks]


def _bounds(placed: list[_Placed]) -> tuple[int, int, int, int]:
    """Return the top, left, bottom and right."""
    return (
        min(each.top for each in placed),
        min(each.left for each in placed),
        max(each.top + each.block.shape[0] for each in placed),
        max(each.left + each.block.shape[1] for each in placed),
    )


def _ring(by_side: list[list[Array]], inside: tuple[int, int, int, int]) -> list[_Placed]:
    """Place blocks clockwise round what is inside: above, on the right, below and on the left."""
    above, on_right, below, on_left = [*by_side, [], [], []][:4]
    top, left, bottom, right = inside
    # The columns at the sides go first, and the rows then clear their ends.
    placed = [_Placed(y, right + _GAP, block) for y, block in _in_line(on_right, 0)]
    for y, block in _in_line(on_left[::-1], 0):
        placed.append(_Placed(y, left - _GAP - block.shape[1], block))
    if placed:
        highest, _, lowest, _ = _bounds(placed)
        top, bottom = min(top, highest), max(bottom, lowest)
    placed += [_Placed(top - _GAP - len(block), x, block) for x, block in _in_line(above, 1)]
    placed += [_Placed(bottom + _GAP, x, block) for x, block in _in_line(below[::-1], 1)]
    return placed


def _in_line(blocks: list[Array], axis: int) -> Iterator[tuple[int, Array]]:
    """Yield each block with where it starts along the axis, in a line that is centred on 0."""
    start = -((sum(block.shape[axis] + _GAP for block in blocks) - _GAP) // 2)
    for block in blocks:
        yield start, block
        start += block.shape[axis] + _GAP
