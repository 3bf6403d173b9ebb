"""pyradiomics's features, from the columns of a texture table.

Most are IBSI's under other names. This module holds the places where pyradiomics goes its own way.
"""

import itertools
import math
from functools import partial
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ...texture._table._api import measure_regions
from ._intensities import grey_levels
from ._names import COLUMNS, columns_of
from ._settings import NORMS, Settings


def measure(pixels: Array, inside: Array, spacing: Array, settings: Settings) -> dict[str, float]:
    """The arrays are the region's box, and `spacing` follows their axes."""
    values = pixels[inside]
    grey = np.zeros(pixels.shape, np.int32)
    grey[inside] = grey_levels(values, settings)
    columns = _row(values[None], None, families=columns_of("statistics"))
    columns |= _texture(grey, spacing, settings)
    found = {name: columns[column] for name, column in COLUMNS.items()}

    energy = float(np.square(values.astype(float) + settings.voxelArrayShift).sum())
    found["original_firstorder_Energy"] = energy
    found["original_firstorder_TotalEnergy"] = energy * float(spacing.prod())
    found["original_firstorder_RootMeanSquared"] = math.sqrt(energy / len(values))
    # IBSI's kurtosis is the excess over a normal distribution's. Both give a flat region 0.
    found["original_firstorder_Kurtosis"] += 3 if columns["statistics_range"] else 0
    return found


def _row(image: Array, inside: Array | None, **options: Any) -> dict[str, float]:
    table = measure_regions(image, inside, channel_axis=None, **options)
    return {name: float(column[0]) for name, column in table.items()}


def _texture(grey: Array, spacing: Array, settings: Settings) -> dict[str, float]:
    """`grey` is 0 outside the region."""
    if grey.ndim == 2:
        # force2Ddimension counts a picture's own axes, so the third comes last.
        grey, spacing = grey[..., None], np.append(spacing, 1)
    is_merged = settings.weightingNorm is not None
    if settings.force2D:
        aggregate = "2.5d-merged" if is_merged else "2.5d-direction-merged"
    else:
        aggregate = "3d-merged" if is_merged else "3d-averaged"
    row = partial(
        _row,
        grey,
        grey > 0,
        graded=True,
        aggregate=aggregate,
        slice_axis=settings.force2Ddimension,
    )
    columns = row(
        families=columns_of("histogram", "glcm", "glszm", "ngtdm", "ngldm"),
        distances=settings.distances,
        shells=True,
        count_lone=True,
        symmetric=settings.symmetricalGLCM,
        tolerance=math.floor(settings.gldm_a),
        weigh=partial(_weights_of_pairs, spacing, settings),
    )
    columns["glcm_max_correlation"] -= _share_without_variety(grey, settings)
    return columns | row(
        families=columns_of("glrlm"), weigh=partial(_weights_of_runs, grey > 0, spacing, settings)
    )


def _lengths(offsets: Array, spacing: Array, settings: Settings) -> Array | None:
    """Return None if the directions are equal in weight."""
    order = NORMS.get(settings.weightingNorm or "no_weighting")
    return None if order is None else np.linalg.norm(offsets * spacing, order, axis=1)


def _weights_of_pairs(spacing: Array, settings: Settings, offsets: Array) -> Array:
    lengths = _lengths(offsets, spacing, settings)
    return np.ones(len(offsets)) if lengths is None else np.exp(-(lengths**2))


def _weights_of_runs(inside: Array, spacing: Array, settings: Settings, offsets: Array) -> Array:
    """A direction is left out unless one of its lines meets the region twice."""
    lengths = _lengths(offsets, spacing, settings)
    counts = np.array([_meets_twice(inside, offset) for offset in offsets], float)
    return counts if lengths is None else counts * lengths


def _meets_twice(inside: Array, direction: Array) -> bool:
    if np.logical_and(*_pairs(inside, direction)).any():
        return True
    # A line is named by the point at which it crosses the first plane of an axis that it follows.
    points, axis = np.argwhere(inside), np.flatnonzero(direction)[0]
    crossings = points - np.outer(points[:, axis] * direction[axis], direction)
    return len(np.unique(crossings, axis=0)) < len(points)


def _pairs(array: Array, offset: Array | tuple[int, ...]) -> tuple[Array, Array]:
    """Return the first and the second pixels of the pairs at an offset."""
    first = tuple(slice(-step, None) if step < 0 else slice(-step or None) for step in offset)
    second = tuple(slice(step) if step < 0 else slice(step, None) for step in offset)
    return array[first], array[second]


def _share_without_variety(grey: Array, settings: Settings) -> float:
    """Return the share of the co-occurrence matrices that have a single row or column.

    The maximal correlation of such a matrix is 1 for us. For pyradiomics it is 0, unless the whole
    region is flat.
    """
    if grey[grey > 0].min() == grey.max():
        return 0
    ends = []  # for each offset with pairs, and each side of them, the least and greatest level
    for offset in _offsets(grey.shape, settings):
        sides = _pairs(grey, offset)
        if (paired := (sides[0] > 0) & (sides[1] > 0)).any():
            ends.append([(levels.min(), levels.max()) for levels in (x[paired] for x in sides)])
    if not ends:
        return 0
    # The directions are on axis 0, and the two sides on axis 1.
    pooled = (0,) * (settings.weightingNorm is not None) + (1,) * settings.symmetricalGLCM
    least, greatest = np.moveaxis(np.array(ends), -1, 0)
    is_single = least.min(pooled, keepdims=True) == greatest.max(pooled, keepdims=True)
    return float(is_single.any(axis=1).mean())


def _offsets(shape: tuple[int, ...], settings: Settings) -> list[tuple[int, ...]]:
    """Return one of each two opposite offsets whose longest step is among the distances."""
    reach = [min(max(settings.distances), side - 1) for side in shape]
    if settings.force2D:
        reach[settings.force2Ddimension] = 0
    steps = itertools.product(*(range(-most, most + 1) for most in reach))
    return [
        step for step in steps if step > (0, 0, 0) and max(map(abs, step)) in settings.distances
    ]
