"""Grey-level co-occurrence matrices and their features."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, as_mask, without_half
from .._core.extrema import extrema_on
from .._core.runtime import worker_count
from ._aggregation import AGGREGATIONS, mean_of_present
from ._args import Pixels, check_matrices_fit, check_pixels, check_quantize, check_span
from ._args_features import (
    MapFeatures,
    MatrixFunction,
    Names,
    Wanted,
    check_aggregate,
    check_map_features,
    check_matrices,
    check_regions,
    check_wanted,
    check_window,
)
from ._levels import Quantization, Texture, quantile_levels, read_texture, uniform_levels


def quantize(
    image: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Array:
    """Map values to the grey levels 0 to ``levels - 1``.

    Parameters
    ----------
    image : array_like
        Any shape and real dtype. A NaN that `mask` doesn't leave out is an error.
    levels : int
        At most 65536.
    range : (low, high), optional
        By default the least and greatest value in use.
    method : {"uniform", "quantile"}
        "uniform" gives ``clip(floor((x - low) * levels / (high - low)))``, exactly for integers and
        in float64 for floats. "quantile" gives ``floor(levels * share)``, where the share is that
        of the values within `range` that are below ``x``.
    mask : array_like of bool, optional
        True means use. Other pixels get level 0.
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    ndarray
        uint8 up to 256 levels, and uint16 beyond.

    Examples
    --------
    >>> ik.quantize([0.0, 0.3, 0.5, 1.0], 4)
    array([0, 1, 2, 3], dtype=uint8)
    >>> ik.quantize([1, 2, 3, 1000], 2, method="quantile")
    array([0, 0, 1, 1], dtype=uint8)
    """
    threads = worker_count(workers)
    values, used, levels, limits = check_quantize(image, levels, range, method, mask)
    if method == "quantile":
        job = Quantization(values, used, levels, *(limits or (-math.inf, math.inf)))
        return quantile_levels(job, threads)
    limits = limits or check_span(extrema_on(threads)(values, used), levels)
    return uniform_levels(Quantization(values, used, levels, *limits), threads)


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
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
    workers : int, optional
        The most threads to use; by default ``info()["workers"]``.

    Returns
    -------
    (n, levels, levels) int64 ndarray
        ``[o, i, j]`` counts the pixels of level ``i`` that have level ``j`` at ``+offsets[o]``.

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
    pixels = check_pixels(image, offsets, levels, range, mask)
    out = np.zeros(check_matrices_fit(pixels), np.int64)
    native.glcm(read_texture(pixels, threads), bool(symmetric), out, threads)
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
    first_level: int = 0,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find the features of the symmetric co-occurrence matrices of an image, or of its regions.

    Parameters
    ----------
    image, offsets, levels, range, mask, workers
        As for `glcm`.
    labels : array_like of int, optional
        A region's pairs are those whose pixels both have its label.
    index : array_like of int, optional
        The labels to report; by default 1 to ``labels.max()``.
    features : str or iterable of str, optional
        Names of features, or of the sets in `FEATURE_SETS`: "haralick", "skimage", "ibsi" and
        "all". By default 18 common ones.
    aggregate : str, optional
        Gives one value in place of one for each offset. "averaged" is their mean and "merged" adds
        the matrices first. IBSI's six ways for a volume sliced along its first axis are
        "2d-averaged", "2d-slice-merged", "2.5d-direction-merged", "2.5d-merged", "3d-averaged" and
        "3d-merged". A mean skips the matrices that have no pairs.
    first_level : {0, 1}
        With 1, as in IBSI, the grey levels are 1 to `levels`.
    base : float, optional
        That of the entropies; by default e. IBSI uses 2.

    Returns
    -------
    dict of float64 ndarray
        For each feature ``(offsets,)``, or with `labels` ``(regions, offsets)``; `aggregate` takes
        the last axis away. NaN where there is no pair.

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
    pixels = check_pixels(image, offsets, levels, range, mask)
    check_aggregate(aggregate, pixels, offsets is None)
    aggregation = None if aggregate is None else AGGREGATIONS[aggregate]
    if aggregation and offsets is None:
        pixels = aggregation.with_default_offsets(pixels)
    regions = ids = None
    if chosen := check_regions(labels, index, pixels, len(wanted.names), extrema_on(threads)):
        regions, labelled, ids = chosen
        # Pixels that are in no region need not be grey levels.
        chosen_pixels = regions > 0 if index is None else np.isin(regions, ids)
        pixels = pixels._replace(mask=as_mask(pixels.mask, regions.shape, labelled, chosen_pixels))
    texture = read_texture(pixels, threads, wanted.first_level)
    regions = None if regions is None else regions.reshape(texture.image.shape)
    if aggregation is None:
        return _by_name(wanted, describe(texture, regions, ids, wanted, False, threads))

    parts = []
    for slab in aggregation.slabs(len(texture.image)):
        used = None if texture.mask is None else texture.mask[slab]
        part = texture._replace(image=texture.image[slab], mask=used)
        inside = None if regions is None else regions[slab]
        parts.append(describe(part, inside, ids, wanted, aggregation.merge, threads))
    values = mean_of_present(np.stack(parts), (0, -1))
    return _by_name(wanted, values)


def glcm_features(
    matrices: ArrayLike,
    *,
    features: Names = None,
    symmetric: bool = True,
    first_level: int = 0,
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
    return _by_name(wanted, values)


def texture_map(
    image: ArrayLike,
    window: int | Sequence[int],
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    features: MapFeatures = None,
    first_level: int = 0,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """Find `haralick` of the window round each pixel, averaged over the offsets.

    Parameters
    ----------
    window : int or sequence of int
        Its odd side, or one for each axis. It is clipped at the borders.
    features : str, callable, iterable of those, or mapping, optional
        As for `haralick`; by default 11 common ones. A function ``f(p) -> float`` is compiled with
        Numba and called on each window's symmetric ``(levels, levels)`` matrix, which sums to 1.
        Its map has the function's name, or its key in a mapping.
    image, offsets, levels, range, mask, first_level, base, workers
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
    pixels = check_pixels(image, offsets, levels, range, mask)
    radii = check_window(window, pixels.image.shape)
    functions = check_map_features(features, pixels)
    return maps_of(pixels, radii, functions, check_wanted(None, first_level, base), threads)


def maps_of(
    pixels: Pixels,
    radii: tuple[int, ...],
    functions: Mapping[str, MatrixFunction | None],
    conventions: Wanted,
    threads: int,
) -> dict[str, Array]:
    """`texture_map` of checked arguments."""
    builtin = tuple(name for name, function in functions.items() if function is None)
    wanted = conventions._replace(names=builtin)
    texture = read_texture(pixels, threads, wanted.first_level)

    maps = {}
    for name, function in functions.items():
        if function is not None:
            from ._user_features import map_function

            maps[name] = map_function(function, texture, radii, threads)
    out = np.empty((len(builtin), *texture.image.shape), np.float32)
    native.texture_map(texture, radii, wanted, out, threads)
    maps.update(zip(builtin, out, strict=True))
    return {name: maps[name].reshape(pixels.image.shape) for name in functions}


def _by_name(wanted: Wanted, values: Array) -> dict[str, Array]:
    return {name: values[row] for row, name in enumerate(wanted.names)}


def describe(
    texture: Texture,
    labels: Array | None,
    ids: Array | None,
    wanted: Wanted,
    merge: bool,
    workers: int,
) -> Array:
    """Return (features, offsets or 1), or with labels (features, regions, offsets or 1)."""
    offsets, levels = len(texture.offsets), texture.levels
    features, groups = len(wanted.names), 1 if merge else offsets
    if ids is not None:
        # The kernel reads uint64 labels as the int64 of the same bits.
        distinct, places = np.unique(ids.astype(np.int64), return_inverse=True)
        out = np.empty((features, len(distinct), groups))
        native.haralick(texture, labels, distinct, wanted, out, workers)
        return out if np.array_equal(distinct, ids) else out[:, places]
    if not suits_matrices(texture.image.size, offsets, levels):
        out = np.empty((features, groups))
        native.haralick(texture, None, None, wanted, out[:, None], workers)
        return out
    matrices = np.zeros((offsets, levels, levels), np.int64)
    native.glcm(texture, False, matrices, workers)
    return describe_matrices(
        matrices.sum(0, keepdims=True) if merge else matrices, wanted, True, workers
    )


def suits_matrices(pixels: int, offsets: int, levels: int) -> bool:
    """With more pixels than cells, whole matrices are the faster way to features."""
    return pixels >= max(2**14, levels**2) and offsets * levels**2 <= 2**24


def describe_matrices(matrices: Array, wanted: Wanted, symmetric: bool, workers: int) -> Array:
    stack = matrices.reshape(-1, *matrices.shape[-2:])
    out = np.empty((len(wanted.names), len(stack)))
    native.matrix_features(stack, bool(symmetric), wanted, out, workers)
    return out.reshape(len(wanted.names), *matrices.shape[:-2])
