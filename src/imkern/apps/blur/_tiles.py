"""Where a picture has the dense edges of a code."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from .._pictures import check_picture

TILE = 128
LEAST_SIDE = 64
_CELL = 16


def check_photo(image: ArrayLike, name: str) -> Array:
    """Return greys from 0 to 255. Pixels that aren't there count as white paper."""
    picture = check_picture(image, name, LEAST_SIDE)
    grey = picture.grey()
    if picture.values.dtype.itemsize > 1 and 0 < (most := grey.max()) < 64:
        grey *= 255 / most  # such as 12 bits kept in 16
    if picture.opacity is not None:
        grey += (255 - grey) * (1 - picture.opacity)
    if np.ptp(grey) < 2:
        raise ValueError(f"{name} is blank, so it has no blur to judge")
    return grey


def busiest_window(grey: Array, side: int) -> Array:
    """Return the square of this side, or as much as fits, that has the most edges."""
    if max(grey.shape) <= side:
        return grey
    sums = _window_sums(_edge_density(grey) ** 2, side // _CELL)
    top, left = np.multiply(np.unravel_index(sums.argmax(), sums.shape), _CELL)
    return grey[top : top + side, left : left + side]


def busiest_tiles(grey: Array, most: int) -> Array:
    """Return half-overlapping tiles less their means, the busiest first."""
    step = TILE // 2 // _CELL
    sums = _window_sums(_edge_density(grey), TILE // _CELL)[::step, ::step]
    rows, columns = np.unravel_index(np.argsort(-sums, axis=None, kind="stable")[:most], sums.shape)
    windows = sliding_window_view(grey, np.minimum(grey.shape, TILE).tolist())
    tiles = windows[rows * step * _CELL, columns * step * _CELL].astype(np.float32)
    return tiles - tiles.mean(axis=(1, 2), keepdims=True)


def halved(greys: Array) -> Array:
    """Average each 2×2 pixels of the last two axes. An odd row or column is left out."""
    rows, columns = (side // 2 * 2 for side in greys.shape[-2:])
    pairs = np.add(greys[..., 0:rows:2, :columns], greys[..., 1:rows:2, :columns], dtype=np.float32)
    return (pairs[..., 0::2] + pairs[..., 1::2]) / 4


def _edge_density(grey: Array) -> Array:
    """For each cell, from steps of 8 pixels, which blur hardly weakens."""
    rows, columns = (side // _CELL for side in grey.shape)
    coarse = grey[: rows * _CELL : 4, : columns * _CELL : 4].astype(np.float32)
    steps = np.zeros_like(coarse)
    steps[1:-1] += np.abs(coarse[2:] - coarse[:-2])
    steps[:, 1:-1] += np.abs(coarse[:, 2:] - coarse[:, :-2])
    return steps.reshape(rows, 4, columns, 4).sum(axis=(1, 3))


def _window_sums(cells: Array, side: int) -> Array:
    for axis in (0, 1):
        cells = sliding_window_view(cells, min(side, cells.shape[axis]), axis).sum(axis=-1)
    return cells
