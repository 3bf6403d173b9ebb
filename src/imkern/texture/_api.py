"""Grey-level co-occurrence matrices and their features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, as_mask, masked_like, without_half
from .._core.channels import ChannelAxis
from .._core.extrema import extrema_on
from .._core.runtime import worker_count
from ._aggregation import AGGREGATIONS, describe, describe_matrices, describe_regions
from ._args import Pixels, check_channels, check_matrices_fit, check_pixels
from ._args_features import (
    MapFeatures,
    MapRequest,
    Names,
    check_aggregate,
    check_index,
    check_map_features,
    check_maps_fit,
    check_matrices,
    check_raw,
    check_regions,
    check_wanted,
    check_window,
    may_be_raw,
)
from ._args_quantize import Grading, check_grading, check_quantize
from ._boxes import find_crop
from ._levels import Stack, grey_levels
from ._textures import read_texture, with_four_axes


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
) -> Array:
    """Map values to grey levels: a given number of them, or bins of a given width.

    Parameters
    ----------
    image : array_like
        Any shape and real dtype. A NaN that `mask` doesn't leave out is an error.
    levels : int, optional
        Their number, at most 65536. Give this or `bin_width`.
    bin_width : float, optional
        IBSI's fixed bin size: the level is ``floor((clip(x, low, high) - low) / bin_width)``,
        exactly for integers and in float64 for floats.
    first_level : {0, 1}
        Added to every level. IBSI starts at 1.
    range : (low, high), optional
        By default the least and greatest value in use.
    method : {"uniform", "quantile"}
        "uniform" gives ``clip(floor((x - low) * levels / (high - low)))``, exactly for integers and
        in float64 for floats. "quantile" gives ``floor(levels * share)``, where the share is that
        of the values within `range` that are below ``x``.
    mask : array_like of bool, optional
        True means use. Other pixels get the first level.
    channel_axis : int or None, optional
        As for `glcm`. Each channel has its own default range, or its own quantiles.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        Of the smallest unsigned dtype that holds the top level, or uint16 for a `bin_width` without
        a `range`. A masked array gives a masked array.

    Examples
    --------
    >>> ik.quantize([0.0, 0.3, 0.5, 1.0], 4)
    array([0, 1, 2, 3], dtype=uint8)
    >>> ik.quantize([1, 2, 3, 1000], 2, method="quantile")
    array([0, 0, 1, 1], dtype=uint8)
    >>> ik.quantize([-500, -476, -475, 400], bin_width=25, first_level=1)
    array([ 1,  1,  2, 37], dtype=uint16)
    """
    threads = worker_count(workers)
    grading = check_grading(levels, bin_width, range, method, first_level)
    values, used, axis = check_quantize(image, grading, mask, channel_axis)
    if axis is None or grading.is_pointwise:
        grey = grey_levels(Stack.of(values, used), grading, threads)[0, ...]
    else:
        grey = np.moveaxis(grey_levels(Stack.of(values, used, axis), grading, threads), 0, axis)
    return masked_levels(grey, image, grading)


def masked_levels(grey: Array, image: ArrayLike, grading: Grading) -> Array:
    """Give the levels of a masked array its mask."""
    grey = masked_like(grey, image)
    if isinstance(grey, np.ma.MaskedArray):
        grey.fill_value = grading.first_level
    return grey


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> Array:
    """Count the pairs of grey levels at each offset.

    Parameters
    ----------
    image : array_like
        2-D or 3-D, holding grey levels in ``[0, levels)`` unless `range` is given.
    offsets : (n, image.ndim) array_like of int, optional
        Steps in (row, column) or (plane, row, column). By default (0, 1), (1, 1), (1, 0) and
        (1, -1); in 3-D those four within a plane, then (1, row, column) for both from -1 to 1.
    levels : int, optional
        256 for uint8 and 2 for bool; required for other dtypes.
    range : (low, high), optional
        Quantises the image on the way in, as `quantize` does.
    mask : array_like of bool, optional
        A pair counts if both its pixels are True.
    symmetric : bool
        Count each pair both ways round.
    channel_axis : int or None, optional
        An axis of channels, or of a batch of patches, each of which is taken on its own. `offsets`
        leave it out, and `mask` may. None says that a 3-D image is a volume. By default one is
        taken for a volume too, unless its shape suggests colour: then the call is refused.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    (n, levels, levels) int64 ndarray
        ``[o, i, j]`` counts the pixels of level ``i`` that have level ``j`` at ``+offsets[o]``.
        Channels add an axis in front.

    References
    ----------
    R. M. Haralick, K. Shanmugam and I. Dinstein, "Textural features for image classification",
    1973.

    Examples
    --------
    >>> ik.glcm([[0, 0, 1], [0, 1, 1]], [(0, 1)], levels=2)
    array([[[1, 2],
            [0, 1]]])
    """
    threads = worker_count(workers)
    axis = check_channels(image, channel_axis, offsets=offsets, mask=mask)
    if crop := find_crop(image, axis, mask, threads):
        image, mask = crop.of(image), crop.of(mask)
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    out = np.zeros(check_matrices_fit(pixels), np.int64)
    stack = out[None] if axis is None else out
    native.glcm(read_texture(pixels, threads), bool(symmetric), stack, threads)
    return out


def haralick(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
    features: Names = None,
    aggregate: str | None = None,
    first_level: int | None = None,
    base: float | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find the features of the symmetric co-occurrence matrices of an image, or of its regions.

    Parameters
    ----------
    image, offsets, levels, range, mask, channel_axis, workers
        As for `glcm`.
    labels : array_like of int, optional
        A region's pairs are those whose pixels both have its label. Channels may share labels, or
        each have their own.
    index : array_like of int, optional
        The labels to report; by default 1 to ``labels.max()``.
    features : str or iterable of str, optional
        Names of features, or of the sets in `FEATURE_SETS`: "haralick", "skimage", "ibsi" and
        "all". By default 18 common ones. "ibsi" also brings IBSI's `first_level` and `base`.
    aggregate : str, optional
        Gives one value in place of one for each offset. "averaged" is their mean and "merged" adds
        the matrices first. IBSI's six ways for a volume sliced along its first axis are
        "2d-averaged", "2d-slice-merged", "2.5d-direction-merged", "2.5d-merged", "3d-averaged" and
        "3d-merged". A mean skips the matrices that have no pairs.
    first_level : {0, 1}, optional
        With 1 the grey levels are 1 to `levels`. By default 0, or 1 for "ibsi".
    base : float, optional
        That of the entropies. By default e, or 2 for "ibsi".

    Returns
    -------
    dict of float64 ndarray
        For each feature ``(offsets,)``, or with `labels` ``(regions, offsets)``; `aggregate` takes
        the last axis away, and channels add one in front. NaN where there is no pair.

    References
    ----------
    R. M. Haralick, K. Shanmugam and I. Dinstein, "Textural features for image classification",
    1973.
    A. Zwanenburg and others, "The Image Biomarker Standardization Initiative", 2020.

    Examples
    --------
    >>> stripes = np.uint8([[0, 2, 0, 2], [0, 2, 0, 2]])
    >>> ik.haralick(stripes, [(0, 1), (1, 0)], features=["contrast", "correlation"])
    {'contrast': array([4., 0.]), 'correlation': array([-1.,  1.])}
    """
    threads = worker_count(workers)
    wanted = check_wanted(features, first_level, base)
    ids = check_index(index, labels)
    axis = check_channels(
        image, channel_axis, offsets=offsets, mask=mask, labels=labels, aggregate=aggregate
    )
    image, mask, labels = _confined(image, mask, labels, ids, axis, threads)
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    check_aggregate(aggregate, pixels, offsets is None)
    aggregation = AGGREGATIONS[aggregate]
    if offsets is None:
        pixels = aggregation.with_default_offsets(pixels)
    regions = None
    if labels is not None:
        regions = check_regions(labels, ids, pixels, wanted, extrema_on(threads))
        pixels = within_regions(pixels, regions.labels, regions.used, ids)
        # The regions that were chosen may lie in a smaller box than all the labels.
        chosen = None if ids is None and mask is None else pixels.mask
        if crop := find_crop(pixels.image, None if axis is None else 0, chosen, threads):
            pixels = pixels.holding(crop.of(pixels.image), crop.of(pixels.mask))
            regions = regions._replace(labels=crop.of(regions.labels))
    if may_be_raw(pixels, levels, wanted):
        pixels = check_raw(pixels, extrema_on(threads))

    texture = read_texture(pixels, threads, wanted.first_level)
    if regions is None:
        values = describe(texture, wanted, aggregation, threads)
    else:
        owners = with_four_axes(regions.labels, pixels)
        values = describe_regions(texture, owners, regions.ids, wanted, aggregation, threads)
    values = aggregation.finish(values)
    by_feature = values[0] if axis is None else np.ascontiguousarray(values.swapaxes(0, 1))
    return dict(zip(wanted.names, by_feature, strict=True))


def _confined(
    image: Any, mask: Any, labels: Any, ids: Array | None, axis: int | None, threads: int
) -> tuple[Any, Any, Any]:
    """Cut the three arrays down to the box that has every pixel to measure."""
    # Without an index, even masked labels count towards the number of regions.
    by_mask, by_labels = (
        labels is None or ids is not None,
        labels is not None and (ids is None or ids.all()),
    )
    if by_mask and (crop := find_crop(image, axis, mask, threads, [labels])):
        image, mask, labels = map(crop.of, (image, mask, labels))
    if by_labels and (crop := find_crop(image, axis, labels, threads, [mask])):
        image, mask, labels = map(crop.of, (image, mask, labels))
    return image, mask, labels


def within_regions(pixels: Pixels, labels: Array, used: Array | None, ids: Array | None) -> Pixels:
    """Mask the pixels that are in no region, which need not be grey levels."""
    # For a few ids, "sort" compares the labels with each in turn, which is the fastest way.
    kind: Any = "sort" if ids is not None and len(ids) < 10 else None
    chosen = labels > 0 if ids is None else np.isin(labels, ids, kind=kind)
    if used is not None:
        chosen &= used
    return pixels._replace(mask=as_mask(chosen, pixels.image.shape, pixels.mask))


def glcm_features(
    matrices: ArrayLike,
    *,
    features: Names = None,
    symmetric: bool = True,
    first_level: int | None = None,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find the features of given co-occurrence matrices.

    Parameters
    ----------
    matrices : (..., levels, levels) array_like
        Counts or probabilities; each is scaled to sum to 1.
    symmetric : bool
        Add each matrix to its transpose, as `haralick` does. Otherwise `mean`, `variance` and `std`
        are those of the first index.
    features, first_level, base, workers
        As for `haralick`.

    Returns
    -------
    dict of (...) float64 ndarray
        NaN for a matrix of zeros.

    Examples
    --------
    >>> ik.glcm_features([[[1, 2], [0, 1]]], features="contrast")
    {'contrast': array([0.5])}
    """
    threads = worker_count(workers)
    wanted = check_wanted(features, first_level, base)
    values = describe_matrices(without_half(check_matrices(matrices)), wanted, symmetric, threads)
    return dict(zip(wanted.names, values, strict=True))


def texture_map(
    image: ArrayLike,
    window: int | Sequence[int],
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    features: MapFeatures = None,
    first_level: int | None = None,
    base: float | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find `haralick` of the window round each pixel, averaged over the offsets.

    Parameters
    ----------
    window : int or sequence of int
        Its odd side, or one for each axis but that of channels. It is clipped at the borders.
    features : str, callable, iterable of those, or mapping, optional
        As for `haralick`; by default 11 common ones. A function ``f(p) -> float`` is compiled with
        Numba and called on each window's symmetric ``(levels, levels)`` matrix, which sums to 1.
        Its map has the function's name, or its key in a mapping.
    image, offsets, levels, range, mask, first_level, base, channel_axis, workers
        As for `haralick`.

    Returns
    -------
    dict of float32 ndarray
        Of the image's shape. NaN where the pixel is masked or its window has no pair.

    Examples
    --------
    >>> ik.texture_map(np.uint8([[0, 0, 0, 2, 0]]), 3, features="contrast")
    {'contrast': array([[0., 0., 2., 4., 4.]], dtype=float32)}
    """
    threads = worker_count(workers)
    axis = check_channels(image, channel_axis, offsets=offsets, window=window, mask=mask)
    if crop := find_crop(image, axis, mask, threads, window=window):
        image, mask = crop.of(image), crop.of(mask)
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    radii = check_window(window, pixels.sides)
    request = check_map_features(features, first_level, base, pixels)
    if crop:
        check_maps_fit(len(request.functions), crop.shape)
    if may_be_raw(pixels, levels, request.wanted):
        pixels = check_raw(pixels, extrema_on(threads))
    maps = maps_of(pixels, radii, request, threads)
    if axis:
        maps = {name: np.moveaxis(found, 0, axis) for name, found in maps.items()}
    return crop.uncut(maps) if crop else maps


def maps_of(
    pixels: Pixels, radii: tuple[int, ...], request: MapRequest, threads: int
) -> dict[str, Array]:
    """`texture_map` of checked arguments, with any channels first."""
    functions, wanted = request
    texture = read_texture(pixels, threads, wanted.first_level)

    maps = {}
    for name, function in functions.items():
        if function is not None:
            from ._user_features import map_function

            maps[name] = map_function(function, texture, radii, threads)
    channels, *sides = texture.image.shape
    out = np.empty((channels, len(wanted.names), *sides), np.float32)
    native.texture_map(texture, radii, wanted, out, threads)
    maps.update(zip(wanted.names, out.swapaxes(0, 1), strict=True))
    return {name: maps[name].reshape(pixels.image.shape) for name in functions}
