"""Sliding-window features that the user writes."""

from collections.abc import Callable
from functools import lru_cache

import numba
import numpy as np

from .._core.arrays import Array
from .._core.compiling import blaming, cached, jitted
from .._core.threads import parallel_for
from ._args_features import MatrixFunction
from ._textures import Texture

_ROW = "void(u2[:, :, ::1], b1[:, :, ::1], i8[:, ::1], i8, i8[::1], i8[::1], f4[::1])"


def map_function(
    function: MatrixFunction, texture: Texture, radii: tuple[int, ...], workers: int
) -> Array:
    offsets, levels = texture.offsets, texture.levels
    map_row = _compile_row(function)
    out: Array = np.empty(texture.image.shape, np.float32)
    channels, planes, rows, columns = out.shape
    reach = np.array(radii)
    run = max(16, min(4096, 2**25 // (levels**2 * len(offsets))))
    runs = -(-columns // run)

    def map_run(task: int) -> None:
        channel, z = divmod(task // runs // rows, planes)
        y, x = task // runs % rows, task % runs * run
        image, mask, _, _ = texture.channel(channel)
        first = np.array([z, y, x])
        start, stop = np.maximum(first - reach, 0), first + reach + (1, 1, run)
        around = tuple(map(slice, start, stop))
        block = image[around].astype(np.uint16, order="C")
        used = np.ones(block.shape, bool) if mask is None else mask[around].copy()
        map_row(block, used, offsets, levels, reach, first - start, out[channel, z, y, x : x + run])

    parallel_for(map_run, range(channels * planes * rows * runs), workers)
    return out


@cached
def _add_column(
    counts: Array, image: Array, used: Array, offset: Array, x: int, change: int
) -> int:
    """Count the pairs that start in column x and stay in the block. Return the change in pairs."""
    planes, rows, _ = image.shape
    dz, dy, dx = offset
    pairs = 0
    for z in range(max(0, -dz), planes - max(0, dz)):
        for y in range(max(0, -dy), rows - max(0, dy)):
            if used[z, y, x] and used[z + dz, y + dy, x + dx]:
                i, j = image[z, y, x], image[z + dz, y + dy, x + dx]
                counts[i, j] += change
                counts[j, i] += change
                pairs += change
    return pairs


@lru_cache(maxsize=32)
def _compile_row(function: MatrixFunction) -> Callable[..., None]:
    def map_row(
        image: Array,
        used: Array,
        offsets: Array,
        levels: int,
        reach: Array,
        first: Array,
        out: Array,
    ) -> None:
        """The block holds just the planes and rows of the windows, whose first is at `first`."""
        totals, seen = np.zeros(len(out)), np.zeros(len(out))
        counts, matrix = np.empty((levels, levels)), np.empty((levels, levels))
        for offset in offsets:
            if abs(offset[2]) > 2 * reach[2]:
                continue
            counts[:] = 0
            before, after = max(0, -offset[2]), max(0, offset[2])
            begin = end = before
            pairs = 0
            for i in range(len(out)):
                x = first[2] + i
                while end < min(x + reach[2] + 1, image.shape[2]) - after:
                    pairs += _add_column(counts, image, used, offset, end, 1)
                    end += 1
                while begin < min(x - reach[2] + before, end):
                    pairs += _add_column(counts, image, used, offset, begin, -1)
                    begin += 1
                if pairs and used[first[0], first[1], x]:
                    # The function gets a copy, which it may spoil.
                    np.multiply(counts, 0.5 / pairs, matrix)
                    totals[i] += float(feature(matrix))
                    seen[i] += 1
        for i in range(len(out)):
            out[i] = totals[i] / seen[i] if seen[i] else np.nan

    with blaming("features", "(matrix) -> float"):
        feature = jitted(function)
        return numba.njit(_ROW, nogil=True)(map_row)
