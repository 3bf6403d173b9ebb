"""The matrices of one region. Offsets are one of each two opposite ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._core._reference import overlap
from ..._core.arrays import Array


class Region(NamedTuple):
    """Both are (planes, rows, columns)."""

    grey: Array  # levels from 1, and 0 for a pixel that isn't measured
    inside: Array  # the region before any pixel was dropped

    def slices(self) -> Iterator["Region"]:
        return map(Region, self.grey[:, None], self.inside[:, None])


class Entries(NamedTuple):
    """A matrix has these `amounts` at the grey levels `i` and the columns `j`."""

    i: Array
    j: Array
    amounts: Array
    pixels: float = 0  # those that were counted, once for each direction


def merged(matrices: list[Entries], weights: Array) -> Entries:
    i, j, amounts, pixels = zip(*matrices, strict=True)
    weighted = [amount * weight for amount, weight in zip(amounts, weights, strict=True)]
    total = _summed(np.concatenate(i), np.concatenate(j), np.concatenate(weighted))
    return total._replace(pixels=weights @ pixels)


def pairs(region: Region, offset: Array, symmetric: bool) -> Entries:
    there = _at(region.grey, offset)
    both = (region.grey > 0) & (there > 0)
    i, j = region.grey[both], there[both]
    return _summed(np.append(i, j), np.append(j, i)) if symmetric else _summed(i, j)


def runs(region: Region, direction: Array) -> Entries:
    """A run is a zone whose pixels are linked in one direction alone."""
    return zone_sizes(region, direction[None])


def zone_sizes(region: Region, offsets: Array) -> Entries:
    levels = region.grey[region.grey > 0]
    _, first, sizes = np.unique(_zones(region, offsets), return_index=True, return_counts=True)
    return _summed(levels[first], sizes)._replace(pixels=len(levels))


def zone_distances(region: Region, offsets: Array) -> Entries:
    along_axes = [step for step in (*offsets, *-offsets) if np.abs(step).sum() == 1]
    # A pixel's distance is the number of erosions that it takes to remove it.
    distances, left = np.zeros(region.grey.shape, np.int64), region.inside
    while left.any():
        distances += left
        left = left & np.all([_at(left, step) for step in along_axes], axis=0)

    levels, distances = region.grey[region.grey > 0], distances[region.grey > 0]
    nearest_first = np.argsort(distances)
    _, first = np.unique(_zones(region, offsets)[nearest_first], return_index=True)
    nearest = nearest_first[first]
    return _summed(levels[nearest], distances[nearest])._replace(pixels=len(levels))


def differences(region: Region, offsets: Array, count_lone: bool) -> Entries:
    """For each level, `amounts` is its number of pixels and `j` the sum of their differences."""
    total, count = np.zeros((2, *region.grey.shape), np.int64)
    for step in (*offsets, *-offsets):
        there = _at(region.grey, step)
        total += there
        count += there > 0
    valid = (region.grey > 0) & ((count > 0) | count_lone)
    levels, which, pixels = np.unique(region.grey[valid], return_inverse=True, return_counts=True)
    apart = (np.abs(region.grey - total / np.maximum(count, 1)) * (count > 0))[valid]
    return Entries(levels, np.bincount(which, apart), pixels)


def dependences(region: Region, offsets: Array, tolerance: int) -> Entries:
    alike = np.ones(region.grey.shape, np.int64)  # the pixel counts too
    for step in (*offsets, *-offsets):
        there = _at(region.grey, step)
        alike += (there > 0) & (np.abs(there - region.grey) <= tolerance)
    used = region.grey > 0
    return _summed(region.grey[used], alike[used])._replace(pixels=used.sum())


def _zones(region: Region, offsets: Array) -> Array:
    """Give each pixel that is measured a number that those of its zone share."""
    from scipy.sparse import coo_array, csgraph

    grey = region.grey
    numbers = np.arange(grey.size).reshape(grey.shape)
    links = []
    for step in offsets:
        same = (grey > 0) & (grey == _at(grey, step))
        links.append([numbers[same], _at(numbers, step)[same]])
    here, there = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(len(here)), (here, there)), shape=(grey.size, grey.size))
    return csgraph.connected_components(graph, directed=False)[1][grey.ravel() > 0]


def _at(array: Array, offset: Array) -> Array:
    """Return each pixel's neighbour at the offset, or 0 if that is outside."""
    here, there = overlap(array.shape, offset)
    shifted = np.zeros_like(array)
    shifted[here] = array[there]
    return shifted


def _summed(i: Array, j: Array, amounts: Array | None = None) -> Entries:
    """Add up the amounts, which are 1 by default, of each (i, j)."""
    places, which = np.unique(i << 32 | j, return_inverse=True)
    return Entries(places >> 32, places & 0xFFFF_FFFF, np.bincount(which, amounts))
