"""Digital disks, balls and lines."""

import math
from collections.abc import Sequence

import numpy as np

from .._core.arrays import Array
from ._args_footprints import check_ball, check_disk, check_line


def disk(radius: float) -> Array:
    """The reference for `imkern.disk`."""
    radius = check_disk(radius)
    y, x = np.ogrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
    return y**2 + x**2 <= radius * radius


def ball(radius: float, spacing: float | Sequence[float] | None = None) -> Array:
    """The reference for `imkern.ball`. It forgives a spacing that was rounded to float32."""
    radius, steps = check_ball(radius, spacing)
    farthest = radius * math.sqrt(1 + 2**-22)
    reach = np.array([int(farthest / step) for step in steps])
    offsets = np.moveaxis(np.indices(2 * reach + 1), 0, -1) - reach
    return np.asarray(np.hypot.reduce(offsets * steps, axis=-1, initial=0) <= farthest)


def line(length: int, angle: float) -> Array:
    """The reference for `imkern.line`: the pixel nearest to the line in each column, or row."""
    length, angle = check_line(length, angle)

    def nearest(value: float) -> int:
        """Halves go away from zero, even where a sine's last bit falls short of one."""
        return int(math.copysign(math.floor(abs(value) + 0.5 + 1e-9), value))

    direction = (math.sin(angle), math.cos(angle))
    major = max(reversed(direction), key=abs)
    first, last = -nearest(length // 2 * abs(major)), nearest((length - 1) // 2 * abs(major))
    steps = [[nearest(n * part / major) for part in direction] for n in range(first, last + 1)]
    # The smallest array that holds them with its origin at shape // 2.
    shape = [
        max(2 * s + 1 if s >= 0 else -2 * s for s in along) for along in zip(*steps, strict=True)
    ]
    footprint = np.zeros(shape, bool)
    for row, column in steps:
        footprint[row + shape[0] // 2, column + shape[1] // 2] = True
    return footprint


def short_ball(radius: int, sides: tuple[int, ...]) -> Array:
    """A ball of any number of axes, less the offsets that are longer than the image."""
    reach = np.minimum(radius, sides)
    offsets = np.moveaxis(np.indices(2 * reach + 1), 0, -1) - reach
    return np.asarray(np.square(offsets).sum(axis=-1) <= radius**2)
