"""Texture features."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema, overlap
from .._core.arrays import Array, as_mask
from .._core.channels import ChannelAxis
from ._args import check_channels, check_pixels
from ._args_features import (
    MapFeatures,
    Names,
    Wanted,
    check_aggregate,
    check_index,
    check_map_features,
    check_matrices,
    check_raw,
    check_regions,
    check_wanted,
    check_window,
    may_be_raw,
)
from ._reference import directions, read_volumes

# A smaller share of a matrix's largest entry is raised to this, so that it doesn't underflow.
_LEAST_SHARE = 1e-290


class Matrix:
    """A matrix as its non-zero entries: `p` at the grey levels `i` and `j`."""

    def __init__(self, i: Array, j: Array, amounts: Array, levels: int, wanted: Wanted) -> None:
        self.i, self.j = i + float(wanted.first_level), j + float(wanted.first_level)
        self.p = amounts / amounts.sum()
        self.sum, self.difference = self.i + self.j, np.abs(self.i - self.j)
        self.levels, self.log_of_base = levels, wanted.log_of_base

    def mean(self, values: Array) -> float:
        return values[0] if np.ptp(values) == 0 else (self.p * values).sum()

    def moment(self, values: Array, order: int) -> float:
        return self.mean(self.deviations(values) ** order)

    def deviations(self, values: Array) -> Array:
        """Measured first from the likeliest value, so that a tiny mean isn't rounded away."""
        values = values - values[self.p.argmax()]
        return values - self.mean(values)

    def entropy(self, values: Array | None = None) -> float:
        """That of the distribution of `values`, or by default of the entries."""
        p = self.p if values is None else np.bincount(_ranks(values), self.p)
        # The greatest share may round to 1, so its logarithm is found from the others.
        others = np.delete(p, p.argmax())
        rest = others.sum()
        nats = (others * -np.log(others)).sum() + p.max() * np.log1p(rest / p.max())
        return nats / self.log_of_base

    @cached_property
    def constant(self) -> bool:
        return bool(np.ptp(self.i) == 0 or np.ptp(self.j) == 0)

    @cached_property
    def information(self) -> float:
        """Haralick's HXY1 and HXY2 both equal HX + HY."""
        return max(0.0, self.entropy(self.i) + self.entropy(self.j) - self.entropy())

    def correlation(self) -> float:
        covariance = self.mean(self.deviations(self.i) * self.deviations(self.j))
        return covariance / np.sqrt(self.moment(self.i, 2)) / np.sqrt(self.moment(self.j, 2))

    def max_correlation(self) -> float:
        """The root of the second eigenvalue of Haralick's Q is this second singular value."""
        rows, columns = _ranks(self.i), _ranks(self.j)
        p = np.zeros((rows.max() + 1, columns.max() + 1))
        p[rows, columns] = self.p
        return np.linalg.svdvals(p / np.outer(np.sqrt(p.sum(1)), np.sqrt(p.sum(0))))[1]


FORMULAS: dict[str, Callable[[Matrix], float]] = {
    "asm": lambda m: (m.p**2).sum(),
    "energy": lambda m: np.sqrt((m.p**2).sum()),
    "maximum": lambda m: m.p.max(),
    "entropy": lambda m: m.entropy(),
    "mean": lambda m: m.mean(m.i),
    "variance": lambda m: m.moment(m.i, 2),
    "std": lambda m: np.sqrt(m.moment(m.i, 2)),
    "autocorrelation": lambda m: m.mean(m.i * m.j),
    "correlation": lambda m: 1 if m.constant else m.correlation(),
    "max_correlation": lambda m: 1 if m.constant else m.max_correlation(),
    "imc1": lambda m: 0 if m.constant else -m.information / max(m.entropy(m.i), m.entropy(m.j)),
    "imc2": lambda m: 0 if m.constant else np.sqrt(-np.expm1(-2 * m.information)),
    "contrast": lambda m: m.mean(m.difference**2),
    "dissimilarity": lambda m: m.mean(m.difference),
    "difference_average": lambda m: m.mean(m.difference),
    "difference_variance": lambda m: m.moment(m.difference, 2),
    "difference_entropy": lambda m: m.entropy(m.difference),
    "homogeneity": lambda m: m.mean(1 / (1 + m.difference**2)),
    "homogeneity_normalized": lambda m: m.mean(1 / (1 + (m.difference / m.levels) ** 2)),
    "inverse_difference": lambda m: m.mean(1 / (1 + m.difference)),
    "inverse_difference_normalized": lambda m: m.mean(1 / (1 + m.difference / m.levels)),
    "inverse_variance": lambda m: m.mean((m.difference > 0) / np.maximum(m.difference, 1) ** 2),
    "sum_average": lambda m: m.mean(m.sum),
    "sum_variance": lambda m: m.moment(m.sum, 2),
    "sum_entropy": lambda m: m.entropy(m.sum),
    "cluster_tendency": lambda m: m.moment(m.sum, 2),
    "cluster_shade": lambda m: m.moment(m.sum, 3),
    "cluster_prominence": lambda m: m.moment(m.sum, 4),
}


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
    """The reference for `imkern.haralick`."""
    check_workers(workers)
    wanted = check_wanted(features, first_level, base)
    ids = check_index(index, labels)
    axis = check_channels(
        image, channel_axis, offsets=offsets, mask=mask, labels=labels, aggregate=aggregate
    )
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    check_aggregate(aggregate, pixels, offsets is None)
    steps = directions(pixels, offsets is None, in_plane=str(aggregate).startswith("2"))
    pixels = pixels._replace(offsets=steps)
    regions = None if labels is None else check_regions(labels, ids, pixels, wanted, extrema)
    if regions:
        # Only the pixels of the regions need be grey levels.
        inside = as_mask(np.isin(regions.labels, regions.ids), regions.labels.shape, regions.used)
        pixels = pixels._replace(mask=as_mask(inside, pixels.image.shape, pixels.mask))
    if may_be_raw(pixels, levels, wanted):
        pixels = check_raw(pixels, extrema)
    volumes = read_volumes(pixels, wanted.first_level)

    def describe(grey: Array, region: Array) -> Array:
        values = np.array(
            [
                _features(*_count(grey[planes], region[planes], group), pixels.levels, wanted)
                for planes, group in _matrices_of(aggregate, len(grey), steps)
            ]
        ).reshape(-1, len(wanted.names))
        return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan) if aggregate else values.T

    def in_each_region(channel: int, used: Array) -> Iterator[Array]:
        if regions is None:
            yield used
            return
        own = regions.labels if axis is None else regions.labels[channel % len(regions.labels)]
        for label in regions.ids.tolist():
            yield used & (own == label).reshape(used.shape)

    rows, columns = (
        ([] if regions is None else [len(regions.ids)]),
        [] if aggregate else [len(steps)],
    )
    out = np.empty((len(wanted.names), len(volumes), *(rows or [1]), *columns))
    for channel, (grey, used) in enumerate(volumes):
        for row, region in enumerate(in_each_region(channel, used)):
            out[:, channel, row] = describe(grey, region)
    out = out.reshape(len(wanted.names), *pixels.channels, *rows, *columns)
    return dict(zip(wanted.names, out, strict=True))


def _matrices_of(aggregate: str | None, planes: int, offsets: Array) -> list[tuple[slice, Array]]:
    """Say which planes and offsets each matrix counts, by IBSI's definitions."""
    volume, slices = slice(None), [slice(z, z + 1) for z in range(max(planes, 1))]
    singly = offsets[:, None]
    match aggregate:
        case "2d-averaged":
            return list(itertools.product(slices, singly))
        case "2d-slice-merged":
            return [(plane, offsets) for plane in slices]
        case "merged" | "2.5d-merged" | "3d-merged":
            return [(volume, offsets)]
        case _:
            return [(volume, offset) for offset in singly]


def glcm_features(
    matrices: ArrayLike,
    *,
    features: Names = None,
    symmetric: bool = True,
    first_level: int | None = None,
    base: float | None = None,
    workers: int | None = None,
) -> dict[str, Array]:
    """The reference for `imkern.glcm_features`."""
    check_workers(workers)
    wanted = check_wanted(features, first_level, base)
    stack = check_matrices(matrices).astype(float)
    if not (np.isfinite(stack) & (stack >= 0)).all():
        raise ValueError("matrices must be finite and not negative")
    out = np.empty((len(wanted.names), *stack.shape[:-2]))
    for where in np.ndindex(stack.shape[:-2]):
        p = stack[where]
        p[p > 0] = np.maximum(p[p > 0] / p.max(), _LEAST_SHARE)
        p = p + p.T if symmetric else p
        out[:, *where] = _features(*p.nonzero(), p[p > 0], len(p), wanted)  # type: ignore[call-arg]
    return dict(zip(wanted.names, out, strict=True))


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
    """The reference for `imkern.texture_map`: each window is counted afresh."""
    check_workers(workers)
    axis = check_channels(image, channel_axis, offsets=offsets, window=window, mask=mask)
    pixels = check_pixels(image, offsets, levels, range, mask, axis)
    radii = check_window(window, pixels.sides)
    functions, wanted = check_map_features(features, first_level, base, pixels)
    if may_be_raw(pixels, levels, wanted):
        pixels = check_raw(pixels, extrema)
    volumes = read_volumes(pixels, wanted.first_level)
    steps = directions(pixels, offsets is None)

    def describe(i: Array, j: Array, counts: Array) -> list[float]:
        matrix = Matrix(i, j, counts, pixels.levels, wanted)
        values = []
        for name, function in functions.items():
            if function is None:
                values.append(FORMULAS[name](matrix))
            else:
                dense = np.zeros((pixels.levels, pixels.levels))
                dense[i, j] = matrix.p
                values.append(function(dense))
        return values

    out: Array = np.full(
        (len(functions), len(volumes), *(1, *pixels.sides)[-3:]), np.nan, np.float32
    )
    for channel, (grey, used) in enumerate(volumes):
        for pixel in np.argwhere(used):
            around = tuple(map(slice, np.maximum(pixel - radii, 0), pixel + radii + 1))
            found = [_count(grey[around], used[around], [step]) for step in steps]
            if values := [describe(*cells) for cells in found if len(cells[0])]:
                out[:, channel][:, *pixel] = np.mean(values, axis=0)
    maps = np.moveaxis(out.reshape(len(functions), *pixels.image.shape), 1, 1 + (axis or 0))
    return dict(zip(functions, maps, strict=True))


def _count(image: Array, used: Array, offsets: Array | list[Array]) -> tuple[Array, Array, Array]:
    """Return the non-zero entries of the symmetric matrix of these offsets: i, j and the counts."""
    cells = []
    for offset in offsets:
        here, there = overlap(image.shape, offset)
        both = used[here] & used[there]
        first, second = image[here][both], image[there][both]
        cells += [first << 16 | second, second << 16 | first]
    distinct, counts = np.unique(np.concatenate(cells), return_counts=True)
    return distinct >> 16, distinct & 0xFFFF, counts


def _features(i: Array, j: Array, amounts: Array, levels: int, wanted: Wanted) -> list[float]:
    if not len(amounts):
        return [np.nan] * len(wanted.names)
    matrix = Matrix(i, j, amounts, levels, wanted)
    return [float(FORMULAS[name](matrix)) for name in wanted.names]


def _ranks(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]
