"""Smoothing that stops at a scene's edges, and reaches only so far.

It goes by levels. At level k each pixel mixes with the pixels 2^k away, first above and below it,
then to either side: evenly on even ground, and less for each step in the guide on the way there.
After n levels a pixel has seen those within 2^n - 1, and no others. So a tile that is read with
that margin gets the values that the whole scene would.
"""

from collections.abc import Iterator

import numpy as np

from ..._core.arrays import Array

# What a pixel takes from each of its two partners, and so keeps, where no edge lies between.
_EVEN_SHARE = 1 / 3
Shares = list[tuple[Array, Array]]  # for each level, down and across


def reach(levels: int) -> int:
    return 2**levels - 1


class Smoother:
    """The steps between neighbours in a guide, (channels, rows, columns), over the usual step.

    A step to or from a pixel without data counts as a usual one.
    """

    def __init__(self, guide: Array, valid: Array, usual: float) -> None:
        steps = []
        for images, present in ((guide, valid), (guide.swapaxes(1, 2), valid.T)):
            squares = sum(np.square(image[1:] - image[:-1]) for image in images)
            steps.append(np.where(present[1:] & present[:-1], np.sqrt(squares) / usual, 1))
        self._steps = tuple(steps)  # down, and across but transposed

    def shares(self, levels: int, softness: float, valid: Array) -> Shares:
        """Return how much each pair of pixels mixes. `smoothed` takes this.

        The share falls by a factor of e where the mean squared step between them is `softness`.
        """
        down = _shares_down(self._steps[0], levels, softness, valid)
        across = _shares_down(self._steps[1], levels, softness, valid.T)
        return [(a, np.ascontiguousarray(b.T)) for a, b in zip(down, across, strict=True)]


def _shares_down(steps: Array, levels: int, softness: float, valid: Array) -> Iterator[Array]:
    totals = np.square(steps, dtype=np.float32)
    for level in range(levels):
        apart = 2**level
        shares = np.exp(totals / np.float32(-softness * apart))
        shares *= _EVEN_SHARE
        shares *= valid[apart:] & valid[:-apart]
        yield shares
        totals = totals[apart:] + totals[:-apart]


def smoothed(image: Array, shares: Shares) -> Iterator[Array]:
    """Smooth a float32 image in place, and yield it after each level."""
    for level, (down, across) in enumerate(shares):
        apart = 2**level
        for plane, share in ((image, down), (image.T, across.T)):
            flow = plane[apart:] - plane[:-apart]
            flow *= share
            plane[:-apart] += flow
            plane[apart:] -= flow
        yield image
