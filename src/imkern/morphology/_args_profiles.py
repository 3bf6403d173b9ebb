"""The settings of profiles."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, choice, integer, real
from ._args import check_image
from ._args_connected import check_distance
from ._footprints import disk, line


class Scale(NamedTuple):
    """One opening and one closing of a profile."""

    footprints: list[Array]  # a shape survives if any of these fits in it
    distance: int | None  # of the reconstruction: 0 for none, None for full


def check_profile(image: ArrayLike, radii: Any, reconstruction: str) -> tuple[Array, list[Scale]]:
    pixels, sizes = check_bands(image), check_sizes(radii, "radii")
    _check_profile_fits(pixels, sizes)
    return pixels, check_disks(sizes, reconstruction, pixels.shape)


def check_disks(sizes: list[Any], reconstruction: str, shape: tuple[int, ...]) -> list[Scale]:
    # A larger disk does no more than one that covers the image from every pixel.
    diagonal = math.ceil(math.hypot(*shape[:2]))
    return [
        Scale([disk(min(radius, diagonal))], _distance(radius, reconstruction, shape))
        for radius in (real(size, "radii", least=0) for size in sizes)
    ]


def check_directional_profile(
    image: ArrayLike, lengths: Any, angles: Any, reconstruction: str
) -> tuple[Array, list[Scale]]:
    pixels, sizes = check_bands(image), check_sizes(lengths, "lengths")
    _check_profile_fits(pixels, sizes)
    if np.ndim(angles) == 0:
        count = integer(angles, "angles", 1, 3600)
        angles = np.arange(count) * np.pi / count
    directions = [real(angle, "angles") for angle in angles]
    if not directions:
        raise ValueError("angles must be a number of orientations, or at least one angle")
    longest = 2 * math.ceil(math.hypot(*pixels.shape[:2])) + 1
    return pixels, [
        Scale(
            [line(min(length, longest), angle) for angle in directions],
            _distance(length // 2, reconstruction, pixels.shape),
        )
        for length in (integer(size, "lengths", least=1) for size in sizes)
    ]


def check_stack(profile: ArrayLike) -> Array:
    stack = as_array(profile, "profile")
    if stack.ndim < 2 or len(stack) < 2:
        raise ValueError(f"profile must be two or more images on its first axis, not {stack.shape}")
    return stack


def check_bands(image: ArrayLike) -> Array:
    pixels = check_image(image)
    if pixels.ndim not in (2, 3):
        raise ValueError(
            f"image must be (rows, columns) or (rows, columns, bands), not {pixels.shape}"
        )
    return pixels


def check_sizes(sizes: Iterable[Any], name: str) -> list[Any]:
    values = np.atleast_1d(
        as_array(list(sizes) if isinstance(sizes, Iterable) else sizes, name, "iuf")
    )
    if values.ndim != 1:
        raise ValueError(f"{name} must be a list of numbers, not of shape {values.shape}")
    return sorted(values.tolist())


def _check_profile_fits(pixels: Array, sizes: list[Any]) -> None:
    check_fits((2 * len(sizes) + 1, *pixels.shape), pixels.dtype, "use fewer sizes or bands")


def _distance(radius: float, reconstruction: str, shape: tuple[int, ...]) -> int | None:
    """Partial reconstruction goes just far enough to restore the corners of a square."""
    choice(reconstruction, "reconstruction", ("partial", "full", "none"))
    distances = {"none": 0, "full": None, "partial": math.ceil(2 * (math.sqrt(2) - 1) * radius)}
    return check_distance(distances[reconstruction], shape[:2])
