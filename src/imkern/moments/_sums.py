"""Sums of coordinates over the pixels of each grey level."""

import numpy as np

from .._core.arrays import Array
from .._core.compiling import cached
from .._core.threads import parallel_for
from ..texture._textures import Texture

_RUN = 1024  # pixels whose count, Σx and Σx² fit in 12, 20 and 31 bits of one integer
_TASK_PIXELS = 2**21


def raw_moments(texture: Texture, workers: int) -> Array:
    """Return int64 (images, levels, 6): the sums of 1, y, x, y², xy and x²."""
    images, mask, _, levels = texture
    count, rows, columns = images.shape
    strip = max(1, _TASK_PIXELS // max(columns, 1))
    batch, tops = max(1, strip // max(rows, 1)), range(0, rows, strip)
    parts = np.zeros((len(tops), count, levels, 6), np.int64)

    def add(task: tuple[int, int]) -> None:
        some, top = slice(task[0], task[0] + batch), task[1]
        used = None if mask is None else mask[some]
        _add_rows(images[some], used, top, min(top + strip, rows), parts[top // strip, some])

    parallel_for(add, [(first, top) for first in range(0, count, batch) for top in tops], workers)
    return parts.sum(axis=0)


@cached
def _add_rows(images: Array, mask: Array | None, top: int, bottom: int, out: Array) -> None:
    """A pixel costs one addition. Four tables take turns, so equal neighbours don't wait."""
    steps = np.arange(_RUN)
    packed = 1 + (steps << 12) + (steps * steps << 32)
    tables = np.zeros((256, 4), np.int64)
    for number in range(len(images)):
        for y in range(top, bottom):
            for left in range(0, images.shape[2], _RUN):
                run = images[number, y, left : left + _RUN]
                if mask is None:
                    for x in range(np.uint64(len(run))):
                        tables[run[x], x & 3] += packed[x]
                else:
                    used = mask[number, y, left : left + _RUN]
                    for x in range(np.uint64(len(run))):
                        tables[run[x], x & 3] += packed[x] * used[x]
                for level in range(out.shape[1]):
                    total = 0
                    for table in range(4):
                        total += tables[level, table]
                        tables[level, table] = 0
                    area, near = total & 0xFFF, total >> 12 & 0xFFFFF
                    across = near + left * area
                    out[number, level, 0] += area
                    out[number, level, 1] += y * area
                    out[number, level, 2] += across
                    out[number, level, 3] += y * y * area
                    out[number, level, 4] += y * across
                    out[number, level, 5] += (total >> 32) + left * (near + across)
