"""The settings of profiles."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    as_array,
    as_mask,
    check_fits,
    choice,
    integer,
    masked_like,
    real,
    split_masked,
)
from .._core.channels import ChannelAxis, check_channel_axis, last_of_three, spatial_shape
from ._args import Image, check_image

_RECONSTRUCTIONS = ("partial", "full", "none")


def check_bands(image: ArrayLike, mask: ArrayLike | None, channel_axis: ChannelAxis) -> Image:
    pixels, unmasked, _ = check_image(image)
    axis = band_axis(pixels.shape, channel_axis)
    return Image(pixels, as_mask(mask, pixels.shape, unmasked, channel_axis=axis), axis)


def band_axis(shape: tuple[int, ...], channel_axis: ChannelAxis) -> int | None:
    """Unless told otherwise, a third axis is that of the bands, and is the last."""
    if channel_axis is ... and len(shape) == 3:
        return last_of_three(shape, ", or channel_axis=None for a volume")
    axis = check_channel_axis(channel_axis, len(shape))
    if len(spatial_shape(shape, axis)) not in (2, 3):
        raise ValueError(
            f"image must be a picture or a volume, with channel_axis for any bands, not {shape}"
        )
    return axis


def check_radii(radii: Any, reconstruction: str) -> list[float]:
    """Return them in ascending order."""
    choice(reconstruction, "reconstruction", _RECONSTRUCTIONS)
    return [real(size, "radii", least=0) for size in _check_sizes(radii, "radii")]


def check_lines(
    lengths: Any, angles: Any, reconstruction: str, sides: tuple[int, ...]
) -> tuple[list[int], int | list[float]]:
    """Return the lengths in ascending order, and the angles or their number."""
    if len(sides) != 2:
        raise ValueError(
            "image must be 2-D for lines; name the axis of its slices with channel_axis"
        )
    choice(reconstruction, "reconstruction", _RECONSTRUCTIONS)
    sizes = [integer(size, "lengths", least=1) for size in _check_sizes(lengths, "lengths")]
    if not np.iterable(angles):
        return sizes, integer(angles, "angles", 1, 3600)
    if not (directions := [real(angle, "angles") for angle in angles]):
        raise ValueError("angles must be a number of orientations, or at least one angle")
    return sizes, directions


def check_stack(profile: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Array | None]:
    """Return the images, and where none of them is missing."""
    stack, unmasked = split_masked(profile, "profile")
    check_stack_shape(stack.shape)
    in_all = None if unmasked is None else np.asarray(unmasked.all(axis=0))
    return stack, as_mask(mask, stack.shape[1:], in_all)


def check_stack_shape(shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or shape[0] < 2:
        raise ValueError(f"profile must be two or more images on its first axis, not {shape}")


def masked_like_stack(result: Array, profile: ArrayLike) -> Array:
    """If the profile is a masked array, mask the result wherever any of its images is masked."""
    masks = masked_like(np.broadcast_to(False, np.shape(profile)), profile)
    if not isinstance(masks, np.ma.MaskedArray):
        return result
    return np.ma.array(result, mask=np.zeros(result.shape, bool) | masks.mask.any(axis=0))


def _check_sizes(sizes: Iterable[Any], name: str) -> list[Any]:
    values = np.atleast_1d(
        as_array(list(sizes) if isinstance(sizes, Iterable) else sizes, name, "iuf")
    )
    if values.ndim != 1:
        raise ValueError(f"{name} must be a list of numbers, not of shape {values.shape}")
    return sorted(values.tolist())


def check_profile_fits(pixels: Array, sizes: list[Any]) -> None:
    check_fits((2 * len(sizes) + 1, *pixels.shape), pixels.dtype, "use fewer sizes or bands")
