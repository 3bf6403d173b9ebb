"""Grey levels over the range, or the quantiles, of each whole channel of a scene."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, dtype_limits
from .._core.channels import ChannelAxis
from ..texture._api import masked_levels
from ..texture._args_quantize import Grading, check_graded_channels, check_grading
from ..texture._levels import channel_extrema, count_passed, grey_levels, levels_between
from ._chunks import Lazy, as_lazy, is_masked, lazy_mask, meta, threads
from ._quantiles import quantile_limits
from ._range import read_after
from ._stacks import native_dtype, stack_of


def quantize(
    image: ArrayLike,
    levels: int | None = None,
    *,
    bin_width: float | None = None,
    first_level: int = 0,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Lazy:
    """`imkern.quantize`, lazily, over the range or the quantiles of the whole scene.

    Examples
    --------
    >>> quantize(da.arange(8, chunks=3), 4).compute()
    array([0, 0, 1, 1, 2, 2, 3, 3], dtype=uint8)
    """
    count = threads(workers)
    grading = check_grading(levels, bin_width, range, method, first_level)
    values = as_lazy(image, "image")
    axis = check_graded_channels(values, grading, mask, channel_axis)
    used = lazy_mask(mask, values, axis)
    stack, used = (
        None if a is None else a[None] if axis is None else da.moveaxis(a, axis, 0)
        for a in (values, used)
    )
    grey = _grey_levels(stack, used, grading, count)
    return grey[0] if axis is None else da.moveaxis(grey, 0, axis)


def _grey_levels(image: Lazy, mask: Lazy, grading: Grading, workers: int) -> Lazy:
    """The channels are on the first axis."""
    survey = None
    if not grading.is_pointwise and max(image.numblocks[1:], default=1) > 1:
        if grading.method == "quantile":
            survey = quantile_limits(image, mask, grading)
        else:
            survey = _channel_ends(image, mask, workers)
        image, mask = read_after(survey, image, mask)
    like = meta(image, grading.dtype(image.dtype), masked=is_masked(image))
    block = partial(_quantize, grading, workers)
    return da.map_blocks(block, image, mask, survey, chunks=image.chunks, meta=like)


def _channel_ends(image: Lazy, mask: Lazy, workers: int) -> Lazy:
    """Return (channels, 1, ..., 1, 2): the extrema in use, which cross if there are none."""
    others = tuple(np.arange(1, image.ndim).tolist())
    parts = da.map_blocks(
        partial(_ends, workers),
        image,
        mask,
        chunks=(image.chunks[0], *[1] * len(others), 2),
        new_axis=image.ndim,
        meta=np.empty((0,) * (image.ndim + 1), native_dtype(image)),
    )
    ends = [parts[..., 0].min(others, keepdims=True), parts[..., 1].max(others, keepdims=True)]
    return da.concatenate(ends, axis=-1).rechunk({-1: 2})


def _ends(workers: int, block: Array, mask: Array | None) -> Array:
    stack = stack_of(block, mask)
    ends = channel_extrema(stack, workers)
    if stack.mask is not None:
        is_empty = ~stack.mask.any(axis=tuple(np.arange(1, block.ndim)))
        ends[is_empty] = dtype_limits(ends.dtype)[::-1]
    return ends.reshape(len(ends), *[1] * (block.ndim - 1), 2)


def _quantize(
    grading: Grading, workers: int, block: Array, mask: Array | None, survey: Any
) -> Array:
    """`survey` has each channel's limits or ends, unless the block can tell for itself."""
    stack = stack_of(block, mask)
    if survey is None:
        grey = grey_levels(stack, grading, workers)
    elif grading.method == "quantile":
        grey = count_passed(stack, np.stack(list(survey.flat)), grading, workers)
    else:
        ends = survey.reshape(-1, 2).copy()
        ends[ends[:, 0] > ends[:, 1]] = 0
        grey = levels_between(stack, ends, grading, workers)
    return masked_levels(grey, block, grading)
