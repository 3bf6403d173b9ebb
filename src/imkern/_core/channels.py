"""The `channel_axis` argument, and the arrays that have a value for each pixel beside an image."""

from types import EllipsisType

import numpy as np

from .arrays import Array, integer

# None says that there are no channels. `...` is the default where that differs from not saying.
ChannelAxis = int | EllipsisType | None

# A first axis looks like bands if the others are this many times as long, and of a picture's size.
_FAR_LONGER, _LEAST_SIDE = 3, 16


def check_channel_axis(channel_axis: ChannelAxis, ndim: int) -> int | None:
    """Return the axis of the channels, counted from 0, or None if no axis was given."""
    if channel_axis is None or channel_axis is ...:
        return None
    if ndim < 2:
        raise ValueError("channel_axis needs an array with channels and at least one other axis")
    return integer(channel_axis, "channel_axis", -ndim, ndim - 1) % ndim


def last_of_three(shape: tuple[int, ...], other_cure: str = "") -> int:
    """Return the axis of the bands where they are last by default, unless they seem to be first."""
    if min(shape[1:]) >= max(_FAR_LONGER * shape[0], _LEAST_SIDE):
        raise ValueError(
            f"image has shape {shape}, so its bands seem to come first; pass channel_axis=0, or "
            f"channel_axis=-1 if they are last{other_cure}"
        )
    return 2


def spatial_shape(shape: tuple[int, ...], axis: int | None) -> tuple[int, ...]:
    """Return the shape of one channel."""
    return shape if axis is None else shape[:axis] + shape[axis + 1 :]


def for_each_channel(array: Array, ndim: int, axis: int | None) -> Array:
    """Give an array that the channels share an axis of length 1 where an image has its channels."""
    return np.expand_dims(array, axis) if axis is not None and array.ndim == ndim - 1 else array


def by_channel(array: Array, axis: int | None) -> Array:
    """Return a view with the channels first. An array with none becomes one channel."""
    return array[None] if axis is None else np.moveaxis(array, axis, 0)
