"""The settings of profiles."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, choice, integer, real
from ._args import check_image

_RECONSTRUCTIONS = ("partial", "full", "none")


def check_profile(image: ArrayLike, radii: Any, reconstruction: str) -> tuple[Array, list[float]]:
    """Return the image, and the radii in ascending order."""
    pixels, sizes = check_bands(image), check_radii(radii, reconstruction)
    _check_profile_fits(pixels, sizes)
    return pixels, sizes


def check_radii(radii: Any, reconstruction: str) -> list[float]:
    choice(reconstruction, "reconstruction", _RECONSTRUCTIONS)
    return [real(size, "radii", least=0) for size in _check_sizes(radii, "radii")]


def check_directional_profile(
    image: ArrayLike, lengths: Any, angles: Any, reconstruction: str
) -> tuple[Array, list[int], int | list[float]]:
    """Return the image, the lengths in ascending order, and the angles or their number."""
    pixels, sizes = check_bands(image), _check_sizes(lengths, "lengths")
    _check_profile_fits(pixels, sizes)
    choice(reconstruction, "reconstruction", _RECONSTRUCTIONS)
    sizes = [integer(size, "lengths", least=1) for size in sizes]
    if np.ndim(angles) == 0:
        return pixels, sizes, integer(angles, "angles", 1, 3600)
    if not (directions := [real(angle, "angles") for angle in angles]):
        raise ValueError("angles must be a number of orientations, or at least one angle")
    return pixels, sizes, directions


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


def _check_sizes(sizes: Iterable[Any], name: str) -> list[Any]:
    values = np.atleast_1d(
        as_array(list(sizes) if isinstance(sizes, Iterable) else sizes, name, "iuf")
    )
    if values.ndim != 1:
        raise ValueError(f"{name} must be a list of numbers, not of shape {values.shape}")
    return sorted(values.tolist())


def _check_profile_fits(pixels: Array, sizes: list[Any]) -> None:
    check_fits((2 * len(sizes) + 1, *pixels.shape), pixels.dtype, "use fewer sizes or bands")
