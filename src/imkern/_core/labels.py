"""An image of labels, laid over an image that may have channels."""

from numpy.typing import ArrayLike

from .arrays import Array, split_whole
from .channels import for_each_channel, spatial_shape


def check_labels(
    labels: ArrayLike, shape: tuple[int, ...], axis: int | None
) -> tuple[Array, Array | None]:
    """Return whole numbers, and where they aren't masked, for an image with channels on `axis`.

    Both have the image's axes. That of the channels has length 1 if they share the labels.
    """
    regions, used = split_whole(labels, "labels")
    check_labels_fit(regions.shape, shape, axis)
    if used is not None:
        used = for_each_channel(used, len(shape), axis)
    return for_each_channel(regions, len(shape), axis), used


def check_labels_fit(given: tuple[int, ...], shape: tuple[int, ...], axis: int | None) -> None:
    sides = spatial_shape(shape, axis)
    if given in (shape, sides):
        return
    if axis is None:
        raise ValueError(f"labels must have shape {sides}, not {given}")
    if given != (*sides[:axis], 1, *sides[axis:]):
        raise ValueError(
            f"labels must have shape {shape}, or {sides} for every channel, not {given}"
        )
