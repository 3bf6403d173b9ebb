"""The steps and regions of a granular spectrum."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_array, check_fits, integer, split_whole
from .._core.channels import by_channel
from .._core.labels import check_labels
from ._args import Image, check_image


def check_granularity(
    image: ArrayLike,
    steps: int,
    labels: ArrayLike | None,
    index: ArrayLike | None,
    mask: ArrayLike | None,
    channel_axis: int | None,
) -> tuple[Image, int, Array | None, Array | None]:
    """Return the image, the steps, the labels and those to report."""
    source, steps = check_image(image, mask, channel_axis), integer(steps, "steps", least=1)
    values_each = (steps + 1) * len(by_channel(source.pixels, source.channel_axis))
    check_fits((values_each,), float, "use fewer steps")
    regions = None if labels is None else check_regions(labels, source)
    greatest = None if regions is None else int(regions.max(initial=0))
    return source, steps, regions, check_index(index, greatest, values_each)


def check_regions(labels: ArrayLike, image: Image) -> Array:
    """Return the labels in the shape of the pixels, with 0 where they are masked."""
    regions, unmasked = check_labels(labels, image.pixels.shape, image.channel_axis)
    return np.broadcast_to(regions if unmasked is None else regions * unmasked, image.pixels.shape)


def check_index(index: ArrayLike | None, greatest: int | None, values_each: int) -> Array | None:
    """Return the labels to report, given the greatest that there is, or None if there are none."""
    if greatest is None:
        if index is not None:
            raise ValueError("index chooses among labels; give labels too")
        return None
    if index is None:
        check_fits(
            (greatest, values_each + 1), float, "name the labels that are present with index="
        )
        return np.arange(1, greatest + 1)
    ids = np.atleast_1d(split_whole(as_array(index, "index"), "index")[0])
    if ids.ndim != 1 or (ids < 1).any():
        raise ValueError("index must be a list of labels, which start from 1")
    check_fits((len(ids), values_each), float, "use a shorter index")
    return ids
