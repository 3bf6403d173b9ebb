"""Exact digital disks, balls and lines."""

import math
from collections.abc import Sequence

import numpy as np

from .._core.arrays import Array, check_fits
from ._args_footprints import check_ball, check_disk, check_line

# A spacing may have been rounded to float32, and three steps of 0.1 must still reach 0.3.
_ROUNDING = 2.0**-22


def disk(radius: float) -> Array:
    """Return the footprint ``x² + y² <= radius²``.

    Examples
    --------
    >>> ik.disk(1).astype(int)
    array([[0, 1, 0],
           [1, 1, 1],
           [0, 1, 0]])
    """
    radius = check_disk(radius)
    reach = math.floor(radius)
    squares = np.arange(-reach, reach + 1) ** 2
    return squares <= math.floor(radius * radius) - squares[:, None]


def ball(radius: float, spacing: float | Sequence[float] | None = None) -> Array:
    """Return the footprint of the voxels whose centres are within `radius` of the middle one's.

    Parameters
    ----------
    radius : float
        In voxels, or in the units of `spacing`.
    spacing : float or sequence of float, optional
        A voxel's size along each axis, in the array's order. The footprint has an axis for each
        entry, and otherwise three.

    Examples
    --------
    >>> ik.ball(2).shape, int(ik.ball(2).sum())
    ((5, 5, 5), 33)
    >>> ik.ball(3, spacing=(2.5, 0.7, 0.7)).shape
    (3, 9, 9)
    """
    radius, steps = check_ball(radius, spacing)
    if radius < min(steps) / 2:
        return np.ones((1,) * len(steps), bool)
    limit = 1 + _ROUNDING
    reaches = [math.floor(radius / step * math.sqrt(limit)) for step in steps]
    # Distances along each axis, as fractions of the radius.
    along = [np.arange(-n, n + 1) * (step / radius) for n, step in zip(reaches, steps, strict=True)]
    return np.asarray(sum(distances**2 for distances in np.ix_(*along)) <= limit)


def line(length: int, angle: float) -> Array:
    """Return a straight footprint, one pixel thick, through its origin.

    Parameters
    ----------
    length : int
        Its length in pixels, measured along the line: a diagonal has about ``length / √2`` of them.
    angle : float
        Radians clockwise from the horizontal, as the image is displayed.

    Examples
    --------
    >>> ik.line(5, np.pi / 6).astype(int)
    array([[1, 1, 0, 0, 0],
           [0, 0, 1, 0, 0],
           [0, 0, 0, 1, 1]])
    """
    length, angle = check_line(length, angle)
    down, right = math.sin(angle), math.cos(angle)
    steep = abs(down) > abs(right)
    major, minor = (down, right) if steep else (right, down)
    before, after = _nearest(np.array([length // 2, (length - 1) // 2]) * abs(major))
    along = np.arange(-before, after + 1)
    across = _nearest(along * (minor / major))
    steps = np.stack([along, across] if steep else [across, along])
    # The smallest array that holds the steps with its origin at shape // 2.
    sides = np.maximum(-2 * steps.min(axis=1), 2 * steps.max(axis=1) + 1)
    footprint = np.zeros(sides, bool)
    footprint[tuple(steps + sides[:, None] // 2)] = True
    return footprint


def _nearest(values: Array) -> Array:
    """Round halves away from zero, even where a sine's last bit falls short of one."""
    return np.copysign(np.floor(np.abs(values) + 0.5 + 1e-9), values).astype(np.int64)


def clipped_ball(radius: int, shape: tuple[int, ...]) -> Array:
    """The disk of any number of axes, less what reaches across the whole image."""
    reaches = [min(radius, max(side - 1, 0)) for side in shape]
    check_fits(tuple(2 * reach + 1 for reach in reaches), np.int64, "use a smaller distance")
    steps = np.ix_(*(np.arange(-reach, reach + 1) for reach in reaches))
    return np.asarray(sum(step**2 for step in steps) <= radius**2)
