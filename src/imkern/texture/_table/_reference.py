"""Texture tables: each region is cut out in its box, and each of its matrices is listed."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core._reference import check_workers
from ..._core.arrays import Array
from ..._core.channels import ChannelAxis
from .._args import MOST_LEVELS, check_channels
from . import _reference_formulas as formulas, _reference_matrices as matrices
from ._args import Request, check_request
from ._args_columns import FAMILIES
from ._args_levels import Bins


def texture_table(
    image: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    families: str | Iterable[str] = "all",
    levels: int | None = None,
    bin_width: float | None = None,
    range: tuple[float, float] | None = None,
    keep: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    distances: int | Iterable[int] = 1,
    aggregate: str | None = None,
    channel_axis: ChannelAxis = ...,
    slice_axis: int = 0,
    tolerance: int = 0,
    workers: int | None = None,
) -> dict[str, Array]:
    """The reference for `imkern.texture_table`."""
    return measure_regions(**locals())


def measure_regions(
    image: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = ...,
    workers: int | None = None,
    **options: Any,
) -> dict[str, Array]:
    """The reference for the function of this name beside `texture_table`."""
    check_workers(workers)
    aggregate = options.get("aggregate")
    axis = check_channels(image, channel_axis, mask=mask, labels=labels, aggregate=aggregate)
    request = check_request(image, labels, mask, axis, **options)
    regions = list(_regions(request))
    request.check_rows_fit(len(regions))

    names = [
        f"{family}_{name}{ending}"
        for family, _, ending in request.parts()
        for name in request.features[family]
    ]
    pixels, values = np.zeros(len(regions), np.int64), np.full((len(names), len(regions)), np.nan)
    for row, (channel, _, inside) in enumerate(regions):
        found, used = _values_kept(request, channel, inside)
        pixels[row] = len(found)
        if len(found):
            values[:, row] = list(_describe(request, found, used, inside))

    id_type = np.uint64 if request.labels.dtype == np.uint64 else np.int64
    table = {"label": np.array([label for _, label, _ in regions], id_type)}
    if request.has_channels:
        table["channel"] = np.array([channel for channel, _, _ in regions], np.int64)
    return table | {"pixels": pixels} | dict(zip(names, values, strict=True))


def _regions(request: Request) -> Iterator[tuple[int, int, tuple[Array, ...]]]:
    """Yield each row's channel, its label, and the coordinates of its pixels."""
    for channel in range(len(request.image)):
        labels = request.labels[channel % len(request.labels)]
        for label in [1] if labels.dtype == bool else np.unique(labels[labels > 0]).tolist():
            yield channel, label, np.nonzero(labels == label)


def _values_kept(request: Request, channel: int, inside: tuple[Array, ...]) -> tuple[Array, Array]:
    """Return the values that are measured, and which of the region's pixels have them."""
    values = request.image[channel][inside].astype(float)
    used = np.ones(len(values), bool) if request.mask is None else request.mask[channel][inside]
    low, high = map(float, request.keep)
    used = used & ~(values < low) & ~(values > high)
    if not np.isfinite(values[used]).all():
        raise ValueError("image holds NaN or infinity in a region; leave it out with mask=")
    return values[used], used


def _grey_levels(values: Array, bins: Bins) -> Array:
    """They start from 1."""
    with np.errstate(over="ignore"):
        if bins.levels:
            low, high = (values.min(), values.max()) if np.isnan(bins.low) else bins[1:3]
            if not np.isfinite((high - low) * bins.levels):
                raise ValueError("image holds values too far apart for float64; give range=")
            steps = (values - low) * bins.levels / ((high - low) or 1)
        else:
            low = values.min() * bins.unit if np.isnan(bins.low) else bins.low
            steps = (values * bins.unit - low) / bins.width
    levels = np.clip(np.floor(steps), 0, bins.top).astype(np.int64) + 1
    if levels.max() > MOST_LEVELS:
        raise ValueError(
            "bin_width makes more than 65536 grey levels; widen it, or narrow the values with "
            "range= or keep="
        )
    return levels


def _describe(
    request: Request, values: Array, used: Array, inside: tuple[Array, ...]
) -> Iterator[float]:
    """Yield a region's features, in the order of the columns."""
    in_box = tuple(coordinates - coordinates.min() for coordinates in inside)
    shape = tuple(coordinates.max() + 1 for coordinates in in_box)
    region = matrices.Region(np.zeros(shape, np.int64), np.zeros(shape, bool))
    region.inside[in_box] = True
    if set(request.features) != {"statistics"}:
        region.grey[tuple(c[used] for c in in_box)] = _grey_levels(values, request.bins)
    levels = request.bins.levels or int(region.grey.max())

    for family, distances, _ in request.parts():
        wanted = request.features[family]
        if family == "statistics":
            found = [formulas.statistics(values)]
        elif family == "histogram":
            found = [formulas.histogram(region.grey[region.grey > 0], levels)]
        else:
            each = _matrices(request, family, distances, region)
            found = [_features(family, m, levels, wanted) for m in each if len(m.amounts)]
        names = wanted if family == "glcm" else FAMILIES[family]
        means = np.mean(found, axis=0) if found else np.full(len(names), np.nan)
        yield from (means[names.index(name)] for name in wanted)


def _matrices(
    request: Request, family: str, distances: tuple[int, ...], region: matrices.Region
) -> Iterator[matrices.Entries]:
    """Yield the matrices whose features are averaged."""
    offsets = _offsets(request, family, distances, region.grey.shape)
    by_slice = request.aggregate.startswith("2d")
    for part in region.slices() if by_slice else [region]:
        match family:
            case "glcm" | "glrlm":
                yield from _by_direction(request, family, offsets, part)
            case "glszm":
                yield matrices.zone_sizes(part, offsets)
            case "gldzm":
                yield matrices.zone_distances(part, offsets)
            case "ngtdm":
                yield matrices.differences(part, offsets, request.count_lone)
            case "ngldm":
                yield matrices.dependences(part, offsets, request.tolerance)


def _by_direction(
    request: Request, family: str, offsets: Array, part: matrices.Region
) -> list[matrices.Entries]:
    weights = request.check_weights(offsets)
    each = [
        matrices.pairs(part, step, request.symmetric)
        if family == "glcm"
        else matrices.runs(part, step)
        for step in offsets[weights > 0]
    ]
    # "2.5d-direction-merged" merges the slices of each direction, and not the directions.
    if request.aggregate in ("merged", "2d-slice-merged", "2.5d-merged", "3d-merged") and each:
        return [matrices.merged(each, weights[weights > 0])]
    return each


def _offsets(
    request: Request, family: str, distances: tuple[int, ...], shape: tuple[int, ...]
) -> Array:
    """Return one of each two opposite offsets, as (planes, rows, columns)."""
    in_plane = len(request.axes) == 2 or request.aggregate.startswith("2")
    is_neighbourhood = family in ("ngtdm", "ngldm")
    is_filled = is_neighbourhood or (family == "glcm" and request.shells)
    reach = [min(max(distances), side - 1) if is_filled else 1 for side in shape]
    reach[0] *= not in_plane
    steps = itertools.product(*(range(-most, most + 1) for most in reach))
    offsets = np.array([step for step in steps if step > (0, 0, 0)], np.int64).reshape(-1, 3)
    if is_filled and request.shells:
        return offsets[np.isin(np.abs(offsets).max(axis=1), distances)]
    return offsets if is_filled else offsets * distances[0]


def _features(
    family: str, matrix: matrices.Entries, levels: int, wanted: tuple[str, ...]
) -> list[float]:
    if family == "glcm":
        return formulas.of_pairs(matrix, levels, wanted)
    if family == "ngtdm":
        return formulas.of_differences(matrix)
    return formulas.of_sizes(matrix)[: len(FAMILIES[family])]
